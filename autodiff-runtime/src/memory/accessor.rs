//! A type-erased `Fn(&mut A) -> &mut B` that allocates only when the closure is large.

use alloc::rc::Rc;
use core::{cell::UnsafeCell, mem::MaybeUninit};

type Room = MaybeUninit<[*const (); 4]>;

pub(crate) struct Accessor<A: ?Sized, B: ?Sized> {
    /// Holds the closure whose type the three functions were made for. A cell, as the closure may contain one.
    closure: UnsafeCell<Room>,
    call: for<'a> unsafe fn(*const Room, &'a mut A) -> &'a mut B,
    clone: unsafe fn(*const Room) -> Self,
    drop: unsafe fn(*mut Room),
}

const fn fits<G>() -> bool {
    size_of::<G>() <= size_of::<Room>() && align_of::<G>() <= align_of::<Room>()
}

impl<A: ?Sized, B: ?Sized> Accessor<A, B> {
    #[inline]
    pub(crate) fn new<G: Fn(&mut A) -> &mut B + Clone + 'static>(closure: G) -> Self {
        if fits::<G>() {
            return Self::inline(closure);
        }
        let shared = Rc::new(closure);
        Self::inline(move |whole| shared(whole))
    }

    /// The closure borrows nothing: it is one that `new` accepted, or an `Rc` of one.
    #[inline]
    fn inline<G: Fn(&mut A) -> &mut B + Clone>(closure: G) -> Self {
        assert!(fits::<G>());
        let mut room = Room::uninit();
        // SAFETY: the closure fits, and the three functions are only ever given this room.
        unsafe {
            room.as_mut_ptr().cast::<G>().write(closure);
            Self {
                closure: UnsafeCell::new(room),
                call: |room, whole| (*room.cast::<G>())(whole),
                clone: |room| Self::inline((*room.cast::<G>()).clone()),
                drop: |room| room.cast::<G>().drop_in_place(),
            }
        }
    }

    #[inline]
    pub(crate) fn call<'a>(&self, whole: &'a mut A) -> &'a mut B {
        // SAFETY: the room holds the closure that the function expects.
        unsafe { (self.call)(self.closure.get(), whole) }
    }
}

impl<A: ?Sized, B: ?Sized> Clone for Accessor<A, B> {
    #[inline]
    fn clone(&self) -> Self {
        // SAFETY: the room holds the closure that the function expects.
        unsafe { (self.clone)(self.closure.get()) }
    }
}

impl<A: ?Sized, B: ?Sized> Drop for Accessor<A, B> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the room holds the closure that the function expects, which is not used again.
        unsafe { (self.drop)(self.closure.get()) }
    }
}
