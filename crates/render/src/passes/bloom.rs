//! The glow round bright things, and the sun's shafts.
//!
//! Highlights are halved down a row of small pictures and added back up it, as in Jimenez, "Next Generation Post
//! Processing in Call of Duty: Advanced Warfare" (2014). Shafts are the open sky near the sun, smeared away from it.

use std::rc::Rc;

use glium::Blend;
use glium::LinearBlendingFactor::{One, OneMinusDestinationColor};
use glium::texture::UncompressedFloatFormat::F16F16F16F16;
use upland_mesh::Filter;

use super::screen::{Filler, SceneDepth};
use crate::Error;
use crate::gl::part::part;
use crate::gl::target::{Scratch, Target};
use crate::gl::textures::Sampler;
use crate::materials::state::blend;

/// The first is a quarter of the picture's size.
const LEVELS: usize = 4;

/// `bloom.glsl` counts on these numbers.
#[derive(Clone, Copy)]
enum Step {
    Highlights = 0,
    Blur = 1,
    Shafts = 2,
    Apply = 3,
}

impl From<Step> for u8 {
    fn from(step: Step) -> Self {
        step as Self
    }
}

part! {
    struct BloomPart {
        code: include_str!("bloom.glsl"),
        features {
            step: Step,
        }
        uniforms PerDraw {
            source: Sampler,
            /// Where the sun is on the screen, from 0 to 1.
            sun_place: [f32; 2],
        }
    }
}

#[derive(Default)]
pub(super) struct BloomPass {
    levels: [Scratch; LEVELS],
    shafts: Scratch,
}

impl BloomPass {
    pub(super) fn draw(&mut self, filler: &mut Filler, target: &Target) -> Result<(), Error> {
        let Filler { gpu, view, outdoors, .. } = *filler;
        let depth = SceneDepth::of(&filler.frame, target);
        let sun = view.to_clip * outdoors.daylight.sun.cast().push(0.0);
        let sun_place = [sun.x, sun.y].map(|at| (0.5 + 0.5 * at / sun.w.max(0.01)) as f32);
        let mut run = |step, from: &Rc<_>, to: &Rc<_>, blend| {
            let own = BloomPart { step, source: Sampler::unmipped(Rc::clone(from), Filter::Linear), sun_place };
            filler.fill(to, blend, &[&depth, &own]).map(drop)
        };
        let sized =
            |scratch: &mut Scratch, level: u32| scratch.sized(&gpu.gl, view.shrunk(4 << level).size(), F16F16F16F16);
        let levels = self
            .levels
            .iter_mut()
            .zip(0..)
            .map(|(scratch, level)| sized(scratch, level))
            .collect::<Result<Vec<_>, _>>()?;

        run(Step::Highlights, &target.color, &levels[0], Blend::default())?;
        let has_shafts = sun.w > 0.3 && outdoors.daylight.sun.y > -0.02;
        let shafts = has_shafts.then(|| sized(&mut self.shafts, 0)).transpose()?;
        shafts.iter().try_for_each(|shafts| run(Step::Shafts, &levels[0], shafts, Blend::default()))?;
        levels.windows(2).try_for_each(|pair| run(Step::Blur, &pair[0], &pair[1], Blend::default()))?;
        levels.windows(2).rev().try_for_each(|pair| run(Step::Blur, &pair[1], &pair[0], blend(One, One)))?;
        shafts.iter().try_for_each(|shafts| run(Step::Blur, shafts, &levels[0], blend(One, One)))?;
        run(Step::Apply, &levels[0], &target.color, blend(OneMinusDestinationColor, One))
    }
}
