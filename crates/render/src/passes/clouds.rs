//! The clouds, drawn small for the sky to read. They are soft, and each of their pixels is costly.

use glium::Blend;
use glium::texture::UncompressedFloatFormat::U8U8U8U8;

use super::screen::{Filler, Side};
use crate::Error;
use crate::gl::part::part;
use crate::gl::target::Scratch;
use crate::gl::textures::Sampler;

/// Steps from which clouds have enough detail for a finer picture.
const FINE_STEPS: u8 = 24;

part! {
    struct CloudsPart {
        code: include_str!("clouds.glsl"),
        features {
            steps: u8,
        }
        uniforms PerDraw {
            overhead: [f32; 2],
            cloud_height: f32,
            cloud_edge: f32,
            cloud_pixel: f32,
        }
    }
}

/// `None` if the sky is clear.
pub(super) fn draw(filler: &mut Filler, scratch: &mut Scratch) -> Result<Option<Sampler>, Error> {
    let Some(layer) = filler.outdoors.clouds else { return Ok(None) };
    let steps = filler.gpu.settings.cloud_steps.max(2);
    let small = filler.view.shrunk(if steps >= FINE_STEPS { 2 } else { 4 });
    let picture = scratch.sized(&filler.gpu.gl, small.size(), U8U8U8U8)?;
    let clouds = CloudsPart {
        steps,
        overhead: layer.overhead.into(),
        cloud_height: layer.height,
        cloud_edge: layer.edge,
        cloud_pixel: small.focal.recip(),
    };
    filler.fill(&picture, Side::Above, Blend::default(), &[&clouds]).map(Some)
}
