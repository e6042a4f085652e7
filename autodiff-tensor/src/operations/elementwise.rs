//! Scalar rules applied to every element, with broadcasting.

use crate::Tensor;
use crate::array::kernels;
use crate::array::zip::{apply, pass};
use crate::derivatives::form::{Fixed, Whole};
use crate::derivatives::primitive::{Jacobian, Motion, primitives};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::{Activations, Pair, Real, rules::MoreMethods};
use std::array;

/// The rule of an element-wise operation: the same row of the table on floats and on pairs.
/// Each takes the arguments, the result and a factor, and gives that times each partial derivative.
pub struct Elementwise<F, const N: usize, P, Q> {
    inputs: [Tensor<F>; N],
    result: Tensor<F>,
    partials: P,
    moving_partials: Q,
}

impl<F: Real, const N: usize, P, Q> Elementwise<F, N, P, Q>
where
    P: Fn([F; N], F, F) -> [F; N] + Copy + Sync,
    Q: Fn([Pair<F>; N], Pair<F>, Pair<F>) -> [Pair<F>; N],
{
    #[track_caller]
    pub fn run(
        operation: &str,
        inputs: [Tensor<F>; N],
        value: impl Fn([F; N]) -> F + Copy + Sync,
        partials: P,
        moving_partials: Q,
    ) -> (Tensor<F>, Self) {
        let result = apply(operation, inputs.each_ref(), value);
        (
            result.clone(),
            Self {
                inputs,
                result,
                partials,
                moving_partials,
            },
        )
    }

    /// `factor` times the partial derivative by `input`, in the shape of the result.
    fn chained(&self, input: usize, factor: &Tensor<F>) -> Tensor<F> {
        let (shape, partials) = (self.result.shape(), self.partials);
        // A loop for each input, so that each computes only its own partial derivative.
        let by = move |input: usize, x, [y, factor]: [F; 2]| partials(x, y, factor)[input];
        pass(
            shape,
            self.inputs.each_ref(),
            [&self.result, factor],
            move |inputs, extras, terms| {
                if const { N == 1 } || input == 0 {
                    kernels::zip(inputs, extras, move |x, rest| by(0, x, rest), terms);
                } else if const { N == 2 } || input == N - 1 {
                    kernels::zip(inputs, extras, move |x, rest| by(N - 1, x, rest), terms);
                } else {
                    kernels::zip(inputs, extras, move |x, rest| by(input, x, rest), terms);
                }
            },
        )
    }
}

impl<F: Real, const N: usize, P, Q> Jacobian<F> for Elementwise<F, N, P, Q>
where
    P: Fn([F; N], F, F) -> [F; N] + Copy + Sync + 'static,
    Q: Fn([Pair<F>; N], Pair<F>, Pair<F>) -> [Pair<F>; N] + 'static,
{
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.chained(input, tangent));
    }

    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(
            self.chained(input, seed)
                .summed_to(self.inputs[input].shape()),
        );
    }

    fn bend(&self, input: usize, seed: &Tensor<F>, motion: &Motion<F>, sum: &mut Lane<F>) {
        let (shape, zero) = (self.result.shape(), Tensor::scalar(F::zero()));
        let paired = |value: &Tensor<F>, tangent: Option<&Tensor<F>>| -> Vec<_> {
            let (values, tangents) = (value.spread(shape), tangent.unwrap_or(&zero).spread(shape));
            values
                .iter()
                .zip(&*tangents)
                .map(|(&value, &tangent)| Pair::new(value, tangent))
                .collect()
        };
        let inputs: [_; N] = array::from_fn(|k| paired(&self.inputs[k], motion.input(k)));
        let (results, seed) = (paired(&self.result, motion.result.as_ref()), seed.flat());
        let terms = Tensor::written(shape, |terms| {
            for (i, (term, &seed)) in terms.iter_mut().zip(&*seed).enumerate() {
                let (x, seed) = (array::from_fn(|k| inputs[k][i]), Pair::new(seed, F::zero()));
                *term = (self.moving_partials)(x, results[i], seed)[input].tangent;
            }
        });
        sum.add(terms.summed_to(self.inputs[input].shape()));
    }
}

/// The result and the rule of the table's row `$name`, for named operands.
macro_rules! elementwise {
    ($operation:expr, $name:ident($($x:ident = $operand:expr),+ $(; $n:ident)?) = $value:expr) => {
        $crate::operations::elementwise::Elementwise::run(
            $operation,
            [$($crate::Operand::into_operand($operand)),+],
            #[inline(always)]
            move |[$($x),+]: [F; _]| $value,
            move |[$($x),+], y, factor| autodiff_runtime::rules::Slopes::each_times(autodiff_runtime::rules::$name($($x,)+ $($n,)? y), factor),
            move |[$($x),+], y, factor| autodiff_runtime::rules::Slopes::each_times(autodiff_runtime::rules::$name($($x,)+ $($n,)? y), factor),
        )
    };
}
pub(super) use elementwise;

/// The function that computes one element.
macro_rules! element {
    (exp($x:ident)) => { autodiff_runtime::rules::elementary::Math::UNFUSED.exp($x) };
    (tanh($x:ident)) => { autodiff_runtime::rules::elementary::Math::UNFUSED.tanh($x) };
    (sigmoid($x:ident)) => { autodiff_runtime::rules::elementary::Math::UNFUSED.sigmoid($x) };
    ($name:ident($x:ident $(, $other:ident)*)) => { $x.$name($($other),*) };
}

/// The tensor method for one row of the table of rules.
macro_rules! tensor_method {
    ($name:ident($x:ident $(, $other:ident)* $(; $n:ident: $N:ty)?)) => { pastey::paste! {
        primitives! {
            #[doc = concat!("`", stringify!($name), "` of each element.")]
            pub fn $name<$([<$other:camel>]),*>(
                &self as Whole, $($other: [<$other:camel>] as [<$other:camel>]::Form),* $($n: $N as Fixed)?
            ) -> Self as Whole {
                elementwise!(
                    stringify!($name),
                    $name($x = self $(, $other = $other)* $(; $n)?) = element!($name($x $(, $other)* $(, $n)?))
                )
            }
        }
    }};
}
autodiff_runtime::for_each_float_method!(tensor_method);
