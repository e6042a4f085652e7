//! In `v[i] += e`, Rust evaluates `e` first only for primitive numbers.

use crate::protocol::Probe;

pub trait IsInteger<I> {
    fn as_position(&self, integer: &I) -> Option<i128>;
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl IsInteger<$int> for Probe<$int> {
            #[inline(always)]
            fn as_position(&self, integer: &$int) -> Option<i128> {
                Some(*integer as i128)
            }
        }
    )*};
}
integers!(usize u8 u16 u32 u64 isize i8 i16 i32 i64);

pub trait IsNoInteger {
    #[inline(always)]
    fn as_position<T: ?Sized>(&self, _: &T) -> Option<i128> {
        None
    }
}

impl<T: ?Sized> IsNoInteger for &Probe<T> {}

/// The order of one assignment. It is asked for first, and inferred from the operands that follow.
#[derive(Clone, Copy, Default)]
pub struct Order<const IS_TARGET_FIRST: bool>;

impl<const IS_TARGET_FIRST: bool> Order<IS_TARGET_FIRST> {
    #[inline(always)]
    pub fn is_target_first(self) -> bool {
        IS_TARGET_FIRST
    }

    #[inline(always)]
    pub fn link(self, _: Self) {}

    #[inline(always)]
    #[track_caller]
    pub fn confirm_position(self, is_same: bool) {
        assert!(
            is_same || !IS_TARGET_FIRST,
            "#[differentiate] cannot follow an index that the right side of its assignment changes: \
            bind the index or the right side with `let` first"
        );
    }
}

pub trait Primitive {}

macro_rules! primitives {
    ($($number:ty)*) => { $(impl Primitive for $number {})* };
}
primitives!(f32 f64 bool usize u8 u16 u32 u64 u128 isize i8 i16 i32 i64 i128);

pub trait ArePrimitive {
    #[inline(always)]
    fn assignment_order(&self) -> Order<false> {
        Order
    }
}

impl<A: Primitive, B: Primitive> ArePrimitive for Probe<(&A, &B)> {}

pub trait AreOverloaded {
    #[inline(always)]
    fn assignment_order(&self) -> Order<true> {
        Order
    }
}

impl<T> AreOverloaded for &Probe<T> {}
