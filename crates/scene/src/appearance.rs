//! How a surface is drawn. Colours run from 0 to 1, and come out as they go in.

use std::sync::Arc;

use upland_mesh::{Filter, Image, Pbr, Wrap};

use crate::{Covering, CustomMaterial};

/// How a surface is drawn. The default is white, lit and opaque.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Appearance {
    /// Multiplies the vertices' colours.
    pub color: [f32; 4],
    /// Whether lights, or the [daylight](crate::Daylight), shade it.
    pub lit: bool,
    /// Applied after lighting.
    pub texture: Option<Texture>,
    /// How it reflects and glows in daylight. Without this it is matte.
    pub pbr: Option<Arc<Pbr>>,
    /// A game's own shader, for a mesh or an [instanced model](crate::InstancedModel).
    pub custom: Option<CustomMaterial>,
    /// Shades a mesh as a road or as water.
    pub covering: Option<Covering>,
    /// Whether in daylight the vertices' alpha is the share of the sun that gets past the hills. It is then opaque.
    pub has_baked_sun: bool,
    /// Applied after the texture.
    pub fog: Option<Fog>,
    /// Pixels whose alpha is below this are left out.
    pub alpha_threshold: f32,
    /// How it combines with what is behind.
    pub blend: Blend,
    /// Lower layers are drawn first. Within one, opaque things go front to back, then blended ones
    /// back to front.
    pub layer: i8,
    /// Whether nearer things hide it.
    pub depth_test: bool,
    /// Whether it hides farther things drawn later.
    pub depth_write: bool,
    /// Which faces are left out.
    pub culling: Culling,
    /// Which way round a front face runs, on screen.
    pub winding: Winding,
    /// How colour varies over a triangle.
    pub shading: Shading,
    /// Whether only the triangles' edges are drawn.
    pub wireframe: bool,
}

impl Default for Appearance {
    fn default() -> Self {
        Self {
            color: [1.0; 4],
            lit: true,
            texture: None,
            pbr: None,
            custom: None,
            covering: None,
            has_baked_sun: false,
            fog: None,
            alpha_threshold: 0.0,
            blend: Blend::Replace,
            layer: 0,
            depth_test: true,
            depth_write: true,
            culling: Culling::Back,
            winding: Winding::CounterClockwise,
            shading: Shading::Smooth,
            wireframe: false,
        }
    }
}

impl Appearance {
    /// Lit, opaque and of one colour.
    pub fn colored([red, green, blue]: [f32; 3]) -> Self {
        Self { color: [red, green, blue, 1.0], ..Self::default() }
    }

    /// Lit, opaque and textured.
    pub fn textured(texture: Texture) -> Self {
        Self { texture: Some(texture), ..Self::default() }
    }

    /// Lit and opaque, with a game's own shader.
    pub fn custom(material: CustomMaterial) -> Self {
        Self { custom: Some(material), ..Self::default() }
    }

    /// Ignoring light.
    pub fn unlit(self) -> Self {
        Self { lit: false, ..self }
    }

    /// Seen from both sides, and left out where alpha is under a half.
    pub fn cut_out(self) -> Self {
        Self { alpha_threshold: 0.5, culling: Culling::None, ..self }
    }
}

/// How a colour `s` with alpha `a` combines with the colour `d` behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blend {
    /// `s`
    Replace,
    /// `s·a + d·(1 − a)`
    Alpha,
    /// `s·a + d`
    AlphaAdd,
    /// `s·d`
    Modulate,
    /// `2·s·d`
    ModulateX2,
}

/// Which faces are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culling {
    /// Those that face away.
    Back,
    /// Those that face the camera.
    Front,
    /// Neither.
    None,
}

/// Which way round a front face runs, on screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Winding {
    CounterClockwise,
    Clockwise,
}

/// How colour varies over a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shading {
    /// Blended between the vertices.
    Smooth,
    /// All as at the third vertex.
    Flat,
}

/// An image, and how it is laid on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// Share it between textures to keep one copy on the GPU.
    pub image: Arc<Image>,
    /// Between pixels.
    pub filter: Filter,
    /// Between the smaller copies used at a distance; `None` uses the full image only.
    pub mipmaps: Option<Filter>,
    /// Along u and v.
    pub wrap: [Wrap; 2],
    /// How it combines with the surface's colour.
    pub function: TextureFunction,
}

impl Texture {
    /// Trilinear and repeating, multiplying the surface's colour.
    pub fn new(image: impl Into<Arc<Image>>) -> Self {
        let (image, function) = (image.into(), TextureFunction::Modulate);
        Self { image, filter: Filter::Linear, mipmaps: Some(Filter::Linear), wrap: [Wrap::Repeat; 2], function }
    }

    /// Not repeating.
    pub fn clamped(self) -> Self {
        Self { wrap: [Wrap::Clamp; 2], ..self }
    }

    /// The point of the image, from 0 to 1, that `uv` shows.
    pub(crate) fn wrapped(&self, uv: [f32; 2]) -> [f32; 2] {
        [0, 1].map(|axis| self.wrap[axis].apply(uv[axis]))
    }

    /// With these filters.
    pub fn filtered(self, filter: Filter, mipmaps: Option<Filter>) -> Self {
        Self { filter, mipmaps, ..self }
    }
}

/// How a texel `t` combines with the surface's colour `f`. Channels that the image lacks pass through.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum TextureFunction {
    /// `t`, and its alpha.
    Replace,
    /// `f·t`, with the alphas multiplied.
    Modulate,
    /// `t` over `f` by its alpha; the surface keeps its own.
    Decal,
    /// `f·(1 − t) + c·t` for this colour `c`, with the alphas multiplied.
    Blend([f32; 3]),
    /// `f + t`, with the alphas multiplied.
    Add,
}

/// Fades a surface to a colour with its distance from the eye.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Fog {
    /// None up to `near` metres, and total from `far`.
    Linear { color: [f32; 3], near: f32, far: f32 },
    /// Leaves `exp(−density · metres)` of the surface.
    Exponential { color: [f32; 3], density: f32 },
}
