//! For nested derivatives, a body is also compiled with its constants differentiated. That must not
//! turn into an error what is fine for a constant: passing it to a function without a derivative, or
//! to a constant parameter. So there the loss is noted, and reported if the derivative is ever wanted.

use super::wrapper::pass_on;
use crate::protocol::{ConstantArgument, PlainArgument, Port, Shadow, Storage};
use core::panic::Location;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Whether a run has lost a derivative. The terms of a parallel sum share it.
#[derive(Default)]
pub struct Loss(AtomicBool);

impl Loss {
    #[inline]
    pub fn get(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// A lender that every port accepts.
pub struct Tolerant<'a, L: Storage + ?Sized> {
    lender: &'a mut L,
    /// Set on drop, unless a port has taken the shadow by then.
    lost: Option<&'a Loss>,
}

impl<'a, L: Storage + ?Sized> Tolerant<'a, L> {
    #[inline]
    pub fn new(lender: &'a mut L, lost: Option<&'a Loss>) -> Self {
        Self { lender, lost }
    }

    #[inline]
    fn watch(&mut self, _: &impl Port) {
        self.lost = None;
    }
}

impl<L: Storage + ?Sized> Drop for Tolerant<'_, L> {
    #[inline]
    fn drop(&mut self) {
        if !L::Owned::INERT {
            note_loss(self.lost);
        }
    }
}

#[inline]
pub fn note_loss(lost: Option<&Loss>) {
    if let Some(lost) = lost {
        lost.0.store(true, Relaxed);
    }
}

#[diagnostic::do_not_recommend]
impl<L: Storage + ?Sized, Name> ConstantArgument<Name> for Tolerant<'_, L> {}
#[diagnostic::do_not_recommend]
impl<L: Storage + ?Sized> PlainArgument for Tolerant<'_, L> {}

pass_on!(Tolerant where L: Storage);

/// Gives `IS_PLAIN` to every twin but the fallback for a plain function, which has its own.
pub trait NotPlain {
    const IS_PLAIN: bool = false;
}

impl<T> NotPlain for T {}

#[cold]
pub fn lost_derivative(location: &Location<'_>, function: &str, parameter: &str) -> ! {
    panic!(
        "at {location}: this derivative of `{function}` is differentiated by `{parameter}`, but `{function}` passes constants to code without a derivative; add #[differentiate] to that code, or `detach` them"
    )
}
