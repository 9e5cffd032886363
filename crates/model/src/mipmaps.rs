//! A picture's smaller copies.
//!
//! Cut-outs follow Castaño, "Computing Alpha Mipmaps" (2010): each copy's alpha is scaled until as much of it passes
//! the threshold as did before. We also dither it, since no scale can pass a third of an even grey.

use crate::{Channels, Image};

/// The least and most points at which coverage is measured.
const PROBES: [usize; 2] = [256, 4096];

/// Steps of Roberts' R2 sequence, whose points spread evenly however many are taken.
const R2: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

/// The dither's width, as a share of how far a pixel is from clear or solid.
const DITHER: f32 = 0.6;

/// Alpha clips at 255, so one scaling falls short.
const SCALINGS: usize = 3;

/// Filtering rounds the corners off a lone solid pixel, which no scaling restores. Raising the clear ones round it does.
const LIFTS: usize = 4;

/// Coverage is close enough within this share of what is wanted.
const COVERAGE_TOLERANCE: f32 = 0.02;

impl Image {
    /// This image and ever smaller copies, down to one pixel.
    ///
    /// If alpha is in use, clear pixels take the colour near them, so filtering gives no dark rim. With
    /// a `cut_out` threshold from 0 to 1, as much of each copy passes it, when linearly filtered, so
    /// leaves do not thin with distance. A blend of two copies does not keep that.
    pub fn mipmaps(&self, cut_out: Option<f32>) -> Vec<Self> {
        let halved =
            |image: &Self| (image.pixels().len() > 1).then(|| image.resized(image.width() / 2, image.height() / 2));
        let mut levels: Vec<Self> = std::iter::successors(Some(self.clone()), halved).collect();
        for level in (1..levels.len()).rev().filter(|_| self.channels() != Channels::Rgb) {
            let (fine, coarse) = levels.split_at_mut(level);
            fine[level - 1].fill_clear_pixels(&coarse[0]);
        }
        if let Some(threshold) = cut_out.filter(|&threshold| threshold > 0.0) {
            let coverage = share_passing(&self.probe_alpha(), threshold);
            levels[1..].iter_mut().for_each(|level| level.keep_coverage(coverage, threshold));
        }
        levels
    }

    fn fill_clear_pixels(&mut self, coarser: &Self) {
        let width = self.width() as usize;
        for (at, pixel) in self.pixels_mut().iter_mut().enumerate().filter(|(_, pixel)| pixel[3] == 0) {
            let [red, green, blue, _] = coarser.pixel((at % width / 2) as u32, (at / width / 2) as u32);
            *pixel = [red, green, blue, 0];
        }
    }

    /// Changes alpha so that `coverage` of the picture passes `threshold`. Both run from 0 to 1.
    pub(crate) fn keep_coverage(&mut self, coverage: f32, threshold: f32) {
        let is_kept =
            |alphas: &[f32]| (share_passing(alphas, threshold) - coverage).abs() <= COVERAGE_TOLERANCE * coverage;
        if coverage <= 0.0 || is_kept(&self.probe_alpha()) {
            return;
        }
        self.dither_alpha();
        for round in 0..SCALINGS + LIFTS {
            let mut alphas = self.probe_alpha();
            if is_kept(&alphas) {
                return;
            }
            let passing = ((coverage * alphas.len() as f32).round() as usize).clamp(1, alphas.len());
            let (_, &mut faintest, _) = alphas.select_nth_unstable_by(passing - 1, |a, b| b.total_cmp(a));
            let wanted = threshold * 255.0 + 0.5;
            let found = (faintest * 255.0).max(1.0);
            let (gain, lift) =
                if round < SCALINGS || found > wanted { (wanted / found, 0.0) } else { (1.0, wanted - found) };
            self.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = (f32::from(pixel[3]) * gain + lift + 0.5) as u8);
        }
    }

    fn dither_alpha(&mut self) {
        let width = self.width() as usize;
        for (at, pixel) in self.pixels_mut().iter_mut().enumerate().filter(|(_, pixel)| !matches!(pixel[3], 0 | 255)) {
            let lot = ((at % width) as f64 * R2[0] + (at / width) as f64 * R2[1]).fract() as f32;
            let room = f32::from(pixel[3].min(255 - pixel[3]));
            pixel[3] = (f32::from(pixel[3]) + (lot - 0.5) * DITHER * room + 0.5) as u8;
        }
    }

    /// Filtered alpha, at points all over the picture.
    fn probe_alpha(&self) -> Vec<f32> {
        let count = (16 * self.pixels().len()).clamp(PROBES[0], PROBES[1]);
        (0..count).map(|probe| self.sample(R2.map(|step| (0.5 + probe as f64 * step).fract() as f32))[3]).collect()
    }
}

fn share_passing(alphas: &[f32], threshold: f32) -> f32 {
    alphas.iter().filter(|&&alpha| alpha >= threshold).count() as f32 / alphas.len() as f32
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// On a grid, unlike the measure under test.
    fn coverage(image: &Image) -> f32 {
        let points = (0..300 * 300).map(|at| [at % 300, at / 300].map(|at| (at as f32 + 0.5) / 300.0));
        points.filter(|&uv| image.sample(uv)[3] >= 0.5).count() as f32 / 9e4
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn specks_cover_as_much_of_each_mipmap(speck in 1u32..6, tenths in 1u32..8, is_regular: bool) {
            let is_solid = |x: u32, y: u32| {
                let scattered = (x * 73_856 + y * 19_349 + x * y * 83).wrapping_mul(0x9e37_79b9) >> 20;
                (if is_regular { x + 3 * y } else { scattered }) % 10 < tenths
            };
            let image = Image::from_fn(256, 256, |x, y| [0, 90, 0, 255 * u8::from(is_solid(x / speck, y / speck))]);
            for level in image.mipmaps(Some(0.5)).iter().filter(|level| level.width() >= 4) {
                prop_assert!((coverage(level) - coverage(&image)).abs() < 0.03, "{level:?} covers {}", coverage(level));
            }
        }
    }
}
