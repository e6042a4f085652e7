//! `libm`. The compiler looks here for the twin of a function that has one of these names.

mod elementary;
mod special;

pub use elementary::*;
pub use special::*;

/// Stands in for `__confirm` on the twins of users' own functions.
pub trait AnyTwin {
    #[inline(always)]
    fn __confirm<Written, Theirs>(_: &Written, _: &Theirs) {}
}

impl<T> AnyTwin for T {}

/// Makes each twin refuse to serve a plain function that only shares its name.
macro_rules! confirming {
    ($($name:ident)*) => {$(
        impl $name {
            #[inline(always)]
            pub fn __confirm<Written: $crate::integrations::IsForeign<Theirs>, Theirs>(_: &Written, _: &Theirs) {}
        }
    )*};
}
use confirming;
