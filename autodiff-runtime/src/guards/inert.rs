//! The types that are known to hold no derivative.

use crate::protocol::Inert;
use alloc::collections::{BTreeMap, BTreeSet, VecDeque};
use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use core::time::Duration;
use core::{cmp::Ordering, marker::PhantomData};

/// Stands in for a receiver that is not `Differentiable`.
#[derive(Clone, Copy, Debug)]
pub struct Opaque;

macro_rules! inert {
    (@one [$($generics:tt)*] $type:ty) => {
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Inert for $type {}
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Inert<crate::guards::refusal::OfStd> for $type {}
    };
    ($generics:tt $($type:ty),*) => { $(inert!(@one $generics $type);)* };
}
inert!([] i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
inert!([] bool, char, str, String, (), Ordering, RangeFull, Duration, Opaque);
inert!([T: ?Sized] PhantomData<T>);
inert!([T: Inert + ?Sized] &T, &mut T, Box<T>, Rc<T>);
#[cfg(target_has_atomic = "ptr")]
inert!([T: Inert + ?Sized] alloc::sync::Arc<T>);
inert!([T: Inert] [T], Vec<T>, VecDeque<T>, BTreeSet<T>, Option<T>, alloc::vec::IntoIter<T>, core::slice::Iter<'_, T>);
inert!([T: Inert] Range<T>, RangeFrom<T>, RangeInclusive<T>, RangeTo<T>, RangeToInclusive<T>);
inert!([I: Inert] core::iter::Copied<I>, core::iter::Cloned<I>);
inert!([T: Inert, const N: usize] [T; N]);
inert!([T: Inert, E] Result<T, E>);
#[cfg(feature = "std")]
inert!([T: Inert, Hasher] std::collections::HashSet<T, Hasher>);

/// No method of these has a sibling. A map has its derivative only where the macro sees that it is one.
macro_rules! untracked {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        inert!([$($generics)*] $type);

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Inert<crate::guards::refusal::Untracked> for $type {}
    )*};
}
untracked!([Key, T] BTreeMap<Key, T>, [T] core::cell::Cell<T>, [T] core::cell::RefCell<T>);
#[cfg(feature = "std")]
untracked!([Key, T, Hasher] std::collections::HashMap<Key, T, Hasher>);

macro_rules! inert_tuple {
    ($($_index:tt $T:ident $_other:ident)*) => { inert!([$($T: Inert),*] ($($T,)*)); };
}
for_each_tuple!(inert_tuple);
