//! The methods of numbers. Those from floats to a float are in `float_methods!`.

use quote::quote_spanned;

use super::row::{Call, Row, rows};

pub const ROWS: &[Row] = rows! {
    |Call { span, .. }|
    max | min: [Integer, Harmless];
    abs | clamp | rem_euclid | pow | abs_diff: [Integer];
    div_ceil: [Integer, Harmless];
    total_cmp: [OnlyReads, Observes];
    to_bits | to_le_bytes | to_be_bytes | to_ne_bytes | integer_decode: [ExposesBits];
    saturating_sub: [Harmless];
    classify | to_usize | to_i32 | to_i64 | is_nan | is_finite | is_infinite | is_sign_positive
        | is_sign_negative: [Observes];

    sin_cos: [OnlyReads], SureFloat() => quote_spanned!(span=> let angle = v; (angle.sin(), angle.cos()));
};
