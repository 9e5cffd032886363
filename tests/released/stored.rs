//! What the files of format 1 gave in 0.1: every height, every plant, and a replay. `format-1.txt` is that
//! version's own output.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use upland_heightfield::Placements;
use upland_sim::{Outcome, Recording, Simulation};
use upland_world::{Overrides, World};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/format-1").join(name)
}

fn open(name: &str, refine: Option<u32>) -> Outcome<World> {
    let mut overrides = Overrides::default();
    overrides.refine = refine;
    Ok(World::open(fixture(name), &overrides)?)
}

/// A checksum of the bits of every sample of each level.
fn heights(label: &str, world: &World, out: &mut String) -> Outcome {
    let layout = world.terrain().layout();
    for level in 0..=layout.root().level {
        let mut checksum = crc32fast::Hasher::new();
        for key in layout.tiles(level) {
            world.terrain().tile(key)?.samples().iter().for_each(|height| checksum.update(&height.to_le_bytes()));
        }
        writeln!(out, "heights, {label}, level {level}: {:08x}", checksum.finalize())?;
    }
    Ok(())
}

fn plants(label: &str, world: &World, out: &mut String) -> Outcome {
    for (kind, plants) in world.plants().iter().enumerate() {
        let mut found = Vec::new();
        plants.within(world.terrain().layout().area(), 0, &mut found)?;
        found.sort_by(|a, b| a.position.x.total_cmp(&b.position.x));
        for plant in found {
            let [x, y, z] = plant.position.into();
            let (height, yaw) = (plant.height, plant.yaw);
            writeln!(out, "plant, {label}, kind {kind}: {x:.4} {y:.4} {z:.4} {height:.3} {yaw:.3}")?;
        }
    }
    Ok(())
}

/// The walker's feet, twice a second.
fn replay(label: &str, world: World, out: &mut String) -> Outcome {
    Recording::open(fixture("walk.csv"))?.replay(&mut Simulation::new(world)?, |sim| -> Outcome {
        if sim.ticks() % 30 == 0 {
            writeln!(out, "replay, {label}, tick {}: {:.4?}", sim.ticks(), sim.player().position())?;
        }
        Ok(())
    })
}

fn describe(name: &str) -> Outcome<String> {
    let mut text = String::new();
    for refine in [1, 3, 32] {
        heights(&format!("refine {refine}"), &open(name, Some(refine))?, &mut text)?;
    }
    let world = open(name, None)?;
    heights("as stored", &world, &mut text)?;
    plants("as stored", &world, &mut text)?;
    let start = world.start()?;
    writeln!(text, "start: {:.4} {:.4} {:.4}", start.x, start.z, start.yaw)?;
    replay("as stored", open(name, None)?, &mut text)?;
    world.load_edits(fixture("crater.edits"), &mut Default::default())?;
    heights("edited", &world, &mut text)?;
    plants("edited", &world, &mut text)?;
    replay("edited", world, &mut text)?;
    Ok(text)
}

#[test]
fn heights_plants_and_replays_are_those_of_the_release() -> Outcome {
    let released = include_str!("format-1.txt");
    for name in ["world.toml", "world.upland"] {
        let found = describe(name)?;
        for (found, released) in found.lines().zip(released.lines()) {
            assert_eq!(found, released, "{name}");
        }
        assert_eq!(found.lines().count(), released.lines().count(), "{name}");
    }
    Ok(())
}
