//! Derivatives of the solution of an equation, by the implicit function theorem.
//!
//! With `g(u, p) = 0` and `J` the Jacobian of `g` by `u`, a tangent is `-J⁻¹ g_p p'`, and an adjoint
//! reaches `p` as the pullback of `g` on `-J⁻ᵀ ū`. Second order carries tangents through the latter.

mod factors;
mod linearised;
mod siblings;
#[cfg(feature = "std")]
mod sparse_lu;

use alloc::vec::Vec;

/// Returns `found`, a root of `equation` that any solver found.
///
/// In a `#[differentiate]` function, the result has the derivative that `equation(root) = 0` gives
/// it by whatever the closure captures. A derivative of `found` itself is ignored.
///
/// # Panics
/// When it is differentiated, if the equation's slope is zero or `found` is plainly no root.
#[inline]
pub fn root(found: f64, equation: impl Fn(f64) -> f64) -> f64 {
    let _ = equation;
    found
}

/// Returns `found`, a solution of `equations` that any solver found.
///
/// In a `#[differentiate]` function, the result has the derivative that `equations(solution) = 0`
/// gives it by whatever the closure captures. A derivative of `found` itself is ignored.
///
/// # Panics
/// When it is differentiated, if there are not as many equations as unknowns, the system is
/// singular, or `found` is plainly no solution.
#[inline]
pub fn solution(found: Vec<f64>, equations: impl Fn(&[f64]) -> Vec<f64>) -> Vec<f64> {
    let _ = equations;
    found
}

#[doc(hidden)]
#[allow(non_camel_case_types, reason = "a twin has its function's name")]
pub enum root {}

#[doc(hidden)]
#[allow(non_camel_case_types, reason = "a twin has its function's name")]
pub enum solution {}
