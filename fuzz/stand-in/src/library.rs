//! What a program imports as `differentiate` under `--optimiser`. The scratch project has its manifest.

pub use autodiff_optimiser::fast_path as __fast_path;
pub use autodiff_runtime::{detach, relu, sigmoid, softplus};
pub use stand_in_macros::{Differentiable, differentiate};

pub mod prelude {
    pub use crate::{Differentiable, detach, differentiate, relu, sigmoid, softplus};
}

#[cfg(feature = "release")]
pub use autodiff_runtime as __private;

/// The runtime, but for two functions that would have each program compiled again and again.
#[cfg(not(feature = "release"))]
pub mod __private {
    pub use autodiff_runtime::*;

    pub mod fast {
        pub use autodiff_runtime::fast::*;
        use std::any::Any;
        use std::ops::Range;

        type Answer = Box<dyn Any + Send>;
        type Part<'a> = &'a (dyn Fn(Isa, Range<usize>) -> Option<Answer> + Sync);

        /// Has one copy of `body`, and not one for each instruction set.
        pub fn dispatch<R>(body: impl FnOnce(Isa) -> Option<R>) -> Option<R> {
            body(isa()?)
        }

        pub use dispatch as dispatch_narrow;

        fn isa() -> Option<Isa> {
            autodiff_runtime::fast::dispatch(Some)
        }

        /// Has one copy of rayon for all programs.
        pub fn in_parallel<R: Send + 'static>(
            count: usize,
            part: impl Fn(Isa, Range<usize>) -> Option<R> + Copy + Sync,
        ) -> Option<Vec<R>> {
            let boxed = |isa, turns| Some(Box::new(part(isa, turns)?) as Answer);
            let mut results = Vec::new();
            for answer in answers(count, &boxed)? {
                results.push(*answer.downcast().ok()?);
            }
            Some(results)
        }

        fn answers(count: usize, part: Part) -> Option<Vec<Answer>> {
            autodiff_runtime::fast::in_parallel(count, part)
        }
    }
}
