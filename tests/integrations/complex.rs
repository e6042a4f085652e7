use differentiate::prelude::*;
use num_complex::{Complex, Complex64};

const X: &[f64] = &[0.7, -1.3, -0.4, 0.9, 1.6];

#[differentiate(second_order)]
fn mix(z: Complex64) -> f64 {
    z.re.sin() + 2.0 * z.im.cos()
}

programs! {
    fn arithmetic(x) {
        let (z, w) = (Complex::new(x[0], x[1]), Complex { re: x[2], im: x[3] });
        let mut y = z * w - w / z + x[4] * z - 1.0 / w + (-z) / x[4] + (x[0] - &w) * Complex::i();
        y += z;
        y *= &w;
        y -= x[1];
        y /= z + 2.0;
        y.im *= x[4];
        let Complex { re, im } = y;
        let (lifted, converted): (_, Complex64) = (Complex64::from(x[3]), x[2].into());
        let total: Complex64 = x.iter().map(|v| v * z * z).sum();
        mix(y) + re * im + mix(lifted * converted * z) + mix(total) + mix([z, w].iter().product())
    }

    fn polar(x) {
        let z = Complex::new(x[2], x[1]);
        let (r, angle) = z.to_polar();
        z.norm() * z.arg() + z.norm_sqr() * z.l1_norm() + r.sin() * angle + mix(z.conj().scale(x[0]).unscale(x[3]))
            + mix(Complex::from_polar(x[4], x[0]) * Complex::cis(x[3]))
    }

    fn functions(x) {
        let (z, w) = (Complex::new(x[2], x[1]), Complex::new(x[0], x[3]));
        mix(z.exp()) + mix(z.ln()) + mix(z.log2()) + mix(z.log10()) + mix(z.sqrt()) + mix(z.cbrt()) + mix(z.inv()) + mix(w.finv())
            + mix(z.sin()) + mix(z.cos()) + mix(z.tan()) + mix(z.sinh()) + mix(z.cosh()) + mix(w.tanh())
            + mix(z.asin()) + mix(z.acos()) + mix(z.atan()) + mix(z.asinh()) + mix(z.acosh()) + mix(z.atanh())
            + mix(z.powi(-3)) + mix(w.powu(5)) + mix(z.powi(0)) + mix(z.powf(x[4])) + mix(z.powc(w))
    }
}

#[differentiate(second_order)]
fn at_origin(z: Complex<f32>) -> f32 {
    z.norm() + 3.0 * z.powi(1).re + z.powf(2.0).im + z.powf(1.0).im
}

#[test]
fn the_origin_has_finite_derivatives() {
    assert_eq!(at_origin::grad(Complex::ZERO), Complex::new(3.0, 1.0));
    assert_eq!(
        at_origin::hvp(Complex::ZERO, Complex::ONE),
        Complex::new(0.0, 2.0)
    );
}
