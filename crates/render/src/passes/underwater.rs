//! The view from under a sea, a lake or a river, laid over the finished picture.

use glium::LinearBlendingFactor::{DestinationColor, One, Zero};
use upland_scene::Water;

use super::screen::{Filler, SceneDepth};
use crate::Error;
use crate::gl::part::part;
use crate::gl::target::Target;
use crate::materials::state::blend;

part! {
    struct Underwater {
        code: include_str!("underwater.glsl"),
        features {
            /// Whether it gives the water's own light, instead of the share of the picture that shows through.
            adds: bool,
        }
        uniforms PerDraw {
            water_color: [f32; 3],
            murk: f32,
            surface: f32,
        }
    }
}

pub(super) fn draw(filler: &mut Filler, water: Water, target: &Target) -> Result<(), Error> {
    let depth = SceneDepth::of(&filler.frame, target);
    for (adds, blend) in [(false, blend(DestinationColor, Zero)), (true, blend(One, One))] {
        let surface = (water.level - filler.view.eye.y) as f32;
        let own = Underwater { adds, water_color: water.color, murk: water.clarity.max(0.01).recip(), surface };
        filler.fill(&target.color, blend, &[&depth, &own])?;
    }
    Ok(())
}
