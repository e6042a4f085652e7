//! Arithmetic on every lane.

use super::Isa;
use crate::protocol::Real;
use crate::rules::Reciprocal;
use crate::rules::elementary::LARGEST_ANGLE;

#[inline(always)]
fn zip<F: Real, const N: usize>(mut a: [F; N], b: [F; N], each: impl Fn(F, F) -> F) -> [F; N] {
    let mut lane = 0;
    while lane < N {
        a[lane] = each(a[lane], b[lane]);
        lane += 1;
    }
    a
}

macro_rules! lanewise {
    ($($name:ident($isa:tt, $x:ident) => $each:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<F: Real, const N: usize>($isa: Isa, $x: [F; N]) -> [F; N] {
            zip($x, $x, #[inline(always)] |$x, _| $each)
        }
    )*};
}

macro_rules! operators {
    ($($name:ident: $arithmetic:ident, $each:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<F: Real, const N: usize>(_isa: Isa, a: [F; N], b: [F; N]) -> [F; N] {
            #[cfg(all(feature = "std", target_arch = "x86_64"))]
            if const { crate::memory::registers::Avx::fits::<F, N>() } {
                return _isa.avx.apply(crate::memory::registers::Arithmetic::$arithmetic, a, b);
            }
            zip(a, b, $each)
        }
    )*};
}

operators! {
    add: Add, F::add;
    subtract: Subtract, F::sub;
    multiply: Multiply, F::mul;
    div: Divide, F::div;
    chain: Chain, crate::protocol::chain;
    quotient: Quotient, |a, b| crate::protocol::chain(a, Reciprocal(b));
    keep: Keep, |a, _| a;
}

/// Lanes that are only ever copied would otherwise pass through the stack.
#[inline(always)]
pub fn in_registers<F: Real, const N: usize>(isa: Isa, lanes: [F; N]) -> [F; N] {
    keep(isa, lanes, lanes)
}

lanewise! {
    sqrt(_, x) => x.sqrt();
    exp(isa, x) => isa.math.exp(x);
    ln(isa, x) => isa.math.ln(x);
    tanh(isa, x) => isa.math.tanh(x);
    sigmoid(isa, x) => isa.math.sigmoid(x);
}

macro_rules! sines {
    ($($name:ident: $quarters:literal, $x:ident => $exact:expr;)*) => {$(
        #[inline(always)]
        pub fn $name<F: Real, const N: usize>(isa: Isa, angles: [F; N]) -> [F; N] {
            if angles.iter().fold(false, |any, x| any | (x.real_to_f64().abs() > LARGEST_ANGLE)) {
                return crate::memory::rarely(move || angles.map(|$x| $exact));
            }
            zip(angles, angles, #[inline(always)] |x, _| F::real_from_f64(isa.math.sin_turned(x.real_to_f64(), $quarters)))
        }
    )*};
}

sines! {
    sin: 0, x => x.sin();
    cos: 1, x => x.cos();
    slope_of_sin: 1, x => crate::rules::sin(x, x).0;
    slope_of_cos: 2, x => crate::rules::cos(x, x).0;
}

#[inline(always)]
pub fn select<F: Real, const N: usize>(
    _: Isa,
    mask: [bool; N],
    mut chosen: [F; N],
    otherwise: [F; N],
) -> [F; N] {
    for lane in 0..N {
        chosen[lane] = core::hint::select_unpredictable(mask[lane], chosen[lane], otherwise[lane]);
    }
    chosen
}

/// Adds halves, as registers do.
#[inline(always)]
pub fn total<F: Real, const N: usize>(isa: Isa, mut lanes: [F; N]) -> F {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    if let (registers @ [_, ..], 8) = (lanes.as_chunks::<4>().0, size_of::<F>()) {
        let sums = match *registers {
            [a, b, c, d] => add(isa, add(isa, a, b), add(isa, c, d)),
            [a, b] => add(isa, a, b),
            [only] => only,
            _ => unreachable!("lanes fill one, two or four registers"),
        };
        return F::real_from_f64(isa.avx.total(sums.map(F::real_to_f64)));
    }
    let (mut half, _) = (N / 2, isa);
    while half > 0 {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
        half /= 2;
    }
    lanes[0]
}

/// The [`total`] of a product, up to rounding.
#[inline(always)]
pub fn dot<F: Real, const N: usize>(isa: Isa, a: [F; N], b: [F; N]) -> F {
    let sums = match (a.as_chunks::<4>().0, b.as_chunks::<4>().0, size_of::<F>()) {
        (&[a0, a1], &[b0, b1], 8) => fused(isa, a1, b1, multiply(isa, a0, b0)),
        (&[a0, a1, a2, a3], &[b0, b1, b2, b3], 8) => {
            let half = fused(isa, a1, b1, multiply(isa, a0, b0));
            fused(isa, a3, b3, fused(isa, a2, b2, half))
        }
        _ => return total(isa, multiply(isa, a, b)),
    };
    total(isa, sums)
}

#[inline(always)]
fn fused<F: Real>(isa: Isa, a: [F; 4], b: [F; 4], c: [F; 4]) -> [F; 4] {
    #[cfg(all(feature = "std", target_arch = "x86_64"))]
    if size_of::<F>() == 8 {
        return isa.avx.fused(a, b, c);
    }
    add(isa, multiply(isa, a, b), c)
}

/// The [`total`] of a [`chain`]. Where the zero rule matters, the total without it is NaN.
#[inline(always)]
pub fn total_of_chain<F: Real, const N: usize>(isa: Isa, a: [F; N], b: [F; N]) -> F {
    let sum = dot(isa, a, b);
    if sum.is_nan() {
        core::hint::cold_path();
        return total(isa, chain(isa, a, b));
    }
    sum
}

#[inline(always)]
pub fn any<const N: usize>(_: Isa, mask: [bool; N]) -> bool {
    mask.iter().fold(false, |any, &lane| any | lane)
}

#[inline(always)]
pub fn vanishes<F: Real, const N: usize>(_: Isa, lanes: [F; N]) -> bool {
    lanes.iter().fold(true, |all, lane| all & lane.is_zero())
}

/// std's `clamp`, without its panic.
#[inline(always)]
pub fn clamp<F: Real>(x: F, low: F, high: F) -> F {
    let x = if x < low { low } else { x };
    if x > high { high } else { x }
}

/// [`crate::protocol::chain`] without lanes, where a branch that is hardly ever taken is cheaper than a selection.
#[inline(always)]
pub fn single_chain<F: Real>(a: F, b: F) -> F {
    let product = a * b;
    if product.is_nan() {
        core::hint::cold_path();
        return crate::protocol::chain(a, b);
    }
    product
}

/// [`quotient`] without lanes.
#[inline(always)]
pub fn single_quotient<F: Real>(a: F, b: F) -> F {
    let quotient = a / b;
    if quotient.is_nan() {
        core::hint::cold_path();
        return crate::protocol::chain(a, Reciprocal(b));
    }
    quotient
}
