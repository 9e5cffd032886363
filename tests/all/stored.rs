//! Files of format 1, which every later version must open with the same results. Never change them.

use upland_app::heightfield::{Area, Placements};
use upland_app::prelude::*;
use upland_app::sim::Recording;

use crate::in_project;

/// Heights, and the trees' count and first place.
fn summary(world: &World) -> Outcome<String> {
    let heights =
        [[3.3, 4.4], [101.7, 59.2], [250.0, 180.5]].map(|[x, z]| world.terrain().height_at(x, z).ok().flatten());
    let mut trees = Vec::new();
    world.plants().iter().try_for_each(|plants| plants.within(Area::around(128.0, 128.0, 200.0), 0, &mut trees))?;
    Ok(format!("{heights:.4?} {} {:.4?}\n", trees.len(), trees[0].position))
}

#[test]
fn a_world_a_pack_a_saved_edit_and_a_recording_of_format_1_open_as_they_did() -> Outcome {
    let folder = in_project("tests/fixtures/format-1");
    for name in ["world.toml", "world.upland"] {
        let world = World::open(folder.join(name), &Overrides::default())?;
        let mut found = summary(&world)?;
        world.load_edits(folder.join("crater.edits"), &mut Default::default())?;
        found += &summary(&world)?;
        let mut sim = Simulation::new(world)?;
        Recording::read(&std::fs::read(folder.join("walk.csv"))?)?.replay(&mut sim, |_| -> Outcome { Ok(()) })?;
        found += &format!("{} {:.4?}\n", sim.ticks(), sim.player().position());
        assert_eq!(found, std::fs::read_to_string(folder.join("expected.txt"))?, "{name}");
    }
    Ok(())
}
