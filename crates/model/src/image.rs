//! Pictures in memory.

use upland_stream::Footprint;

use crate::Error;

const MAX_SIDE: u32 = 32768;

/// Which of an [`Image`]'s channels mean something. Texturing passes the others through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channels {
    /// Colour and alpha.
    #[default]
    Rgba,
    /// Colour alone.
    Rgb,
    /// Alpha alone.
    Alpha,
}

/// Pixels of red, green, blue and straight alpha, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: [u32; 2],
    pixels: Vec<[u8; 4]>,
    channels: Channels,
}

impl Image {
    /// An image of 1 to 32,768 pixels a side.
    pub fn new(width: u32, height: u32, pixels: Vec<[u8; 4]>) -> Result<Self, Error> {
        let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        if !fits || pixels.len() != width as usize * height as usize {
            return Err(Error::ImageSize { width, height, pixels: pixels.len(), limit: MAX_SIDE });
        }
        Ok(Self { size: [width, height], pixels, channels: Channels::Rgba })
    }

    /// An image of `pixel(x, y)`. Sides are brought within 1 to 32,768.
    pub fn from_fn(width: u32, height: u32, mut pixel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let size = [width, height].map(|side| side.clamp(1, MAX_SIDE));
        let mut pixels = Vec::with_capacity(size[0] as usize * size[1] as usize);
        (0..size[1]).for_each(|y| pixels.extend((0..size[0]).map(|x| pixel(x, y))));
        Self { size, pixels, channels: Channels::Rgba }
    }

    /// With only these channels in use.
    pub fn with_channels(self, channels: Channels) -> Self {
        Self { channels, ..self }
    }

    /// Pixels across.
    pub fn width(&self) -> u32 {
        self.size[0]
    }

    /// Pixels down.
    pub fn height(&self) -> u32 {
        self.size[1]
    }

    /// The channels in use.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// Every pixel, row by row.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// One pixel. Positions past the edge give the edge's.
    #[inline]
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y.min(self.size[1] - 1) as usize * self.size[0] as usize + x.min(self.size[0] - 1) as usize]
    }

    /// The colour, from 0 to 1, at `[u, v]` from 0 to 1, blended between pixels and clamped at the edges.
    pub fn sample(&self, uv: [f32; 2]) -> [f32; 4] {
        let [x, y] = [0, 1].map(|axis| (uv[axis] * self.size[axis] as f32 - 0.5).clamp(0.0, MAX_SIDE as f32));
        let (left, top) = (x as u32, y as u32);
        let (s, t) = (x - left as f32, y - top as f32);
        let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| self.pixel(left + x, top + y).map(f32::from));
        [0, 1, 2, 3].map(|i| ((a[i] + (b[i] - a[i]) * s) * (1.0 - t) + (c[i] + (d[i] - c[i]) * s) * t) / 255.0)
    }

    /// A copy of another size. Each new pixel is the mean of those it covers. If alpha is in use, it weights the colour.
    pub fn resized(&self, width: u32, height: u32) -> Self {
        let [width, height] = [width, height].map(|side| side.clamp(1, MAX_SIDE));
        let span = |axis: usize, at: u32, count: u32| {
            let edge = |at: u32| (u64::from(at) * u64::from(self.size[axis]) / u64::from(count)) as u32;
            edge(at)..edge(at + 1).max(edge(at) + 1)
        };
        let image = Self::from_fn(width, height, |x, y| {
            let (mut total, mut weights, mut count) = ([0u64; 4], 0, 0);
            for pixel in span(1, y, height).flat_map(|y| span(0, x, width).map(move |x| self.pixel(x, y))) {
                // The 1 keeps the colour of pixels that are all clear.
                let weight = if self.channels == Channels::Rgb { 1 } else { u64::from(pixel[3]) * 256 + 1 };
                (0..3).for_each(|i| total[i] += u64::from(pixel[i]) * weight);
                (total[3], weights, count) = (total[3] + u64::from(pixel[3]), weights + weight, count + 1);
            }
            let mean = |sum: u64, by: u64| ((sum + by / 2) / by) as u8;
            [mean(total[0], weights), mean(total[1], weights), mean(total[2], weights), mean(total[3], count)]
        });
        image.with_channels(self.channels)
    }

    pub(crate) fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }
}

impl Footprint for Image {
    fn bytes(&self) -> usize {
        size_of_val(self.pixels())
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Image").field("size", &self.size).field("channels", &self.channels).finish_non_exhaustive()
    }
}
