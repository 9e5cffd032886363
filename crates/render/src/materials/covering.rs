//! Roads, lakes and rivers, which lie over a terrain.

use upland_scene::{Covering, CoveringKind, Item, RoadFinish};

use super::{Material, mesh};
use crate::Error;
use crate::gl::part::{Part, part};
use crate::lighting::Lighting;
use crate::lighting::nodes::NodeLights;
use crate::passes::pass::Pass;

/// Metres by which paving lies over the ground at the feet.
const PAVING_LIFT: f32 = 0.03;

pub(super) struct Road;
pub(super) struct InlandWater;

part! {
    struct Lift {
        code: include_str!("covering.glsl"),
        features {}
        uniforms PerItem {
            lift_pixels: f32,
            lift_metres: f32,
        }
    }
}

part! {
    struct RoadPart {
        code: include_str!("road.glsl"),
        features {
            sealed: bool,
            grassy: bool,
        }
        uniforms PerItem {}
    }
}

part! {
    struct InlandWaterPart {
        code: include_str!("inland_water.glsl"),
        features {}
        uniforms PerItem {
            murk: f32,
        }
    }
}

fn covering(item: &Item) -> Option<Covering> {
    item.drawable.appearance().covering.filter(|_| mesh::is_mesh(item))
}

fn draw(pass: &mut Pass, item: &Item, lift: &Lift, own: &dyn Part) -> Result<(), Error> {
    let bounds = mesh::bounds(item);
    let nodes = NodeLights::of(pass, item);
    let lighting = Lighting::of(pass, item, nodes.as_ref())
        .with_shadows(bounds.map_or(0.0, |bounds| bounds.distance_to(pass.view.eye)))
        .with_lamps(item.scope, bounds.as_ref());
    let lighting = if InlandWater::is(item) { lighting.with_mirror() } else { lighting };
    mesh::draw(pass, item, &lighting, &[lift, own])
}

impl Material for Road {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        covering(item).is_some_and(|covering| matches!(covering.kind, CoveringKind::Road(_)))
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Some(Covering { kind: CoveringKind::Road(finish), lift, .. }) = covering(item) else { return Ok(()) };
        let road = RoadPart { sealed: finish == RoadFinish::Asphalt, grassy: finish == RoadFinish::Dirt };
        draw(pass, item, &Lift { lift_pixels: lift, lift_metres: PAVING_LIFT }, &road)
    }
}

impl Material for InlandWater {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        Self::is(item)
    }

    fn is_water(&self) -> bool {
        true
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Some(Covering { kind: CoveringKind::Water { clarity }, lift, .. }) = covering(item) else { return Ok(()) };
        draw(
            pass,
            item,
            &Lift { lift_pixels: lift, lift_metres: 0.0 },
            &InlandWaterPart { murk: clarity.max(0.01).recip() },
        )
    }
}

/// Whether it is inland water that may be at a level, in metres.
pub(crate) fn has_water_at(item: &Item, level: f64) -> bool {
    InlandWater::is(item)
        && mesh::bounds(item).is_some_and(|bounds| (bounds.min.y - 0.1..bounds.max.y + 0.1).contains(&level))
}

impl InlandWater {
    fn is(item: &Item) -> bool {
        covering(item).is_some_and(|covering| matches!(covering.kind, CoveringKind::Water { .. }))
    }
}
