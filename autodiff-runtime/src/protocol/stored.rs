//! The numbers that a file can hold, floats or not.

/// A kind of number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberType {
    Float(usize),
    Signed(usize),
    Unsigned(usize),
    Bool,
}

/// How the numbers of a matrix or an array follow each other in a walk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MatrixOrder {
    ByRows,
    ByColumns,
}

/// An integer of up to 64 bits, or a `bool`.
pub trait StoredInteger: Copy {
    const TYPE: NumberType;

    fn widen(self) -> i128;
    /// From a value that is in range.
    fn narrow(value: i128) -> Self;
}

macro_rules! integers {
    ($($kind:ident: $($integer:ty),*;)*) => {$($(
        impl StoredInteger for $integer {
            const TYPE: NumberType = NumberType::$kind(size_of::<Self>());

            #[inline]
            fn widen(self) -> i128 { self as i128 }
            #[inline]
            fn narrow(value: i128) -> Self { value as Self }
        }
    )*)*};
}
integers! {
    Signed: i8, i16, i32, i64, isize;
    Unsigned: u8, u16, u32, u64, usize;
}

impl StoredInteger for bool {
    const TYPE: NumberType = NumberType::Bool;

    #[inline]
    fn widen(self) -> i128 {
        self.into()
    }
    #[inline]
    fn narrow(value: i128) -> Self {
        value != 0
    }
}
