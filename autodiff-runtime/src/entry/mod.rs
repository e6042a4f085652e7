//! The generic halves of entry points, rules and derives, which keep the generated halves small.

mod closures;
mod derived;
mod flat;
mod guards;
mod inputs;
mod matrices;
mod names;
mod nested;
mod optional;
mod tolerant;

pub use closures::{PlainClosure, refuse_tangent};
pub use derived::{Lazy, add_to_gradient, zeroed};
pub(crate) use flat::dot;
pub use flat::{edit_leaves, flatten};
pub use guards::{Twin, check_rule_callee, confirm_method, missing_mode};
pub use inputs::{Input, Inputs, gradient_in, is_nonzero, shadow_of};
pub use matrices::{hessian, jacobian_by_columns, jacobian_by_rows, row};
pub use names::{Named, Parameter, Repeatable, SecondOrder, ThirdOrder};
pub use nested::{Curvature, Rerun, Run, ones, push_gradient};
pub use optional::{Carrier, If, Is, IsNot, NoCopy, Original, OwnedCopy, require_differentiable};
pub use tolerant::{Loss, NotPlain, Tolerant, lost_derivative, note_loss};

use crate::{Erased, Lens, NoGradient, Port, Pullback, Real, Shadow, Sweep, Value, Witness, port};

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
    crate::unit_seed(S::zero())
}

/// [`Lens::new`], for a closure that needs to be told the type of its parameter.
#[inline]
pub fn lens_of<A: ?Sized, B: ?Sized>(
    _: Witness<Lens<A, B>>,
    focus: impl Fn(&mut A) -> &mut B + Clone + 'static,
) -> Lens<A, B> {
    Lens::new(focus)
}

type Unary<P> = (P, Value<NoGradient>);

/// Gives the pullback of a negation the second port that every operator has.
#[inline]
pub fn with_unit_operand<P: Port, Seed: 'static>(
    pullback: Pullback<(P,), Seed, Erased<Seed, (P,)>>,
) -> Pullback<Unary<P>, Seed, Erased<Seed, Unary<P>>> {
    let ((operand,), sweep) = pullback.into_parts();
    Pullback::new((operand, port(&())), move |seed, (target, _), call| {
        sweep.sweep(seed, (target,), call)
    })
    .erased()
}
