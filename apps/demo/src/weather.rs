//! Choosing the weather while walking.

use upland_app::Panel;
use upland_app::heightfield::Area;
use upland_app::prelude::*;
use upland_app::world::features::{Emitter, EmitterKind, Operation};

/// A choice that replaces whatever falls on the whole world.
pub(crate) fn controls(panel: &mut Panel, world: &World) -> Outcome {
    let features = world.features();
    let mut falling = features.emitters_reaching(Area::around(0.0, 0.0, 0.0));
    falling.retain(|emitter| emitter.settings.position.is_none());
    let mut kind = falling.first().map(|emitter| emitter.settings.kind);
    let choices = [(None, "Fair"), (Some(EmitterKind::Rain), "Rain"), (Some(EmitterKind::Snow), "Snow")];
    if panel.choice("Weather", &mut kind, &choices) {
        let removals = falling.iter().map(|emitter| Operation::Remove(emitter.id));
        world.apply(Operation::Batch(removals.chain(kind.map(Emitter::everywhere).map(Operation::add)).collect()))?;
    }
    Ok(())
}
