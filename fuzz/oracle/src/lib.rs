//! The reference for random programs. It shares no code with the library under test.

mod compare;
mod dual;
mod panics;
pub mod prelude;
mod reference;
mod verdict;
mod watch;

pub use compare::{Entries, Subject, run};
pub use dual::Dual;
pub use verdict::Verdict;

/// Compound assignment that evaluates its right side first, as it does on primitive numbers.
#[macro_export]
macro_rules! update {
    ($place:expr, $operator:tt $value:expr) => {{
        let value = $value;
        $place $operator value;
    }};
}
