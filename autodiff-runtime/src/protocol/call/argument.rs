//! Lending a caller's shadow to a callee's port.

use crate::protocol::{
    Constant, Flow, InertShadow, Mutable, NoGradient, OwnedTarget, Plain, Port, PortList, Seq,
    Shadow, Slice, Storage, Unread, Value, nothing,
};

/// Stands in for a lender whose own type is not the port's target.
type Spare<P> = Option<OwnedTarget<P>>;

/// A shadow place that can serve the port `P`.
#[diagnostic::on_unimplemented(
    message = "the derivative of this argument cannot be passed to the parameter",
    note = "pass a value of the parameter's own type, or `detach` it"
)]
pub trait Lend<P: Port> {
    /// Whether whatever the callee adds is thrown away.
    const DISCARDS: bool;

    /// May be called repeatedly before `give_back`.
    fn lend<'a>(&'a mut self, port: &P, spare: &'a mut Spare<P>) -> &'a mut P::Target;

    #[inline]
    fn give_back(&mut self, _spare: OwnedTarget<P>) {}
}

impl<L: Storage + ?Sized, S: Shadow> Lend<Value<S>> for L
where
    L::Owned: Flow<S>,
{
    const DISCARDS: bool = L::Owned::INERT;

    #[inline]
    fn lend<'a>(&'a mut self, _: &Value<S>, spare: &'a mut Option<S>) -> &'a mut S {
        if spare.is_none() && self.exactly::<S>().is_none() {
            *spare = Some(<L::Owned as Flow<S>>::forward(self.take_owned()));
        }
        self.exactly()
            .unwrap_or_else(|| spare.get_or_insert_with(S::zero))
    }

    #[inline]
    fn give_back(&mut self, spare: S) {
        self.set_owned(<L::Owned as Flow<S>>::backward(spare));
    }
}

macro_rules! slice_lenders {
    ($([$($generics:tt)*] $lender:ty, discards: $discards:expr, |$this:tt, $len:ident, $spare:tt| $target:expr;)*) => {$(
        impl<S: Shadow, $($generics)*> Lend<Slice<S>> for $lender {
            const DISCARDS: bool = $discards;

            #[inline]
            fn lend<'a>(&'a mut self, port: &Slice<S>, $spare: &'a mut Option<Seq<S>>) -> &'a mut [S] {
                let ($this, $len) = (self, port.len);
                $target
            }
        }
    )*};
}
slice_lenders! {
    [] Seq<S>, discards: S::INERT, |seq, len, _| seq.grown(len);
    [] [S], discards: S::INERT, |items, len, _| &mut items[..len];
    [const N: usize] [S; N], discards: S::INERT, |items, len, _| &mut items[..len];
    [] NoGradient, discards: true, |_, len, spare| spare.get_or_insert_default().grown(len);
}

impl<L: Lend<P> + Storage + ?Sized, P: Port> Lend<Mutable<P>> for L
where
    <P::Target as Storage>::Owned: Flow<L::Owned>,
{
    const DISCARDS: bool = <L as Lend<P>>::DISCARDS;

    #[inline]
    fn lend<'a>(&'a mut self, port: &Mutable<P>, spare: &'a mut Spare<P>) -> &'a mut P::Target {
        Lend::<P>::lend(self, &port.0, spare)
    }

    #[inline]
    fn give_back(&mut self, spare: OwnedTarget<P>) {
        Lend::<P>::give_back(self, spare);
    }
}

#[diagnostic::on_unimplemented(
    message = "a differentiated value is passed to `{Name}`, a parameter that is constant",
    note = "add the parameter to the callee's `wrt(..)`, derive `Differentiable` for the type that holds it, or `detach` the value"
)]
pub trait ConstantArgument<Name> {
    /// Only an unchecked lender gets this far with a derivative to lose.
    const LOSES: bool = false;
}

#[diagnostic::do_not_recommend]
impl<L: InertShadow + ?Sized, Name> ConstantArgument<Name> for L {}

#[diagnostic::on_unimplemented(
    message = "a differentiated value is passed to a function that has no derivative: add #[differentiate] to it, give it a #[derivative] rule, or `detach` the value",
    label = "the derivative would be lost here"
)]
pub trait PlainArgument {}

#[diagnostic::do_not_recommend]
impl<L: InertShadow + ?Sized> PlainArgument for L {}

#[cold]
pub(super) fn refused() -> ! {
    panic!("#[differentiate] would lose a derivative here: `detach` the value if it is a constant")
}

#[inline]
pub(super) fn refuse_if(loses: bool) {
    if loses {
        refused()
    }
}

macro_rules! lend_nothing {
    ($([$($generics:tt)*] $port:ty, loses: $loses:expr;)*) => {$(
        impl<$($generics)*> Lend<$port> for L {
            const DISCARDS: bool = true;

            #[inline]
            fn lend<'a>(&'a mut self, _: &$port, _: &'a mut Option<NoGradient>) -> &'a mut NoGradient {
                refuse_if($loses);
                nothing()
            }
        }
    )*};
}
lend_nothing! {
    [L: ConstantArgument<Name> + ?Sized, Name: 'static] Constant<Name>, loses: L::LOSES;
    [L: PlainArgument + ?Sized] Plain, loses: false;
    [L: ?Sized] Unread, loses: false;
}

/// A lender's shadow in the form that a port wants, until dropped.
pub struct LentShadow<'a, L: Lend<P> + ?Sized, P: Port> {
    lender: &'a mut L,
    port: P,
    spare: Spare<P>,
}

impl<'a, L: Lend<P> + ?Sized, P: Port> LentShadow<'a, L, P> {
    #[inline]
    pub fn new(lender: &'a mut L, port: &P) -> Self {
        Self {
            lender,
            port: *port,
            spare: None,
        }
    }

    #[inline]
    pub fn get(&mut self) -> &mut P::Target {
        self.lender.lend(&self.port, &mut self.spare)
    }
}

impl<L: Lend<P> + ?Sized, P: Port> Drop for LentShadow<'_, L, P> {
    #[inline]
    fn drop(&mut self) {
        if let Some(spare) = self.spare.take() {
            self.lender.give_back(spare);
        }
    }
}

/// A tuple of borrowed lenders, one for each port.
pub trait Lenders<Ports: PortList> {
    /// One bit for each lender that throws its adjoint away.
    const DISCARDING: u32;

    fn lend_all<R>(self, ports: &Ports, borrower: impl FnOnce(Ports::Targets<'_>) -> R) -> R;
}

macro_rules! lenders {
    ($($index:tt $L:ident $P:ident)*) => {
        #[allow(unused_variables, unused_mut, reason = "the empty tuple")]
        impl<$($L: Lend<$P> + ?Sized, $P: Port),*> Lenders<($($P,)*)> for ($(&mut $L,)*) {
            const DISCARDING: u32 = 0 $(| ($L::DISCARDS as u32) << $index)*;

            #[inline]
            fn lend_all<R>(self, ports: &($($P,)*), borrower: impl FnOnce(<($($P,)*) as PortList>::Targets<'_>) -> R) -> R {
                let mut lent_shadows = ($(LentShadow::new(self.$index, &ports.$index),)*);
                borrower(($(lent_shadows.$index.get(),)*))
            }
        }
    };
}
for_each_arity!(lenders);
