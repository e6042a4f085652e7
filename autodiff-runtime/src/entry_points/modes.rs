//! A hand-written rule may give only one mode. A check then leaves the other out, where an ordinary
//! call would panic.

use core::panic::Location;

#[cfg(all(feature = "std", panic = "unwind"))]
mod unwinding {
    use alloc::boxed::Box;
    use core::cell::Cell;
    use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

    std::thread_local! {
        static IS_ATTEMPT: Cell<bool> = const { Cell::new(false) };
    }

    struct MissingMode;

    pub const CAN_ATTEMPT: bool = true;

    /// Whether `run` got to its end.
    pub fn attempt(run: impl FnOnce()) -> bool {
        let outer = IS_ATTEMPT.replace(true);
        let outcome = catch_unwind(AssertUnwindSafe(run));
        IS_ATTEMPT.set(outer);
        match outcome {
            Ok(()) => true,
            Err(payload) if payload.is::<MissingMode>() => false,
            Err(payload) => resume_unwind(payload),
        }
    }

    /// Runs `optional` up to its first panic. Without unwinding, it is left out.
    pub fn if_possible(optional: impl FnOnce()) {
        drop(catch_unwind(AssertUnwindSafe(optional)));
    }

    /// Ends the current attempt, if there is one, without printing a panic.
    pub fn abandon_attempt() {
        if IS_ATTEMPT.get() {
            resume_unwind(Box::new(MissingMode));
        }
    }
}

#[cfg(not(all(feature = "std", panic = "unwind")))]
mod unwinding {
    pub const CAN_ATTEMPT: bool = false;

    pub fn attempt(run: impl FnOnce()) -> bool {
        run();
        true
    }

    pub fn if_possible(_: impl FnOnce()) {}

    pub fn abandon_attempt() {}
}

pub use unwinding::{CAN_ATTEMPT, attempt, if_possible};

/// A hand-written rule was asked for a mode that it does not give.
#[cold]
pub fn missing_mode(location: &Location<'_>, function: &str, mode: &str, option: &str) -> ! {
    unwinding::abandon_attempt();
    panic!(
        "at {location}: the rule for `{function}` gives no {mode} mode; add `{option}` to its #[derivative], or replace the rule by #[differentiate]"
    )
}
