//! A closure that plain code passes to an entry point has no derivative. That is fine for as long
//! as it is only called with constants.

use crate::protocol::{Call, Differentiable, Kind, PortList, Sweep, is_nonzero};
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

#[cold]
fn refuse(location: &Location<'_>) -> ! {
    panic!(
        "at {location}: a differentiated value is passed to a closure that was written in plain code; write the closure in a #[differentiate] function, and differentiate that one"
    )
}
