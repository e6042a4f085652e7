//! The second operand of an element-wise operation.

use crate::Tensor;
use crate::derivatives::form::{FormOf, Scalar, Whole};
use autodiff_runtime::Real;

/// What an element-wise operation accepts beside a tensor: another tensor or a float, or a reference to one.
/// Not for other types to implement.
#[diagnostic::on_unimplemented(message = "`{Self}` is neither a `Tensor<{F}>` nor an `{F}`")]
pub trait Operand<F: Real>: Sized {
    #[doc(hidden)]
    type Form: FormOf<F, Self>;
    #[doc(hidden)]
    fn into_operand(self) -> Tensor<F>;
}

macro_rules! operands {
    ($($Operand:ty as $Form:ty, |$this:ident| $tensor:expr;)*) => {$(
        impl<F: Real> Operand<F> for $Operand {
            type Form = $Form;

            #[inline]
            fn into_operand(self) -> Tensor<F> { let $this = self; $tensor }
        }
    )*};
}
operands! {
    F as Scalar, |value| Tensor::scalar(value);
    &F as Scalar, |value| Tensor::scalar(*value);
    Tensor<F> as Whole, |tensor| tensor;
    &Tensor<F> as Whole, |tensor| tensor.clone();
}
