//! The project that `upland new --game` makes.

/// This also runs the game's own test.
#[path = "../../apps/demo/starter/src/rules.rs"]
mod rules;

use std::path::Path;
use std::process::Output;

use upland_app::prelude::*;

use crate::upland;

pub(crate) fn new_game(folder: &Path, more: &[&str]) -> Output {
    upland().arg("new").arg(folder).args(["--game", "--size", "257"]).args(more).output().unwrap()
}

fn manifest(folder: &Path) -> Outcome<toml::Table> {
    Ok(std::fs::read_to_string(folder.join("Cargo.toml"))?.parse()?)
}

#[test]
fn every_beacon_of_a_new_game_can_be_reached_on_foot() -> Outcome {
    let folder = tempfile::tempdir()?;
    assert!(new_game(folder.path(), &[]).status.success());
    let engine = manifest(folder.path())?["dependencies"]["upland-app"]["path"].clone();
    assert!(Path::new(engine.as_str().unwrap()).join("src/app.rs").exists());
    assert!(folder.path().join("Cargo.lock").exists());

    let mut sim = Simulation::new(World::open(folder.path().join("world"), &Overrides::default())?)?;
    let mut game = rules::Rules::default();
    game.start(&mut sim)?;
    let mut navigator = upland_app::sim::navigator(sim.world());
    assert_eq!(game.remaining().count(), 4);
    for beacon in game.remaining() {
        let route = navigator.route([sim.start().x, sim.start().z], beacon.position.xz().into())?;
        assert!(route.is_some(), "{beacon:?}");
    }
    Ok(())
}

#[test]
fn odd_names_and_addresses_stay_text() -> Outcome {
    let parent = tempfile::tempdir()?;
    let odd = "https://example.invalid/\"{name}'\n[package]\\";
    for (folder, name, engine, url) in [
        ("Vallée d'été [2]", "vallee-d-ete-2", odd, odd),
        ("3 {engine}", "game-3-engine", "git@example.invalid:me/up.git", "ssh://git@example.invalid/me/up.git"),
        ("山", "game", "file:///upland", "file:///upland"),
        ("deps", "game-deps", "file:///upland", "file:///upland"),
    ] {
        let folder = parent.path().join(folder);
        assert!(new_game(&folder, &["--engine", engine]).status.success());
        let manifest = manifest(&folder)?;
        assert_eq!(manifest["package"]["name"].as_str(), Some(name));
        assert_eq!(manifest["dependencies"]["upland-app"]["git"].as_str(), Some(url));
        assert!(folder.join("Cargo.lock").exists());
    }
    Ok(())
}

#[test]
fn a_folder_in_use_and_a_wrong_engine_are_refused_and_nothing_changes() -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("Cargo.toml"), "mine")?;
    for (output, reason) in [
        (new_game(folder.path(), &[]), "not empty"),
        (new_game(&folder.path().join("Cargo.toml"), &[]), "Cargo.toml"),
        (new_game(&folder.path().join("game"), &["--engine", "nowhere"]), "neither"),
    ] {
        assert!(output.status.code() == Some(1) && String::from_utf8(output.stderr)?.contains(reason), "{reason}");
    }
    assert_eq!(folder.path().read_dir()?.count(), 1);
    assert_eq!(std::fs::read_to_string(folder.path().join("Cargo.toml"))?, "mine");
    Ok(())
}
