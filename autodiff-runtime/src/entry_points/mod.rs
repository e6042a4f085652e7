//! The generic halves of `grad`, `jacobian`, `check` and the rest, which keep the generated halves small.

mod abilities;
#[doc(hidden)]
pub mod check;
mod closures;
mod inputs;
mod losses;
mod matrices;
#[deny(missing_docs)]
mod matrix;
mod matrix_siblings;
mod messages;
mod modes;
mod nested;
mod nested_jacobian;

pub use abilities::{Carrier, If, Is, IsNot, NoCopy, Original, OwnedCopy, require_differentiable};
pub use closures::{ConstantCaptures, PlainClosure, check_generic_rule_callee, refuse_tangent};
pub use inputs::{Input, Inputs};
pub use losses::{Loss, seed};
pub use matrices::{hessian, jacobian_by_columns, jacobian_by_rows, row};
pub use matrix::Matrix;
pub use messages::{Named, Parameter, Repeatable, SecondOrder, ThirdOrder};
pub(crate) use modes::if_possible;
pub use modes::missing_mode;
pub use nested::{Curvature, Rerun, Run, ones, push_gradient};
pub use nested_jacobian::{Columns, push_jacobian};

use crate::protocol::{Real, Shadow};

/// A result that has a gradient, rather than a Jacobian.
#[diagnostic::on_unimplemented(
    message = "this needs a function with a scalar result, but it returns `{Self}`",
    label = "the result is not a scalar",
    note = "use `vjp` to pull back a cotangent of the result, or `jacobian` for all derivatives"
)]
pub trait Scalar {}

#[diagnostic::do_not_recommend]
impl<F: Real> Scalar for F {}

/// The adjoint that a scalar result starts from.
#[inline]
pub fn unit<S: Shadow>() -> S {
    crate::protocol::unit_seed(S::zero())
}
