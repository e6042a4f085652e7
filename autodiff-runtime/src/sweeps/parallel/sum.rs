//! The siblings of `items.map(term).sum()`.
//!
//! Each term runs backward as soon as it has run forward, with a seed of one, into the gradient of
//! its thread's share. The pullback only scales the sum of those gradients.

use alloc::vec::Vec;
use num_traits::Zero;
use rayon::iter::IndexedParallelIterator;

use super::shares::fold_shares;
use crate::memory::Kept;
use crate::memory::without_recycling;
use crate::protocol::{
    Call, Kind, Lend, LentShadow, NoGradient, PortList, Pullback, Shadow, Single, Sweep, Unread,
    Value, add_scaled, nothing, port, unit_seed,
};
use crate::std_types::Term;

/// An item carries no derivative itself: the term finds its shadow among the captures.
type TermPullback<Seed, S> = Pullback<(Unread,), Seed, S>;
type Ports<Env> = (Unread, Unread, Unread, Value<Env>);
type SumPullback<Seed, Env> = Pullback<Ports<Env>, Seed, Finished<Env>>;
type Tangents<'a, L> = (
    &'a mut NoGradient,
    &'a mut NoGradient,
    &'a mut NoGradient,
    &'a mut L,
);

/// The twin of a function that takes a zero, the items, the slices that a term's pullback may read
/// again instead of saving them, and a closure from an item to its term.
#[allow(non_camel_case_types, reason = "a twin has the name of its function")]
pub enum sum_of_terms {}

impl sum_of_terms {
    pub fn __reverse<'k, const KEPT: usize, N, I, F, R, Seed, S, Env>(
        zero: N,
        items: I,
        kept: impl Fn() -> [Kept<'k>; KEPT] + Sync,
        term: F,
        _: Call<'_>,
    ) -> (N, SumPullback<Seed, Env>)
    where
        N: Zero + Send,
        I: IndexedParallelIterator,
        F: Fn(I::Item, Call<'_>) -> (R, TermPullback<Seed, S>) + Sync,
        R: Term<N>,
        Seed: Shadow,
        S: Sweep<Seed, (Unread,), Env>,
        Env: Shadow,
    {
        let (value, NoGradient, gradient) =
            sum_shares(zero, items, &NoGradient, |item, captures, gradient| {
                let kept = kept();
                let (value, pullback) = term(item, Call::new(captures, &kept).repeated());
                finish(&pullback, gradient, &kept);
                (value.number(), NoGradient)
            });
        (value, pullback(gradient))
    }

    pub fn __forward<'k, const KEPT: usize, N, I, F, R, Tangent, Captures, L, K>(
        zero: N,
        items: I,
        _kept: impl Fn() -> [Kept<'k>; KEPT],
        term: F,
        _: Call<'_, K>,
        tangents: Tangents<'_, L>,
    ) -> (N, Tangent)
    where
        N: Zero + Send,
        I: IndexedParallelIterator,
        F: Fn(I::Item, Call<'_, K, Captures>, (&mut NoGradient,)) -> (R, Tangent) + Sync,
        R: Term<N>,
        Tangent: Shadow,
        Captures: Shadow,
        L: Lend<Value<Captures>> + ?Sized,
        K: Kind,
    {
        let mut captures = LentShadow::<L, Value<Captures>>::new(tangents.3, &port(&()));
        let (value, tangent, NoGradient) =
            sum_shares(zero, items, captures.get(), |item, captures, _| {
                let (value, tangent) =
                    term(item, Call::new(captures, &[]).repeated(), (nothing(),));
                (value.number(), tangent)
            });
        (value, tangent)
    }

    pub fn __second<'k, const KEPT: usize, N, I, F, R, Tangent, Captures, L, Seed, S, Env>(
        zero: N,
        items: I,
        kept: impl Fn() -> [Kept<'k>; KEPT] + Sync,
        term: F,
        _: Call<'_>,
        tangents: Tangents<'_, L>,
    ) -> (N, Tangent, SumPullback<Seed, Env>)
    where
        N: Zero + Send,
        I: IndexedParallelIterator,
        F: Fn(
                I::Item,
                Call<'_, Single, Captures>,
                (&mut NoGradient,),
            ) -> (R, Tangent, TermPullback<Seed, S>)
            + Sync,
        R: Term<N>,
        Tangent: Shadow,
        Captures: Shadow,
        L: Lend<Value<Captures>> + ?Sized,
        Seed: Shadow,
        S: Sweep<Seed, (Unread,), Env>,
        Env: Shadow,
    {
        let mut captures = LentShadow::<L, Value<Captures>>::new(tangents.3, &port(&()));
        let (value, tangent, gradient) =
            sum_shares(zero, items, captures.get(), |item, captures, gradient| {
                let kept = kept();
                let (value, tangent, pullback) =
                    term(item, Call::new(captures, &kept).repeated(), (nothing(),));
                finish(&pullback, gradient, &kept);
                (value.number(), tangent)
            });
        (value, tangent, pullback(gradient))
    }
}

/// Sums the terms' values, their tangents, and what they add to a gradient, always in the same order.
/// A share has its own copy of the tangents of the captures, because reading a shadow may grow it.
fn sum_shares<N, I, Captures, Tangent, Env>(
    zero: N,
    items: I,
    captures: &Captures,
    term: impl Fn(I::Item, &mut Captures, &mut Env) -> (N, Tangent) + Sync,
) -> (N, Tangent, Env)
where
    N: Zero + Send,
    I: IndexedParallelIterator,
    Captures: Shadow,
    Tangent: Shadow,
    Env: Shadow,
{
    let shares: Vec<(N, Tangent, Env)> = fold_shares(
        items,
        || (captures.clone(), (N::zero(), Tangent::zero(), Env::zero())),
        |(captures, (total, tangents, gradient)), item| {
            let (value, tangent) = term(item, captures, gradient);
            *total = core::mem::replace(total, N::zero()) + value;
            tangents.accumulate(tangent);
        },
        |(_, sums)| sums,
    );
    let (mut value, mut tangent, mut gradient) = (zero, Tangent::zero(), Env::zero());
    let value = without_recycling(|| {
        for share in shares {
            value = value + share.0;
            tangent.accumulate(share.1);
            gradient.accumulate(share.2);
        }
        value
    });
    // The gradient that lives on is made of this thread's own memory.
    let own = gradient.clone();
    without_recycling(|| drop(gradient));
    (value, tangent, own)
}

/// Adds the gradient of one term.
#[inline]
fn finish<Seed: Shadow, Env>(
    term: &TermPullback<Seed, impl Sweep<Seed, (Unread,), Env>>,
    gradient: &mut Env,
    kept: &[Kept<'_>],
) {
    // A sum of integers has nothing to seed.
    if !Seed::INERT {
        term.pull(
            unit_seed(Seed::zero()),
            (nothing(),),
            Call::new(gradient, kept),
        );
    }
}

fn pullback<Seed, Env: Shadow>(gradient: Env) -> SumPullback<Seed, Env> {
    Pullback::from_sweep(
        (port(&()), port(&()), port(&()), port(&())),
        Finished(gradient),
    )
}

/// The gradient of a sum by what its closure captures.
pub struct Finished<Env>(Env);

impl<Seed: Shadow, Env: Shadow> Sweep<Seed, Ports<Env>> for Finished<Env> {
    fn sweep(&self, seed: Seed, targets: <Ports<Env> as PortList>::Targets<'_>, _: Call<'_>) {
        add_scaled::<Env, Env, Seed>(targets.3, &self.0, seed);
    }
}
