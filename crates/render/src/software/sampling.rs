//! The parts that read textures from [atlases](super::atlas).

use std::rc::Rc;
use std::sync::Arc;

use nalgebra::Matrix3;
use upland_mesh::{Filter, Image};
use upland_scene::{GroundLayers, Texture};

use super::atlas::{Atlas, OVERSAMPLING, uv_density};
use crate::Error;
use crate::error::OrDriver;
use crate::gl::Gpu;
use crate::gl::part::{Description, Part, part};
use crate::gl::rasteriser::{LayerImages, Stack, StackPart, Use};
use crate::gl::textures::{Levels, Sampler};

/// How much a leaf or card is foreshortened, on the whole.
const SLANT: f32 = 1.2;

/// A part, after the code that reads atlases.
struct InAtlas<P> {
    /// A macro's name, and the layout to compile in under it. That is worth a program for each size of texture.
    known: Option<(&'static str, Atlas)>,
    part: P,
}

impl<P: Part> Part for InAtlas<P> {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        to.code("InAtlas", include_str!("atlas.glsl"));
        self.part.describe(to);
        if let Some((name, atlas)) = self.known {
            to.constant(name, atlas.matrix());
        }
    }
}

part! {
    struct AtlasTexture {
        code: "
            uniform sampler2D u_texture;
            uniform mat3 u_atlas;
            uniform float u_texels;
            #if !ATLAS_IS_KNOWN
            #define ATLAS u_atlas
            #endif
            #if LEVEL_PER_INSTANCE
            #define texture_place(uv, pixels) atlas_place(ATLAS, u_texels / abs(pixels), 0.0, false, uv)
            #define texel_at(place) texture(u_texture, place)
            #else
            #define texture_place(uv, pixels) (uv)
            #define texel_at(uv) texture(u_texture, in_atlas(ATLAS, uv, ATLAS_BLENDS > 0, ATLAS_REPEATS > 0))
            #endif
        ",
        features {
            atlas_is_known: bool,
            atlas_blends: bool,
            atlas_repeats: bool,
            level_per_instance: bool,
        }
        uniforms PerItem {
            texture: Sampler,
            atlas: Matrix3<f32>,
            /// To a unit of the mesh.
            texels: f32,
        }
    }
}

part! {
    struct AtlasNoise {
        code: "
            uniform sampler2D u_noise;
            #define Footprint float
            #define footprint_of(across, up) longest_step(across, up)
            #define noise_within(uv, footprint) texture(u_noise, in_band(NOISE_ATLAS, uv, 0.0, footprint))
            #define finest_noise_at(uv) texture(u_noise, atlas_place(NOISE_ATLAS, 0.0, 0.0, false, fract(uv)))
        ",
        features {}
        uniforms PerPass {
            noise: Sampler,
        }
    }
}

/// `None` if the texture does not suit an atlas.
pub(super) fn texture(
    gpu: &Gpu,
    texture: &Texture,
    levels: Levels,
    usage: Use,
) -> Result<Option<Box<dyn Part>>, Error> {
    let is_far = match usage {
        Use::Mesh | Use::Card => false,
        Use::Terrain { least_minification } | Use::Plant { least_minification, .. } => {
            least_minification >= OVERSAMPLING as f32
        }
    };
    let Some(atlas) = Atlas::of(texture, levels, is_far) else { return Ok(None) };
    let texels = match usage {
        Use::Plant { geometry, .. } => {
            let density = gpu.copies.get(geometry, (), || Ok(uv_density(geometry)))?;
            density.and_then(|density| atlas.texels(density))
        }
        Use::Card => atlas.texels(1.0),
        _ => None,
    };
    let filter = if atlas.is_oversampled { Filter::Nearest } else { Filter::Linear };
    let known = matches!(usage, Use::Terrain { .. }).then_some(("ATLAS", atlas));
    let part = AtlasTexture {
        atlas_is_known: known.is_some(),
        atlas_blends: atlas.blends,
        atlas_repeats: atlas.repeats,
        level_per_instance: texels.is_some(),
        texture: sampler(gpu, &texture.image, levels, atlas, filter)?,
        atlas: atlas.matrix().into(),
        texels: texels.unwrap_or(0.0) * SLANT,
    };
    Ok(Some(Box::new(InAtlas { known, part })))
}

pub(super) fn noise(gpu: &Gpu, image: &Arc<Image>) -> Result<Box<dyn Part>, Error> {
    let atlas = Atlas::of_bands([&**image].into_iter());
    let noise = sampler(gpu, image, Levels::Blended, atlas, Filter::Linear)?;
    Ok(Box::new(InAtlas { known: Some(("NOISE_ATLAS", atlas)), part: AtlasNoise { noise } }))
}

pub(super) fn stack(
    gpu: &Gpu,
    ground: &Arc<GroundLayers>,
    stack: Stack,
    images: LayerImages,
) -> Result<Box<dyn Part>, Error> {
    macro_rules! reading {
        ($name:literal) => {
            (
                concat!("u_", $name, "s"),
                concat!($name, "_atlas"),
                concat!(
                    "uniform sampler2D u_",
                    $name,
                    "s;\n#define ",
                    $name,
                    "_within(uv, number, footprint) ",
                    "texture(u_",
                    $name,
                    "s, in_band(",
                    $name,
                    "_atlas, uv, number, footprint))\n"
                ),
            )
        };
    }
    let (uniform, layout, code) = match stack {
        Stack::Layer => reading!("layer"),
        Stack::Bump => reading!("bump"),
        Stack::Pattern | Stack::FarPattern => reading!("pattern"),
    };
    let copy = gpu.copies.get(ground, stack.stored(), || {
        let images = images(ground);
        let atlas = Atlas::of_bands(images.iter());
        Ok((atlas, Rc::new(gpu.upload(&atlas.lay_out(images.iter(), Levels::Opaque).or_driver()?, Levels::One)?)))
    })?;
    let filter = if stack == Stack::FarPattern { Filter::Nearest } else { Filter::Linear };
    let sampler = Sampler::unmipped(Rc::clone(&copy.1), filter);
    Ok(Box::new(InAtlas { known: Some((layout, copy.0)), part: StackPart { uniform, code, sampler } }))
}

fn sampler(gpu: &Gpu, image: &Arc<Image>, levels: Levels, atlas: Atlas, filter: Filter) -> Result<Sampler, Error> {
    let texture = gpu.copies.get(image, (levels, atlas), || {
        gpu.upload(&atlas.lay_out([&**image].into_iter(), levels).or_driver()?, Levels::One)
    })?;
    Ok(Sampler::unmipped(texture, filter))
}
