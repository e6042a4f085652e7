//! The port of an `Option<&mut T>`, which is lent the shadow of the `T`.

use super::unchecked::Lender;
use crate::protocol::{Lend, Mutable, OwnedTarget, Port, PortFor, Shadow, Storage};

/// The port of the `&mut T`, if there is one.
#[derive(Clone, Copy)]
pub struct IfSome<P>(Option<P>);

impl<P: Port> Port for IfSome<P> {
    type Target = P::Target;

    const IS_WRITTEN: bool = true;

    #[inline]
    fn is_changed(&self) -> bool {
        self.0.is_some_and(|port| port.is_changed())
    }

    #[inline]
    fn mark_only_read(&mut self) {
        self.0.iter_mut().for_each(P::mark_only_read);
    }
}

impl<P: PortFor<A>, A> PortFor<Option<A>> for IfSome<P> {
    #[inline]
    fn for_argument(argument: &Option<A>) -> Self {
        Self(argument.as_ref().map(P::for_argument))
    }
}

/// `None` has no shadow, so the lender's type cannot show that a write would be lost.
macro_rules! lenders {
    ($($lender:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<L: Storage + ?Sized, P: PortFor<[(); 0]>> Lend<IfSome<Mutable<P>>> for $lender where Self: Lend<P> {
            const DISCARDS: bool = <Self as Lend<P>>::DISCARDS;

            #[inline]
            fn lend<'a>(&'a mut self, port: &IfSome<Mutable<P>>, spare: &'a mut Option<OwnedTarget<P>>) -> &'a mut P::Target {
                assert!(
                    !port.is_changed() || !L::Owned::INERT || OwnedTarget::<P>::INERT,
                    "#[differentiate] cannot see what this `Option<&mut _>` points to: pass `Some(&mut variable)` or `variable.as_mut()`"
                );
                let inner = port.0.map_or_else(|| P::for_argument(&[]), |port| port.0);
                Lend::<P>::lend(self, &inner, spare)
            }

            #[inline]
            fn give_back(&mut self, spare: OwnedTarget<P>) {
                Lend::<P>::give_back(self, spare);
            }
        }
    )*};
}
lenders!(L, Lender<'_, L>);
