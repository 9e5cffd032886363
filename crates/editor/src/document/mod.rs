//! A world that is being edited. Knows no window.
//!
//! `history` is undo and redo, `opening` and `drafts` find a world's text, `rewrite` works changes into that text,
//! `saving` and `recovery` write it, `watcher` notices when another program does, and `reopening` reads it again.

pub(crate) mod drafts;
mod history;
mod opening;
mod recovery;
mod reopening;
mod rewrite;
pub(crate) mod saving;
pub(crate) mod tables;
pub(crate) mod watcher;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use upland_app::heightfield::Area;
use upland_app::world::features::{FeatureId, Features, Operation};
use upland_app::world::settings::{Foliage, Layer};
use upland_app::world::{Channel, Overrides, Settings, Strokes, World};

use crate::Error;
pub use drafts::{Drafts, Preset};
pub use history::History;
use history::{Record, State};
use recovery::Recovery;
use rewrite::{Original, Snapshot};

/// A world that is open for editing, with its history and its files.
///
/// Changes show in the [world](Self::world) at once, and gather in an open step until it is
/// [committed](Self::commit). Within a second of each, unsaved work is also on disk beside the world, from where the
/// next [`open`](Self::open) recovers it. Dropping a document leaves that, unless it is
/// [discarded](Self::discard).
#[derive(Debug)]
pub struct Document {
    world: World,
    /// Counts the worlds that it has had.
    generation: u64,
    /// Without features.
    settings: Arc<Settings>,
    history: History,
    /// The state before the open step, if there is one.
    before: Option<State>,
    /// The history's serial for the state that is on disk, if there is one.
    saved: Option<u64>,
    path: PathBuf,
    is_draft: bool,
    overrides: Overrides,
    original: Arc<Original>,
    /// The checksum of the `world.toml` that this work follows from.
    on_disk: u32,
    was_recovered: bool,
    recovery: Recovery,
}

impl Document {
    /// The world as it stands. New [settings](Self::set_settings) or files give another.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world's settings, without its features.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Its `world.toml`.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether it has yet to be [given a folder](Self::save_as).
    pub fn is_draft(&self) -> bool {
        self.is_draft
    }

    /// Whether it was opened with work that an earlier editor had not saved.
    pub fn was_recovered(&self) -> bool {
        self.was_recovered
    }

    /// Whether anything has changed since it was opened or saved.
    pub fn is_unsaved(&self) -> bool {
        self.saved != Some(self.history.serial()) || self.before.as_ref().is_some_and(|state| self.differs_from(state))
    }

    /// The steps so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Sets the bytes that the history may keep.
    pub fn set_history_budget(&mut self, bytes: usize) {
        self.history.set_budget(bytes);
    }

    /// Why unsaved work is not being kept on disk, if it is not.
    pub(crate) fn recovery_failure(&self) -> Option<String> {
        self.recovery.failure()
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation
    }

    /// The same whenever the same steps are in force.
    pub(crate) fn serial(&self) -> u64 {
        self.history.serial()
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Adds, changes or removes features. Returns the feature of each of the operation's steps.
    ///
    /// # Errors
    ///
    /// Those of [`World::apply`]. Nothing then changes.
    pub fn apply(&mut self, operation: Operation) -> Result<Vec<FeatureId>, Error> {
        let old = self.world.features();
        let ids = self.world.apply(operation)?.ids().to_vec();
        let before = self.open_step();
        ids.iter().for_each(|&id| _ = before.features.entry(id).or_insert_with(|| old.get(id).cloned()));
        self.keep();
        Ok(ids)
    }

    /// Puts other strokes in force, which differ from the last only within `changed`. Features are fitted to the new
    /// ground when the step is committed.
    ///
    /// # Errors
    ///
    /// Those of [`World::set_strokes`].
    pub fn set_strokes(&mut self, strokes: Strokes, changed: &[Area]) -> Result<(), Error> {
        self.open_step();
        self.world.set_strokes_within(strokes, changed)?;
        self.keep();
        Ok(())
    }

    /// Changes anything but features, [maps](Self::set_maps) and strokes, which stay. Paint follows a layer or foliage
    /// that gets a new name.
    ///
    /// # Errors
    ///
    /// Those of [`World::with_settings`]. Nothing then changes.
    pub fn set_settings(&mut self, mut settings: Settings) -> Result<(), Error> {
        settings.maps.clone_from(&self.settings.maps);
        self.open_step();
        let mut strokes = self.world.strokes();
        let [old, new] = [&*self.settings, &settings].map(channels);
        if old.len() == new.len() {
            let renamed = old.iter().zip(&new).filter(|(from, to)| !new.contains(from) && !old.contains(to));
            renamed.for_each(|(from, to)| strokes.rename(from, to));
        }
        self.rebuild(settings, &strokes, &self.world.features())?;
        self.keep();
        Ok(())
    }

    /// Ends the open step, and adds it to the history unless it changed nothing.
    ///
    /// # Errors
    ///
    /// If a feature cannot be fitted to sculpted ground, as when a lake would spill. The step is then taken back.
    pub fn commit(&mut self, label: impl Into<String>) -> Result<(), Error> {
        let Some(before) = self.before.take().filter(|before| self.differs_from(before)) else { return Ok(()) };
        let strokes = self.world.strokes();
        if before.settings == self.settings
            && let Err(error) = self.world.refit(&strokes.differences(&before.strokes))
        {
            self.restore(&before)?;
            self.keep();
            return Err(error.into());
        }
        let features = self.world.features();
        let features = before.features.keys().map(|&id| (id, features.get(id).cloned())).collect();
        self.history.push(label.into(), before, State { settings: Arc::clone(&self.settings), strokes, features });
        self.keep();
        Ok(())
    }

    /// Takes back the open step.
    pub fn cancel(&mut self) -> Result<(), Error> {
        if let Some(before) = self.before.take() {
            self.restore(&before)?;
            self.keep();
        }
        Ok(())
    }

    /// [Applies](Self::apply) an operation as a step of its own.
    pub fn perform(&mut self, label: impl Into<String>, operation: Operation) -> Result<Vec<FeatureId>, Error> {
        let ids = self.apply(operation)?;
        self.commit(label).map(|()| ids)
    }

    /// Takes back the open step if there is one, and else the last. Returns false if there is neither.
    ///
    /// # Errors
    ///
    /// If a file that the earlier state needs has gone.
    pub fn undo(&mut self) -> Result<bool, Error> {
        if self.before.as_ref().is_some_and(|before| self.differs_from(before)) {
            return self.cancel().map(|()| true);
        }
        self.history.done().checked_sub(1).map_or(Ok(false), |done| self.go(done))
    }

    /// Makes the last undone step again. Returns false if there is none.
    pub fn redo(&mut self) -> Result<bool, Error> {
        self.go(self.history.done() + 1)
    }

    /// Reads the files that the world names again, and keeps all work.
    pub fn reload_files(&mut self) -> Result<(), Error> {
        self.rebuild(Settings::clone(&self.settings), &self.world.strokes(), &self.world.features())
    }

    /// Crosses one step, either way, so that `done` are in force.
    fn go(&mut self, done: usize) -> Result<bool, Error> {
        let step = done.min(self.history.done());
        let Some(record) = self.history.record_mut(step).cloned() else { return Ok(false) };
        self.cancel()?;
        match record {
            Record::Change { before, after } => self.restore(if done == step { &before } else { &after })?,
            Record::Reopening(other) => {
                let left = self.exchange(other);
                if let Some(record) = self.history.record_mut(step) {
                    *record = Record::Reopening(left);
                }
            }
        }
        self.history.set_done(done);
        self.keep();
        Ok(true)
    }

    fn open_step(&mut self) -> &mut State {
        self.before.get_or_insert_with(|| State {
            settings: Arc::clone(&self.settings),
            strokes: self.world.strokes(),
            features: BTreeMap::new(),
        })
    }

    fn differs_from(&self, state: &State) -> bool {
        let features = self.world.features();
        state.settings != self.settings
            || state.features.iter().any(|(&id, feature)| features.get(id) != feature.as_ref())
            || !state.strokes.differences(&self.world.strokes()).is_empty()
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        let now = self.world.features();
        let steps = state.features.iter().filter_map(|(&id, wanted)| match (now.get(id), wanted.clone()) {
            (Some(_), Some(wanted)) => Some(Operation::Replace(id, wanted)),
            (Some(_), None) => Some(Operation::Remove(id)),
            (None, wanted) => Some(Operation::Restore(id, wanted?)),
        });
        let operation = Operation::Batch(steps.collect());
        if state.settings != self.settings {
            self.rebuild(Settings::clone(&state.settings), &state.strokes, &now)?;
        } else {
            let strokes = state.strokes.resampled(self.world.terrain().layout())?;
            let changed = strokes.differences(&self.world.strokes());
            if !changed.is_empty() {
                self.world.set_strokes_within(strokes, &changed)?;
                self.world.refit(&changed)?;
            }
        }
        if !state.features.is_empty() {
            self.world.apply(operation)?;
        }
        Ok(())
    }

    fn rebuild(&mut self, settings: Settings, strokes: &Strokes, features: &Features) -> Result<(), Error> {
        self.world = self.world.with_settings(settings, strokes, features)?;
        self.settings = Arc::new(without_features(self.world.settings()));
        self.generation += 1;
        Ok(())
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot {
            original: Arc::clone(&self.original),
            settings: Arc::clone(&self.settings),
            features: self.world.features(),
            strokes: self.world.strokes(),
        }
    }

    /// Hands the state to the recovery files.
    fn keep(&self) {
        let is_unsaved = self.before.is_some() || self.saved != Some(self.history.serial());
        self.recovery.keep(is_unsaved.then(|| (self.snapshot(), self.on_disk)));
    }
}

fn without_features(settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    settings.set_features([]);
    settings
}

fn channels(settings: &Settings) -> Vec<Channel> {
    let layers = settings.terrain.layers.iter().map(Layer::name).map(Channel::Layer);
    layers.chain(settings.foliage.iter().map(Foliage::name).map(Channel::Foliage)).collect()
}
