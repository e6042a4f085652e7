//! Reading a slice again in the pullback, in place of saving its floats.

use core::marker::PhantomData;

use crate::protocol::Call;

/// Whether the caller will hand a slice parameter back to the pullback, unchanged.
pub struct Keeper<T> {
    position: Option<usize>,
    element: PhantomData<fn() -> T>,
}

impl<T: 'static> Keeper<T> {
    #[inline(always)]
    pub fn new<K, Env>(parameter: &[T], position: usize, call: &Call<'_, K, Env>) -> Self {
        let is_kept = call
            .kept::<[T]>(position)
            .is_some_and(|kept| core::ptr::eq(kept, parameter));
        Self {
            position: is_kept.then_some(position),
            element: PhantomData,
        }
    }

    /// For a slice that a closure captures, which has no position among its arguments.
    #[inline(always)]
    pub fn captured<K, Env>(slice: &[T], call: &Call<'_, K, Env>) -> Self {
        Self {
            position: call.position_of_kept(slice),
            element: PhantomData,
        }
    }

    #[inline(always)]
    pub fn is_kept(&self) -> bool {
        self.position.is_some()
    }

    #[inline(always)]
    pub fn recall<'a, K, Env>(&self, call: &Call<'a, K, Env>) -> Option<&'a [T]> {
        Some(
            call.kept(self.position?)
                .expect("the caller hands back what it promised"),
        )
    }
}
