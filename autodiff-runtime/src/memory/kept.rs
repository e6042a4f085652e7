//! A shared reference with its type checked at run time.

use core::any::TypeId;
use core::{marker::PhantomData, mem::MaybeUninit};

/// Room for any reference, thin or wide.
type Reference = MaybeUninit<[*const (); 2]>;

/// An argument that the caller promises to hand back unchanged to the pullback, which saves the callee a copy.
#[derive(Clone, Copy)]
pub struct Kept<'a> {
    /// The `T` for which `reference` holds a `&'a T`.
    referent: Option<TypeId>,
    reference: Reference,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Kept<'a> {
    pub const NONE: Self = Self {
        referent: None,
        reference: MaybeUninit::uninit(),
        borrow: PhantomData,
    };

    #[inline]
    pub fn slice<T: 'static>(items: Option<&'a [T]>) -> Self {
        items.map_or(Self::NONE, Self::of)
    }

    #[inline]
    pub fn of<T: ?Sized + 'static>(argument: &'a T) -> Self {
        const { assert!(size_of::<&T>() <= size_of::<Reference>()) };
        let mut reference = Reference::uninit();
        // SAFETY: the reference fits, and is aligned like any pointer.
        unsafe { reference.as_mut_ptr().cast::<&'a T>().write(argument) };
        Self {
            referent: Some(TypeId::of::<T>()),
            reference,
            borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn get<T: ?Sized + 'static>(&self) -> Option<&'a T> {
        // SAFETY: with this type id, `of` stored a reference to a `T` that lives for `'a`.
        (self.referent == Some(TypeId::of::<T>()))
            .then(|| unsafe { self.reference.as_ptr().cast::<&'a T>().read() })
    }
}
