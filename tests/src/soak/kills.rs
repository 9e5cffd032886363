//! Editors that are killed at random moments, one after another, in one level.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use upland_app::prelude::*;
use upland_app::world::Noise;

use crate::editing::{Progress, Session, fingerprint, new_level, open};

/// The first argument of this program when it is to be killed.
pub(crate) const VICTIM: &str = "victim";

pub(crate) fn edit_until_killed(folder: &Path, seed: u32) -> Outcome {
    let report = |progress| match progress {
        Progress::Changed(state) => println!("changed {state}"),
        Progress::Saving(state) => println!("saving {state}"),
        Progress::Saved(state) => println!("saved {state}"),
    };
    let mut session = Session::open(folder, seed, report)?;
    loop {
        session.step()?;
    }
}

fn parse(line: &str) -> Outcome<Progress> {
    Ok(match line.split_once(' ') {
        Some(("changed", state)) => Progress::Changed(state.parse()?),
        Some(("saving", state)) => Progress::Saving(state.parse()?),
        Some(("saved", state)) => Progress::Saved(state.parse()?),
        _ => return Err(format!("the editor said {line:?}").into()),
    })
}

/// After each kill, a game must find the last save whole, and the next editor must find that or some later work.
pub(crate) fn run(count: u32, seed: u32) -> Outcome {
    let folder = new_level(seed)?;
    let mut saved = fingerprint(&World::open(&folder, &Overrides::default())?)?;
    let mut shown = saved;
    let mut recoveries = 0;
    let mut torn_saves = 0;
    for round in 0..count {
        let mut on_disk = vec![saved];
        let mut since_save = vec![shown];
        for progress in edit_and_kill(folder.path(), Noise::new(seed).variant(round))? {
            match progress {
                Progress::Changed(state) => since_save.push(state),
                Progress::Saving(state) => on_disk.push(state),
                Progress::Saved(state) => {
                    on_disk = vec![state];
                    since_save = vec![state];
                }
            }
        }
        let failed = |error| format!("after kill {round}: {error}");
        saved = fingerprint(&World::open(&folder, &Overrides::default()).map_err(|error| failed(error.to_string()))?)?;
        let mut document = open(folder.path()).map_err(|error| failed(error.to_string()))?;
        shown = fingerprint(document.world())?;
        if !on_disk.contains(&saved) {
            return Err(failed("the level is not as it was saved".into()).into());
        }
        if !since_save.contains(&shown) && shown != saved {
            return Err(failed("the editor has a level that it never had".into()).into());
        }
        if document.has_changed_outside() {
            return Err(failed("the editor takes its own save for another program's".into()).into());
        }
        recoveries += u32::from(document.was_recovered());
        torn_saves += u32::from(on_disk.len() > 1);
        if round % 10 == 9 {
            document.discard();
            shown = saved;
        }
    }
    println!("{count} kills, {torn_saves} of them in a save; unsaved work was recovered after {recoveries}");
    Ok(())
}

/// Returns all that the editor reported. It is killed a moment after one of its reports: often as a save begins.
fn edit_and_kill(folder: &Path, noise: Noise) -> Outcome<Vec<Progress>> {
    let [length, aim, delay, seed] = noise.draws([0, 0]).map(f64::from);
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(VICTIM).arg(folder).arg(((seed * 1e9) as u32).to_string());
    let mut editor = command.stdout(Stdio::piped()).spawn()?;
    let mut lines = BufReader::new(editor.stdout.take().ok_or("the editor has no output")?).lines();
    let mut reports = Vec::new();
    loop {
        let progress = parse(&lines.next().ok_or("the editor stopped by itself")??)?;
        reports.push(progress);
        if reports.len() as f64 > length * 40.0 && (aim < 0.5 || matches!(progress, Progress::Saving(_))) {
            break;
        }
    }
    std::thread::sleep(Duration::from_secs_f64(delay.powi(2) * 0.05));
    editor.kill()?;
    editor.wait()?;
    for line in lines {
        reports.push(parse(&line?)?);
    }
    Ok(reports)
}
