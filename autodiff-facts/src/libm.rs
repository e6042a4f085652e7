//! The functions of `libm` that the runtime has rules for.

pub struct LibmFunction<'a> {
    pub arity: usize,
    /// `f32` or `f64`.
    pub float: &'static str,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    /// The same as this method of std's floats.
    Method(&'a str),
    /// The runtime has its slope, as a function.
    Special,
    /// Among them the inverse hyperbolic functions, of which std's are less exact.
    Other,
}

impl<'a> LibmFunction<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        Self::of(name, "f64").or_else(|| Self::of(name.strip_suffix('f')?, "f32"))
    }

    fn of(stem: &'a str, float: &'static str) -> Option<Self> {
        use Kind::{Method, Other, Special};
        let (arity, kind) = match stem {
            "acos" | "asin" | "atan" | "cbrt" | "ceil" | "cos" | "cosh" | "exp" | "exp2"
            | "floor" | "log10" | "log2" | "round" | "sin" | "sinh" | "sqrt" | "tan" | "tanh"
            | "trunc" => (1, Method(stem)),
            "atan2" | "copysign" | "hypot" => (2, Method(stem)),
            "expm1" => (1, Method("exp_m1")),
            "fabs" => (1, Method("abs")),
            "fma" => (3, Method("mul_add")),
            "fmax" => (2, Method("max")),
            "fmin" => (2, Method("min")),
            "log" => (1, Method("ln")),
            "log1p" => (1, Method("ln_1p")),
            "pow" => (2, Method("powf")),
            "rint" => (1, Method("round_ties_even")),
            "sincos" => (1, Method("sin_cos")),
            "erf" | "erfc" | "lgamma" | "tgamma" | "j0" | "j1" | "y0" | "y1" => (1, Special),
            "acosh" | "asinh" | "atanh" | "exp10" => (1, Other),
            "fdim" | "fmod" | "jn" | "ldexp" | "remainder" | "remquo" | "scalbn" | "yn" => {
                (2, Other)
            }
            _ => return None,
        };
        Some(Self { arity, float, kind })
    }
}
