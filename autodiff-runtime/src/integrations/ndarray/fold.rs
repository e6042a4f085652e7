//! `fold`, whose closure hands its result on to its next call.

use crate::memory::Buffer;
use crate::protocol::{
    Call, Differentiable, Dual, Kind, Lenders, Pullback, Seq, Shadow, ShadowOf, Single, Sweep,
    Turn, Value, nothing, port,
};
use crate::std_types::methods::each::{inner, reported};
use alloc::collections::{BTreeMap, VecDeque};
use core::ptr;
use ndarray::{ArrayRef, Dimension};

/// `array.fold(start, each)`, with the position of each element. Their order depends on the strides.
fn fold_positions<'a, A, B, D: Dimension>(
    array: &'a ArrayRef<A, D>,
    start: B,
    mut each: impl FnMut(usize, B, &'a A) -> B,
) -> B {
    if array.is_standard_layout() {
        return array
            .iter()
            .enumerate()
            .fold(start, |so_far, (position, element)| {
                each(position, so_far, element)
            });
    }
    // The copies in a broadcast share an address.
    let mut positions = BTreeMap::<_, VecDeque<_>>::new();
    for (position, element) in array.iter().enumerate() {
        positions
            .entry(ptr::from_ref(element))
            .or_default()
            .push_back(position);
    }
    array.fold(start, |so_far, element| {
        let position = positions
            .get_mut(&ptr::from_ref(element))
            .and_then(VecDeque::pop_front);
        each(
            position.expect("each element is visited once"),
            so_far,
            element,
        )
    })
}

type StepPorts<A, B, K> = (Value<ShadowOf<B, K>>, Value<ShadowOf<A, K>>);
type Step<A, B, K, Sw> = Pullback<StepPorts<A, B, K>, ShadowOf<B, K>, Sw>;
type Ports<A, B, K, Env> = (
    Value<Seq<ShadowOf<A, K>>>,
    Value<ShadowOf<B, K>>,
    Value<Env>,
);
type FoldPullback<A, B, K, Env, Sw> =
    Pullback<Ports<A, B, K, Env>, ShadowOf<B, K>, Steps<Step<A, B, K, Sw>>>;

/// The pullback of each call, with the position of its element.
pub struct Steps<P>(Buffer<(usize, P)>);

impl<A: Shadow, B: Shadow, Env: Shadow, Sw> Sweep<B, (Value<Seq<A>>, Value<B>, Value<Env>)>
    for Steps<Pullback<(Value<B>, Value<A>), B, Sw>>
where
    Sw: Sweep<B, (Value<B>, Value<A>), Env>,
{
    #[inline]
    fn sweep(&self, seed: B, (elements, start, env): (&mut Seq<A>, &mut B, &mut Env), _: Call<'_>) {
        start.accumulate(
            self.0
                .iter()
                .rev()
                .fold(seed, |seed, (position, pullback)| {
                    let mut earlier = B::zero();
                    pullback.pull(
                        seed,
                        (&mut earlier, elements.item(*position)),
                        Call::new(env, &[]),
                    );
                    earlier
                }),
        );
    }
}

pub trait Folds<A: Differentiable, D: Dimension>: core::borrow::Borrow<ArrayRef<A, D>> {
    #[inline]
    fn __reverse_fold<'a, B: Differentiable, Env: Shadow, Sw>(
        &'a self,
        start: B,
        mut f: impl FnMut(B, &'a A, Call<'_>) -> (B, Step<A, B, Single, Sw>),
        call: Call<'_>,
    ) -> (B, FoldPullback<A, B, Single, Env, Sw>)
    where
        Sw: Sweep<B::Shadow<Single>, StepPorts<A, B, Single>, Env>,
        (A, D): 'a,
    {
        let mut steps = Buffer::new();
        let folded = fold_positions(self.borrow(), start, |position, so_far, element| {
            let (next, pullback) = reported(&call, Turn::Fold(position), || {
                f(so_far, element, inner(&call, nothing()))
            });
            steps.push((position, pullback));
            next
        });
        (
            folded,
            Pullback::from_sweep((port(&()), port(&()), port(&())), Steps(steps)),
        )
    }

    #[inline]
    fn __forward_fold<'a, B: Differentiable, Env: Shadow, K: Kind>(
        &'a self,
        start: B,
        mut f: impl FnMut(
            B,
            &'a A,
            Call<'_, K, Env>,
            (&mut B::Shadow<K>, &mut A::Shadow<K>),
        ) -> (B, B::Shadow<K>),
        call: Call<'_, K>,
        tangents: impl Lenders<Ports<A, B, K, Env>>,
    ) -> (B, B::Shadow<K>)
    where
        (A, D): 'a,
    {
        tangents.lend_all(
            &(port(&()), port(&()), port(&())),
            |(elements, tangent, env)| {
                fold_positions(
                    self.borrow(),
                    (start, tangent.clone()),
                    |position, (so_far, mut tangent), element| {
                        f(
                            so_far,
                            element,
                            inner(&call, env),
                            (&mut tangent, elements.item(position)),
                        )
                    },
                )
            },
        )
    }

    #[inline]
    #[allow(clippy::type_complexity)]
    fn __second_fold<'a, B: Differentiable, TangentEnv: Shadow, Env: Shadow, Sw>(
        &'a self,
        start: B,
        mut f: impl FnMut(
            B,
            &'a A,
            Call<'_, Single, TangentEnv>,
            (&mut B::Shadow<Single>, &mut A::Shadow<Single>),
        ) -> (B, B::Shadow<Single>, Step<A, B, Dual, Sw>),
        call: Call<'_>,
        tangents: impl Lenders<Ports<A, B, Single, TangentEnv>>,
    ) -> (B, B::Shadow<Single>, FoldPullback<A, B, Dual, Env, Sw>)
    where
        Sw: Sweep<B::Shadow<Dual>, StepPorts<A, B, Dual>, Env>,
        (A, D): 'a,
    {
        let mut steps = Buffer::new();
        let (folded, tangent) = tangents.lend_all(
            &(port(&()), port(&()), port(&())),
            |(elements, tangent, env)| {
                fold_positions(
                    self.borrow(),
                    (start, tangent.clone()),
                    |position, (so_far, mut tangent), element| {
                        let (next, tangent, pullback) = f(
                            so_far,
                            element,
                            inner(&call, env),
                            (&mut tangent, elements.item(position)),
                        );
                        steps.push((position, pullback));
                        (next, tangent)
                    },
                )
            },
        );
        (
            folded,
            tangent,
            Pullback::from_sweep((port(&()), port(&()), port(&())), Steps(steps)),
        )
    }
}

impl<A: Differentiable, D: Dimension> Folds<A, D> for ArrayRef<A, D> {}
