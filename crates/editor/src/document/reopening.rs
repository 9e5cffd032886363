//! Steps that open the world afresh: from its file, or with other maps.
//!
//! Features then get new ids, so such a step cannot be told as changes to them. It keeps the whole of the other world
//! instead, and undo and redo swap the two.

use std::sync::Arc;

use upland_app::formats::read_file;
use upland_app::world::settings::MapSettings;
use upland_app::world::{Overrides, Settings, World};

use super::opening::open_text;
use super::rewrite::{Original, with_changes};
use super::saving::write_strokes;
use super::{Document, without_features};
use crate::Error;
use crate::error::in_file;

/// A world that is not the one in hand, as it was left.
#[derive(Clone, Debug)]
pub(super) struct SetAside {
    world: World,
    settings: Arc<Settings>,
    original: Arc<Original>,
}

impl SetAside {
    fn open(document: &Document, text: &[u8], overrides: &Overrides) -> Result<Self, Error> {
        let world = open_text(&document.path, text, overrides)?;
        let original = Arc::new(Original::new(text, &world)?);
        Ok(Self { settings: Arc::new(without_features(world.settings())), world, original })
    }

    /// Roughly what it holds: the heights that are in memory, and as much again as a view loads.
    pub(super) fn bytes(&self) -> usize {
        const MOST_SAMPLES_IN_MEMORY: usize = 32 << 20;
        const TILES: usize = 24 << 20;
        let cells = self.world.terrain().layout().cells().map(|cells| (cells / self.settings.terrain.refine) as usize);
        (cells[0] * cells[1]).min(MOST_SAMPLES_IN_MEMORY) * size_of::<f32>() + TILES
    }
}

impl Document {
    /// Takes the world as it is on disk. This is a step like any other, so undo brings back what was unsaved.
    ///
    /// # Errors
    ///
    /// Those of [`World::open`]. Nothing then changes.
    pub fn revert(&mut self) -> Result<(), Error> {
        let text = read_file(&self.path)?;
        let opened = SetAside::open(self, &text, &self.overrides)?;
        self.commit("Change")?;
        self.go_on_in(opened, "Load world.toml");
        self.saved = Some(self.history.serial());
        self.on_disk = crc32fast::hash(&text);
        self.was_recovered = false;
        self.recovery.clear();
        Ok(())
    }

    /// Lays other maps on the world, as a step of its own. What has been changed by hand stays.
    ///
    /// # Errors
    ///
    /// Those of [`World::open`], such as that the world's place on Earth is not known. Nothing then changes.
    pub fn set_maps(&mut self, mut maps: Vec<MapSettings>) -> Result<(), Error> {
        self.commit("Change")?;
        // Lakes may rest on strokes that have not been saved.
        let folder = tempfile::Builder::new().prefix(".upland-").tempdir_in(self.folder());
        let folder = folder.map_err(in_file(self.folder()))?;
        let text = self.snapshot().text(write_strokes(&self.world.strokes().files()?, folder.path())?)?;
        let written = Settings::from_toml(text.as_bytes())?;
        for (shown, written) in self.settings.maps.iter().zip(&written.maps) {
            let taken_over = written.hide.iter().filter(|element| !shown.hide.contains(element));
            if let Some(map) = maps.iter_mut().find(|map| map.file == shown.file) {
                map.hide.extend(taken_over.cloned());
            }
        }
        let mut wanted = written.clone();
        wanted.maps = maps;
        let text = with_changes(&text, &written, &wanted)?;
        // The text has these by now.
        let mut overrides = self.overrides.clone();
        overrides.maps.clear();
        overrides.refine = None;
        self.go_on_in(SetAside::open(self, text.as_bytes(), &overrides)?, "Change the maps");
        self.keep();
        Ok(())
    }

    fn go_on_in(&mut self, opened: SetAside, label: &str) {
        let old = self.exchange(opened);
        self.history.push_reopening(label.into(), old);
    }

    /// Returns the world that was in hand.
    pub(super) fn exchange(&mut self, other: SetAside) -> SetAside {
        self.generation += 1;
        SetAside {
            world: std::mem::replace(&mut self.world, other.world),
            settings: std::mem::replace(&mut self.settings, other.settings),
            original: std::mem::replace(&mut self.original, other.original),
        }
    }
}
