//! The one seam between the renderer and the kind of device that it runs on.

use std::rc::Rc;
use std::sync::Arc;

use glium::backend::Context;
use upland_mesh::{Geometry, Image, Paint};
use upland_scene::{GroundLayers, Texture};

use super::part::{Description, Part, Rate, Uniform};
use super::programs::Stages;
use super::textures::{Levels, Sampler};
use super::{Gpu, hardware};
use crate::Error;

/// What may be done differently for a device. The provided methods are what a GPU wants, and the
/// [software rasteriser](crate::software) overrides them.
pub(crate) trait Rasteriser {
    fn compile(&self, gl: &Rc<Context>, stages: &Stages) -> Result<glium::Program, Error> {
        stages.compile(gl)
    }

    /// A part that defines these, for an appearance's texture:
    ///
    /// - `vec2 texture_place(vec2 uv, float pixels)`, for a vertex where a unit of the mesh spans `pixels`;
    /// - `vec4 texel_at(vec2 place)`.
    fn texture(&self, gpu: &Gpu, texture: &Texture, levels: Levels, _: Use) -> Result<Box<dyn Part>, Error> {
        hardware::texture(gpu, texture, levels)
    }

    /// A part that defines these, for noise that repeats:
    ///
    /// - `Footprint footprint_of(vec2 across, vec2 up)`, from the steps to the next pixels; it can be scaled;
    /// - `vec4 noise_within(vec2 uv, Footprint footprint)`;
    /// - `vec4 finest_noise_at(vec2 uv)`.
    fn noise(&self, gpu: &Gpu, image: &Arc<Image>) -> Result<Box<dyn Part>, Error> {
        hardware::noise(gpu, image)
    }

    /// A part that defines the stack's `vec4 NAME_within(vec2 uv, float number, Footprint footprint)`, for the repeating
    /// images that `images` makes for the ground.
    fn stack(
        &self,
        gpu: &Gpu,
        ground: &Arc<GroundLayers>,
        stack: Stack,
        images: LayerImages,
    ) -> Result<Box<dyn Part>, Error> {
        hardware::stack(gpu, ground, stack, images)
    }

    /// If it pays to light a tile's normals ahead of time, a part that defines these:
    ///
    /// - `vec2 light_place(vec2 paint_uv)`, for a vertex;
    /// - `float light_at(vec2 place)`.
    fn baked_light(&self, _: &Gpu, _normals: &Arc<Paint>, _: WhiteSun) -> Result<Option<Box<dyn Part>>, Error> {
        Ok(None)
    }

    /// The most triangles of instances that should go in one draw call.
    fn triangles_per_draw(&self) -> usize {
        usize::MAX
    }

    fn before_draw(&self, _: &Rc<Context>, _triangles: usize) {}

    /// Before the next draw goes into other buffers.
    fn before_new_target(&self, _: &Rc<Context>) {}

    /// Before the caller waits for the picture.
    fn before_wait(&self, _: &Rc<Context>) {}
}

/// A set of the ground's images, which a shader chooses between by number. Its name there is in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Stack {
    Layer,
    Bump,
    Pattern,
    /// The same images and name, where no texel is larger than a pixel.
    FarPattern,
}

impl Stack {
    /// The stack whose copy it shares.
    pub(crate) fn stored(self) -> Self {
        if self == Self::FarPattern { Self::Pattern } else { self }
    }
}

/// A stack's sampler, and the code that reads it.
pub(crate) struct StackPart<T> {
    pub(crate) uniform: &'static str,
    pub(crate) code: &'static str,
    pub(crate) sampler: Sampler<T>,
}

impl<T> Part for StackPart<T>
where
    Sampler<T>: Uniform,
{
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        to.code(self.uniform, self.code);
        self.sampler.give(self.uniform, Rate::PerDraw, to);
    }
}

pub(crate) type LayerImages = fn(&GroundLayers) -> Vec<Image>;

/// Where a texture is drawn. `least_minification` promises that a pixel spans at least so many texels.
#[derive(Clone, Copy)]
pub(crate) enum Use<'a> {
    Mesh,
    /// Whole, on a card whose vertices are told its size.
    Card,
    Terrain {
        least_minification: f32,
    },
    Plant {
        geometry: &'a Arc<Geometry>,
        least_minification: f32,
    },
}

/// One white directional light, and white ambient light.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct WhiteSun {
    /// Towards it, in the terrain's space.
    pub(crate) direction: [f32; 3],
    pub(crate) strength: f32,
    pub(crate) ambient: f32,
}
