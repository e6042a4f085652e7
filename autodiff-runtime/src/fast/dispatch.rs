//! Choosing the instruction set at run time.

use crate::rules::elementary::Math;

/// The instruction set that the surrounding code is compiled for. It is a constant once that is inlined.
#[derive(Clone, Copy)]
pub struct Isa {
    pub(super) math: Math,
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    pub(super) avx: crate::memory::registers::Avx,
}

/// Runs `body` as compiled for the best registers that the processor has.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[inline]
pub fn dispatch<R, F: FnOnce(Isa) -> Option<R>>(body: F) -> Option<R> {
    use crate::memory::instruction_sets::{Avx2, Avx512};

    let avx = crate::memory::registers::Avx::detect()?;
    let isa = move || Isa {
        math: Math { is_fused: true },
        avx,
    };
    match Avx512::detect() {
        Some(widest) => widest.run(
            body,
            #[inline(always)]
            move |body| body(isa()),
        ),
        // A third copy, for processors that are by now rare, is not worth its build time.
        None => Avx2::detect()?.run(
            body,
            #[inline(always)]
            move |body| body(isa()),
        ),
    }
}

/// Runs `body`. NEON is part of every AArch64 processor, so there is nothing to choose.
#[cfg(not(all(feature = "std", target_arch = "x86_64")))]
#[inline]
pub fn dispatch<R, F: FnOnce(Isa) -> Option<R>>(body: F) -> Option<R> {
    let is_fused = cfg!(all(
        feature = "std",
        any(target_arch = "aarch64", target_feature = "fma")
    ));
    body(Isa {
        math: Math { is_fused },
    })
}
