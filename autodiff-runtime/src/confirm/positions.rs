//! In `v[i] += e`, Rust evaluates `e` first only for primitive numbers. Lowering always does.

use core::any::type_name;

use crate::Probe;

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

/// `is_generic` tells that the target's type is a parameter, which is never primitive to rustc.
#[inline(always)]
#[track_caller]
pub fn same_position<T>(is_same: bool, is_generic: bool, _target: &T) {
    const PRIMITIVES: [&str; 14] = [
        "f32", "f64", "usize", "u8", "u16", "u32", "u64", "u128", "isize", "i8", "i16", "i32",
        "i64", "i128",
    ];
    assert!(
        is_same || !is_generic && PRIMITIVES.contains(&type_name::<T>()),
        "#[differentiate] cannot follow an index that the right side of its assignment changes: \
        bind the index or the right side with `let` first"
    );
}
