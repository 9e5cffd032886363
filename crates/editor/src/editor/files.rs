//! Saving, opening and quitting without losing work, and following changes made outside.

use std::path::{Path, PathBuf};

use egui::Context;
use nalgebra::Point3;
use upland_app::Stage;
use upland_app::world::Overrides;

use super::Editor;
use crate::document::saving::is_model;
use crate::document::watcher::{Changed, Watcher};
use crate::tools::{Tool, Workbench};
use crate::ui::Panels;
use crate::ui::browser::Purpose;
use crate::ui::dialogs::Dialog;
use crate::view::Rig;
use crate::{Document, Error, Preset, Stamp};

/// What happens to the document once its work is saved or given up.
#[derive(Clone, Debug)]
pub(crate) enum Sequel {
    Quit,
    Revert,
    Open(PathBuf),
    Create(Preset),
}

impl Editor {
    pub(super) fn greet(&mut self) {
        if let Some(warning) = self.document().world().warnings().first() {
            self.tell(format!("Warning: {warning}"));
        }
        if self.document().was_recovered() {
            self.tell("Unsaved work from last time was recovered. File, Revert gives it up.");
            self.dialog = self.document().has_changed_outside().then_some(Dialog::Conflict);
        }
    }

    pub(super) fn check_files(&mut self, context: &Context) {
        // Nothing is swapped under a drag. It is seen to when that ends.
        if self.bench.gesture.is_some() {
            return;
        }
        let changed = self.watcher.as_ref().map_or(Some(Changed::Settings), Watcher::poll);
        if self.watcher.is_none() {
            let context = context.clone();
            self.watcher = Some(Watcher::new(self.document(), move || context.request_repaint()));
        }
        let reloaded = match changed {
            None => return,
            Some(Changed::Named) => {
                self.settle();
                // The features of a map can be made afresh only by opening the world again.
                let has_maps = !self.document().settings().maps.is_empty();
                if has_maps && !self.document().is_unsaved() {
                    self.revert()
                } else {
                    self.bench.document.reload_files()
                }
            }
            Some(Changed::Settings) if !self.document().has_changed_outside() => return self.mistake = None,
            Some(Changed::Settings) => {
                self.settle();
                if self.document().is_unsaved() {
                    return self.dialog = Some(Dialog::Conflict);
                }
                self.revert()
            }
        };
        self.mistake = reloaded.as_ref().err().map(Error::to_string);
        if reloaded.is_ok() {
            self.tell("Reloaded what has changed on disk");
        }
    }

    /// A draft asks for its folder first.
    pub(crate) fn save(&mut self, sequel: Option<Sequel>, stage: &mut Stage) {
        self.settle();
        match self.bench.document.save() {
            Err(Error::NoFolder) => self.browse(Purpose::SaveAs(sequel)),
            Err(Error::ChangedOutside(_)) => self.dialog = Some(Dialog::Conflict),
            Err(error) => self.dialog = Some(Dialog::Failure(format!("The world was not saved.\n{error}"))),
            Ok(()) => self.note_saved(sequel, stage),
        }
    }

    pub(crate) fn save_as(&mut self, folder: &Path, sequel: Option<Sequel>, stage: &mut Stage) -> Result<(), Error> {
        self.settle();
        self.bench.document.save_as(folder)?;
        self.note_saved(sequel, stage);
        Ok(())
    }

    fn note_saved(&mut self, sequel: Option<Sequel>, stage: &mut Stage) {
        self.mistake = None;
        self.tell(format!("Saved {}", self.document().path().display()));
        sequel.into_iter().for_each(|sequel| self.proceed(sequel, stage));
    }

    /// Asks first if work is unsaved.
    pub(crate) fn leave(&mut self, sequel: Sequel, stage: &mut Stage) {
        self.settle();
        match self.document().is_unsaved() {
            true => self.dialog = Some(Dialog::Unsaved(sequel)),
            false => self.proceed(sequel, stage),
        }
    }

    /// Gives up any unsaved work.
    pub(crate) fn proceed(&mut self, sequel: Sequel, stage: &mut Stage) {
        let outcome = match sequel {
            Sequel::Quit => {
                self.is_discarding = true;
                return stage.quit();
            }
            Sequel::Revert => self.revert(),
            Sequel::Open(path) => {
                Document::open(path, &Overrides::default(), &self.drafts).map(|next| self.switch_to(next))
            }
            Sequel::Create(preset) => self.drafts.create(preset).map(|next| self.switch_to(next)),
        };
        if let Err(error) = outcome {
            self.dialog = Some(Dialog::Failure(error.to_string()));
        }
    }

    fn revert(&mut self) -> Result<(), Error> {
        self.bench.document.revert()?;
        self.bench.select([]);
        self.mistake = None;
        Ok(())
    }

    fn switch_to(&mut self, document: Document) {
        self.rig = Rig::opening(document.world());
        std::mem::replace(&mut self.bench, Workbench::new(document)).document.discard();
        self.panels = Panels::default();
        self.staged = None;
        self.mistake = None;
        self.greet();
    }

    /// A model is placed `at` the cursor, a world is opened, and any other file becomes a stamp.
    pub(super) fn take_dropped(
        &mut self,
        path: &Path,
        at: Option<Point3<f64>>,
        stage: &mut Stage,
    ) -> Result<(), Error> {
        if is_model(path) {
            self.panels.library.forget_files();
            return self.bench.add_model(path, at);
        }
        if path.is_dir() || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
            self.leave(Sequel::Open(path.into()), stage);
            return Ok(());
        }
        self.add_stamp(path)
    }

    pub(crate) fn add_stamp(&mut self, path: &Path) -> Result<(), Error> {
        let options = &mut self.bench.options;
        options.stamps.push(Stamp::open(path)?);
        options.stamp = options.stamps.len() - 1;
        self.bench.choose(Tool::Stamp)
    }
}
