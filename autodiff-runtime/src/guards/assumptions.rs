//! Checks that the code which runs is the code that the macro took it for. All but one cost nothing
//! at run time.

use alloc::{boxed::Box, rc::Rc, vec::Vec};
use core::any::type_name_of_val;

use crate::protocol::Inert;
use crate::protocol::{Differentiable, Leaves};

/// Keeps variables borrowed until it is dropped. The borrow checker quotes the name if they change.
#[allow(non_camel_case_types)]
pub struct differentiate_cannot_see_this_change_so_write_it_out_as_a_statement<W>(pub W);

impl<W> Drop for differentiate_cannot_see_this_change_so_write_it_out_as_a_statement<W> {
    #[inline(always)]
    fn drop(&mut self) {}
}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a differentiated value through this operator, on `{Self}`",
    note = "only `+ - * / %` have derivatives: use an annotated method, or `detach` the value"
)]
pub trait Discrete {}

#[diagnostic::do_not_recommend]
impl<T: Inert + ?Sized> Discrete for T {}

#[inline(always)]
pub fn discrete<T: Discrete>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow a differentiated value through the `Deref` of `{Self}`",
    note = "name the field instead, or `detach` the value"
)]
pub trait Pointer {}

impl<T: ?Sized> Pointer for &T {}
impl<T: ?Sized> Pointer for &mut T {}
impl<T: ?Sized> Pointer for Box<T> {}
impl<T: ?Sized> Pointer for Rc<T> {}
#[cfg(target_has_atomic = "ptr")]
impl<T: ?Sized> Pointer for alloc::sync::Arc<T> {}
impl<T> Pointer for Vec<T> {}

#[inline(always)]
pub fn is_pointer(_: &impl Pointer) {}

#[diagnostic::on_unimplemented(
    message = "#[differentiate] takes a function of this name for the one in std, and this is another: rename it, or call it by a longer path"
)]
pub trait Same<T> {}

#[diagnostic::do_not_recommend]
impl<T> Same<T> for T {}

/// With one impl only, rustc would report a bare type mismatch in place of the message.
#[diagnostic::do_not_recommend]
impl<T> Same<(T,)> for T {}

#[inline(always)]
pub fn is_std<A: Same<B>, B>(_written: A, _std: B) {}

/// What an entry point asks of each parameter and of the result.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Differentiable`: add `#[derive(Differentiable)]` to the type, or leave the parameter out with `wrt(..)`",
    label = "this needs its derivative"
)]
pub trait HasGradient: Leaves {}

#[diagnostic::do_not_recommend]
impl<T: Differentiable + ?Sized> HasGradient for T {}

/// An `AsRef<T>` that is std's own, and lends the value as it is.
#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot follow `as_ref` of `{Self}` in the callee: call it on the argument",
    label = "only a slice, an array or a `Vec` is lent in the callee"
)]
pub trait LentWhole<T: ?Sized> {}

macro_rules! lent_whole {
    ($([$($generics:tt)*] $lender:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, $($generics)*> LentWhole<[T]> for $lender {}
    )*};
}
lent_whole!([] [T], [const N: usize] [T; N], [] Vec<T>, [] Box<[T]>, [L: LentWhole<[T]> + ?Sized] &L);

/// Stand for variables of one name from different macros: the one that was chosen, and any other.
pub struct Meant;
pub struct NotMeant;

#[diagnostic::on_unimplemented(
    message = "#[differentiate] cannot tell which variable this is, since a macro declares another of its name: rename one"
)]
pub trait IsMeant {}

#[diagnostic::do_not_recommend]
impl IsMeant for Meant {}

pub fn is_meant(_: impl IsMeant) {}

/// What a conversion may make of a differentiated value, where its type is not written.
#[diagnostic::on_unimplemented(
    message = "a differentiated value is converted to `{Self}`, which keeps no derivative: derive `Differentiable` for the type, or `detach` the value",
    label = "the derivative would be lost here"
)]
pub trait Converted {}

#[diagnostic::do_not_recommend]
impl<T: Differentiable + ?Sized> Converted for T {}

#[inline(always)]
pub fn is_converted(_: &impl Converted) {}

/// Calls `function`, which must be the library's `detach`.
#[inline(always)]
#[track_caller]
pub fn detached<T, R>(function: impl FnOnce(T) -> R, value: T) -> R {
    let name = type_name_of_val(&function);
    assert!(
        name.starts_with("autodiff_runtime::"),
        "#[differentiate] took `{name}` for the library's `detach`: rename it, or import it under another name"
    );
    function(value)
}

/// Stands for a receiver that no trait of the user's can be in the way of.
pub struct Unrivalled;

pub trait OwnsSlice<T> {
    fn owner(&self) -> T {
        unreachable!("only type-checked")
    }
}

pub trait OwnsNoSlice {
    fn owner(&self) -> Unrivalled {
        Unrivalled
    }
}

impl<T> OwnsSlice<Vec<T>> for crate::protocol::Probe<Vec<T>> {}
impl<T> OwnsSlice<Vec<T>> for crate::protocol::Probe<&Vec<T>> {}
impl<T> OwnsSlice<Vec<T>> for crate::protocol::Probe<&mut Vec<T>> {}
impl<T, const N: usize> OwnsSlice<[T; N]> for crate::protocol::Probe<[T; N]> {}
impl<T, const N: usize> OwnsSlice<[T; N]> for crate::protocol::Probe<&[T; N]> {}
impl<T, const N: usize> OwnsSlice<[T; N]> for crate::protocol::Probe<&mut [T; N]> {}
impl<T: ?Sized> OwnsNoSlice for &crate::protocol::Probe<T> {}

/// The result of a decoy.
pub struct Decoyed;

#[diagnostic::on_unimplemented(
    message = "a trait's method hides the slice method that #[differentiate] takes this for: rename it, or call it as `Trait::method(..)` with #[differentiate] on the trait",
    label = "not the method of std"
)]
pub trait FromDecoy {}

#[diagnostic::do_not_recommend]
impl FromDecoy for Decoyed {}

pub fn is_decoy(_: impl FromDecoy) {}

/// A `Vec` or an array gets these methods from its slice, so a trait of the user's would come first.
/// A decoy with the lowest priority among such traits wins only if there is none.
macro_rules! decoys {
    ($($name:ident)*) => {
        pub trait Decoy {
            $(fn $name(&mut self) -> Decoyed {
                Decoyed
            })*
        }
    };
}
autodiff_facts::decoyed_methods!(decoys);

impl<T> Decoy for Vec<T> {}
impl<T, const N: usize> Decoy for [T; N] {}
impl Decoy for Unrivalled {}
