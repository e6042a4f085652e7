//! The methods of numbers. The derivatives are in the runtime's table.

use quote::quote_spanned;

use super::row::{Call, Row, rows};

pub const ROWS: &[Row] = rows! {
    |Call { span, .. }|
    abs: [Float(0), Integer];
    acos | acosh | asin | asinh | atan | atanh | cbrt | ceil | cos | cosh | exp | exp2 | exp_m1 | floor | fract | ln
        | ln_1p | log10 | log2 | recip | round | round_ties_even | signum | sin | sinh | sqrt | tan | tanh
        | to_degrees | to_radians | trunc: [Float(0)];
    atan2 | copysign | div_euclid | hypot | log | midpoint | powf | powi: [Float(1)];
    max | min: [Float(1), Integer, Harmless];
    rem_euclid: [Float(1), Integer];
    clamp: [Float(2), Integer];
    mul_add: [Float(2)];
    pow | abs_diff: [Integer];
    div_ceil: [Integer, Harmless];
    total_cmp: [OnlyReads, Observes];
    to_bits | to_le_bytes | to_be_bytes | to_ne_bytes | integer_decode: [ExposesBits];
    saturating_sub: [Harmless];
    classify | to_usize | to_i32 | to_i64 | is_nan | is_finite | is_infinite | is_sign_positive
        | is_sign_negative: [Observes];

    sin_cos: [OnlyReads], SureFloat() => quote_spanned!(span=> let angle = v; (angle.sin(), angle.cos()));
};
