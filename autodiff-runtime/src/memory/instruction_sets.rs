//! Running a closure as compiled for wider registers than the target promises.

#[cfg(all(feature = "std", target_arch = "x86_64"))]
macro_rules! instruction_sets {
    ($($Name:ident: [$($feature:tt)+])*) => {$(
        /// Proof that the processor has these features.
        pub(crate) struct $Name(());

        impl $Name {
            #[inline(always)]
            pub(crate) fn detect() -> Option<Self> {
                ($(std::arch::is_x86_feature_detected!($feature))&&+).then_some(Self(()))
            }

            /// Gives `call(body)`. Only what is inlined into `call` gets the features.
            #[inline(always)]
            pub(crate) fn run<F, R>(self, body: F, call: impl FnOnce(F) -> R) -> R {
                // rustc compiles a method of the closure once, beside the closure. An `#[inline]`
                // function would be compiled again in each codegen unit that calls it.
                trait Body: Sized {
                    #[target_feature($(enable = $feature),+)]
                    unsafe fn enabled<R>(self, call: impl FnOnce(Self) -> R) -> R {
                        call(self)
                    }
                }
                impl<F> Body for F {}
                // SAFETY: `self` proves the features.
                unsafe { body.enabled(call) }
            }
        }
    )*};
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
instruction_sets! {
    Avx2: ["avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"]
    Avx512: ["avx512f" "avx512vl" "avx512dq" "avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt"]
}

/// Runs `body` with AVX2 and FMA, where the processor has them.
#[inline]
pub fn with_avx2<R, F: FnOnce() -> R>(body: F) -> R {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    if let Some(wide) = Avx2::detect() {
        return wide.run(
            body,
            #[inline(always)]
            |body| body(),
        );
    }
    body()
}
