//! Surviving a panic without unwinding, which would double the code to compile.

use std::cell::Cell;
use std::sync::{Once, mpsc};
use std::{panic, thread};

thread_local! {
    static ALARM: Cell<Option<Box<dyn FnOnce()>>> = const { Cell::new(None) };
}

/// Runs `call` on a thread of its own, which a panic puts to sleep for good.
pub fn unless_it_panics<T: Send + 'static>(call: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |details| {
            let Some(alarm) = ALARM.take() else {
                return report(details);
            };
            alarm();
            loop {
                thread::park();
            }
        }));
    });
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let alarm = sender.clone();
        ALARM.set(Some(Box::new(move || _ = alarm.send(None))));
        _ = sender.send(Some(call()));
    });
    receiver.recv().ok().flatten()
}
