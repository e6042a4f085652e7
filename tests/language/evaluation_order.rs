//! Operands that later operands change.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate]
fn bump(v: &mut f64) -> f64 {
    *v *= 1.5;
    *v
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut a = x[0];
    let b = a * bump(&mut a) + a;
    let mut v = vec![x[1], x[2]];
    let mut i = 0;
    v[{
        i += 1;
        i
    }] += v[i] * {
        a = a.sin();
        a
    };
    let t = (a, {
        a *= x[3];
        a
    });
    a += {
        a *= 2.0;
        b
    };
    let c = a.max({
        a = -5.0;
        0.1
    });
    let first = v[0];
    v[0] = x[3];
    t.0 * t.1 + v[1] * c + first * v[0] + a
}
