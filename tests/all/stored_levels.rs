//! A level as 0.2 stores it, which every later version must open with the same results. Never change its files.
//!
//! Saved games and a player's settings have their fixtures in `upland-sim` and `upland-app`.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use upland_app::heightfield::Placements;
use upland_app::look::Surfaces;
use upland_app::prelude::*;
use upland_app::sim::Recording;
use upland_editor::{Document, Drafts};

use crate::in_project;

fn fixture(name: &str) -> PathBuf {
    in_project("tests/fixtures/levels-1").join(name)
}

/// Every height and plant as a checksum, every feature, and what lies at some points.
fn summary(world: &World) -> Outcome<String> {
    let mut text = String::new();
    let area = world.terrain().layout().area();
    let heights: Vec<u8> = world.terrain().region(area)?.heights().iter().flat_map(|at| at.to_le_bytes()).collect();
    writeln!(text, "heights: {:08x}", crc32fast::hash(&heights))?;
    let mut plants = Vec::new();
    world.plants().iter().try_for_each(|kind| kind.within(area, 0, &mut plants))?;
    let mut places: Vec<String> = plants.iter().map(|plant| format!("{:.3?}", plant.position)).collect();
    places.sort();
    writeln!(text, "plants: {} {:08x}", places.len(), crc32fast::hash(places.concat().as_bytes()))?;
    let features = world.features();
    let mut features: Vec<_> = features.iter().map(|(_, feature)| feature).collect();
    // A pack lists a map's features among the world's own.
    features.sort_by_key(|feature| feature.kind());
    for feature in features {
        writeln!(text, "{} {:?}: {:.2?}", feature.kind().table(), feature.name(), feature.points())?;
    }
    let mut surfaces = Surfaces::new(world)?;
    for [x, z] in [[120.0, 70.0], [170.0, 100.0], [50.0, 140.0], [110.0, 130.0], [110.0, 180.0], [225.0, 200.0]] {
        let height = world.terrain().height_at(x, z)?;
        let water = world.water_at(x, z)?.map(|water| water.level);
        let surface = surfaces.at(x, z)?.map(|surface| surface.name(world));
        writeln!(text, "at {x},{z}: {height:.3?} {water:.3?} {surface:?}")?;
    }
    Ok(text)
}

fn copy_folder(from: &Path, to: &Path) -> Outcome {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match entry.file_type()?.is_dir() {
            true => copy_folder(&entry.path(), &to.join(entry.file_name()))?,
            false => _ = fs::copy(entry.path(), to.join(entry.file_name()))?,
        }
    }
    Ok(())
}

#[test]
fn a_level_with_every_kind_of_feature_a_map_and_strokes_opens_as_it_did_and_so_does_its_pack() -> Outcome {
    for name in ["world.toml", "world.upland"] {
        let world = World::open(fixture(name), &Overrides::default())?;
        assert_eq!(summary(&world)?, fs::read_to_string(fixture("expected.txt"))?, "{name}");
        assert!(world.georeference().is_ok(), "{name}");
    }
    Ok(())
}

#[test]
fn work_that_an_editor_left_unsaved_is_recovered() -> Outcome {
    let folder = tempfile::tempdir()?;
    copy_folder(&fixture(""), folder.path())?;
    let document = Document::open(&folder, &Overrides::default(), &Drafts::in_folder(folder.path().join("drafts")))?;
    assert!(document.was_recovered() && !document.has_changed_outside());
    assert_eq!(summary(document.world())?, fs::read_to_string(fixture("expected-unsaved.txt"))?);
    Ok(())
}

#[test]
fn a_recording_of_a_drive_ends_where_it_did() -> Outcome {
    let mut sim = Simulation::new(World::open(fixture("world.upland"), &Overrides::default())?)?;
    Recording::open(fixture("drive.csv"))?.replay(&mut sim, |_| Outcome::Ok(()))?;
    let found = format!("{} {:.2?} {}\n", sim.ticks(), sim.player().position(), sim.player_vehicle().is_some());
    assert_eq!(found, fs::read_to_string(fixture("expected-drive.txt"))?);
    Ok(())
}
