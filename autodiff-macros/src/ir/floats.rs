//! The signatures of std's float methods. Their derivatives are in the runtime's table.

use crate::words::among;

/// The number of arguments, after the receiver, of a method from floats to a float.
pub fn float_method_arity(name: &str) -> Option<usize> {
    const UNARY: &str = "abs acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp2 exp_m1 floor fract ln ln_1p \
        log10 log2 recip round round_ties_even signum sin sinh sqrt tan tanh to_degrees to_radians trunc";
    const BINARY: &str =
        "atan2 copysign div_euclid hypot log max midpoint min powf powi rem_euclid";
    [UNARY, BINARY, "clamp mul_add"]
        .iter()
        .position(|names| among(name, names))
}

pub fn is_float_method(name: &syn::Ident) -> bool {
    float_method_arity(&name.to_string()).is_some()
}
