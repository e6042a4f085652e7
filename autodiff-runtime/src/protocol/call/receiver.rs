//! The port of a trait's `&self`, whose shadow only each impl knows.

use super::argument::{refuse_if, refused};
use super::unchecked::Lender;
use crate::protocol::{
    Call, Lend, NoGradient, ObjectShadow, Pair, Port, PortFor, PortList, Seq, Shadow, Storage,
    Sweep, Tracked, TypeToken, Value,
};
use alloc::boxed::Box;
use core::any::Any;

/// A shadow of any type.
pub trait AnyShadow: Any + Send + Sync {
    fn holds_numbers(&self) -> bool;
    fn exchange_with_seq(&mut self, other: &mut dyn Any) -> bool;
}

impl<S: Shadow> AnyShadow for S {
    #[inline]
    fn holds_numbers(&self) -> bool {
        !S::INERT
    }
    #[inline]
    fn exchange_with_seq(&mut self, other: &mut dyn Any) -> bool {
        self.swap_with_seq(other)
    }
}

/// Keeps the shadows of a slice while they are lent as one.
#[derive(Default)]
pub struct Held(Option<Box<dyn AnyShadow>>);

impl Clone for Held {
    fn clone(&self) -> Self {
        Self(self.0.as_ref().map(|_| refused()))
    }
}

impl Tracked for Held {}

impl Shadow for Held {
    const INERT: bool = false;

    fn zero() -> Self {
        Self(None)
    }
    fn accumulate(&mut self, _: Self) {
        refused()
    }
    fn scale(&mut self, _: Pair<f64>) {
        refused()
    }
}

/// A provided method only lends it on. A trace also looks at it, and sees nothing.
impl Storage for dyn AnyShadow {
    type Owned = Held;

    fn take_owned(&mut self) -> Held {
        refused()
    }
    fn to_shadow(&self) -> Held {
        Held(None)
    }
    fn add_owned(&mut self, _: Held) {
        refused()
    }
    fn set_owned(&mut self, _: Held) {
        refused()
    }
    #[inline]
    fn exactly<S: 'static>(&mut self) -> Option<&mut S> {
        (self as &mut dyn Any).downcast_mut()
    }
}

#[derive(Clone, Copy)]
pub struct AnyReceiver;

impl Port for AnyReceiver {
    type Target = dyn AnyShadow;
}

impl<A: ?Sized> PortFor<A> for AnyReceiver {
    #[inline]
    fn for_argument(_: &A) -> Self {
        Self
    }
}

macro_rules! lenders {
    ($([$($generics:tt)*] $lender:ty, discards: $discards:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Lend<AnyReceiver> for $lender {
            const DISCARDS: bool = $discards;

            #[inline]
            fn lend<'a>(&'a mut self, _: &AnyReceiver, _: &'a mut Option<Held>) -> &'a mut dyn AnyShadow {
                self
            }
        }
    )*};
}

lenders! {
    [S: Shadow] S, discards: S::INERT;
    [] dyn AnyShadow, discards: false;
}

#[diagnostic::do_not_recommend]
impl<S: Shadow> Lend<AnyReceiver> for [S] {
    const DISCARDS: bool = S::INERT;

    fn lend<'a>(
        &'a mut self,
        _: &AnyReceiver,
        spare: &'a mut Option<Held>,
    ) -> &'a mut dyn AnyShadow {
        let held = &mut spare.get_or_insert_default().0;
        &mut **held.get_or_insert_with(|| Box::new(self.take_owned()))
    }

    fn give_back(&mut self, spare: Held) {
        let mut held = spare.0.unwrap_or_else(|| Box::new(NoGradient));
        if let Some(items) = (*held).exactly::<Seq<S>>() {
            self.set_owned(items.take_owned());
        }
    }
}

#[diagnostic::do_not_recommend]
impl<L: Storage + Lend<AnyReceiver> + ?Sized> Lend<AnyReceiver> for Lender<'_, L> {
    const DISCARDS: bool = L::DISCARDS;

    #[inline]
    fn lend<'a>(
        &'a mut self,
        port: &AnyReceiver,
        spare: &'a mut Option<Held>,
    ) -> &'a mut dyn AnyShadow {
        self.0.lend(port, spare)
    }

    #[inline]
    fn give_back(&mut self, spare: Held) {
        self.0.give_back(spare);
    }
}

/// The receiver's shadow as an `S`, until dropped.
pub struct OwnShadow<'a, S: Shadow> {
    lent: &'a mut dyn AnyShadow,
    /// For a constant, and for an array that stands for a slice.
    spare: Option<S>,
}

impl<'a, S: Shadow> OwnShadow<'a, S> {
    #[inline]
    pub fn new(_: TypeToken<S>, lent: &'a mut dyn AnyShadow) -> Self {
        let lent: &mut dyn AnyShadow = match (lent as &dyn Any).is::<ObjectShadow>() {
            true => ObjectShadow::concrete::<S>((*lent).exactly().unwrap_or_else(|| refused())),
            false => lent,
        };
        let mut spare = (*lent).exactly::<S>().is_none().then(S::zero);
        if let Some(spare) = &mut spare {
            refuse_if(!lent.exchange_with_seq(spare) && lent.holds_numbers());
        }
        Self { lent, spare }
    }

    #[inline]
    pub fn get(&mut self) -> &mut S {
        match &mut self.spare {
            Some(spare) => spare,
            None => (*self.lent).exactly().unwrap_or_else(|| refused()),
        }
    }
}

impl<S: Shadow> Drop for OwnShadow<'_, S> {
    #[inline]
    fn drop(&mut self) {
        if let Some(spare) = &mut self.spare {
            self.lent.exchange_with_seq(spare);
        }
    }
}

/// Makes the port one for the shadow `S`.
#[inline]
pub fn pin_port<S>(_: TypeToken<S>, _: &Value<S>) {}

/// Runs a sweep. `_ports` tells rustc whose.
#[inline]
pub fn sweep_through<Seed, Ports: PortList>(
    _ports: &Ports,
    sweep: &impl Sweep<Seed, Ports>,
    seed: Seed,
    targets: Ports::Targets<'_>,
    call: Call<'_>,
) {
    sweep.sweep(seed, targets, call);
}
