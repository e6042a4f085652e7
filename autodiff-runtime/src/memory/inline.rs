//! A value whose type has no name, kept in place and called directly.

use super::pool;
use core::alloc::Layout;
use core::any::TypeId;
use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::mem::{MaybeUninit, transmute};
use core::ptr::NonNull;

/// A type, as far as it is needed to use it as a `U`, which is a trait object.
pub struct Nameless<U: ?Sized> {
    id: TypeId,
    layout: Layout,
    unsize: fn(NonNull<u8>) -> NonNull<U>,
}

impl<U: ?Sized> Nameless<U> {
    /// `unsize` must be the coercion `|value| value`.
    pub(crate) const fn of<T: 'static>(unsize: fn(NonNull<T>) -> NonNull<U>) -> Self {
        type Unsize<T, U> = fn(NonNull<T>) -> NonNull<U>;
        Self {
            id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            // SAFETY: all thin pointers are passed alike.
            unsize: unsafe { transmute::<Unsize<T, U>, Unsize<u8, U>>(unsize) },
        }
    }
}

/// A type with a name, which stands for one without. Unlike a vtable, a constant lets calls be inlined.
pub trait StandsFor<U: ?Sized> {
    const TYPE: Nameless<U>;
}

/// Holds a value of the type that `N` stands for, or if that is too large, a pointer to it.
pub(crate) struct Inline<U: ?Sized, N: StandsFor<U>, const WORDS: usize> {
    words: UnsafeCell<MaybeUninit<[usize; WORDS]>>,
    owns: PhantomData<(NonNull<U>, N)>,
}

impl<U: ?Sized, N: StandsFor<U>, const WORDS: usize> Inline<U, N, WORDS> {
    const FITS: bool = {
        assert!(WORDS > 0, "a pointer needs a word");
        let layout = N::TYPE.layout;
        layout.size() <= WORDS * size_of::<usize>() && layout.align() <= align_of::<usize>()
    };

    #[inline(always)]
    pub(crate) fn new<T: 'static>(value: T) -> Self {
        assert!(
            TypeId::of::<T>() == N::TYPE.id,
            "it stands for another type"
        );
        let mut words = MaybeUninit::<[usize; WORDS]>::uninit();
        // SAFETY: the words have room for a `T` if it fits, and always for a pointer. The block is fresh.
        unsafe {
            if Self::FITS {
                words.as_mut_ptr().cast::<T>().write(value);
            } else {
                let block = pool::allocate(N::TYPE.layout);
                block.cast::<T>().write(value);
                words.as_mut_ptr().cast::<NonNull<u8>>().write(block);
            }
        }
        Self {
            words: UnsafeCell::new(words),
            owns: PhantomData,
        }
    }

    #[inline(always)]
    fn value(&self) -> NonNull<U> {
        let words = NonNull::from(&self.words);
        // SAFETY: where the value does not fit, `new` wrote a pointer.
        (N::TYPE.unsize)(if Self::FITS {
            words.cast()
        } else {
            unsafe { words.cast().read() }
        })
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> &U {
        // SAFETY: `new` checked the value's type, and it lives until `drop`.
        unsafe { self.value().as_ref() }
    }
}

impl<U: ?Sized, N: StandsFor<U>, const WORDS: usize> Drop for Inline<U, N, WORDS> {
    #[inline(always)]
    fn drop(&mut self) {
        let value = self.value();
        // SAFETY: the value is dropped once, and then any block, requested with this layout, is unused.
        unsafe {
            value.drop_in_place();
            if !Self::FITS {
                pool::release(value.cast(), N::TYPE.layout);
            }
        }
    }
}
