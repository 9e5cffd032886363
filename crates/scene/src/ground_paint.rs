//! What is baked for each sample of layered ground, and how it is stored.

use upland_mesh::{Error, Image};

/// All that is known ahead about one sample of [layered ground](crate::GroundLayers). Shares run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct GroundTexel {
    /// The layers' mean colour, as a picture stores it.
    pub color: [f32; 3],
    /// The share of the sky that is open.
    pub sky: f32,
    /// The x and z of the unit normal.
    pub normal: [f32; 2],
    /// The share of the sun that gets past the hills.
    pub sun: f32,
    /// The share that is under trees.
    pub tree_cover: f32,
    /// The depth of water, from −1 to 1 times the distance between samples.
    pub water_depth: f32,
    /// Each layer's share. Together they make 1.
    pub weights: [f32; 8],
}

/// A tile's [`GroundTexel`]s, as the four images that a [painter](upland_mesh::Painter) returns.
#[derive(Clone, Debug)]
pub struct GroundPaint {
    size: [u32; 2],
    color: Vec<[u8; 4]>,
    relief: Vec<[u8; 4]>,
    weights: Vec<[u8; 4]>,
    more_weights: Vec<[u8; 4]>,
}

impl GroundPaint {
    /// The number of the image that holds the colour, and the sky.
    pub const COLOR: usize = 0;
    /// The normal, the sun and the tree cover.
    pub const RELIEF: usize = 1;
    /// The depth of water, and the weights of layers 1 to 3.
    pub const WEIGHTS: usize = 2;
    /// The weights of layers 4 to 7. Layer 0 has the rest.
    pub const MORE_WEIGHTS: usize = 3;

    /// With room for `[columns, rows]` of samples.
    pub fn new(size: [u32; 2]) -> Self {
        let pixels = || Vec::with_capacity(size[0] as usize * size[1] as usize);
        Self { size, color: pixels(), relief: pixels(), weights: pixels(), more_weights: pixels() }
    }

    /// Adds the next sample, row by row.
    #[inline]
    pub fn push(&mut self, texel: GroundTexel) {
        let GroundTexel { color: [red, green, blue], sky, normal: [x, z], sun, tree_cover, water_depth, weights } =
            texel;
        let signed = |value: f32| value * 0.5 + 0.5;
        self.color.push(bytes([red, green, blue, sky]));
        self.relief.push(bytes([signed(x), signed(z), sun, tree_cover]));
        self.weights.push(bytes([signed(water_depth), weights[1], weights[2], weights[3]]));
        self.more_weights.push(bytes([weights[4], weights[5], weights[6], weights[7]]));
    }

    /// What such images hold at a point of them, from 0 to 1 each way. `None` unless there are four.
    pub fn sample(images: &[Image], uv: [f32; 2]) -> Option<GroundTexel> {
        let [[red, green, blue, sky], [x, z, sun, tree_cover], [water_depth, a, b, c], [d, e, f, g]] =
            images.first_chunk::<4>()?.each_ref().map(|image| image.sample(uv));
        let signed = |share: f32| share * 2.0 - 1.0;
        Some(GroundTexel {
            color: [red, green, blue],
            sky,
            normal: [signed(x), signed(z)],
            sun,
            tree_cover,
            water_depth: signed(water_depth),
            weights: [(1.0 - a - b - c - d - e - f - g).max(0.0), a, b, c, d, e, f, g],
        })
    }

    /// The images, or an error unless every sample has been added.
    pub fn into_images(self) -> Result<Vec<Image>, Error> {
        let images = [self.color, self.relief, self.weights, self.more_weights];
        images.into_iter().map(|pixels| Image::new(self.size[0], self.size[1], pixels)).collect()
    }
}

#[inline]
fn bytes(shares: [f32; 4]) -> [u8; 4] {
    let levels = wide::f32x4::from(shares).fast_max(0.0.into()).fast_min(1.0.into()) * 255.0;
    levels.fast_round_int().to_array().map(|level| level as u8)
}
