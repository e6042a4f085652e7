//! The constants of `f32::consts` and `f64::consts`.

#[rustfmt::skip]
pub const FLOAT_CONSTANTS: &[&str] = &[
    "PI", "TAU", "SQRT_2", "LN_2", "FRAC_PI_2",
    "E", "LN_10", "LOG2_E", "LOG2_10", "LOG10_E", "LOG10_2", "FRAC_1_PI", "FRAC_2_PI",
    "FRAC_1_SQRT_2", "FRAC_2_SQRT_PI", "FRAC_PI_3", "FRAC_PI_4", "FRAC_PI_6", "FRAC_PI_8",
];

/// Whether a name on its own is taken for one of them: the first row. An `E` may well be a user's own.
pub fn is_float_constant(name: &str) -> bool {
    FLOAT_CONSTANTS[..5].contains(&name)
}
