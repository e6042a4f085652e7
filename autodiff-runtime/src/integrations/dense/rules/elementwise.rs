//! A scalar function, applied to each element.

use crate::integrations::dense::names::*;
use crate::{op, rules};
use core::marker::PhantomData;

/// A function of up to three floats.
pub trait Function: 'static {
    const ARITY: usize;
    const READS_OPERANDS: bool = true;
    const READS_RESULT: bool = false;
    const KEEPS_FIRST: bool = false;

    fn partial<X: Smooth>(operand: usize, arguments: [X; 3], result: X) -> X;
}

/// Declares each function as a type, if it is not an operator's marker, with its partial derivatives.
macro_rules! functions {
    ($($(new $Name:ident)? $(for $Marker:ty)?, |$($x:tt),*; $y:tt| [$($partial:expr),*] $(, $flag:ident = $value:expr)*;)*) => {$(
        $(pub enum $Name {})?

        impl Function for $($Name)? $($Marker)? {
            const ARITY: usize = [$(stringify!($x)),*].len();
            $(const $flag: bool = $value;)*

            #[inline]
            fn partial<X: Smooth>(operand: usize, [$($x,)* ..]: [X; 3], $y: X) -> X {
                [$($partial),*][operand]
            }
        }
    )*};
}
#[allow(unused_imports, reason = "complex numbers have their own")]
pub(crate) use functions;

functions! {
    for op::Neg, |_; _| [constant(-1.0)], READS_OPERANDS = false;
    for op::Add, |_, _; _| [constant(1.0), constant(1.0)], READS_OPERANDS = false;
    for op::Sub, |_, _; _| [constant(1.0), constant(-1.0)], READS_OPERANDS = false;
    for op::Mul, |a, b; _| [b, a];
    for op::Div, |a, b; _| [b.recip(), rules::div(a, b, a / b).1];
    for op::AddAssign, |_, _; _| [constant(1.0), constant(1.0)], READS_OPERANDS = false, KEEPS_FIRST = true;
    for op::SubAssign, |_, _; _| [constant(1.0), constant(-1.0)], READS_OPERANDS = false, KEEPS_FIRST = true;
    for op::MulAssign, |a, b; _| [b, a];
    for op::DivAssign, |a, b; _| [b.recip(), rules::div(a, b, a / b).1];
    new Abs, |x; y| [rules::abs(x, y).0];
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
}

impl<G: Function> Rule for Elementwise<G> {
    const READS_OPERANDS: bool = G::READS_OPERANDS;
    const READS_RESULT: bool = G::READS_RESULT;
    const KEEPS_FIRST: bool = G::KEEPS_FIRST;

    entries!(|self, operand, at, entry| for k in 0..self.count {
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
        let partial = G::partial(operand, [argument(0), argument(1), argument(2)], result);
        entry(self.sources[operand].at(k), k, partial);
    });
}
