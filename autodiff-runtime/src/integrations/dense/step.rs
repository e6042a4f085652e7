//! One call in each of the three modes.

use super::{
    Along, Cell, Coefficient, Dense, DenseRule, Layout, Layouts, Operands, Point, TargetsOf, flat,
    with_tangents,
};
use crate::protocol::{Call, Kind, Lenders, Pair, Pullback, Real, Shadow, Sweep, take};
use core::marker::PhantomData;

pub type PortsOf<A, N> = <A as Layouts>::Ports<N>;
pub type ShadowIn<L, N> = <L as Layout>::Shadow<N>;
pub type PullbackOf<X, A, L, R> = Pullback<PortsOf<A, X>, ShadowIn<L, X>, Step<X, A, L, R>>;

/// What is known of a call before it runs, and perhaps consumes its operands.
pub struct Begun<F: Real, A: Layouts, R> {
    layouts: A,
    operands: Option<A::Flats<F>>,
    rule: PhantomData<R>,
}

/// A call with operands laid out as `A`, a result as `L`, and the floats that the rule reads as `X`.
pub struct Step<X: Cell, A: Layouts, L: Layout, R> {
    layouts: A,
    result_layout: L,
    operands: Option<A::Flats<X>>,
    result: Option<L::Flat<X>>,
    rule: R,
}

impl<F: Real, A: Layouts, R: DenseRule> Begun<F, A, R> {
    #[inline]
    pub fn new(operands: impl Operands<F, Layouts = A>) -> Self {
        Self {
            layouts: operands.layouts(),
            operands: R::READS_OPERANDS.then(|| operands.flats()),
            rule: PhantomData,
        }
    }

    #[inline]
    pub fn finish<T: Dense<F>>(self, result: &T, rule: R) -> Step<F, A, T::Layout, R> {
        Step {
            layouts: self.layouts,
            result_layout: result.layout(),
            operands: self.operands,
            result: R::READS_RESULT.then(|| flat(result)),
            rule,
        }
    }
}

impl<F: Real, A: Layouts, L: Layout, R: DenseRule> Step<F, A, L, R> {
    #[inline]
    pub fn forward<K: Kind>(
        self,
        tangents: impl Lenders<A::Ports<K::Of<F>>>,
    ) -> L::Shadow<K::Of<F>> {
        tangents.lend_all(&A::ports(), |mut tangents| {
            self.push::<K::Of<F>>(&mut tangents)
        })
    }

    #[inline]
    pub fn second(
        self,
        tangents: impl Lenders<A::Ports<F>>,
    ) -> (L::Shadow<F>, PullbackOf<Pair<F>, A, L, R>) {
        let (operands, mut tangent) = tangents.lend_all(&A::ports(), |mut tangents| {
            let operands = self
                .operands
                .as_ref()
                .map(|flats| self.layouts.with_tangents(flats, &mut tangents));
            (operands, self.push::<F>(&mut tangents))
        });
        let step = Step {
            layouts: self.layouts,
            result_layout: self.result_layout,
            operands,
            result: self
                .result
                .map(|floats| with_tangents::<F, L>(self.result_layout, &floats, &mut tangent)),
            rule: self.rule,
        };
        (tangent, step.reverse())
    }
}

impl<X: Coefficient, A: Layouts, L: Layout, R: DenseRule> Step<X, A, L, R> {
    #[inline]
    pub fn reverse(self) -> PullbackOf<X, A, L, R> {
        Pullback::from_sweep(A::ports(), self)
    }

    #[inline]
    fn at_point(&self, operand: usize, visit: impl FnOnce(&Point<X>)) {
        let result = self.result.as_ref().map_or(&[][..], AsRef::as_ref);
        let visit = |operands: &[&[X]]| {
            visit(&Point {
                operand,
                operands,
                result,
            })
        };
        match &self.operands {
            Some(flats) => A::with_slices(flats, visit),
            None => visit(&[]),
        }
    }

    #[inline]
    fn is_asked(operand: usize) -> bool {
        operand > 0 || !R::KEEPS_FIRST
    }

    #[inline]
    fn push<N: Along<X>>(&self, tangents: &mut TargetsOf<'_, A, N>) -> L::Shadow<N> {
        let push_all = |tangents: &mut TargetsOf<'_, A, N>, sum: &mut [N]| {
            self.rule.overwritten(|position| sum[position] = N::zero());
            let moves = |operand, is_untouched: bool| Self::is_asked(operand) && !is_untouched;
            self.layouts.visit(tangents, moves, |operand, tangent| {
                self.at_point(operand, |at| self.rule.push(at, tangent, sum));
            });
        };
        let mut result = Shadow::zero();
        if A::First::IN_PLACE {
            let mut updated = if R::KEEPS_FIRST {
                take(A::first_shadow::<N>(tangents))
            } else {
                Shadow::zero()
            };
            self.layouts
                .first()
                .with_cells(&mut updated, |sum| push_all(tangents, sum));
            *A::first_shadow::<N>(tangents) = updated;
        } else {
            self.result_layout
                .with_cells(&mut result, |sum| push_all(tangents, sum));
        }
        result
    }
}

impl<X: Coefficient, A: Layouts, L: Layout, R: DenseRule> Sweep<L::Shadow<X>, A::Ports<X>>
    for Step<X, A, L, R>
{
    #[inline]
    fn sweep(&self, mut seed: L::Shadow<X>, mut targets: TargetsOf<'_, A, X>, call: Call<'_>) {
        let pull_all = |targets: &mut TargetsOf<'_, A, X>, seed: &mut [X]| {
            let wanted = |operand, _| Self::is_asked(operand) && call.wants(operand);
            self.layouts.visit(targets, wanted, |operand, sum| {
                self.at_point(operand, |at| self.rule.pull(at, seed, sum));
            });
            self.rule.overwritten(|position| seed[position] = X::zero());
        };
        if A::First::IN_PLACE {
            let mut seed = take(A::first_shadow::<X>(&mut targets));
            self.layouts
                .first()
                .with_cells(&mut seed, |seed| pull_all(&mut targets, seed));
            if R::KEEPS_FIRST {
                *A::first_shadow::<X>(&mut targets) = seed;
            }
        } else if !L::is_untouched::<X>(&mut seed) {
            self.result_layout
                .with_cells(&mut seed, |seed| pull_all(&mut targets, seed));
        }
    }
}
