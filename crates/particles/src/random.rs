//! Chance that is the same on every run.

/// SplitMix64: Steele, Lea and Flood, "Fast splittable pseudorandom number generators" (2014).
#[derive(Clone, Debug)]
pub(crate) struct Random(pub(crate) u64);

impl Random {
    /// From 0 up to 1.
    #[inline]
    pub(crate) fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (bits >> 40) as f32 / (1 << 24) as f32
    }

    #[inline]
    pub(crate) fn between(&mut self, [least, most]: [f32; 2]) -> f32 {
        least + (most - least) * self.share()
    }

    /// The whole number below or above `mean`, so that it is right on the whole. NaN gives 0.
    #[inline]
    pub(crate) fn count(&mut self, mean: f32) -> usize {
        (mean + self.share()) as usize
    }
}
