//! What a program's oracle imports, in place of the library's prelude.

pub use crate::{Dual, update};

/// A float that stays one, where `f64` becomes [`Dual`].
pub type Float = f64;

pub fn checkpoint<R>(body: impl FnOnce() -> R) -> R {
    body()
}

pub fn relu(x: Dual) -> Dual {
    x.max(Dual::constant(0.0))
}

pub fn sigmoid(x: Dual) -> Dual {
    (Dual::constant(1.0) + (-x).exp()).recip()
}

pub fn softplus(x: Dual) -> Dual {
    (Dual::constant(1.0) + x.exp()).ln()
}
