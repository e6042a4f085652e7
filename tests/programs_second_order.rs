//! The programs of `programs.rs` again, with `second_order` on every attribute.
//!
//! This crate poses as `differentiate`, so the unchanged programs import the prelude below.

extern crate differentiate as library;
extern crate self as differentiate;

pub use library::*;

pub mod prelude {
    // The library's prelude also has its crate under this name, which this one must hide.
    pub use crate as differentiate;
    pub use always_second_order::differentiate;
    pub use library::prelude::*;
}

mod support;

macro_rules! judge {
    ($program:ident, smooth) => {
        judge!($program, kinked);

        /// The reference differences the gradient, which the other test ties to the plain function.
        #[test]
        fn hvp() {
            use crate::support::{assert_within, numeric_jvp, uneven};
            use $program::{X, f};

            let direction = uneven(X.len());
            let want = numeric_jvp(|x| f::grad(x), X, &direction);
            assert_within(&f::hvp(X, &direction), &want, 1e-5);
        }
    };
    ($program:ident, $kind:ident) => {
        #[test]
        fn gradient() {
            let want = expected_gradient!($program, $kind);
            crate::support::assert_close(&$program::f::grad($program::X), &want);
        }
    };
}

#[path = "support/programs.rs"]
mod programs;
