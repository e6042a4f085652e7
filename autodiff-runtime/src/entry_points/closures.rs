//! A closure that plain code passes to an entry point has no derivative. That is fine for as long
//! as it is only called with constants.

use crate::protocol::{Call, Differentiable, InertShadow, Kind, PortList, Sweep, is_nonzero};
use core::panic::Location;

/// The sweep of such a closure.
pub struct PlainClosure {
    pub parameters: usize,
    pub location: &'static Location<'static>,
}

impl<Seed, Ports: PortList> Sweep<Seed, Ports> for PlainClosure {
    #[inline]
    fn sweep(&self, _: Seed, _: Ports::Targets<'_>, call: Call<'_>) {
        if (0..self.parameters).any(|index| call.wants(index)) {
            refuse(self.location);
        }
    }
}

/// Panics if an argument of such a closure has a tangent.
pub fn refuse_tangent<X: Differentiable + ?Sized, K: Kind>(
    argument: &X,
    mut tangent: X::Shadow<K>,
    location: &Location<'_>,
) {
    if is_nonzero::<X, K>(&argument.zero_gradient(), &mut tangent) {
        refuse(location);
    }
}

/// The shadow of what a closure captures, if it is passed to a hand-written rule.
#[diagnostic::on_unimplemented(
    message = "this closure captures a differentiated value, and is passed to a function with a #[derivative] rule",
    label = "the rule has no way to reach what it captures",
    note = "pass the value as an argument of the function and of the closure, or `detach` it"
)]
pub trait ConstantCaptures {}

#[diagnostic::do_not_recommend]
impl<Env: InertShadow> ConstantCaptures for Env {}

/// Panics if the plain call would run another free function than `plain`, whose closures are of other types.
#[inline]
pub fn check_generic_rule_callee<F, K, Env>(plain: &F, call: &Call<'_, K, Env>) {
    let name = core::any::type_name_of_val(plain);
    call.check_callee(name.split_once('<').map_or(name, |(path, _)| path));
}

#[cold]
fn refuse(location: &Location<'_>) -> ! {
    panic!(
        "at {location}: a differentiated value is passed to a closure that was written in plain code; write the closure in a #[differentiate] function, and differentiate that one"
    )
}
