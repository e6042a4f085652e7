//! The siblings of `root` and `solution`, in the shapes that `#[differentiate]` gives a function of a closure.

use super::linearised::{Linearised, Product};
use super::{root, solution};
use crate::protocol::{
    Call, Erased, Kind, Lend, LentShadow, Number, Pair, Pullback, Seq, Shadow, Single, Slice,
    Storage, Sweep, Unread, Value, nothing, port,
};
use alloc::vec::Vec;
use core::any::type_name;
use core::panic::Location;

/// One float, or a list of them.
trait Unknowns: Sized {
    type Shadow<N: Number<f64>>: Shadow;
    type Floats: AsRef<[f64]> + AsMut<[f64]>;

    fn shadow<N: Number<f64>>(len: usize, number: impl FnMut(usize) -> N) -> Self::Shadow<N>;
    fn numbers<N: Number<f64>>(shadow: &mut Self::Shadow<N>, len: usize) -> &mut [N];
    fn floats<N: Number<f64>>(
        shadow: &mut Self::Shadow<N>,
        len: usize,
        lane: usize,
    ) -> Self::Floats;

    fn linearise(
        &self,
        residuals: &Self,
        product: Product,
        multiply: impl FnMut(&[f64]) -> Self::Floats,
        multiply_at: impl FnMut(Self, &[f64]) -> Self::Floats,
        location: &Location<'_>,
    ) -> Linearised;

    fn count(&self) -> usize;
}

impl Unknowns for f64 {
    type Shadow<N: Number<f64>> = N;
    type Floats = [f64; 1];

    fn shadow<N: Number<f64>>(_: usize, mut number: impl FnMut(usize) -> N) -> N {
        number(0)
    }
    fn numbers<N: Number<f64>>(shadow: &mut N, _: usize) -> &mut [N] {
        core::slice::from_mut(shadow)
    }
    fn floats<N: Number<f64>>(shadow: &mut N, _: usize, lane: usize) -> [f64; 1] {
        [shadow.lane(lane)]
    }
    fn linearise(
        &self,
        residual: &f64,
        _: Product,
        mut multiply: impl FnMut(&[f64]) -> [f64; 1],
        mut multiply_at: impl FnMut(f64, &[f64]) -> [f64; 1],
        location: &Location<'_>,
    ) -> Linearised {
        let slope_at = |point| multiply_at(point, &[1.0])[0];
        Linearised::scalar(*self, *residual, multiply(&[1.0])[0], slope_at, location)
    }
    #[inline]
    fn count(&self) -> usize {
        1
    }
}

impl Unknowns for Vec<f64> {
    type Shadow<N: Number<f64>> = Seq<N>;
    type Floats = Self;

    fn shadow<N: Number<f64>>(len: usize, number: impl FnMut(usize) -> N) -> Seq<N> {
        Seq::from_fn(len, number)
    }
    fn numbers<N: Number<f64>>(shadow: &mut Seq<N>, len: usize) -> &mut [N] {
        shadow.grown(len)
    }
    fn floats<N: Number<f64>>(shadow: &mut Seq<N>, len: usize, lane: usize) -> Self {
        shadow
            .grown(len)
            .iter()
            .map(|number| number.lane(lane))
            .collect()
    }
    fn linearise(
        &self,
        residuals: &Self,
        product: Product,
        mut multiply: impl FnMut(&[f64]) -> Self,
        mut multiply_at: impl FnMut(Self, &[f64]) -> Self,
        location: &Location<'_>,
    ) -> Linearised {
        Linearised::system(
            self,
            residuals,
            product,
            &mut multiply,
            &mut multiply_at,
            location,
        )
    }
    #[inline]
    fn count(&self) -> usize {
        self.len()
    }
}

/// A shadow with `floats` in its first lane.
fn seeded<U: Unknowns, N: Number<f64>>(floats: &[f64]) -> U::Shadow<N> {
    U::shadow(floats.len(), |at| {
        let mut number = N::zero();
        *number.lane_mut(0) = floats[at];
        number
    })
}

/// Replaces one lane of `shadow` by minus the solution that has it as the right side.
fn solve_negated<U: Unknowns, N: Number<f64>>(
    system: &Linearised,
    product: Product,
    shadow: &mut U::Shadow<N>,
    len: usize,
    lane: usize,
) {
    let mut floats = U::floats(shadow, len, lane);
    system.solve(product, floats.as_mut());
    for (number, float) in U::numbers(shadow, len).iter_mut().zip(floats.as_ref()) {
        *number.lane_mut(lane) = -float;
    }
}

/// The shadow of the unknowns, where that of a float is `$N`.
macro_rules! shadow {
    (root, $N:ty) => { $N };
    (solution, $N:ty) => { Seq<$N> };
}

/// The type of [`lent`].
macro_rules! target {
    (root, $N:ty) => {
        $N
    };
    (solution, $N:ty) => {
        [$N]
    };
}

/// The shadow of the closure's parameter, as the closure takes it.
macro_rules! lent {
    (root, $shadow:expr, $len:expr) => {
        &mut $shadow
    };
    (solution, $shadow:expr, $len:expr) => {
        $shadow.grown($len)
    };
}

macro_rules! siblings {
    ($($twin:ident: $U:ty, passed as $Argument:ty = |$found:ident| $argument:expr, through $Port:ident;)*) => {$(
        #[doc(hidden)]
        #[allow(clippy::type_complexity, reason = "the calling convention")]
        impl $twin {
            pub fn __reverse<G, Env: Shadow, S>($found: $U, equations: G, call: Call<'_>) -> (
                $U,
                Pullback<(Unread, Value<Env>), shadow!($twin, f64), impl Sweep<shadow!($twin, f64), (Unread, Value<Env>)> + 'static + use<G, Env, S>>,
            )
            where
                G: Fn($Argument, Call<'_>) -> ($U, Pullback<($Port<f64>,), shadow!($twin, f64), S>),
                S: Sweep<shadow!($twin, f64), ($Port<f64>,), Env> + 'static,
            {
                call.check_callee(type_name::<Self>());
                let len = $found.count();
                let run = |$found: &$U| equations($argument, call.depth().call());
                let (residuals, pullback) = run(&$found);
                let by_unknowns = |pullback: &Pullback<_, _, S>, weights: &[f64]| {
                    let mut adjoints = <shadow!($twin, f64)>::zero();
                    pullback.pull(seeded::<$U, f64>(weights), (&mut adjoints,), Call::new(&mut Env::zero(), &[]));
                    <$U>::floats::<f64>(&mut adjoints, len, 0)
                };
                let multiply = |weights: &[f64]| by_unknowns(&pullback, weights);
                let multiply_at = |point, weights: &[f64]| by_unknowns(&run(&point).1, weights);
                let system = $found.linearise(&residuals, Product::WithTranspose, multiply, multiply_at, call.location());
                let pullback = Pullback::new((port(&()), port(&())), move |mut seed, (_, captured), _: Call<'_>| {
                    solve_negated::<$U, f64>(&system, Product::WithTranspose, &mut seed, len, 0);
                    pullback.pull(seed, (nothing(),), Call::new(captured, &[]));
                });
                ($found, pullback)
            }

            pub fn __forward<G, TangentEnv: Shadow, K: Kind>(
                $found: $U,
                equations: G,
                call: Call<'_, K>,
                (_, captured): (&mut (impl Lend<Unread> + ?Sized), &mut (impl Lend<Value<TangentEnv>> + ?Sized)),
            ) -> ($U, shadow!($twin, K::Of<f64>))
            where
                G: Fn($Argument, Call<'_, K, TangentEnv>, (&mut target!($twin, K::Of<f64>),)) -> ($U, shadow!($twin, K::Of<f64>)),
            {
                call.check_callee(type_name::<Self>());
                let len = $found.count();
                let run = |$found: &$U, mut own: shadow!($twin, K::Of<f64>), mut captured: TangentEnv| {
                    equations($argument, Call::new(&mut captured, &[]).within(call.depth()), (lent!($twin, own, len),))
                };
                let (residuals, mut tangent) = run(&$found, Shadow::zero(), LentShadow::new(captured, &port(&())).get().to_shadow());
                if !K::HAS_SLOPES {
                    // As in `from_lanes`. Without slopes, the system would also seem singular.
                    return ($found, <$U>::shadow::<K::Of<f64>>(len, |_| seeded::<f64, _>(&[f64::NAN])));
                }
                let push = |point: &$U, direction: &[f64]| {
                    <$U>::floats::<K::Of<f64>>(&mut run(point, seeded::<$U, K::Of<f64>>(direction), Shadow::zero()).1, len, 0)
                };
                let multiply = |direction: &[f64]| push(&$found, direction);
                let multiply_at = |point, direction: &[f64]| push(&point, direction);
                let system = $found.linearise(&residuals, Product::WithJacobian, multiply, multiply_at, call.location());
                for lane in 0..K::LANES {
                    solve_negated::<$U, K::Of<f64>>(&system, Product::WithJacobian, &mut tangent, len, lane);
                }
                ($found, tangent)
            }

            pub fn __second<G, TangentEnv: Shadow, Env: Shadow, S>(
                $found: $U,
                equations: G,
                call: Call<'_>,
                (_, captured): (&mut (impl Lend<Unread> + ?Sized), &mut (impl Lend<Value<TangentEnv>> + ?Sized)),
            ) -> (
                $U,
                shadow!($twin, f64),
                Pullback<(Unread, Value<Env>), shadow!($twin, Pair<f64>), Erased<shadow!($twin, Pair<f64>), (Unread, Value<Env>)>>,
            )
            where
                G: Fn($Argument, Call<'_, Single, TangentEnv>, (&mut target!($twin, f64),))
                    -> ($U, shadow!($twin, f64), Pullback<($Port<Pair<f64>>,), shadow!($twin, Pair<f64>), S>),
                S: Sweep<shadow!($twin, Pair<f64>), ($Port<Pair<f64>>,), Env> + 'static,
            {
                call.check_callee(type_name::<Self>());
                let (len, captured): (_, TangentEnv) = ($found.count(), LentShadow::new(captured, &port(&())).get().to_shadow());
                let run = |$found: &$U, mut own: shadow!($twin, f64)| {
                    equations($argument, Call::new(&mut captured.clone(), &[]).within(call.depth()), (lent!($twin, own, len),))
                };
                let by_unknowns = move |pullback: &Pullback<_, _, S>, weights: &[f64]| {
                    let mut adjoints = <shadow!($twin, Pair<f64>)>::zero();
                    pullback.pull(seeded::<$U, Pair<f64>>(weights), (&mut adjoints,), Call::new(&mut Env::zero(), &[]));
                    adjoints
                };
                let (residuals, mut tangent, held) = run(&$found, Shadow::zero());
                let pull = |pullback: &_, weights: &[f64]| <$U>::floats::<Pair<f64>>(&mut by_unknowns(pullback, weights), len, 0);
                let multiply = |weights: &[f64]| pull(&held, weights);
                let multiply_at = |point, weights: &[f64]| pull(&run(&point, Shadow::zero()).2, weights);
                let system = $found.linearise(&residuals, Product::WithTranspose, multiply, multiply_at, call.location());
                solve_negated::<$U, f64>(&system, Product::WithJacobian, &mut tangent, len, 0);

                // In this run the solution moves too, so the pullback knows how the Jacobian changes.
                let (_, _, moving) = run(&$found, Clone::clone(&tangent));
                let pullback = Pullback::new((port(&()), port(&())), move |mut seed, (_, captured), _: Call<'_>| {
                    solve_negated::<$U, Pair<f64>>(&system, Product::WithTranspose, &mut seed, len, 0);
                    let mut changed = by_unknowns(&moving, <$U>::floats::<Pair<f64>>(&mut seed, len, 0).as_ref());
                    let changes = <$U>::numbers::<Pair<f64>>(&mut changed, len);
                    for (own, change) in <$U>::numbers::<Pair<f64>>(&mut seed, len).iter_mut().zip(changes) {
                        own.tangent += change.tangent;
                    }
                    solve_negated::<$U, Pair<f64>>(&system, Product::WithTranspose, &mut seed, len, 1);
                    moving.pull(seed, (nothing(),), Call::new(captured, &[]));
                });
                ($found, tangent, pullback.erased())
            }
        }
    )*};
}
siblings! {
    root: f64, passed as f64 = |found| *found, through Value;
    solution: Vec<f64>, passed as &[f64] = |found| found, through Slice;
}
