//! The random directions of a check.

/// A fixed sequence, so that a check repeats exactly.
pub struct Random(pub u64);

impl Random {
    /// Between a half and one in size, so that no entry is overlooked.
    pub fn weight(&mut self) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let centred = f64::from((self.0 >> 32) as u32) / f64::from(u32::MAX) - 0.5;
        centred + 0.5_f64.copysign(centred)
    }
}
