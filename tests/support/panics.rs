//! Catches a panic together with the place that it reports.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

pub struct Panic {
    pub message: String,
    pub file: String,
    pub line: u32,
}

thread_local! {
    static LATEST: Cell<Option<Panic>> = const { Cell::new(None) };
}

/// Runs `action`, which must panic.
#[track_caller]
pub fn panic_of<R>(action: impl FnOnce() -> R) -> Panic {
    static HOOK: Once = Once::new();
    HOOK.call_once(record_panics);
    let outcome = panic::catch_unwind(AssertUnwindSafe(action));
    assert!(outcome.is_err(), "the call did not panic");
    LATEST.take().expect("the hook has seen the panic")
}

fn record_panics() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        LATEST.set(info.location().map(|location| Panic {
            message: info.payload_as_str().unwrap_or_default().to_owned(),
            file: location.file().to_owned(),
            line: location.line(),
        }));
        print(info);
    }));
}
