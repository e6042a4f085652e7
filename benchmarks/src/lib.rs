//! The benchmark problems, and what the programs that run them share.

// A build of only some problems leaves helpers of the others unused.
#![cfg_attr(not(all(feature = "gradbench", feature = "everyday")), allow(unused))]

/// Fails a release build in which a function that is timed has lost its fast path.
macro_rules! assert_fast {
    ($function:ty) => {
        #[cfg(not(debug_assertions))]
        const _: () = if let Err(reason) = <$function>::FAST_PATH {
            panic!("{}", reason)
        };
    };
}

pub mod check;
pub mod everyday;
pub mod memory;
pub mod problem;
pub mod problems;
pub mod protocol;
pub mod random;
pub mod reference;
pub mod timing;
#[cfg(feature = "crates")]
pub mod vector;

/// A result whose error is a message for the person at the terminal.
pub type Outcome<T = ()> = Result<T, String>;
