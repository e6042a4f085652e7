//! How the fast path has rustc confirm what it read in the source.

use core::marker::PhantomData;

/// What names are taken to mean when their module neither declares nor imports them.
pub mod prelude {
    pub use alloc::{boxed::Box, string::String, vec, vec::Vec};
    pub use core::mem::drop;
    pub use core::option::Option::{self, None, Some};
    pub use core::result::Result::{self, Err, Ok};
    pub use core::{
        assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne, matches,
    };
    pub use core::{clone::Clone, default::Default};
}

/// Whether what `module_path!()` gave is a crate's name, and then `path`.
pub const fn is_in_module(given: &str, path: &str) -> bool {
    let (mut given, mut path) = (given.as_bytes(), path.as_bytes());
    while let [first, rest @ ..] = given
        && *first != b':'
    {
        given = rest;
    }
    while let ([one, ones @ ..], [other, others @ ..]) = (given, path)
        && *one == *other
    {
        (given, path) = (ones, others);
    }
    given.is_empty() && path.is_empty()
}

/// The type that rustc infers for a literal or a variable.
pub struct Inferred<T>(PhantomData<fn() -> T>);

impl<T> Clone for Inferred<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Inferred<T> {}

pub trait Literal: Copy {
    /// Whether a literal has this type when nothing else settles it.
    const IS_DEFAULT: bool;
}

macro_rules! literals {
    ($is_default:literal: $($ty:ty)*) => {$(
        impl Literal for $ty {
            const IS_DEFAULT: bool = $is_default;
        }
    )*};
}
literals!(true: i32 f64);
literals!(false: f32 i8 i16 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl<T> Inferred<T> {
    #[expect(clippy::new_without_default, reason = "only constants make one")]
    pub const fn new() -> Self {
        Inferred(PhantomData)
    }

    pub const fn notes(self, _variable: &T) {}

    pub const fn beside<U>(self) -> Inferred<(T, U)> {
        Inferred(PhantomData)
    }
}

impl<T> Inferred<(T, T)> {
    pub const fn verdict(self) -> Decoyed {
        DECOYED
    }
}

/// What is found in place of `Inferred::verdict`, if its two types differ.
pub trait OtherType {
    fn verdict(&self) {}
}

impl<T> OtherType for Inferred<T> {}

impl<T: Literal> Inferred<T> {
    pub const fn of(self, literal: T) -> T {
        literal
    }

    pub const fn is_default(self) -> bool {
        T::IS_DEFAULT
    }
}

/// The result of a decoy method. A constant can tell types apart by little else than their size.
pub type Decoyed = [u8; 100_003];

#[expect(clippy::large_const_arrays, reason = "only its type is used")]
pub const DECOYED: Decoyed = [0; _];

pub const fn is_decoyed<R>(_: &impl FnOnce() -> R) -> bool {
    size_of::<R>() == size_of::<Decoyed>()
}
