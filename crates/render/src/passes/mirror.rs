//! The scene as one level of water mirrors it. It draws what the camera sees, and so misses what is above the picture.

use std::rc::Rc;

use glium::Surface;
use upland_mesh::Filter;
use upland_scene::{Drawable, Frame};

use super::pass::Pass;
use super::screen::Filler;
use super::sky;
use crate::Error;
use crate::gl::target::{Scratch, Target};
use crate::gl::textures::Sampler;
use crate::lighting::mirror::Mirror;
use crate::materials::covering::has_water_at;
use crate::materials::{self, Stage, sky::draw_sky};

#[derive(Default)]
pub(super) struct MirrorPass {
    target: Option<Target>,
    sky: Scratch,
}

impl MirrorPass {
    /// `None` if no water that mirrors is in view.
    pub(super) fn draw(&mut self, whole: &mut Filler) -> Result<Option<Mirror>, Error> {
        let Filler { gpu, frame, view, outdoors, .. } = *whole;
        let is_wanted = gpu.settings.reflections && view.is_perspective() && outdoors.immersion.is_none();
        let Some(level) = is_wanted.then(|| level_in_view(&frame)).flatten().filter(|&level| level < view.eye.y) else {
            return Ok(None);
        };
        let view = view.shrunk(2).mirrored(level);
        let soft_sky =
            sky::draw(&mut Filler { gpu, frame, view, outdoors, statistics: whole.statistics }, &mut self.sky)?;
        let target = match self.target.take().filter(|target| target.size() == view.size()) {
            Some(target) => self.target.insert(target),
            None => self.target.insert(Target::new(&gpu.gl, view.size(), 1)?),
        };
        let mut canvas = target.canvas(&gpu.gl)?;
        canvas.clear_depth(0.0);
        let mut pass = Pass::color(gpu, frame, view, canvas, Some(outdoors), whole.statistics);
        materials::draw_stage(&mut pass, Stage::Opaque)?;
        draw_sky(&mut pass, soft_sky)?;
        gpu.rasteriser.before_new_target(&gpu.gl);
        let mirror = Sampler::unmipped(Rc::clone(&target.color), Filter::Linear);
        Ok(Some(Mirror { mirror, mirror_level: (level - view.eye.y) as f32 }))
    }
}

/// The lake's if that is seen, or else the sea's if that is.
fn level_in_view(frame: &Frame) -> Option<f64> {
    let daylight = frame.scene().daylight.as_ref()?;
    let lake = daylight.mirror_level.filter(|&level| frame.items().any(|item| has_water_at(&item, level)));
    let lowest = frame.items().filter_map(|item| {
        let Drawable::Landscape(landscape) = item.drawable else { return None };
        landscape.lod.patches().iter().map(|patch| patch.bounds.transformed(item.to_world).min.y).reduce(f64::min)
    });
    let lowest = lowest.reduce(f64::min);
    lake.or(daylight.water.map(|sea| sea.level).filter(|&level| lowest.is_none_or(|lowest| lowest < level)))
}
