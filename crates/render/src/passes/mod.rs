//! The passes that make a frame.

pub(crate) mod depth;
pub(crate) mod overlay;
pub(crate) mod pass;
mod shadows;
pub(crate) mod view;

use glium::{BlitMask, Surface};
use upland_scene::Frame;

use self::pass::Pass;
use self::shadows::ShadowPass;
use crate::gl::Gpu;
use crate::gl::target::Target;
use crate::lighting::Outdoors;
use crate::materials::{self, Stage, sky};
use crate::{Error, Statistics};

/// What the passes keep from one frame to the next.
#[derive(Default)]
pub(crate) struct Passes {
    shadows: ShadowPass,
}

impl Passes {
    /// Draws a frame. [Overlays](overlay) follow, as the caller hands them in.
    pub(crate) fn draw(&mut self, gpu: &Gpu, frame: &Frame, target: &Target) -> Result<Statistics, Error> {
        let mut statistics = Statistics::default();

        // Shadows.
        let shadows = self.shadows.draw(gpu, frame, &mut statistics)?;
        let outdoors = Outdoors::of(gpu, frame, shadows)?;

        let mut canvas = target.canvas(&gpu.gl)?;
        let [red, green, blue] = frame.scene().background;
        // glium's "sRGB" clear is the one that stores the colour as given.
        canvas.clear(None, outdoors.is_none().then_some((red, green, blue, 1.0)), true, Some(0.0), None);
        let mut pass = Pass::color(gpu, *frame, canvas, outdoors.as_ref(), &mut statistics);

        // Opaque things, nearest first, and then the sky wherever they leave room for it.
        materials::draw_stage(&mut pass, Stage::Opaque)?;
        sky::draw_sky(&mut pass)?;

        // Water.
        sky::draw_open_sea(&mut pass)?;
        materials::draw_stage(&mut pass, Stage::Water)?;

        // Transparent things, farthest first.
        materials::draw_stage(&mut pass, Stage::Transparent)?;

        target.resolve(&gpu.gl, BlitMask::color())?;
        Ok(statistics)
    }
}
