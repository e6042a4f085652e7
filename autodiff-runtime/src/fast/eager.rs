//! The fast code inside a sibling. It gives the whole gradient at once, and the pullback only scales that.

use crate::protocol::{
    Call, Differentiable, Erased, Kind, Leaves, Lend, Port, PortList, Pullback, Real, Segment,
    Shadow, Storage, Sweep, Visitor, add_scaled, dot, edit_leaves, flatten, for_each_leaf,
};
use core::convert::Infallible;

const LEAST_WORK: f64 = autodiff_facts::LEAST_WORK as f64;
/// A gradient is dense. Were it much larger than the work, a loop of such calls would grow faster than its function.
const WORK_PER_FLOAT: f64 = 2.0;

/// Whether a call does enough for the size of its differentiated `arguments`. Finding out costs no more than
/// the smaller of the two. `work` gives a lower bound, and may stop at the amount that it is passed.
#[inline(always)]
pub fn repays(work: impl Fn(&f64) -> Option<f64>, arguments: impl Fn(&mut Size)) -> bool {
    let mut enough = LEAST_WORK;
    while let Some(done) = work(&enough).filter(|&done| done >= LEAST_WORK) {
        let mut size = Size {
            count: 0,
            limit: (done / WORK_PER_FLOAT) as usize,
        };
        arguments(&mut size);
        if !size.is_done() || done < enough {
            return !size.is_done();
        }
        enough = 2.0 * WORK_PER_FLOAT * size.count as f64;
    }
    false
}

/// Counts floats and the elements that hold them, until they pass a limit.
pub struct Size {
    count: usize,
    limit: usize,
}

impl Size {
    /// `S` is the argument's shadow.
    #[inline]
    pub fn add<S: Shadow>(&mut self, argument: &(impl Leaves + ?Sized)) {
        if !S::INERT {
            argument.visit_leaves(self);
        }
    }
}

impl Visitor for Size {
    #[inline]
    fn scalar<F: Real>(&mut self, _: &F) {
        self.count += 1;
    }

    #[inline]
    fn slice<F: Real>(&mut self, values: &[F]) {
        self.count += values.len();
    }

    #[inline]
    fn enter(&mut self, segment: Segment) {
        self.count += usize::from(matches!(segment, Segment::Index(_)));
    }

    #[inline]
    fn is_done(&self) -> bool {
        self.count > self.limit
    }
}

/// Keeps the attempt out of the sibling, which then stays as small as it was.
#[inline(never)]
pub fn attempt<R>(attempt: impl FnOnce() -> Option<R>) -> Option<R> {
    attempt()
}

/// Adds `share` times the number `seed`, with the zero rule.
#[inline]
pub fn add_share<P: Storage + ?Sized, N: Shadow>(target: &mut P, share: &P::Owned, seed: &N) {
    add_scaled::<P, P::Owned, N>(target, share, seed.clone());
}

/// The adjoint of the float in a successful `R`, whose gradient is like `zero`.
#[inline]
pub fn number_in<R: Differentiable, K: Kind>(zero: &R::Gradient, mut seed: R::Shadow<K>) -> f64 {
    let (mut gradient, mut number) = (zero.clone(), 0.0);
    R::read_lane::<K>(&mut gradient, &mut seed, 0);
    for_each_leaf(&gradient, |float| number = float);
    number
}

/// The tangent of a successful result.
#[inline]
pub fn holding<G: Leaves>(mut zero: G, slope: impl Real) -> G {
    edit_leaves(&mut zero, |_, _| slope.real_to_f64());
    zero
}

#[inline]
pub fn is_zero(direction: &(impl Leaves + ?Sized)) -> bool {
    let mut is_zero = true;
    for_each_leaf(direction, |float| is_zero &= float == 0.0);
    is_zero
}

/// The tangent of a number with this gradient.
pub fn slope_along<S: Shadow>(gradient: &impl Leaves, direction: &impl Leaves) -> S {
    let mut slope = S::zero();
    slope.set_lane_from_f64(0, dot(&flatten(gradient), &flatten(direction)));
    slope
}

/// Whether a function's siblings try the fast code. Where they do not, a [`Choice`] is no larger than its general sweep.
pub struct Tries<const IT: bool>;

pub trait Gate: 'static {
    type Admitted<T>;

    fn admit<T>(it: T) -> Self::Admitted<T>;
    fn get<T>(admitted: &Self::Admitted<T>) -> &T;
}

impl Gate for Tries<true> {
    type Admitted<T> = T;

    #[inline(always)]
    fn admit<T>(it: T) -> T {
        it
    }

    #[inline(always)]
    fn get<T>(admitted: &T) -> &T {
        admitted
    }
}

impl Gate for Tries<false> {
    type Admitted<T> = Infallible;

    fn admit<T>(_: T) -> Infallible {
        unreachable!("the fast code was not tried")
    }

    #[inline(always)]
    fn get<T>(admitted: &Infallible) -> &T {
        match *admitted {}
    }
}

/// The sweep of either the fast code or the general body.
pub enum Choice<G: Gate, Seed, Ports: PortList, S> {
    Fast(G::Admitted<Erased<Seed, Ports>>),
    General(S),
}

impl<G: Gate, Seed, Ports: PortList, S> Choice<G, Seed, Ports, S> {
    #[inline(always)]
    pub fn fast(
        _: G,
        pullback: Pullback<Ports, Seed, Erased<Seed, Ports>>,
    ) -> Pullback<Ports, Seed, Self> {
        let (ports, sweep) = pullback.into_parts();
        Pullback::from_sweep(ports, Self::Fast(G::admit(sweep)))
    }

    #[inline(always)]
    pub fn general(pullback: Pullback<Ports, Seed, S>) -> Pullback<Ports, Seed, Self> {
        let (ports, sweep) = pullback.into_parts();
        Pullback::from_sweep(ports, Self::General(sweep))
    }
}

impl<G: Gate, Seed, Ports: PortList, S: Sweep<Seed, Ports>> Sweep<Seed, Ports>
    for Choice<G, Seed, Ports, S>
{
    #[inline(always)]
    fn sweep(&self, seed: Seed, targets: Ports::Targets<'_>, call: Call<'_>) {
        match self {
            Self::Fast(sweep) => G::get(sweep).sweep(seed, targets, call),
            Self::General(sweep) => sweep.sweep(seed, targets, call),
        }
    }
}

/// Whether the type of the lender shows that the argument has no tangent.
#[inline]
pub fn is_constant<L: Lend<P> + ?Sized, P: Port>(_: &L, _: &P) -> bool {
    L::DISCARDS
}
