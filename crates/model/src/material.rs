//! How pictures are read, and glTF's metallic-roughness material.

use std::sync::Arc;

use nalgebra::Matrix3;

use crate::Image;

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its edge.
    Clamp,
    /// Its mirror image.
    Mirror,
}

impl Wrap {
    /// The place, from 0 to 1 across the texture, that shows at a coordinate.
    pub fn apply(self, at: f32) -> f32 {
        match self {
            Self::Repeat => at.rem_euclid(1.0),
            Self::Clamp => at.clamp(0.0, 1.0),
            Self::Mirror => 1.0 - (at.rem_euclid(2.0) - 1.0).abs(),
        }
    }
}

/// How to read between two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// Take the nearer.
    Nearest,
    /// Blend them.
    Linear,
}

/// A picture of one property of a [`Pbr`] material.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureMap {
    /// Its alpha is ignored.
    pub image: Arc<Image>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// Between pixels.
    pub filter: Filter,
    /// Between the smaller copies used at a distance; `None` uses the full image only.
    pub mipmaps: Option<Filter>,
    /// Whether it is laid on by the [second coordinates](crate::Geometry::second_uvs).
    pub uses_second_uvs: bool,
    /// From those coordinates, as `(u, v, 1)`, to the image's.
    pub transform: Matrix3<f32>,
}

impl TextureMap {
    /// Trilinear and repeating, by the vertices' own coordinates.
    pub fn new(image: impl Into<Arc<Image>>) -> Self {
        Self {
            image: image.into(),
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            mipmaps: Some(Filter::Linear),
            uses_second_uvs: false,
            transform: Matrix3::identity(),
        }
    }
}

/// What glTF's metallic-roughness material adds to a base colour. The default is matte.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Pbr {
    /// 0 for paint, wood or stone, and 1 for bare metal.
    pub metallic: f32,
    /// From 0, a mirror, to 1.
    pub roughness: f32,
    /// Its green multiplies the roughness, and its blue how metallic it is.
    pub metallic_roughness_map: Option<TextureMap>,
    /// Normals in tangent space: red is to the picture's right, and green to its top.
    pub normal_map: Option<TextureMap>,
    /// Multiplies their lean.
    pub normal_scale: f32,
    /// Its red is the share of the sky's light that arrives.
    pub occlusion_map: Option<TextureMap>,
    /// How much that counts, from 0 to 1.
    pub occlusion_strength: f32,
    /// Linear light given off. White paper at noon gives about 2.5.
    pub emissive: [f32; 3],
    /// Multiplies that.
    pub emissive_map: Option<TextureMap>,
}

impl Default for Pbr {
    fn default() -> Self {
        Self {
            metallic: 0.0,
            roughness: 1.0,
            metallic_roughness_map: None,
            normal_map: None,
            normal_scale: 1.0,
            occlusion_map: None,
            occlusion_strength: 1.0,
            emissive: [0.0; 3],
            emissive_map: None,
        }
    }
}
