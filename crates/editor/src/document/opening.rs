//! Opening a document, and opening it again.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use upland_app::formats::read_file;
use upland_app::world::{Overrides, Settings, World};

use super::recovery::Recovery;
use super::rewrite::Original;
use super::{Document, Drafts, History, without_features};
use crate::Error;
use crate::error::in_file;

pub(super) const SETTINGS_FILE: &str = "world.toml";

impl Document {
    /// Opens a `world.toml` or its folder, with any work that an earlier editor left unsaved. A lone heightmap or a
    /// folder of tiles becomes one of the `drafts`, refined to cells of about 2 m if its own are over 4 m.
    ///
    /// # Errors
    ///
    /// Those of [`World::open`]; or it is a pack, another editor has it open, or `overrides` name art.
    pub fn open(path: impl AsRef<Path>, overrides: &Overrides, drafts: &Drafts) -> Result<Self, Error> {
        let art = [&overrides.texture, &overrides.tree_texture, &overrides.trees];
        if art.iter().any(|path| path.is_some()) || overrides.tree_density.is_some() {
            return Err(Error::ArtOverride);
        }
        let path = path.as_ref();
        let inner = path.join(SETTINGS_FILE);
        let path = if inner.exists() { &inner } else { path };
        let path = dunce::canonicalize(path).map_err(in_file(path))?;
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "upland" => Err(Error::Pack(path)),
            "toml" if overrides.climate.is_some() => Err(Error::ArtOverride),
            "toml" => Self::open_file(path, overrides.clone(), false),
            _ => drafts.open_heightmap(&path, overrides),
        }
    }

    pub(super) fn open_file(path: PathBuf, overrides: Overrides, is_draft: bool) -> Result<Self, Error> {
        let saved = read_file(&path)?;
        let recovery = Recovery::open(&path)?;
        let on_disk = crc32fast::hash(&saved);
        let left_over = recovery.left_over(on_disk);
        let was_recovered = left_over.is_some();
        let (text, on_disk) = left_over.unwrap_or((saved, on_disk));
        let world = open_text(&path, &text, &overrides).map_err(|error| match was_recovered {
            true => Error::Recovery { work: recovery.work_path(), cause: Box::new(error) },
            false => error.into(),
        })?;
        let document = Self::assemble(path, &text, world, recovery, is_draft)?;
        Ok(Self { overrides, on_disk, was_recovered, saved: (!was_recovered).then_some(0), ..document })
    }

    /// `world` is what `text` gives, and `path` holds that.
    pub(super) fn assemble(
        path: PathBuf,
        text: &[u8],
        world: World,
        recovery: Recovery,
        is_draft: bool,
    ) -> Result<Self, Error> {
        Ok(Self {
            original: Arc::new(Original::new(text, &world)?),
            settings: Arc::new(without_features(world.settings())),
            world,
            generation: 0,
            history: History::new(),
            before: None,
            saved: Some(0),
            path,
            is_draft,
            overrides: Overrides::default(),
            on_disk: crc32fast::hash(text),
            was_recovered: false,
            recovery,
        })
    }

    /// Whether another program has changed its `world.toml` since that was opened or saved. One that has gone has not.
    pub fn has_changed_outside(&self) -> bool {
        fs::read(&self.path).is_ok_and(|bytes| crc32fast::hash(&bytes) != self.on_disk)
    }

    /// Lets the next save replace what another program has written.
    pub fn overrule_outside_change(&mut self) {
        self.on_disk = fs::read(&self.path).map_or(self.on_disk, |bytes| crc32fast::hash(&bytes));
        self.saved = None;
        self.keep();
    }

    /// Gives up any unsaved work, so that no later editor recovers it. A draft goes altogether. Call it last of all.
    pub fn discard(&mut self) {
        self.recovery.clear();
        if self.is_draft {
            // What cannot be removed is only litter.
            _ = fs::remove_dir_all(self.folder());
        }
    }
}

/// A map that `overrides` add is left out if a save has listed it since.
pub(super) fn open_text(path: &Path, text: &[u8], overrides: &Overrides) -> Result<World, upland_app::world::Error> {
    let mut overrides = overrides.clone();
    if !overrides.maps.is_empty()
        && let Ok(written) = Settings::from_toml(text)
    {
        let listed: Vec<_> =
            written.maps.iter().flat_map(|map| dunce::canonicalize(path.with_file_name("").join(&map.file))).collect();
        overrides.maps.retain(|map| !dunce::canonicalize(&map.file).is_ok_and(|file| listed.contains(&file)));
    }
    World::open_text(path, text, &overrides)
}
