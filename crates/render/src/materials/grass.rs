//! Dense grass near the camera.

use upland_scene::{CoveringKind, Item};

use super::{Material, mesh};
use crate::Error;
use crate::gl::part::part;
use crate::gl::rasteriser::Use;
use crate::lighting::Lighting;
use crate::passes::pass::Pass;

pub(super) struct Grass;

part! {
    struct GrassPart {
        code: include_str!("grass.glsl"),
        features {}
        uniforms PerItem {}
    }
}

impl Material for Grass {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        mesh::is_mesh(item)
            && item.drawable.appearance().covering.is_some_and(|covering| covering.kind == CoveringKind::Grass)
    }

    /// Its cards need daylight, and an eye to turn to. A mirror shows too little of them to be worth it.
    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Some(outdoors) = pass.outdoors.filter(|_| pass.view.is_perspective() && !pass.view.is_mirrored()) else {
            return Ok(());
        };
        let lighting = Lighting::daylit(outdoors).with_shadows(0.0).with_lamps(item.scope, mesh::bounds(item).as_ref());
        mesh::draw_as(pass, item, Use::Card, &lighting, &[&GrassPart {}])
    }
}
