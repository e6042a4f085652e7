//! Arithmetic on whole AVX registers. Left to find them in arrays by itself, the optimiser often settles for halves.

use core::any::TypeId;
use core::arch::x86_64::*;

/// Proof that the processor has AVX and FMA.
#[derive(Clone, Copy)]
pub(crate) struct Avx(());

#[derive(Clone, Copy)]
pub(crate) enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// A product in which an exact zero beats an infinity or a NaN.
    Chain,
    /// The same with a reciprocal.
    Quotient,
    /// The first number.
    Keep,
}

impl Avx {
    #[inline(always)]
    pub(crate) fn detect() -> Option<Avx> {
        use std::arch::is_x86_feature_detected as has;
        (has!("avx") && has!("fma")).then_some(Avx(()))
    }

    /// The sum of four lanes.
    #[inline(always)]
    pub(crate) fn total(self, [a, b, c, d]: [f64; 4]) -> f64 {
        // SAFETY: `self` proves AVX.
        unsafe {
            let all = _mm256_setr_pd(a, b, c, d);
            let pair = _mm_add_pd(_mm256_castpd256_pd128(all), _mm256_extractf128_pd::<1>(all));
            _mm_cvtsd_f64(_mm_add_pd(pair, _mm_unpackhi_pd(pair, pair)))
        }
    }

    /// `a * b + c`, rounded once.
    #[inline(always)]
    pub(crate) fn fused<F: Copy + 'static>(self, a: [F; 4], b: [F; 4], mut c: [F; 4]) -> [F; 4] {
        assert!(TypeId::of::<F>() == TypeId::of::<f64>());
        // SAFETY: each array is one register of `f64`, and `self` proves AVX and FMA.
        unsafe {
            let load = _mm256_loadu_pd;
            let (a, b) = (load(a.as_ptr().cast()), load(b.as_ptr().cast()));
            let sums = _mm256_fmadd_pd(a, b, load(c.as_ptr().cast()));
            _mm256_storeu_pd(c.as_mut_ptr().cast(), sums);
        }
        c
    }

    /// Whether the lanes fill one, two or four registers.
    pub(crate) const fn fits<F, const N: usize>() -> bool {
        matches!(size_of::<[F; N]>(), 32 | 64 | 128)
    }

    /// Has no loop: LLVM would unroll each copy after inlining it, at a cost that grows with the whole caller.
    #[inline(always)]
    pub(crate) fn apply<F: Copy + 'static, const N: usize>(
        self,
        arithmetic: Arithmetic,
        mut left: [F; N],
        right: [F; N],
    ) -> [F; N] {
        macro_rules! each_register {
            ($float:ty, $($names:tt)*) => {{
                assert!(const { Self::fits::<F, N>() } && TypeId::of::<F>() == TypeId::of::<$float>());
                one_register!(0, $float, $($names)*);
                if const { size_of::<[F; N]>() >= 64 } {
                    one_register!(1, $float, $($names)*);
                }
                if const { size_of::<[F; N]>() == 128 } {
                    one_register!(2, $float, $($names)*);
                    one_register!(3, $float, $($names)*);
                }
            }};
        }
        macro_rules! one_register {
            ($index:literal, $float:ty, $register:ty, $splat:ident, $add:ident, $subtract:ident, $multiply:ident, $divide:ident, $compare:ident, $zero:ident, $and:ident) => {{
                let (results, rights, index) = (left.as_mut_ptr().cast::<$register>(), right.as_ptr().cast::<$register>(), $index);
                // SAFETY: the register lies inside both arrays, which hold floats of its type, and `self` proves AVX.
                unsafe {
                    let (a, b) = (results.add(index).read_unaligned(), rights.add(index).read_unaligned());
                    results.add(index).write_unaligned(match arithmetic {
                        Arithmetic::Keep => a,
                        Arithmetic::Add => $add(a, b),
                        Arithmetic::Subtract => $subtract(a, b),
                        Arithmetic::Multiply => $multiply(a, b),
                        Arithmetic::Divide => $divide(a, b),
                        Arithmetic::Chain => {
                            let neither_is_zero = $and($compare::<_CMP_NEQ_UQ>(a, $zero()), $compare::<_CMP_NEQ_UQ>(b, $zero()));
                            $and(neither_is_zero, $multiply(a, b))
                        }
                        Arithmetic::Quotient => {
                            // An infinite divisor is a zero slope.
                            let infinite = $splat(<$float>::INFINITY);
                            let is_bounded = $and($compare::<_CMP_NEQ_UQ>(b, infinite), $compare::<_CMP_NEQ_UQ>(b, $subtract($zero(), infinite)));
                            $and($and($compare::<_CMP_NEQ_UQ>(a, $zero()), is_bounded), $divide(a, b))
                        }
                    });
                }
            }};
        }
        if const { size_of::<F>() == 8 } {
            each_register!(
                f64,
                __m256d,
                _mm256_set1_pd,
                _mm256_add_pd,
                _mm256_sub_pd,
                _mm256_mul_pd,
                _mm256_div_pd,
                _mm256_cmp_pd,
                _mm256_setzero_pd,
                _mm256_and_pd
            )
        } else {
            each_register!(
                f32,
                __m256,
                _mm256_set1_ps,
                _mm256_add_ps,
                _mm256_sub_ps,
                _mm256_mul_ps,
                _mm256_div_ps,
                _mm256_cmp_ps,
                _mm256_setzero_ps,
                _mm256_and_ps
            )
        }
        left
    }
}
