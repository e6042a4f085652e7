//! What the two compilers and the runtime of the `differentiate` crate must agree on, each stated once.
//! It knows nothing of them.
#![cfg_attr(not(feature = "compilers"), no_std)]

#[cfg(feature = "compilers")]
pub mod constants;
#[cfg(feature = "compilers")]
pub mod float_method;
mod floats;
#[cfg(feature = "compilers")]
pub mod libm;
#[cfg(feature = "compilers")]
pub mod macros;
#[cfg(feature = "compilers")]
pub mod methods;

/// How many columns of a Jacobian one run of the fast code gives.
pub const COLUMNS: usize = 8;

/// Fewer operations than this do not repay a call of the fast code.
pub const LEAST_WORK: u32 = 512;

/// Calls `$list!` with the methods that `Vec` and arrays reach through their slice, where a user's trait would come first.
#[macro_export]
macro_rules! decoyed_methods {
    ($list:ident) => {
        $list! {
            iter iter_mut get get_mut first first_mut last last_mut windows chunks chunks_exact to_vec swap reverse
            fill split_at split_at_mut sort_by concat rotate_left rotate_right
        }
    };
}
