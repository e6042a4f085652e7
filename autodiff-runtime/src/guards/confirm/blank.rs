//! A shadow that stays zero unless this very parameter writes it. So a constant parameter may have it.

use super::wrapper::pass_on;
use crate::protocol::{ConstantArgument, PlainArgument, Port};

pub struct Blank<'a, L: ?Sized> {
    lender: &'a mut L,
}

impl<'a, L: ?Sized> Blank<'a, L> {
    #[inline]
    pub fn new(lender: &'a mut L) -> Self {
        Self { lender }
    }

    #[inline]
    fn watch(&self, _: &impl Port) {}
}

#[diagnostic::do_not_recommend]
impl<L: ?Sized, Name> ConstantArgument<Name> for Blank<'_, L> {}

#[diagnostic::do_not_recommend]
impl<L: PlainArgument + ?Sized> PlainArgument for Blank<'_, L> {}

pass_on!(Blank);
