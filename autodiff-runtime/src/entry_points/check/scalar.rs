//! Whether a result is a float, where only rustc can tell: `(&&Returns::<T>::ANY).is_scalar()`.

use core::marker::PhantomData;

pub struct Returns<T>(PhantomData<T>);

impl<T> Returns<T> {
    pub const ANY: Self = Self(PhantomData);
}

pub trait IsScalar {
    fn is_scalar(&self) -> bool {
        true
    }
}

impl<F: crate::protocol::Real> IsScalar for &Returns<F> {}

pub trait IsNotScalar {
    fn is_scalar(&self) -> bool {
        false
    }
}

impl<T> IsNotScalar for Returns<T> {}
