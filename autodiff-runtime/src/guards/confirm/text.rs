//! Text keeps no derivative, so floats must not be read from text that differentiated ones went into.

use crate::protocol::Inert;
use crate::protocol::{Differentiable, Leaves, Probe};
use core::any::type_name;

/// What `parse` may make of such text.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a differentiated value through text: pass the value itself, or format `detach(..)` of it",
    label = "this reads floats from text that a differentiated value was written into"
)]
pub trait NoFloat {}

#[diagnostic::do_not_recommend]
impl<T: Inert> NoFloat for T {}

#[inline(always)]
pub fn parsed<T: NoFloat, E>(result: Result<T, E>) -> Result<T, E> {
    result
}

#[inline(always)]
pub fn not_a_float(_: impl NoFloat) {}

/// On the probe of what a function made of such text. A type that is neither of the first two is given the benefit of the doubt.
pub trait GivesNoFloats {
    #[inline(always)]
    fn sample(&self) {}
}

pub trait GivesFloats {
    fn sample(&self) -> f64 {
        0.0
    }
}

pub trait GivesOther {
    #[inline(always)]
    fn sample(&self) {}
}

impl<T: Inert> GivesNoFloats for &&Probe<T> {}
impl<T: Differentiable> GivesFloats for &Probe<T> {}
impl<T> GivesOther for Probe<T> {}

/// Whether a sibling has handed out text with differentiated floats in it, which the caller's macro cannot see.
#[cfg(feature = "std")]
mod is_about {
    use core::cell::Cell;

    std::thread_local!(static FLAG: Cell<bool> = const { Cell::new(false) });

    pub fn set() {
        FLAG.set(true);
    }

    pub fn get() -> bool {
        FLAG.get()
    }
}

#[cfg(not(feature = "std"))]
mod is_about {
    use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

    static FLAG: AtomicBool = AtomicBool::new(false);

    pub fn set() {
        FLAG.store(true, Relaxed);
    }

    pub fn get() -> bool {
        FLAG.load(Relaxed)
    }
}

pub fn note_text() {
    is_about::set();
}

/// Whether an argument, which depends on differentiated values, may be such text.
#[inline]
pub fn may_hold_floats<T: ?Sized>(_: &T) -> bool {
    let name = type_name::<T>().trim_end_matches(['>', ']']);
    (name.ends_with("::String") || name.ends_with("&str")) && is_about::get()
}

/// Checks what a function made of such an argument.
#[track_caller]
pub fn not_floats(count: usize) {
    assert!(
        count == 0,
        "#[differentiate] cannot follow a differentiated value through text, and this reads floats from some: pass the value itself, or `detach` the text if it is a constant"
    );
}

pub trait CountsFloats<T: Leaves> {
    #[inline]
    fn float_count(&self, value: &T) -> usize {
        crate::protocol::leaf_count(value)
    }
}

pub trait CountsNoFloats<T> {
    #[inline]
    fn float_count(&self, _: &T) -> usize {
        0
    }
}

impl<T: Leaves> CountsFloats<T> for Probe<T> {}
impl<T> CountsNoFloats<T> for &Probe<T> {}
