//! Owned copies of the variables that a checkpoint uses, from which they can be declared again.
//!
//! A pullback borrows nothing, so a reference is stored as a copy of its target. The *form* of a
//! variable says which references to put back.

use crate::protocol::Probe;
use crate::protocol::copy::Original;
use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::any::{Any, type_name};

/// The form of a `T`.
#[derive(Clone, Copy)]
pub struct Owned;
/// The form of a `&T`.
#[derive(Clone, Copy)]
pub struct Shared;
/// The form of a `&&T`.
#[derive(Clone, Copy)]
pub struct SharedTwice;
/// The form of a `&mut T`.
#[derive(Clone, Copy)]
pub struct Exclusive;

pub trait Form: Copy + 'static {
    /// Whether the value can change though the variable is not `mut`.
    const CHANGES: bool;
}

macro_rules! forms {
    ($($form:ident of $variable:ty, found by $Trait:ident on $probe:ty, changes: $changes:literal;)*) => {$(
        impl Form for $form {
            const CHANGES: bool = $changes;
        }

        impl $form {
            #[inline]
            #[allow(clippy::needless_lifetimes, reason = "some forms have several")]
            pub fn target<'a, T: ?Sized>(self, variable: &'a $variable) -> &'a T {
                variable
            }
        }

        impl<T: ?Sized> $Trait<$form> for $probe {
            #[inline]
            fn form(&self) -> $form {
                $form
            }
        }
    )*};
}

// `(&&&probe).form()` takes the first of these traits that applies.
pub trait IsBorrowedTwice<F> {
    fn form(&self) -> F;
}

pub trait IsBorrowed<F> {
    fn form(&self) -> F;
}

pub trait IsOwned<F> {
    fn form(&self) -> F;
}

forms! {
    SharedTwice of &&T, found by IsBorrowedTwice on &&Probe<&&T>, changes: false;
    Shared of &T, found by IsBorrowed on &Probe<&T>, changes: false;
    Exclusive of &mut T, found by IsBorrowed on &Probe<&mut T>, changes: true;
    Owned of T, found by IsOwned on Probe<T>, changes: false;
}

#[diagnostic::on_unimplemented(
    message = "a checkpoint keeps a copy of each variable that it uses, and `{Self}` cannot be copied",
    label = "this checkpoint uses one",
    note = "implement `Clone` for the type, or read what you need of it into variables before the checkpoint"
)]
pub trait Copyable {}

/// The last resort of `copy_for_check`, which is a compile error.
pub trait NoCopy<T: ?Sized>: Sized {
    fn copy_for_check(self) -> Option<Box<T>>
    where
        T: Copyable,
    {
        None
    }
}

impl<T: ?Sized> NoCopy<T> for Original<'_, T> {}

type Copier<T> = fn(&T) -> Option<Box<T>>;

struct Stored<T: ?Sized> {
    value: Box<T>,
    copier: Copier<T>,
}

/// A variable of the form `F`, as it was when a checkpoint began.
pub struct Snapshot<F, T: ?Sized>(F, Rc<Stored<T>>);

#[track_caller]
fn copy<T: ?Sized>(value: &T, copier: Copier<T>) -> Box<T> {
    let Some(copy) = copier(value) else {
        panic!(
            "#[differentiate] keeps a copy of each variable that this checkpoint uses, and a part of `{}` cannot be copied: implement `Clone` for it",
            type_name::<T>()
        );
    };
    copy
}

impl<F: Form, T: ?Sized + 'static> Snapshot<F, T> {
    #[inline]
    #[track_caller]
    pub fn new(form: F, value: &T, copier: Copier<T>) -> Self {
        let value = copy(value, copier);
        Self(form, Rc::new(Stored { value, copier }))
    }
}

/// Holds what a variable that is declared again owns or borrows. `variable` is called once.
pub struct Opened<F, Holder>(F, Holder);

impl<T> Snapshot<Owned, T> {
    #[inline]
    pub fn open(&self) -> Opened<Owned, Box<T>> {
        Opened(Owned, copy(&*self.1.value, self.1.copier))
    }
}

impl<T> Opened<Owned, Box<T>> {
    #[inline]
    pub fn variable(self) -> T {
        *self.1
    }
}

impl<T: ?Sized> Snapshot<Exclusive, T> {
    #[inline]
    pub fn open(&self) -> Opened<Exclusive, Box<T>> {
        Opened(Exclusive, copy(&*self.1.value, self.1.copier))
    }
}

impl<T: ?Sized> Opened<Exclusive, Box<T>> {
    #[inline]
    pub fn variable(&mut self) -> &mut T {
        &mut self.1
    }
}

impl<T: ?Sized> Snapshot<Shared, T> {
    #[inline]
    pub fn open(&self) -> Opened<Shared, &T> {
        Opened(Shared, &self.1.value)
    }
}

impl<'a, T: ?Sized> Opened<Shared, &'a T> {
    #[inline]
    pub fn variable(self) -> &'a T {
        self.1
    }
}

impl<T: ?Sized> Snapshot<SharedTwice, T> {
    #[inline]
    pub fn open(&self) -> Opened<SharedTwice, &T> {
        Opened(SharedTwice, &self.1.value)
    }
}

impl<'a, T: ?Sized> Opened<SharedTwice, &'a T> {
    #[inline]
    pub fn variable(&self) -> &&'a T {
        &self.1
    }
}

/// The copies that all turns of a loop share, of the variables that never change.
#[derive(Default)]
pub struct Copies(Vec<Option<Rc<dyn Any>>>);

impl Copies {
    /// [`Snapshot::new`], unless the variable at `position` has been copied already.
    #[track_caller]
    pub fn once<F: Form, T: ?Sized + 'static>(
        &mut self,
        position: usize,
        form: F,
        value: &T,
        copier: Copier<T>,
    ) -> Snapshot<F, T> {
        self.0.resize(self.0.len().max(position + 1), None);
        if let Some(Ok(stored)) = self.0[position].clone().map(Rc::downcast) {
            return Snapshot(form, stored);
        }
        let snapshot = Snapshot::new(form, value, copier);
        if !F::CHANGES {
            self.0[position] = Some(snapshot.1.clone());
        }
        snapshot
    }
}
