//! Every row of the table of scalar rules. Each has a namesake in `fixtures/tensors/make.py`.

use crate::assert_matches_pytorch;
use differentiate::prelude::*;

#[differentiate(second_order)]
fn function(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    let p = a + 2.5;
    match name {
        "recip" => p.recip(),
        "sqrt" => p.sqrt(),
        "cbrt" => p.cbrt(),
        "powi" => p.powi(-3),
        "exp" => a.exp(),
        "exp2" => a.exp2(),
        "exp_m1" => a.exp_m1(),
        "ln" => p.ln(),
        "ln_1p" => p.ln_1p(),
        "log2" => p.log2(),
        "log10" => p.log10(),
        "sin" => a.sin(),
        "cos" => a.cos(),
        "tan" => a.tan(),
        "asin" => a.asin(),
        "acos" => a.acos(),
        "atan" => a.atan(),
        "sinh" => a.sinh(),
        "cosh" => a.cosh(),
        "tanh" => a.tanh(),
        "asinh" => a.asinh(),
        "atanh" => a.atanh(),
        "abs" => a.abs(),
        "floor" => a.floor(),
        "ceil" => a.ceil(),
        "trunc" => a.trunc(),
        "relu" => a.relu(),
        "sigmoid" => a.sigmoid(),
        "acosh" => p.acosh(),
        "to_degrees" => a.to_degrees(),
        "to_radians" => a.to_radians(),
        "round" => a.round(),
        "round_ties_even" => a.round_ties_even(),
        "signum" => a.signum(),
        "fract" => p.fract(),
        "next_up" => a.next_up(),
        "next_down" => a.next_down(),
        "softplus" => a.softplus(),
        "mul_add" => a.mul_add(b, p),
        "midpoint" => a.midpoint(b),
        "rem_euclid" => p.rem_euclid(b),
        "div_euclid" => p.div_euclid(b),
        "hypot" => a.hypot(b),
        "powf" => p.powf(b),
        "log" => p.log(b + 3.0),
        "atan2" => a.atan2(b),
        "abs_sub" => a.abs_sub(b),
        "copysign" => a.copysign(b),
        "max" => a.max(b),
        "min" => a.min(b),
        "clamp" => a.clamp(b - 0.5, b + 0.5),
        _ => panic!("no function is called {name}"),
    }
}

#[differentiate(second_order)]
fn sum_of_sines(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> f64 {
    function(name, a, b).sin().sum()
}

#[test]
fn functions_match_pytorch() {
    assert_matches_pytorch!(function, sum_of_sines, "../fixtures/tensors/functions.json");
}
