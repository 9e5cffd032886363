//! A model's picture, for the cards that stand in for it. No GPU is needed.

use nalgebra::Vector2;

use crate::{Channels, Image, Model, Opacity, Part, Vertex};

/// Samples along each side of a pixel.
const SAMPLES: u32 = 2;

/// Pixels along a part's texture beyond which detail would only alias.
const TEXTURE_SIDE: u32 = 128;

struct Canvas {
    size: [u32; 2],
    colors: Vec<[u8; 4]>,
    depths: Vec<f32>,
}

impl Model {
    /// Its unlit colours as seen from +Z, `pixels` tall (8 to 1024). The picture runs from its origin
    /// up to its top, and equally far to each side, so a [card](crate::Geometry::card) of it lines up.
    pub fn bake_card(&self, pixels: u32) -> Image {
        let (top, side) =
            self.bounds().map_or((1.0, 0.5), |bounds| (bounds.max.y.max(1e-6), bounds.max.x.max(-bounds.min.x)));
        let height = pixels.clamp(8, 1024);
        let width = ((2.0 * side / top * f64::from(height)).ceil() as u32).clamp(4, 4 * height).next_multiple_of(4);
        let (size, count) = ([width * SAMPLES, height * SAMPLES], (width * height * SAMPLES * SAMPLES) as usize);
        let mut canvas = Canvas { size, colors: vec![[0; 4]; count], depths: vec![f32::MIN; count] };
        for part in &self.parts {
            let threshold = match part.opacity {
                Opacity::Opaque => 0.0,
                Opacity::Mask(threshold) => threshold,
                Opacity::Blend => 0.5,
            };
            let texture = part.texture.as_ref().and_then(|image| {
                let channels = if threshold > 0.0 { image.channels() } else { Channels::Rgb };
                let levels = Image::clone(image).with_channels(channels).mipmaps(Some(threshold));
                levels.into_iter().find(|level| level.width().max(level.height()) <= TEXTURE_SIDE)
            });
            for corners in part.geometry.triangles() {
                let corners = corners.map(|at| part.geometry.vertices()[at as usize]);
                canvas.fill(corners, size[1] as f32 / top as f32, |corners, weights| {
                    shade(part, texture.as_ref(), threshold, corners, weights)
                });
            }
        }
        let coverage = canvas.colors.iter().filter(|color| color[3] > 0).count() as f32 / count as f32;
        let samples = Image::from_fn(size[0], size[1], |x, y| canvas.colors[(y * size[0] + x) as usize]);
        let mut card = samples.resized(width, height);
        card.keep_coverage(coverage, 0.5);
        card
    }
}

impl Canvas {
    fn fill(&mut self, corners: [Vertex; 3], scale: f32, shade: impl Fn(&[Vertex; 3], [f32; 3]) -> Option<[u8; 4]>) {
        let [width, height] = self.size;
        let [a, b, c] = corners.map(|corner| {
            Vector2::new(width as f32 / 2.0 + corner.position[0] * scale, height as f32 - corner.position[1] * scale)
        });
        let (low, high, per_area) = (a.inf(&b).inf(&c), a.sup(&b).sup(&c), (b - a).perp(&(c - a)).recip());
        for (x, y) in (low.y as u32..(high.y.ceil() as u32).min(height))
            .flat_map(|y| (low.x as u32..(high.x.ceil() as u32).min(width)).map(move |x| (x, y)))
        {
            let point = Vector2::new(x as f32 + 0.5, y as f32 + 0.5);
            let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp(&(point - from)) * per_area);
            let (at, depth) = ((y * width + x) as usize, blend(weights, corners.map(|corner| corner.position[2])));
            if weights.iter().all(|weight| (0.0..=1.0).contains(weight))
                && depth > self.depths[at]
                && let Some(color) = shade(&corners, weights)
            {
                (self.colors[at], self.depths[at]) = (color, depth);
            }
        }
    }
}

fn blend(weights: [f32; 3], values: [f32; 3]) -> f32 {
    weights[0] * values[0] + weights[1] * values[1] + weights[2] * values[2]
}

fn shade(
    part: &Part,
    texture: Option<&Image>,
    threshold: f32,
    corners: &[Vertex; 3],
    weights: [f32; 3],
) -> Option<[u8; 4]> {
    let texel = texture.map_or([1.0; 4], |image| {
        image.sample([0, 1].map(|axis| part.wrap[axis].apply(blend(weights, corners.map(|corner| corner.uv[axis])))))
    });
    let channel = |at: usize| blend(weights, corners.map(|corner| corner.color[at].into())) * texel[at] + 0.5;
    (channel(3) >= threshold * 255.0).then(|| [channel(0) as u8, channel(1) as u8, channel(2) as u8, 255])
}
