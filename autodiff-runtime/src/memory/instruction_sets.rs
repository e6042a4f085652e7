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

            /// Only what is inlined into `body` gets them.
            #[inline(always)]
            pub(crate) fn run<R, F: FnOnce() -> R>(self, body: F) -> R {
                #[inline]
                #[target_feature($(enable = $feature),+)]
                fn enabled<R, F: FnOnce() -> R>(body: F) -> R {
                    body()
                }
                // SAFETY: `self` proves the features.
                unsafe { enabled(body) }
            }
        }
    )*};
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
instruction_sets! {
    Avx2: ["avx2" "fma"]
    Avx512: ["avx512f" "avx512vl" "avx512dq" "avx2" "fma"]
}

/// Runs `body` with AVX2 and FMA, where the processor has them.
#[inline]
pub fn with_avx2<R, F: FnOnce() -> R>(body: F) -> R {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    if let Some(wide) = Avx2::detect() {
        return wide.run(body);
    }
    body()
}
