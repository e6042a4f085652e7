//! The derivative of a sum over one of rayon's iterators.

mod shares;
mod sources;
mod sum;

pub use rayon::iter::{IndexedParallelIterator, IntoParallelIterator};
pub use sources::{counted, positioned, range};
pub use sum::sum_of_terms;
