//! The passes that make a frame.

mod bloom;
pub(crate) mod depth;
mod mirror;
mod occlusion;
pub(crate) mod overlay;
pub(crate) mod pass;
pub(crate) mod screen;
mod shadows;
mod sky;
mod underwater;
pub(crate) mod view;

use glium::{BlitMask, Surface};
use upland_scene::Frame;

use self::bloom::BloomPass;
use self::mirror::MirrorPass;
use self::pass::Pass;
use self::screen::Filler;
use self::shadows::ShadowPass;
use self::view::View;
use crate::gl::Gpu;
use crate::gl::target::{Scratch, Target};
use crate::lighting::Outdoors;
use crate::materials::{
    self, Stage,
    sky::{draw_open_sea, draw_sky},
};
use crate::{Error, Statistics};

/// What the passes keep from one frame to the next.
#[derive(Default)]
pub(crate) struct Passes {
    shadows: ShadowPass,
    sky: Scratch,
    mirror: MirrorPass,
    occlusion: Scratch,
    bloom: BloomPass,
}

impl Passes {
    /// Draws a frame. [Overlays](overlay) follow, as the caller hands them in.
    pub(crate) fn draw(&mut self, gpu: &Gpu, frame: &Frame, target: &Target) -> Result<Statistics, Error> {
        let mut statistics = Statistics::default();

        // Shadows.
        let shadows = self.shadows.draw(gpu, frame, &mut statistics)?;
        let mut outdoors = Outdoors::of(gpu, frame, shadows)?;

        // The sky and its clouds, and what water mirrors.
        let view = View::of(frame, target.size());
        let mut soft_sky = None;
        if let Some(outdoors) = &mut outdoors {
            let mut filler = Filler { gpu, frame: *frame, view, outdoors, statistics: &mut statistics };
            soft_sky = sky::draw(&mut filler, &mut self.sky)?;
            outdoors.mirror = self.mirror.draw(&mut filler)?;
        }

        let mut canvas = target.canvas(&gpu.gl)?;
        let [red, green, blue] = frame.scene().background;
        // glium's "sRGB" clear is the one that stores the colour as given.
        canvas.clear(None, outdoors.is_none().then_some((red, green, blue, 1.0)), true, Some(0.0), None);
        let mut pass = Pass::color(gpu, *frame, view, canvas, outdoors.as_ref(), &mut statistics);

        // Opaque things, nearest first, and then the sky wherever they leave room for it.
        materials::draw_stage(&mut pass, Stage::Opaque)?;
        draw_sky(&mut pass, soft_sky)?;

        // Water.
        draw_open_sea(&mut pass)?;
        materials::draw_stage(&mut pass, Stage::Water)?;

        // Transparent things, farthest first.
        materials::draw_stage(&mut pass, Stage::Transparent)?;

        target.resolve(&gpu.gl, BlitMask::color())?;

        // Effects on the finished picture.
        if let Some(outdoors) = outdoors.as_ref().filter(|_| view.is_perspective()) {
            self.finish(&mut Filler { gpu, frame: *frame, view, outdoors, statistics: &mut statistics }, target)?;
        }
        Ok(statistics)
    }

    fn finish(&mut self, filler: &mut Filler, target: &Target) -> Result<(), Error> {
        let Filler { gpu, outdoors, .. } = *filler;
        if gpu.settings.ambient_occlusion || gpu.settings.bloom || outdoors.immersion.is_some() {
            target.resolve(&gpu.gl, BlitMask::depth())?;
            gpu.rasteriser.before_new_target(&gpu.gl);
        }
        if let Some(water) = outdoors.immersion {
            return underwater::draw(filler, water, target);
        }
        if gpu.settings.ambient_occlusion {
            occlusion::draw(filler, &mut self.occlusion, target)?;
        }
        if gpu.settings.bloom {
            self.bloom.draw(filler, target)?;
        }
        Ok(())
    }
}
