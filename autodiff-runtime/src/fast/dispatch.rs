//! Choosing the instruction set at run time.

#[cfg(all(feature = "std", target_arch = "x86_64"))]
use crate::memory::{
    instruction_sets::{Avx2, Avx512},
    registers::Avx,
};
use crate::rules::elementary::Math;

/// The instruction set that the surrounding code is compiled for. It is a constant once that is inlined.
#[derive(Clone, Copy)]
pub struct Isa {
    pub(super) math: Math,
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    pub(super) avx: Avx,
}

#[cfg(all(feature = "std", target_arch = "x86_64"))]
impl Isa {
    #[inline(always)]
    fn fused(avx: Avx) -> Isa {
        let math = Math { is_fused: true };
        Isa { math, avx }
    }
}

/// Runs `body` as compiled for the best registers that the processor has.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[inline]
pub fn dispatch<R, F: FnOnce(Isa) -> Option<R>>(body: F) -> Option<R> {
    let Some(widest) = Avx512::detect() else {
        return dispatch_narrow(body);
    };
    let avx = Avx::detect()?;
    widest.run(
        body,
        #[inline(always)]
        move |body| body(Isa::fused(avx)),
    )
}

/// Compiles `body` only for AVX2. A copy for older processors, which are by now rare, is not worth its build time.
#[cfg(all(feature = "std", target_arch = "x86_64"))]
#[inline]
pub fn dispatch_narrow<R, F: FnOnce(Isa) -> Option<R>>(body: F) -> Option<R> {
    let avx = Avx::detect()?;
    Avx2::detect()?.run(
        body,
        #[inline(always)]
        move |body| body(Isa::fused(avx)),
    )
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

#[cfg(not(all(feature = "std", target_arch = "x86_64")))]
pub use dispatch as dispatch_narrow;
