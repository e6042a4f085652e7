//! How an evaluation ends.

use std::rc::Rc;

pub type Name = Rc<str>;
pub type Outcome<T> = Result<T, Stop>;

/// Why an expression has no value.
pub enum Stop {
    Declined(String),
    /// By an obstacle that has been noted.
    Blocked,
    /// Control never gets here.
    Diverged,
    /// Something was learnt that the pass should have known from its start.
    Retry,
}

pub fn decline(reason: &str) -> Stop {
    Stop::Declined(reason.to_owned())
}

/// An expression together with the calls that led to it, which is the same in every pass.
pub type Site = u64;
