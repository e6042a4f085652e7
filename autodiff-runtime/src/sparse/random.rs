//! Numbers that look random, and are the same in every run.

/// The golden ratio's fraction: an odd factor that spreads each bit over the higher ones.
pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The last step of SplitMix64.
#[inline]
pub fn hash(position: usize, round: usize) -> u64 {
    let key = position as u64 ^ (round as u64) << 40;
    let mut bits = key.wrapping_add(1).wrapping_mul(GOLDEN);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// A number in `1.0..2.0`. Terms with such weights do not cancel by accident.
#[inline]
pub fn weight(position: usize, round: usize) -> f64 {
    f64::from_bits(1_f64.to_bits() | hash(position, round) >> 12)
}
