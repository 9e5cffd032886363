//! Edits and recordings that outlive a crash.

use std::io::Write;
use std::path::{Path, PathBuf};

use upland_formats::{check_writable, write_atomically};
use upland_world::{EditsJournal, Journal};

use crate::recording::{Bookmark, unfinished_rows};
use crate::{Error, Recording, Simulation};

/// Keeps a simulation's edits and recording on disk as they are made.
///
/// A change is written in the background within a second of the [`update`](Self::update) that sees
/// it, at a cost that does not grow with the history. Each file is locked while it is kept. What a
/// crash leaves can be read like any other such file.
///
/// ```no_run
/// # fn play(sim: &mut upland_sim::Simulation) -> upland_sim::Outcome {
/// let mut autosave = upland_sim::Autosave::default();
/// autosave.keep_edits(sim, "quarry.edits")?;
/// autosave.keep_recording(sim, "walk.csv")?;
/// for _ in 0..600 {
///     sim.tick()?;
///     autosave.update(sim)?;
/// }
/// autosave.finish(sim)?;
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Default)]
pub struct Autosave {
    edits: Option<KeptEdits>,
    recording: Option<KeptRecording>,
}

#[derive(Debug)]
struct KeptEdits {
    journal: EditsJournal,
    /// Of the edits, when the journal last followed them.
    revision: u64,
}

#[derive(Debug)]
enum KeptRecording {
    File(Journal, Bookmark),
    /// A device or a pipe keeps nothing, so it is written once, at the end.
    Stream(PathBuf),
}

impl Autosave {
    /// Makes the edits that a file holds, if it is there, and keeps later ones in it. Returns whether
    /// they were recovered from a program that did not finish.
    ///
    /// # Errors
    ///
    /// If another program is keeping the file, it cannot be written or [loaded](upland_world::World::load_edits), or a
    /// recording is being made. The file and the ground are then as they were.
    pub fn keep_edits(&mut self, sim: &mut Simulation, path: impl AsRef<Path>) -> Result<bool, Error> {
        if sim.recording().is_some() {
            return Err(Error::NotRecordable);
        }
        let journal = sim.change_history(|world, history| EditsJournal::open(path, world, history))?;
        let was_recovered = journal.was_recovered();
        self.edits = Some(KeptEdits { journal, revision: sim.edits_revision() });
        Ok(was_recovered)
    }

    /// [Starts recording](Simulation::record), and keeps that in a file, in place of what it held.
    ///
    /// A recording that a crash left there is first saved beside it, as `walk.recovered-1.csv` for
    /// `walk.csv`. That path is returned.
    ///
    /// # Errors
    ///
    /// If another program is keeping the file, it cannot be written, or it is one of the world's own.
    pub fn keep_recording(&mut self, sim: &mut Simulation, path: impl AsRef<Path>) -> Result<Option<PathBuf>, Error> {
        let path = path.as_ref();
        let mut recovered = None;
        let kept = if path.metadata().is_ok_and(|file| !file.is_file()) {
            check_writable(path, sim.world().inputs())?;
            KeptRecording::Stream(path.into())
        } else {
            let (journal, contents) = Journal::open(path, sim.world().inputs())?;
            recovered = set_aside(&contents, path)?;
            KeptRecording::File(journal, Bookmark::default())
        };
        sim.record()?;
        self.recording = Some(kept);
        self.follow(sim);
        Ok(recovered)
    }

    /// Hands what has changed to the files. It never waits for the disk, so call it every frame.
    ///
    /// # Errors
    ///
    /// While writing fails, as on a full disk. Nothing is dropped, and it is tried again, so play may go on.
    pub fn update(&mut self, sim: &Simulation) -> Result<(), Error> {
        self.follow(sim);
        if let Some(edits) = &self.edits {
            edits.journal.check()?;
        }
        if let Some(KeptRecording::File(journal, _)) = &self.recording {
            journal.check()?;
        }
        Ok(())
    }

    /// Rewrites each file in its ordinary, compact form, and unlocks it. Nothing more is kept.
    ///
    /// # Errors
    ///
    /// If either cannot be written. The other is written all the same.
    pub fn finish(&mut self, sim: &Simulation) -> Result<(), Error> {
        self.follow(sim);
        let edited = self.edits.take().map_or(Ok(()), |edits| edits.journal.close(sim.history()));
        let write = |out: &mut dyn Write| Ok(sim.recording().map_or(Ok(()), |recording| recording.write(out))?);
        let recorded = match self.recording.take() {
            Some(KeptRecording::File(journal, _)) => journal.close(write),
            Some(KeptRecording::Stream(path)) => write_atomically(path, &[], write),
            None => Ok(()),
        };
        Ok(edited.and(recorded)?)
    }

    fn follow(&mut self, sim: &Simulation) {
        if let Some(edits) = &mut self.edits {
            edits.journal.update(sim.world(), sim.history(), sim.edits_unchanged_since(edits.revision));
            edits.revision = sim.edits_revision();
        }
        if let (Some(KeptRecording::File(journal, bookmark)), Some(recording)) = (&mut self.recording, sim.recording())
        {
            if !recording.has(*bookmark) {
                journal.truncate(0);
            }
            let mut rows = Vec::new();
            let outcome = recording.write_from(bookmark, &mut rows);
            if !rows.is_empty() {
                journal.append(move || outcome.map(|()| rows));
            }
        }
    }
}

/// Saves an unfinished recording under the first free name, which it returns.
fn set_aside(contents: &[u8], path: &Path) -> Result<Option<PathBuf>, upland_formats::Error> {
    if unfinished_rows(contents).is_none() {
        return Ok(None);
    }
    let name = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!(".recovered-{number}."));
        name.push(path.extension().unwrap_or("csv".as_ref()));
        path.with_file_name(name)
    };
    let free = (1..).map(name).find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
    write_atomically(&free, &[], |out| -> Result<(), upland_formats::Error> {
        // One that is damaged may still be mended by hand.
        Ok(match Recording::read(contents) {
            Ok(recording) => recording.write(out),
            Err(_) => out.write_all(contents),
        }?)
    })?;
    Ok(Some(free))
}
