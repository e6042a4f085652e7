//! From a type parameter to the type that it stands for, where it need not be `'static`.

use core::any::TypeId;
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, transmute_copy};

/// Whether two types differ in lifetimes at most.
#[inline(always)]
pub fn is_type<A: ?Sized, B: ?Sized>() -> bool {
    typeid::of::<A>() == typeid::of::<B>()
}

/// `value`, under another name for its type. Lifetimes cannot be compared, so the caller must not lengthen any.
/// The optimiser's code passes borrows to a function that keeps none, and gets floats.
#[inline(always)]
pub fn retyped<A, B>(value: A) -> B {
    assert!(is_type::<A, B>(), "an instance was taken for another");
    // SAFETY: the types are the same but for lifetimes, and `value` is not dropped.
    unsafe { transmute_copy(&*ManuallyDrop::new(value)) }
}

/// `value`, if it is an `A`. The caller must not lengthen the lifetimes in that.
#[inline(always)]
pub fn viewed<A, B>(value: &B) -> Option<&A> {
    is_type::<A, B>().then(|| retyped(value))
}

/// A reference that remembers the type of its target, for a trait object to hand out.
pub struct AnyRef<'a> {
    target: *const (),
    ty: TypeId,
    borrow: PhantomData<&'a ()>,
}

impl<'a> AnyRef<'a> {
    #[inline(always)]
    pub fn new<T: ?Sized>(target: &'a T) -> Self {
        AnyRef {
            target: core::ptr::from_ref(target).cast(),
            ty: typeid::of::<T>(),
            borrow: PhantomData,
        }
    }

    /// As with [`viewed`], the caller must not lengthen the lifetimes in a `T`.
    #[inline(always)]
    pub fn downcast<T>(self) -> Option<&'a T> {
        // SAFETY: the pointer is from a `&'a T`, but for lifetimes.
        (self.ty == typeid::of::<T>()).then(|| unsafe { &*self.target.cast() })
    }
}
