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

/// A field without floats and without a mark. Its type may not be `Leaves`, and then it is passed over.
pub mod unmarked {
    use crate::protocol::{Leaves, Segment, Visitor};

    pub struct Unmarked<R>(pub R);

    pub trait OfferLeaves {
        fn offer(self, segment: Segment, visitor: &mut impl Visitor);
    }

    impl<T: Leaves + ?Sized> OfferLeaves for Unmarked<&T> {
        #[inline]
        fn offer(self, segment: Segment, visitor: &mut impl Visitor) {
            visitor.unmarked(segment, self.0);
        }
    }

    impl<T: Leaves + ?Sized> OfferLeaves for Unmarked<&mut T> {
        #[inline]
        fn offer(self, segment: Segment, visitor: &mut impl Visitor) {
            visitor.unmarked_mut(segment, self.0);
        }
    }

    pub trait OfferNothing {
        #[inline]
        fn offer(&self, _: Segment, _: &mut impl Visitor) {}
    }

    impl<R> OfferNothing for Unmarked<R> {}
}
