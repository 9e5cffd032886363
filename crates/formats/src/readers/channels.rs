//! From an image's channels to one value for each pixel. No gamma or profile is applied.

use crate::grid::decoded::{Decoded, Meaning};
use crate::grid::raster::Raster;
use crate::{Encoding, Options, Voids, Warning};

/// What one pixel holds.
#[derive(Clone, Copy)]
pub(super) struct Pixel {
    /// At least one.
    pub(super) values: usize,
    /// Whether the first three are red, green and blue.
    pub(super) is_colour: bool,
    /// Which of them is alpha.
    pub(super) alpha: Option<usize>,
    /// The value that marks a void. A colour is one only if all its three are.
    pub(super) nodata: Option<f64>,
}

pub(super) struct Channels {
    pixel: Pixel,
    encoding: Option<Encoding>,
    /// What the values stand for when one is read alone.
    meaning: Meaning,
    /// In a survey, transparent pixels are voids. A painted picture may use its alpha for anything.
    is_clear_void: bool,
    has_clear_ground: bool,
    /// Of pixels: all, those not grey, and those whose red suits Terrain-RGB and Terrarium.
    counts: [u64; 4],
}

impl Channels {
    /// `is_placed` is whether the image has a position on a map.
    pub(super) fn new(pixel: Pixel, meaning: Meaning, options: &Options, is_placed: bool) -> Self {
        let encoding = options.encoding.filter(|_| pixel.is_colour);
        let are_voids_expected = matches!(options.voids, Some(Voids::Sea | Voids::Holes));
        let is_clear_void = is_placed || is_packed(encoding) || are_voids_expected;
        Self { pixel, encoding, meaning, is_clear_void, has_clear_ground: false, counts: [0; 4] }
    }

    /// Turns a row of interleaved channels into a row of values, in place.
    pub(super) fn reduce(&mut self, row: &mut Vec<f32>) {
        let Pixel { values, is_colour, alpha, nodata } = self.pixel;
        // A float file's marker is compared as a float: its text may have lost digits.
        let void = nodata.map_or(f32::NAN, |value| value as f32);
        if values == 1 {
            row.iter_mut().for_each(|value| *value = if *value == void { f32::NAN } else { *value });
            return;
        }
        let count = row.len() / values;
        let to_byte = if let Meaning::Unsigned { full } = self.meaning { (255.0 / full) as f32 } else { 255.0 };
        for at in 0..count {
            let pixel = &row[at * values..];
            let is_clear = alpha.is_some_and(|alpha| pixel[alpha] == 0.0);
            let colour = if is_colour { [pixel[0], pixel[1], pixel[2]] } else { [pixel[0]; 3] };
            self.has_clear_ground |= is_clear && !self.is_clear_void;
            row[at] =
                if is_clear && self.is_clear_void || colour == [void; 3] || colour.iter().all(|part| part.is_nan()) {
                    f32::NAN
                } else if is_colour {
                    self.value(colour, to_byte)
                } else {
                    colour[0]
                };
        }
        row.truncate(count);
    }

    #[inline]
    fn value(&mut self, [red, green, blue]: [f32; 3], to_byte: f32) -> f32 {
        let whole = || {
            [red, green, blue].iter().fold(0.0, |total, part| total * 256.0 + f64::from((part * to_byte + 0.5) as u8))
        };
        match self.encoding {
            Some(Encoding::Grey) => green + 0.299 * (red - green) + 0.114 * (blue - green),
            Some(Encoding::Red) => red,
            Some(Encoding::Green) => green,
            Some(Encoding::Blue) => blue,
            Some(Encoding::TerrainRgb) => (whole() / 10.0 - 10000.0) as f32,
            Some(Encoding::Terrarium) => (whole() / 256.0 - 32768.0) as f32,
            None => {
                // Lossy formats leave a trace of colour in a grey picture.
                let is_tinted = (red - blue).abs().max((green - blue).abs()) * to_byte > 3.0;
                let facts = [true, is_tinted, red * to_byte < 2.5, (84.0..163.0).contains(&(red * to_byte))];
                self.counts.iter_mut().zip(facts).for_each(|(count, fact)| *count += u64::from(fact));
                blue
            }
        }
    }

    pub(super) fn finish(self, raster: Raster) -> Decoded {
        let mut decoded = Decoded::new(raster, if is_packed(self.encoding) { Meaning::Unpacked } else { self.meaning });
        decoded.is_colour = self.pixel.is_colour;
        decoded.warnings.extend(self.has_clear_ground.then_some(Warning::Transparent));
        let [all, tinted, low, middling] = self.counts;
        let likely = [(low, Encoding::TerrainRgb), (middling, Encoding::Terrarium)]
            .into_iter()
            .find(|&(count, _)| count == all && tinted > all / 2);
        decoded.warnings.extend((tinted > 0).then_some(Warning::Color(likely.map(|(_, encoding)| encoding))));
        decoded
    }
}

fn is_packed(encoding: Option<Encoding>) -> bool {
    matches!(encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium))
}
