use crate::support::assert_same;
use differentiate::prelude::*;

fn bisect(g: impl Fn(f64, &[f64]) -> f64, p: &[f64]) -> f64 {
    let halve = |(low, high): (f64, f64), _| {
        let middle = f64::midpoint(low, high);
        if g(middle, p) > 0.0 {
            (low, middle)
        } else {
            (middle, high)
        }
    };
    (0..80).fold((-10.0, 10.0), halve).0
}

type Pullback = Box<dyn Fn(f64) -> (f64, Vec<f64>)>;

#[derivative(of = bisect, through(g), vjp, jvp = bisect_jvp)]
fn bisect_vjp(
    g: impl Fn(f64, &[f64]) -> f64,
    p: &[f64],
    g_vjp: impl Fn(f64, &[f64]) -> (f64, Pullback),
) -> (f64, impl Fn(f64) -> Vec<f64>) {
    let u = bisect(g, p);
    let pullback = g_vjp(u, p).1;
    (u, move |seed: f64| pullback(-seed / pullback(1.0).0).1)
}

fn bisect_jvp(
    g: impl Fn(f64, &[f64]) -> f64,
    p: &[f64],
    dp: &[f64],
    g_jvp: impl Fn(f64, &[f64], f64, &[f64]) -> (f64, f64),
) -> (f64, f64) {
    let u = bisect(g, p);
    (
        u,
        -g_jvp(u, p, 0.0, dp).1 / g_jvp(u, p, 1.0, &vec![0.0; p.len()]).1,
    )
}

#[differentiate(wrt(p))]
fn cube_root_of_product(p: &[f64], scale: f64) -> f64 {
    bisect(|u, p| u * u * u - scale * p[0] * p[1], p)
}

#[test]
fn a_rule_differentiates_its_closure() {
    assert_same(
        &cube_root_of_product::grad(&[1.0, 4.0], 2.0),
        &[2.0 / 3.0, 1.0 / 6.0],
    );
    assert_same(
        &[cube_root_of_product::jvp(&[1.0, 4.0], 2.0, &[0.0, 3.0]).1],
        &[0.5],
    );
}

fn integral(density: &dyn Fn(f64) -> f64, end: f64) -> f64 {
    end / 6.0 * (density(0.0) + 4.0 * density(end / 2.0) + density(end))
}

#[derivative(of = integral, vjp)]
fn integral_vjp(density: &dyn Fn(f64) -> f64, end: f64) -> (f64, impl Fn(f64) -> f64) {
    let slope = density(end);
    (integral(density, end), move |seed| seed * slope)
}

#[differentiate]
fn area(x: f64) -> f64 {
    integral(&|t| t * t, 2.0 * x)
}

#[test]
fn a_rule_calls_its_closure_plainly() {
    assert_eq!(area::value_and_grad(1.5), (9.0, 18.0));
}
