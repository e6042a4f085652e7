//! Pullbacks: the backward half of a call.

use crate::memory::Pooled;
use crate::protocol::{Call, Lenders, NoGradient, PortList, Single};
use core::marker::PhantomData;

/// The code of a pullback: takes the adjoint of the result to the adjoints of the parameters.
pub trait Sweep<Seed, Ports: PortList, Env = NoGradient> {
    fn sweep(&self, seed: Seed, targets: Ports::Targets<'_>, call: Call<'_, Single, Env>);
}

impl<Seed, Ports: PortList, Env, G> Sweep<Seed, Ports, Env> for G
where
    G: Fn(Seed, Ports::Targets<'_>, Call<'_, Single, Env>),
{
    #[inline]
    fn sweep(&self, seed: Seed, targets: Ports::Targets<'_>, call: Call<'_, Single, Env>) {
        self(seed, targets, call);
    }
}

/// A sweep, with the ports through which it reaches its caller's shadows.
pub struct Pullback<Ports, Seed, S> {
    ports: Ports,
    sweep: S,
    seed: PhantomData<fn(Seed)>,
}

impl<Ports: PortList, Seed, S> Pullback<Ports, Seed, S> {
    /// Takes a closure, and gives its parameters their types.
    #[inline]
    pub fn new<Env>(ports: Ports, sweep: S) -> Self
    where
        S: Fn(Seed, Ports::Targets<'_>, Call<'_, Single, Env>),
    {
        Self::from_sweep(ports, sweep)
    }

    #[inline]
    pub fn from_sweep(ports: Ports, sweep: S) -> Self {
        Self {
            ports,
            sweep,
            seed: PhantomData,
        }
    }

    #[inline]
    pub fn pull<Env, L: Lenders<Ports>>(&self, seed: Seed, lenders: L, call: Call<'_, Single, Env>)
    where
        S: Sweep<Seed, Ports, Env>,
    {
        let call = call.discarding(L::DISCARDING);
        lenders.lend_all(&self.ports, |targets| self.sweep.sweep(seed, targets, call));
    }

    /// `pull`, for a call that lent no captures and kept no argument.
    #[inline]
    #[track_caller]
    pub fn back<L: Lenders<Ports>>(&self, seed: Seed, lenders: L)
    where
        S: Sweep<Seed, Ports>,
    {
        self.pull(seed, lenders, Call::new(crate::protocol::nothing(), &[]));
    }

    /// Drops it. Without a `pull`, only `_seed` can tell rustc the type of its seed.
    #[inline]
    pub fn discard(self, _seed: impl FnOnce() -> Seed) {}

    #[inline]
    pub fn into_parts(self) -> (Ports, S) {
        (self.ports, self.sweep)
    }

    /// Hides the type of the sweep, as recursion and trait methods need.
    #[inline]
    pub fn erased<Env>(self) -> Pullback<Ports, Seed, Erased<Seed, Ports, Env>>
    where
        S: Sweep<Seed, Ports, Env> + 'static,
    {
        let sweep = Pooled::<dyn Sweep<Seed, Ports, Env>>::new(self.sweep, |sweep| sweep);
        Pullback::from_sweep(self.ports, Erased(sweep))
    }
}

/// Any sweep, boxed.
pub struct Erased<Seed, Ports: PortList, Env = NoGradient>(Pooled<dyn Sweep<Seed, Ports, Env>>);

impl<Seed, Ports: PortList, Env> Sweep<Seed, Ports, Env> for Erased<Seed, Ports, Env> {
    #[inline]
    fn sweep(&self, seed: Seed, targets: Ports::Targets<'_>, call: Call<'_, Single, Env>) {
        self.0.get().sweep(seed, targets, call);
    }
}

/// The sweep of a fallback, which is type-checked but never run.
pub struct NoSweep(());

impl<Seed, Ports: PortList> Sweep<Seed, Ports> for NoSweep {
    fn sweep(&self, _: Seed, _: Ports::Targets<'_>, _: Call<'_>) {
        never()
    }
}

/// Stands for a value in code that is type-checked but never run.
#[cold]
#[track_caller]
pub fn never<T>() -> T {
    panic!("this call has no derivative: add #[differentiate] to the callee")
}
