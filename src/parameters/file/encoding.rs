//! Numbers as the bytes of a file, which are little-endian.

use autodiff_runtime::NumberType::{self, Bool, Float, Signed, Unsigned};
use core::ops::RangeInclusive;
use safetensors::Dtype;

/// In version 1, which has no metadata, a matrix or an array is a tensor for each row or column.
pub const VERSION: &str = "2";
pub const VERSION_KEY: &str = "differentiate.format_version";

const TYPES: [(Dtype, NumberType); 13] = [
    (Dtype::F32, Float(4)),
    (Dtype::F64, Float(8)),
    (Dtype::F16, Float(2)),
    (Dtype::BF16, Float(2)),
    (Dtype::I8, Signed(1)),
    (Dtype::I16, Signed(2)),
    (Dtype::I32, Signed(4)),
    (Dtype::I64, Signed(8)),
    (Dtype::U8, Unsigned(1)),
    (Dtype::U16, Unsigned(2)),
    (Dtype::U32, Unsigned(4)),
    (Dtype::U64, Unsigned(8)),
    (Dtype::BOOL, Bool),
];

pub fn dtype(numbers: NumberType) -> Dtype {
    let row = TYPES.iter().find(|row| row.1 == numbers);
    row.expect("each number of Rust has a row").0
}

/// `None` for what no field can take, such as floats of 8 bits.
pub fn number_type(dtype: Dtype) -> Option<NumberType> {
    TYPES.iter().find(|row| row.0 == dtype).map(|row| row.1)
}

#[inline]
pub fn size(numbers: NumberType) -> usize {
    match numbers {
        Float(size) | Signed(size) | Unsigned(size) => size,
        Bool => 1,
    }
}

/// A range in which the type holds every integer.
pub fn exact_integers(numbers: NumberType) -> RangeInclusive<i128> {
    match numbers {
        Float(4) => -(1 << f32::MANTISSA_DIGITS)..=1 << f32::MANTISSA_DIGITS,
        Float(_) => -(1 << f64::MANTISSA_DIGITS)..=1 << f64::MANTISSA_DIGITS,
        Signed(size) => -(1 << (8 * size - 1))..=(1 << (8 * size - 1)) - 1,
        Unsigned(size) => 0..=(1 << (8 * size)) - 1,
        Bool => 0..=1,
    }
}

/// The bits of `value` as a float of `size` bytes.
#[inline]
pub fn float_bits(value: f64, size: usize) -> u64 {
    match size {
        4 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}

#[inline]
pub fn float(dtype: Dtype, bytes: &[u8]) -> f64 {
    const FITS: &str = "a number has the size of its type";
    let half = || u16::from_le_bytes(bytes.try_into().expect(FITS));
    match dtype {
        Dtype::F32 => f32::from_le_bytes(bytes.try_into().expect(FITS)).into(),
        Dtype::F64 => f64::from_le_bytes(bytes.try_into().expect(FITS)),
        Dtype::BF16 => f32::from_bits(u32::from(half()) << 16).into(),
        Dtype::F16 => widen_half(half()),
        _ => integer(dtype, bytes) as f64,
    }
}

pub fn integer(dtype: Dtype, bytes: &[u8]) -> i128 {
    let is_signed = matches!(dtype, Dtype::I8 | Dtype::I16 | Dtype::I32 | Dtype::I64);
    let is_negative = is_signed && bytes[bytes.len() - 1] >= 0x80;
    let mut wide = [if is_negative { 0xff } else { 0 }; 16];
    wide[..bytes.len()].copy_from_slice(bytes);
    i128::from_le_bytes(wide)
}

/// IEEE 754's binary16. The crate `half` would add a procedural macro to every user's build.
#[inline]
fn widen_half(bits: u16) -> f64 {
    const SMALLEST: f64 = 1.0 / (1 << 24) as f64;
    let (exponent, fraction) = (bits >> 10 & 0x1f, u64::from(bits & 0x3ff));
    let magnitude = match (exponent, fraction) {
        (0, _) => fraction as f64 * SMALLEST,
        (0x1f, 0) => f64::INFINITY,
        (0x1f, _) => f64::NAN,
        _ => ((0x400 | fraction) << (exponent - 1)) as f64 * SMALLEST,
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}
