//! Edits and recordings are on disk as they are made, outlive a crash, and have one writer.
//!
//! Dropping an `Autosave` that has not finished leaves what a crash would.

use std::fs;
use std::path::Path;

use upland_app::heightfield::Region;
use upland_app::prelude::*;
use upland_app::sim::{Autosave, Deed, Error, Recording};
use upland_app::world::{self, Settings};

fn plain(samples: u32) -> Outcome<World> {
    let ground = Heightfield::from_fn(Layout::new(samples, samples, [2.0; 2])?, |_, _| 10.0)?;
    let mut settings = Settings::default();
    settings.walker.start = Some([30.0, 30.0]);
    settings.walker.yaw = Some(0.0);
    Ok(World::new(ground.into(), settings)?)
}

fn simulation() -> Outcome<Simulation> {
    Ok(Simulation::new(plain(33)?)?)
}

fn dig(x: f64) -> Deed {
    Deed::Dig { centre: [x, 20.0], radius: 2.5, depth: 1.0 }
}

fn edits(sim: &Simulation) -> Vec<Region> {
    sim.history().regions().cloned().collect()
}

fn edits_in(path: &Path) -> Outcome<Vec<Region>> {
    let mut sim = simulation()?;
    sim.load_edits(path)?;
    Ok(edits(&sim))
}

/// Keeps edits in a file, does each group of deeds in a frame, and crashes. Returns the edits after each deed.
fn dig_and_crash(path: &Path, frames: &[&[Deed]]) -> Outcome<Vec<Vec<Region>>> {
    let mut sim = simulation()?;
    let mut autosave = Autosave::default();
    autosave.keep_edits(&mut sim, path)?;
    let mut states = vec![edits(&sim)];
    for deeds in frames {
        for &deed in *deeds {
            sim.perform(deed)?;
            states.push(edits(&sim));
        }
        autosave.update(&sim)?;
    }
    Ok(states)
}

#[test]
fn edits_cut_anywhere_recover_to_the_last_whole_change_and_can_be_added_to() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("dug.edits");
    let frames: [&[Deed]; _] =
        [&[dig(10.0), dig(12.0)], &[Deed::Undo, dig(14.0)], &[], &[Deed::Undo], &[Deed::Redo], &[dig(16.0)]];
    let states = dig_and_crash(&path, &frames)?;
    let whole = fs::read(&path)?;
    let mut seen = Vec::new();
    for length in 0..=whole.len() {
        fs::write(&path, &whole[..length])?;
        let [recovered, extended] = &dig_and_crash(&path, &[&[dig(40.0)]])?[..] else { unreachable!() };
        assert_eq!(&edits_in(&path)?, extended, "cut at {length}");
        seen.extend((seen.last() != Some(recovered)).then(|| recovered.clone()));
    }
    assert_eq!(seen, states);
    Ok(())
}

#[test]
fn an_edit_adds_the_same_bytes_however_many_came_before_and_rewrites_none() -> Outcome {
    let folder = tempfile::tempdir()?;
    let added = |earlier: usize| -> Outcome<usize> {
        let path = folder.path().join(earlier.to_string());
        dig_and_crash(&path, &[&vec![dig(10.0); earlier]])?;
        let before = fs::read(&path)?;
        dig_and_crash(&path, &[&[dig(40.0)]])?;
        Ok(fs::read(&path)?.strip_prefix(&before[..]).ok_or("it was rewritten")?.len())
    };
    assert_eq!(added(0)?, added(300)?);
    Ok(())
}

#[test]
fn finishing_leaves_the_same_files_as_saving_once_and_their_edits_can_be_undone_later() -> Outcome {
    let folder = tempfile::tempdir()?;
    let [path, saved, walk] = ["dug.edits", "saved.edits", "walk.csv"].map(|name| folder.path().join(name));
    dig_and_crash(&path, &[&[dig(10.0), dig(12.0)], &[Deed::Undo], &[dig(14.0)]])?;
    let mut sim = simulation()?;
    let mut autosave = Autosave::default();
    assert!(autosave.keep_edits(&mut sim, &path)? && autosave.keep_recording(&mut sim, &walk)?.is_none());
    (0..5).try_for_each(|_| sim.tick().and_then(|()| autosave.update(&sim)))?;
    sim.perform(dig(16.0))?;
    autosave.finish(&sim)?;

    sim.world().save_edits(sim.history(), &saved)?;
    let mut text = Vec::new();
    sim.recording().ok_or("no recording")?.write(&mut text)?;
    assert!(fs::read(&path)? == fs::read(&saved)? && fs::read(&walk)? == text);
    assert_eq!(folder.path().read_dir()?.count(), 3);
    dig_and_crash(&path, &[&[Deed::Undo]])?;
    assert_eq!(edits_in(&path)?, edits(&sim)[..2]);
    assert!(!autosave.keep_edits(&mut simulation()?, &saved)?);
    Ok(())
}

#[test]
fn edits_follow_a_reload_even_to_a_map_of_another_size() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("dug.edits");
    let mut sim = Simulation::new(plain(65)?)?;
    let mut autosave = Autosave::default();
    autosave.keep_edits(&mut sim, &path)?;
    sim.perform(dig(10.0))?;
    autosave.update(&sim)?;
    sim.perform(Deed::Undo)?;
    for x in [20.0, 30.0] {
        sim.set_world(plain(33)?)?;
        sim.perform(dig(x))?;
        autosave.update(&sim)?;
    }
    drop(autosave);
    assert!(edits(&sim).len() == 2 && edits_in(&path)? == edits(&sim));
    Ok(())
}

#[test]
fn a_file_that_is_damaged_or_not_ours_is_refused_and_left_alone() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("dug.edits");
    dig_and_crash(&path, &[&[dig(10.0)]])?;
    let first_end = fs::read(&path)?.len();
    dig_and_crash(&path, &[&[dig(12.0)]])?;
    let mut damaged = fs::read(&path)?;
    damaged[first_end - 1] ^= 1;
    for contents in [damaged, b"my notes".to_vec()] {
        fs::write(&path, &contents)?;
        let error = dig_and_crash(&path, &[]).expect_err("a refusal").to_string();
        assert!(error.contains("dug.edits") && error.contains("damaged") && fs::read(&path)? == contents, "{error}");
    }
    Ok(())
}

#[test]
fn a_recording_cut_anywhere_replays_as_far_as_it_got_and_is_set_aside_by_the_next() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("walk.csv");
    let mut sim = simulation()?;
    let mut autosave = Autosave::default();
    autosave.keep_recording(&mut sim, &path)?;
    sim.perform(Deed::Go([5.0, 10.0, 5.0].into()))?;
    autosave.update(&sim)?;
    sim.record()?;
    let mut track = Vec::new();
    for frame in 0..12u32 {
        sim.steer(Controls::ahead(-1.234 - f64::from(frame / 4)));
        for _ in 0..frame % 3 {
            sim.tick()?;
            track.push(sim.player().position());
        }
        (frame == 6).then(|| sim.perform(Deed::Dig { centre: [5.0; 2], radius: 4.5, depth: 1.25 })).transpose()?;
        autosave.update(&sim)?;
    }
    drop(autosave);

    let whole = fs::read(&path)?;
    for length in 0..=whole.len() {
        let mut replayed = Vec::new();
        Recording::read(&whole[..length])?.replay(&mut simulation()?, |sim| -> Outcome {
            replayed.push(sim.player().position());
            Ok(())
        })?;
        assert!(track.starts_with(&replayed) && (length < whole.len() || replayed == track), "cut at {length}");
    }

    let first = Autosave::default().keep_recording(&mut simulation()?, &path)?.ok_or("not set aside")?;
    let second = Autosave::default().keep_recording(&mut simulation()?, &path)?.ok_or("not set aside")?;
    assert!(first.ends_with("walk.recovered-1.csv") && second.ends_with("walk.recovered-2.csv"));
    assert_eq!(Some(&Recording::open(first)?), sim.recording());
    Ok(())
}

#[test]
fn a_file_has_one_writer_under_any_name() -> Outcome {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("dug.edits");
    let mut sim = simulation()?;
    let mut first = Autosave::default();
    first.keep_edits(&mut sim, &path)?;
    sim.perform(dig(10.0))?;
    first.update(&sim)?;

    fs::create_dir(folder.path().join("inner"))?;
    fs::hard_link(&path, folder.path().join("hard"))?;
    #[cfg(unix)]
    std::os::unix::fs::symlink(&path, folder.path().join("soft"))?;
    let is_in_use = |error| matches!(error, Error::World(error) if matches!(error.reason(), world::Error::InUse));
    for name in ["dug.edits", "inner/../dug.edits", "hard"].into_iter().chain(cfg!(unix).then_some("soft")) {
        let other = folder.path().join(name);
        assert!(Autosave::default().keep_edits(&mut simulation()?, &other).is_err_and(is_in_use), "{name}");
        assert!(Autosave::default().keep_recording(&mut simulation()?, &other).is_err_and(is_in_use), "{name}");
    }
    first.finish(&sim)?;
    assert_eq!(dig_and_crash(&path, &[])?, [edits(&sim)]);
    Ok(())
}

#[test]
fn editors_that_are_killed_at_work_leave_a_whole_level_and_work_that_can_be_recovered() -> Outcome {
    let output = std::process::Command::new(env!("CARGO_BIN_EXE_soak")).args(["kills", "6", "1"]).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
