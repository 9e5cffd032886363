//! The sky and the open sea, which fill whatever nothing has been drawn over.

use glium::{Depth, DepthTest, DrawParameters};
use nalgebra::Vector3;

use crate::Error;
use crate::gl::part::part;
use crate::gl::textures::Sampler;
use crate::lighting::{Lighting, Outdoors};
use crate::passes::pass::Pass;
use crate::passes::screen::Side;

part! {
    struct SkyPart {
        code: include_str!("sky.glsl"),
        features {
            night: bool,
        }
        uniforms PerDraw {
            soft_sky: Option<Sampler>,
            sunlight: [f32; 3],
            moon: Vector3<f32>,
            stars: f32,
        }
    }
}

/// `soft_sky` is this view's picture of all but the sun, the moon and the stars.
pub(crate) fn draw_sky(pass: &mut Pass, soft_sky: Option<Sampler>) -> Result<(), Error> {
    let Some(outdoors) = pass.outdoors else { return Ok(()) };
    let side = if outdoors.has_sea() && !pass.view.is_mirrored() { Side::Above } else { Side::Both };
    draw(pass, outdoors, side, soft_sky)
}

pub(crate) fn draw_open_sea(pass: &mut Pass) -> Result<(), Error> {
    let Some(outdoors) = pass.outdoors.filter(|outdoors| outdoors.has_sea()) else { return Ok(()) };
    draw(pass, outdoors, Side::Below, None)
}

fn draw(pass: &mut Pass, outdoors: &Outdoors, side: Side, soft_sky: Option<Sampler>) -> Result<(), Error> {
    let Some(daylight) = &pass.frame.scene().daylight else { return Ok(()) };
    let lighting = Lighting::daylit(outdoors);
    let lighting = if side == Side::Below { lighting.with_sea(None) } else { lighting };
    let sky = SkyPart {
        night: daylight.stars > 0.0 && side != Side::Below,
        soft_sky,
        sunlight: daylight.sunlight,
        moon: daylight.moon.into_inner(),
        stars: daylight.stars,
    };
    let depth = Depth { test: DepthTest::IfMoreOrEqual, ..Depth::default() };
    pass.fill(side, &[&lighting, &sky], DrawParameters { depth, ..pass.parameters() })
}
