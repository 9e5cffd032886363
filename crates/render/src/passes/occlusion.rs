//! Shade in corners and round whatever stands on the ground, worked out from the finished picture's depth.

use glium::Blend;
use glium::LinearBlendingFactor::{DestinationColor, Zero};
use glium::texture::UncompressedFloatFormat::U8U8U8U8;

use super::screen::{Filler, SceneDepth};
use crate::Error;
use crate::gl::part::part;
use crate::gl::target::{Scratch, Target};
use crate::gl::textures::Sampler;
use crate::materials::state::blend;

part! {
    struct Occlusion {
        code: include_str!("occlusion.glsl"),
        features {
            /// Whether it blurs what was measured into the picture, instead of measuring.
            applies: bool,
        }
        uniforms PerDraw {
            openness: Option<Sampler>,
            water_level: f32,
        }
    }
}

pub(super) fn draw(filler: &mut Filler, scratch: &mut Scratch, target: &Target) -> Result<(), Error> {
    let depth = SceneDepth::of(&filler.frame, target);
    let sea = filler.frame.scene().daylight.as_ref().and_then(|daylight| daylight.water);
    let water_level = sea.map_or(f32::MIN, |sea| (sea.level - filler.view.eye.y) as f32);
    let picture = scratch.sized(&filler.gpu.gl, filler.view.shrunk(2).size(), U8U8U8U8)?;
    let measuring = Occlusion { applies: false, openness: None, water_level };
    let openness = Some(filler.fill(&picture, Blend::default(), &[&depth, &measuring])?);
    let applying = Occlusion { applies: true, openness, water_level };
    filler.fill(&target.color, blend(DestinationColor, Zero), &[&depth, &applying]).map(drop)
}
