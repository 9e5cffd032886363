//! A mountainous island, from ridged noise worn by rivers.

use rayon::prelude::*;
use upland_heightfield::{Heightfield, Layout};

use crate::generation::erosion::Land;
use crate::noise::ramp;
use crate::{Error, Noise};

/// Metres between samples.
const CELL: f64 = 4.0;

/// The island is shaped at this width and height in metres, and then scaled.
const WIDTH: f32 = 4096.0;
const SUMMIT: f32 = 660.0;

/// Samples a side at each stage of erosion, its rounds, and how hard rivers cut.
const STAGES: [(usize, u32, f32); 3] = [(129, 22, 0.02), (257, 14, 0.018), (513, 8, 0.014)];

/// An island in a sea at 0 m, `samples` a side (33 to 8193) and 4 m between them. The same seed and
/// size give the same heights.
pub fn generate(seed: u32, samples: u32) -> Result<Heightfield, Error> {
    check_size(samples)?;
    let noise = Noise::new(seed);
    let mut land = sample(STAGES[0].0, |u, v| uplift(noise, u, v));
    for (stage, (side, rounds, strength)) in (0..).zip(STAGES) {
        land = sample(side, |u, v| roughened(&land, noise.variant(10 + stage), u, v, side as f64 / 9.0));
        for round in 0..rounds {
            land.cut_valleys(strength, noise.variant(100 * stage + round / 3));
            land.slump(0.006, 1.0);
        }
    }
    (0..2).for_each(|_| land.slump(0.05, 1.3));

    let width = f64::from(samples - 1) * CELL;
    let summit = SUMMIT * (width as f32 / WIDTH).min((width as f32 / WIDTH).sqrt());
    let scale = summit / land.heights.iter().fold(1.0, |highest, &height| height.max(highest));
    let fine = sample(samples as usize, |u, v| {
        let height = roughened(&land, noise.variant(20), u, v, width / 34.0) * scale;
        // Level ground near the water line makes beaches.
        let shore = height * (0.7 + 0.3 * ramp(0.0, 8.0, height.abs()));
        shore + 0.55 * noise.variant(21).layered(u * width / 45.0, v * width / 45.0, 3) * ramp(-2.0, 6.0, shore)
    });
    Ok(Heightfield::from_vec(Layout::new(samples, samples, [CELL; 2])?, fine.heights)?)
}

pub(super) fn check_size(samples: u32) -> Result<(), Error> {
    let refusal =
        || Error::Setting { name: "the size", expected: "from 33 to 8193 samples", value: samples.to_string() };
    (33..=8193).contains(&samples).then_some(()).ok_or_else(refusal)
}

fn sample(side: usize, height: impl Fn(f64, f64) -> f32 + Sync) -> Land {
    let share = |at: usize| at as f64 / (side - 1) as f64;
    let heights = (0..side * side).into_par_iter().map(|at| height(share(at % side), share(at / side))).collect();
    Land { side, cell: WIDTH / (side - 1) as f32, heights }
}

/// The land before any river: a ragged coast, rolling lowland, and a range of ridges.
fn uplift(noise: Noise, u: f64, v: f64) -> f32 {
    let [east, south] = [1, 2].map(|which| 0.09 * f64::from(noise.variant(which).layered(u * 3.0, v * 3.0, 3)));
    let (x, z) = (u + east, v + south);
    let out = ((x - 0.5).powi(2) + (z - 0.5).powi(2)).sqrt() as f32 * 2.0;
    let border = ramp(0.5, 0.4, ((u - 0.5).powi(4) + (v - 0.5).powi(4)).sqrt().sqrt() as f32);
    let inland = (0.86 - out + 0.3 * noise.variant(3).layered(x * 4.5, z * 4.5, 4)) * border - 0.3 * (1.0 - border);
    if inland <= 0.0 {
        return (inland * 260.0).max(-40.0);
    }
    let (mut ridges, mut strength) = (0.0, 1.0);
    for octave in 0..4 {
        let frequency = 3.1 * f64::from(1 << octave);
        let crest = (1.0 - noise.variant(4 + octave).at(x * frequency, z * frequency).abs()).powi(2);
        (ridges, strength) = (ridges + crest * strength, strength * 0.45 * (0.4 + 0.6 * crest));
    }
    // The range stands towards the north, so that its sunny side faces the lowland.
    let range = ramp(0.4, 0.02, (((x - 0.47) * 0.7).powi(2) + (z - 0.38).powi(2)).sqrt() as f32);
    let hills = 0.5 + noise.variant(9).layered(x * 7.0, z * 7.0, 3);
    inland * 90.0
        + 14.0 * ramp(0.0, 0.05, inland)
        + ramp(0.0, 0.3, inland) * (90.0 * hills.max(0.0) + 640.0 * range * (0.25 + 0.75 * ridges))
}

/// `land` with crags of this frequency where it is steep, and a waver that hides its grid.
fn roughened(land: &Land, noise: Noise, u: f64, v: f64, frequency: f64) -> f32 {
    let step = 1.0 / (land.side - 1) as f64;
    let [u, v] = [(u, 1), (v, 2)]
        .map(|(at, which)| at + 0.7 * step * f64::from(noise.variant(which).at(u / step / 5.0, v / step / 5.0)));
    let height = land.at(u, v);
    let steepness =
        ((land.at(u + step, v) - height).powi(2) + (land.at(u, v + step) - height).powi(2)).sqrt() / land.cell;
    let crags = 0.3 - noise.layered(u * frequency, v * frequency, 3).abs();
    height + crags * WIDTH / frequency as f32 * (0.015 + 0.17 * ramp(0.35, 1.0, steepness)) * ramp(0.0, 15.0, height)
}
