//! A branch may choose a `&mut` that has no shadow. A callee is lent a stand-in, which it may only read.

use super::targets::LOST_THROUGH_CHOICE;
use super::wrapper::pass_on;
use crate::protocol::{ConstantArgument, OwnedTarget, PlainArgument, Port, Shadow};
use core::panic::Location;

pub struct Unwritten<'a, L: ?Sized> {
    lender: &'a mut L,
    call: &'static Location<'static>,
}

impl<'a, L: ?Sized> Unwritten<'a, L> {
    #[inline]
    #[track_caller]
    pub fn new(lender: &'a mut L) -> Self {
        let call = Location::caller();
        Self { lender, call }
    }

    #[inline]
    fn watch<P: Port>(&self, port: &P) {
        let loses = port.is_changed() && !OwnedTarget::<P>::INERT;
        assert!(!loses, "at {}: {LOST_THROUGH_CHOICE}", self.call);
    }
}

#[diagnostic::do_not_recommend]
impl<L: ConstantArgument<Name> + ?Sized, Name> ConstantArgument<Name> for Unwritten<'_, L> {
    const LOSES: bool = L::LOSES;
}

#[diagnostic::do_not_recommend]
impl<L: PlainArgument + ?Sized> PlainArgument for Unwritten<'_, L> {}

pass_on!(Unwritten);
