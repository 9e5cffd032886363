//! Saving, opening and quitting without losing work, and following changes made outside.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{SendError, channel};

use egui::Context;
use nalgebra::Point3;
use upland_app::Stage;
use upland_app::world::Overrides;
use upland_app::world::settings::MapSettings;

use super::Editor;
use crate::document::saving::{is_map, is_model, is_sound};
use crate::document::watcher::{Changed, Watcher};
use crate::tools::{Tool, Workbench};
use crate::ui::Panels;
use crate::ui::browser::Purpose;
use crate::ui::dialogs::Dialog;
use crate::ui::inspector::Section;
use crate::view::Rig;
use crate::{Document, Drafts, Error, Preset, Stamp};

/// Where maps are copied to, in a world's folder.
pub(crate) const MAPS_FOLDER: &str = "maps";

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
            Sequel::Revert => self.revert().map(|()| self.tell("Loaded world.toml. Undo brings back what you had.")),
            Sequel::Open(path) => {
                let title = format!("Opening {}", path.file_name().unwrap_or_default().display());
                return self.load(title, move |drafts| Document::open(path, &Overrides::default(), drafts));
            }
            Sequel::Create(preset) => return self.load("Making the world".into(), move |drafts| drafts.create(preset)),
        };
        if let Err(error) = outcome {
            self.dialog = Some(Dialog::Failure(error.to_string()));
        }
    }

    /// The old document stays until the new one is there.
    fn load(&mut self, title: String, open: impl FnOnce(&Drafts) -> Result<Document, Error> + Send + 'static) {
        let drafts = self.drafts.clone();
        let (sender, opened) = channel();
        std::thread::spawn(move || {
            // If nobody waits for it any more, a draft with no work in it is only litter.
            if let Err(SendError(Ok(mut document))) = sender.send(open(&drafts))
                && !document.is_unsaved()
            {
                document.discard();
            }
        });
        self.dialog = Some(Dialog::Loading { title, opened });
    }

    pub(crate) fn add_map(&mut self, path: &Path) -> Result<(), Error> {
        self.settle();
        let mut maps = self.document().settings().maps.clone();
        let file = self.document().import(path, MAPS_FOLDER)?;
        if maps.iter().all(|map| map.file != file) {
            maps.push(MapSettings::of(file));
            self.set_maps(maps)?;
        }
        self.inspect(Section::Map(self.document().settings().maps.len() - 1));
        Ok(())
    }

    /// Features get other ids, so none stays selected.
    pub(crate) fn set_maps(&mut self, maps: Vec<MapSettings>) -> Result<(), Error> {
        self.bench.document.set_maps(maps)?;
        self.bench.select([]);
        Ok(())
    }

    fn revert(&mut self) -> Result<(), Error> {
        self.bench.document.revert()?;
        self.bench.select([]);
        self.mistake = None;
        Ok(())
    }

    pub(crate) fn switch_to(&mut self, document: Document) {
        self.rig = Rig::opening(document.world());
        std::mem::replace(&mut self.bench, Workbench::new(document)).document.discard();
        self.panels = Panels::default();
        self.staged = None;
        self.mistake = None;
        self.greet();
    }

    /// A model or a sound is placed `at` the cursor, a map is laid, a world is opened, and any other file becomes a stamp.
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
        if is_sound(path) {
            return self.bench.add_sound(path, at);
        }
        if is_map(path) {
            return self.add_map(path);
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
