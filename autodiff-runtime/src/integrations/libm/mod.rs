//! `libm`. The compiler looks here for the twin of a function that has one of these names.

pub mod choice;
mod elementary;
mod special;

pub use elementary::*;
pub use special::*;

/// Keeps each twin from serving a plain function that only shares its name.
macro_rules! of_libm {
    ($($name:ident)*) => {$(
        impl $name {
            pub const __OWNER: super::choice::OfLibm = super::choice::OfLibm;
        }
    )*};
}
use of_libm;
