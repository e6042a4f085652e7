//! A scalar function, applied to each element.

use crate::integrations::dense::names::*;
use crate::protocol::op;
use crate::rules;
use core::marker::PhantomData;

/// A function of up to three floats.
pub trait Function: 'static {
    const ARITY: usize;
    const READS_OPERANDS: bool = true;
    const READS_RESULT: bool = false;
    const KEEPS_FIRST: bool = false;

    /// `number` times the partial derivative by `operand`.
    fn scale<X: Smooth, N: Along<X>>(number: N, operand: usize, arguments: [X; 3], result: X) -> N;
}

/// Declares each function as a type, if it is not an operator's marker, with its partial derivatives.
macro_rules! functions {
    ($($(new $Name:ident)? $(for $Marker:ty)?, |$($x:tt),*; $y:tt| $partials:expr $(, $flag:ident = $value:expr)*;)*) => {$(
        $(pub enum $Name {})?

        impl Function for $($Name)? $($Marker)? {
            const ARITY: usize = [$(stringify!($x)),*].len();
            $(const $flag: bool = $value;)*

            #[inline]
            fn scale<X: Smooth, N: Along<X>>(number: N, operand: usize, [$($x,)* ..]: [X; 3], $y: X) -> N {
                $crate::rules::Slopes::each_times($partials, number)[operand]
            }
        }
    )*};
}
#[allow(unused_imports, reason = "complex numbers have their own")]
pub(crate) use functions;

functions! {
    for op::Neg, |x; y| rules::neg(x, y), READS_OPERANDS = false;
    for op::Add, |a, b; y| rules::add(a, b, y), READS_OPERANDS = false;
    for op::Sub, |a, b; y| rules::sub(a, b, y), READS_OPERANDS = false;
    for op::Mul, |a, b; y| rules::mul(a, b, y);
    for op::Div, |a, b; _| rules::div(a, b, a / b);
    for op::AddAssign, |a, b; y| rules::add(a, b, y), READS_OPERANDS = false, KEEPS_FIRST = true;
    for op::SubAssign, |a, b; y| rules::sub(a, b, y), READS_OPERANDS = false, KEEPS_FIRST = true;
    for op::MulAssign, |a, b; y| rules::mul(a, b, y);
    for op::DivAssign, |a, b; _| rules::div(a, b, a / b);
    new Abs, |x; y| rules::abs(x, y);
}

/// The function `G` of operands that are read at `sources`.
pub struct Elementwise<G> {
    count: usize,
    sources: [Positions; 3],
    function: PhantomData<G>,
}

impl<G: Function> Elementwise<G> {
    #[inline]
    pub fn new<const N: usize>(count: usize, sources: [Positions; N]) -> Self {
        let mut given = sources.into_iter();
        let sources = [(); 3].map(|()| given.next().unwrap_or(Positions::ALL_FIRST));
        Self {
            count,
            sources,
            function: PhantomData,
        }
    }

    /// Of one array, and then floats.
    #[inline]
    pub fn of_first(count: usize) -> Self {
        Self::new(count, [Positions::IN_ORDER])
    }

    /// `number` times the derivative of the result's element `k`.
    #[inline]
    fn scale<X: Smooth, N: Along<X>>(&self, number: N, at: &Point<X>, k: usize) -> N {
        let unread = constant(0.0);
        let argument = |i: usize| match G::READS_OPERANDS && i < G::ARITY {
            true => at.operands[i][self.sources[i].at(k)],
            false => unread,
        };
        let result = if G::READS_RESULT {
            at.result[k]
        } else {
            unread
        };
        let arguments = [argument(0), argument(1), argument(2)];
        G::scale(number, at.operand, arguments, result)
    }
}

impl<G: Function> DenseRule for Elementwise<G> {
    const READS_OPERANDS: bool = G::READS_OPERANDS;
    const READS_RESULT: bool = G::READS_RESULT;
    const KEEPS_FIRST: bool = G::KEEPS_FIRST;

    #[inline]
    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        for (k, sum) in sum[..self.count].iter_mut().enumerate() {
            *sum = *sum + self.scale(tangent[self.sources[at.operand].at(k)], at, k);
        }
    }

    #[inline]
    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        let mut sums = Sums::new(sum, self.count);
        for (k, &seed) in seed[..self.count].iter().enumerate() {
            sums.add(self.sources[at.operand].at(k), self.scale(seed, at, k));
        }
        sums.finish();
    }
}
