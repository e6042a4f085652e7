//! `From`, `FromIterator`, `Sum` and `Product` are operators whose right operand names the result. Their siblings are that type's.

use crate::protocol::op::RightOperand;
use core::marker::PhantomData;

/// Stands for the `B` that the operator `Op` makes.
pub struct Making<Op, B>(PhantomData<fn() -> (Op, B)>);

impl<Op, B> Making<Op, B> {
    pub const ANY: Self = Self(PhantomData);

    /// What `function` makes of `_argument`.
    #[inline(always)]
    pub fn as_by<A>(_function: impl FnOnce(A) -> B, _argument: &A) -> Self {
        Self::ANY
    }

    /// Tells rustc the type.
    #[inline(always)]
    pub fn made(self, _: &B) {}
}

impl<Op, B> Clone for Making<Op, B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<Op, B> Copy for Making<Op, B> {}

impl<Op, B> RightOperand<Op> for Making<Op, B> {
    type Marker = B;
}
