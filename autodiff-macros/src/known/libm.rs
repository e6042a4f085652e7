//! The functions of `libm` that the runtime has rules for.

/// The number of arguments of a function, in either precision.
pub fn libm_arity(name: &str) -> Option<usize> {
    of_double(name).or_else(|| of_double(name.strip_suffix('f')?))
}

fn of_double(name: &str) -> Option<usize> {
    match name {
        "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "cbrt" | "ceil" | "cos"
        | "cosh" | "erf" | "erfc" | "exp" | "exp10" | "exp2" | "expm1" | "fabs" | "floor"
        | "j0" | "j1" | "lgamma" | "log" | "log10" | "log1p" | "log2" | "rint" | "round"
        | "sin" | "sincos" | "sinh" | "sqrt" | "tan" | "tanh" | "tgamma" | "trunc" | "y0"
        | "y1" => Some(1),
        "atan2" | "copysign" | "fdim" | "fmax" | "fmin" | "fmod" | "hypot" | "jn" | "ldexp"
        | "pow" | "remainder" | "remquo" | "scalbn" | "yn" => Some(2),
        "fma" => Some(3),
        _ => None,
    }
}
