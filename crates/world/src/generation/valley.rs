//! A valley between two ranges, for a level with roads and water.

use rayon::prelude::*;
use upland_heightfield::{Heightfield, Layout};

use super::generate::check_size;
use crate::noise::ramp;
use crate::{Error, Noise};

/// Metres along each side. The features of `valley.toml` are placed for this.
const WIDTH: f64 = 2048.0;

/// Its floor falls gently from north to south, and is much the same for every seed. The hills differ.
pub(crate) fn valley(seed: u32, samples: u32) -> Result<Heightfield, Error> {
    check_size(samples)?;
    let cell = WIDTH / f64::from(samples - 1);
    let noise = Noise::new(seed);
    let sample = |at: u32| height(noise, f64::from(at % samples) * cell, f64::from(at / samples) * cell);
    let heights = (0..samples * samples).into_par_iter().map(sample).collect();
    Ok(Heightfield::from_vec(Layout::new(samples, samples, [cell; 2])?, heights)?)
}

fn height(noise: Noise, x: f64, z: f64) -> f32 {
    // Metres from the valley's middle line, which ends at its head in the north.
    let out = ((x - WIDTH / 2.0).powi(2) + (1.9 * (540.0 - z).max(0.0)).powi(2)).sqrt() as f32;
    let floor = 70.0 - 0.012 * z as f32 + 0.02 * out + 1.1 * noise.layered(x / 110.0, z / 110.0, 3);
    let foot = out + 28.0 * noise.variant(9).layered(x / 130.0, z / 130.0, 2);
    let foothills = 75.0 * ramp(170.0, 680.0, foot) * (1.0 + 0.22 * noise.variant(1).layered(x / 260.0, z / 260.0, 4));

    let [x, z] =
        [(x, 2), (z, 3)].map(|(at, which)| at + 70.0 * f64::from(noise.variant(which).at(x / 330.0, z / 330.0)));
    let mut ridges = 0.0;
    let mut strength = 1.0;
    for octave in 0..5 {
        let wavelength = 640.0 / f64::from(1 << octave);
        let crest = (1.0 - noise.variant(4 + octave).at(x / wavelength, z / wavelength).abs()).powi(2);
        ridges += crest * strength;
        strength *= 0.42 * (0.45 + 0.55 * crest);
    }
    // The crests stand short of the map's edge, which they hide.
    let range = ramp(410.0, 850.0, out) - 0.55 * ramp(800.0, 1080.0, out);
    floor + foothills + range * (70.0 + 130.0 * ridges)
}
