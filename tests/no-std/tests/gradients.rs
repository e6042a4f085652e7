use allocation_counter::measure;
use no_std::{Thermistor, bearing, roughness, temperature};
use std::f64::consts::{E, FRAC_2_SQRT_PI};
use std::hint::black_box;

const SENSOR: Thermistor = Thermistor { a: 3.0, b: 1.0 };

#[test]
fn gradients_have_their_closed_forms() {
    let slopes = temperature::grad(&SENSOR, E as f32);
    assert!((slopes.a + 1.0 / 16.0).abs() < 1e-6 && (slopes.b - 3.0 / 16.0).abs() < 1e-6);
    let (dx, dy) = bearing::grad(1.0, 0.0);
    assert!((dx - FRAC_2_SQRT_PI / E - E).abs() < 1e-12 && (dy - 1.0).abs() < 1e-12);
    assert_eq!(roughness::grad(&[1.0, 1.0, 1.0]), [-1.0, 0.0, 1.0]);
}

#[test]
fn only_code_with_loops_allocates() {
    let loop_free = measure(|| {
        black_box(temperature::value_and_grad(black_box(&SENSOR), 2.0));
        black_box(bearing::grad(black_box(1.0), 0.5));
        black_box(bearing::jvp(black_box(1.0), 0.5, 1.0, 0.0));
    });
    assert_eq!(loop_free.count_total, 0);
    assert!(measure(|| drop(black_box(roughness::grad(&[1.0, 2.0])))).count_total > 0);
}
