//! Lenders that wrap another, to watch what becomes of its shadow.

/// Lets `$Wrapper` serve the ports with a shadow as its field `lender` does, after showing each to its method `watch`.
macro_rules! pass_on {
    ($Wrapper:ident $(where L: $Bound:ident)?) => {
        const _: () = {
            use crate::protocol::{AnyReceiver, IfSome, Lend, Mutable, OwnedTarget, Port, Shadow, Slice, Value};

            pass_on!($Wrapper [$($Bound +)?] [S: Shadow] Value<S>);
            pass_on!($Wrapper [$($Bound +)?] [S: Shadow] Slice<S>);
            pass_on!($Wrapper [$($Bound +)?] [P: Port] Mutable<P>);
            pass_on!($Wrapper [$($Bound +)?] [P: Port] IfSome<P>);
            pass_on!($Wrapper [$($Bound +)?] [] AnyReceiver);
        };
    };
    ($Wrapper:ident [$($bound:tt)*] [$($generics:tt)*] $port:ty) => {
        #[diagnostic::do_not_recommend]
        impl<L: $($bound)* Lend<$port> + ?Sized, $($generics)*> Lend<$port> for $Wrapper<'_, L> {
            const DISCARDS: bool = L::DISCARDS;

            #[inline]
            fn lend<'a>(&'a mut self, port: &$port, spare: &'a mut Option<OwnedTarget<$port>>) -> &'a mut <$port as Port>::Target {
                self.watch(port);
                self.lender.lend(port, spare)
            }

            #[inline]
            fn give_back(&mut self, spare: OwnedTarget<$port>) {
                self.lender.give_back(spare);
            }
        }
    };
}
pub(super) use pass_on;
