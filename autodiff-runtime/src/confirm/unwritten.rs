//! A branch may choose a `&mut` that has no shadow. A callee is lent a stand-in, which it may only read.

use super::targets::LOST_THROUGH_CHOICE;
use crate::{
    ConstantArgument, Lend, Mutable, OwnedTarget, PlainArgument, Port, Shadow, Slice, Value,
};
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
}

#[diagnostic::do_not_recommend]
impl<L: ConstantArgument<Name> + ?Sized, Name> ConstantArgument<Name> for Unwritten<'_, L> {
    const LOSES: bool = L::LOSES;
}

#[diagnostic::do_not_recommend]
impl<L: PlainArgument + ?Sized> PlainArgument for Unwritten<'_, L> {}

macro_rules! pass_on {
    ($([$($generics:tt)*] $port:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<L: Lend<$port> + ?Sized, $($generics)*> Lend<$port> for Unwritten<'_, L> {
            const DISCARDS: bool = L::DISCARDS;

            #[inline]
            fn lend<'a>(&'a mut self, port: &$port, spare: &'a mut Option<OwnedTarget<$port>>) -> &'a mut <$port as Port>::Target {
                let loses = port.is_changed() && !OwnedTarget::<$port>::INERT;
                assert!(!loses, "at {}: {LOST_THROUGH_CHOICE}", self.call);
                self.lender.lend(port, spare)
            }

            #[inline]
            fn give_back(&mut self, spare: OwnedTarget<$port>) {
                self.lender.give_back(spare);
            }
        }
    )*};
}
pass_on!([S: Shadow] Value<S>, [S: Shadow] Slice<S>, [P: Port] Mutable<P>);
