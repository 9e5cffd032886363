//! From an image's channels to one value for each pixel. No gamma or profile is applied.

use crate::decode::{Decoded, Meaning};
use crate::grid::raster::Raster;
use crate::{Encoding, Warning};

pub(crate) struct Channels {
    encoding: Option<Encoding>,
    /// Values to a pixel, of which the first three may be colours.
    stride: usize,
    is_colour: bool,
    /// What the values stand for when one is read alone.
    meaning: Meaning,
    /// Of pixels: all, those not grey, and those whose red suits Terrain-RGB and Terrarium.
    counts: [u64; 4],
}

impl Channels {
    pub(crate) fn new(encoding: Option<Encoding>, stride: usize, is_colour: bool, meaning: Meaning) -> Self {
        Self { encoding, stride: stride.max(1), is_colour: is_colour && stride >= 3, meaning, counts: [0; 4] }
    }

    /// Turns a row of interleaved channels into a row of values, in place.
    pub(crate) fn reduce(&mut self, row: &mut Vec<f32>) {
        let count = row.len() / self.stride;
        let to_byte = if let Meaning::Unsigned { full } = self.meaning { (255.0 / full) as f32 } else { 255.0 };
        for at in 0..if self.stride > 1 { count } else { 0 } {
            let pixel = &row[at * self.stride..];
            row[at] = if self.is_colour { self.value([pixel[0], pixel[1], pixel[2]], to_byte) } else { pixel[0] };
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

    pub(crate) fn finish(self, raster: Raster) -> Decoded {
        let is_packed = self.is_colour && matches!(self.encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium));
        let mut decoded = Decoded::new(raster, if is_packed { Meaning::METRES } else { self.meaning });
        let [all, tinted, low, middling] = self.counts;
        let likely = [(low, Encoding::TerrainRgb), (middling, Encoding::Terrarium)]
            .into_iter()
            .find(|&(count, _)| count == all && tinted > all / 2);
        decoded.warnings.extend((tinted > 0).then_some(Warning::Color(likely.map(|(_, encoding)| encoding))));
        decoded
    }
}
