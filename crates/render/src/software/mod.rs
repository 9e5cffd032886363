//! All that is done for a software rasteriser, behind the [`Rasteriser`] seam. The picture is all but the same.
//!
//! - [`atlas`] and [`sampling`] read a mipmap in one plain fetch.
//! - [`sunlit`] lights terrain ahead of time.
//! - [`relay`] passes uniforms through the vertices.
//! - [`flush`] keeps the rasteriser's threads busy.

mod atlas;
mod flush;
mod relay;
mod sampling;
mod sunlit;

use std::rc::Rc;
use std::sync::Arc;

use glium::backend::Context;
use upland_mesh::{Image, Paint};
use upland_scene::{GroundLayers, Texture};

use self::flush::Flusher;
use crate::Error;
use crate::gl::part::Part;
use crate::gl::programs::Stages;
use crate::gl::rasteriser::{LayerImages, Rasteriser, Stack, Use, WhiteSun};
use crate::gl::textures::Levels;
use crate::gl::{Gpu, hardware};

/// Whether a driver that gives itself this name draws on the CPU.
pub(crate) fn is_software(device: &str) -> bool {
    ["llvmpipe", "softpipe", "SwiftShader", "Basic Render", "Software"].iter().any(|name| device.contains(name))
}

#[derive(Default)]
pub(crate) struct Software {
    flusher: Flusher,
}

/// An atlas cannot be filtered anisotropically.
fn uses_atlases(gpu: &Gpu) -> bool {
    gpu.settings.anisotropy <= 1
}

impl Rasteriser for Software {
    fn compile(&self, gl: &Rc<Context>, stages: &Stages) -> Result<glium::Program, Error> {
        // A program may have more uniforms than the driver has inputs.
        relay::relayed(stages).compile(gl).or_else(|_| stages.compile(gl))
    }

    fn texture(&self, gpu: &Gpu, texture: &Texture, levels: Levels, usage: Use) -> Result<Box<dyn Part>, Error> {
        let in_atlas = if uses_atlases(gpu) { sampling::texture(gpu, texture, levels, usage)? } else { None };
        in_atlas.map_or_else(|| hardware::texture(gpu, texture, levels), Ok)
    }

    fn noise(&self, gpu: &Gpu, image: &Arc<Image>) -> Result<Box<dyn Part>, Error> {
        if uses_atlases(gpu) { sampling::noise(gpu, image) } else { hardware::noise(gpu, image) }
    }

    fn stack(
        &self,
        gpu: &Gpu,
        ground: &Arc<GroundLayers>,
        stack: Stack,
        images: LayerImages,
    ) -> Result<Box<dyn Part>, Error> {
        if uses_atlases(gpu) {
            sampling::stack(gpu, ground, stack, images)
        } else {
            hardware::stack(gpu, ground, stack, images)
        }
    }

    fn baked_light(&self, gpu: &Gpu, normals: &Arc<Paint>, sun: WhiteSun) -> Result<Option<Box<dyn Part>>, Error> {
        sunlit::baked(gpu, normals, sun)
    }

    fn triangles_per_draw(&self) -> usize {
        flush::TRIANGLES
    }

    fn before_draw(&self, gl: &Rc<Context>, triangles: usize) {
        self.flusher.count(gl, triangles);
    }

    fn before_new_target(&self, gl: &Rc<Context>) {
        self.flusher.flush(gl);
    }

    fn before_wait(&self, gl: &Rc<Context>) {
        if is_software(gl.get_opengl_renderer_string()) {
            self.flusher.flush(gl);
            flush::spread_threads();
        }
    }
}
