//! Worlds that have no folder of their own yet.

use std::fs;
use std::path::{Path, PathBuf};

use upland_app::formats::{HeightFormat, write_atomically, write_heights};
use upland_app::heightfield::{Heightfield, Layout};
use upland_app::world::settings::CellSize;
use upland_app::world::{Overrides, Settings, World, create_folder};

use super::opening::SETTINGS_FILE;
use super::recovery::{Recovery, has_work};
use super::rewrite::with_changes;
use super::{Document, without_features};
use crate::Error;
use crate::error::in_file;

/// Metres. Roads and brushes need cells of about the first size, so those over the second are refined.
const FINE_CELL: f64 = 2.0;
const COARSE_CELL: f64 = 4.0;

const HEADING: &str = "# An Upland world. Walk in it with `upland FOLDER`, or change it with `upland edit FOLDER`.
# Lengths are metres, angles are degrees, and paths are relative to this file.
format = 1

[terrain]
";

/// What a new world starts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Preset {
    /// Level grass, `metres` along each side.
    Flat { metres: u32 },
    /// An island, `metres` along each side. Each `seed` gives another.
    Generated { metres: u32, seed: u32 },
}

/// Where worlds are kept until they are saved as folders, so that a crash loses no work on them either.
#[derive(Clone, Debug)]
pub struct Drafts(PathBuf);

impl Default for Drafts {
    /// In `upland/drafts`, under the user's folder for programs' data.
    fn default() -> Self {
        Self(dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("upland/drafts"))
    }
}

impl Drafts {
    /// In a folder of your choice, which is made when it is needed.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// A new world.
    ///
    /// # Errors
    ///
    /// If its size is out of range, or it cannot be written.
    pub fn create(&self, preset: Preset) -> Result<Document, Error> {
        fs::create_dir_all(&self.0).map_err(in_file(&self.0))?;
        let folder = tempfile::Builder::new().prefix("untitled-").tempdir_in(&self.0).map_err(in_file(&self.0))?;
        let path = folder.path().join(SETTINGS_FILE);
        let mut overrides = Overrides::default();
        match preset {
            Preset::Flat { metres } => write_flat(folder.path(), metres)?,
            Preset::Generated { metres, seed } => {
                create_folder(folder.path(), seed, metres / COARSE_CELL as u32 + 1)?;
                overrides.refine = Some((COARSE_CELL / FINE_CELL) as u32);
            }
        }
        let document = Document::open_file(path, overrides, true)?;
        _ = folder.keep();
        Ok(document)
    }

    /// A new world that an editor left with unsaved work, if there is one.
    pub fn recover(&self) -> Option<Document> {
        let folders = self.0.read_dir().ok()?.flatten();
        let untitled = folders.filter(|folder| folder.file_name().to_string_lossy().starts_with("untitled-"));
        let mut unsaved = untitled.map(|folder| folder.path().join(SETTINGS_FILE)).filter(|path| has_work(path));
        // One that cannot be opened, as when another editor has it, is left as it is.
        unsaved.find_map(|path| Document::open_file(path, Overrides::default(), true).ok())
    }

    /// A heightmap has the same draft every time, so that work on it is recovered.
    pub(super) fn open_heightmap(&self, heightmap: &Path, overrides: &Overrides) -> Result<Document, Error> {
        let folder =
            self.0.join(format!("heightmap-{:08x}", crc32fast::hash(heightmap.as_os_str().as_encoded_bytes())));
        let path = folder.join(SETTINGS_FILE);
        if has_work(&path) {
            return Document::open_file(path, Overrides::default(), true);
        }
        let lone = World::open(heightmap, overrides)?;
        if lone.provenance().report.is_none() {
            return Err(Error::Pack(heightmap.into()));
        }
        let mut settings = lone.settings().clone();
        let cell = lone.terrain().layout().spacing(0);
        if overrides.refine.is_none() && cell > COARSE_CELL {
            settings.terrain.refine = ((cell / FINE_CELL) as u32).next_power_of_two().min(64);
        }
        settings.terrain.heightmap = name_of(heightmap);
        fs::create_dir_all(&folder).map_err(in_file(&folder))?;
        let recovery = Recovery::open(&path).map_err(|_| Error::InUse(heightmap.into()))?;
        let text = write_settings(&path, &settings, overrides.climate.is_none())?;
        let world = lone.moved_to(&folder, settings)?;
        Document::assemble(path, &text, world, recovery, true)
    }
}

/// A path as `world.toml` spells it.
pub(crate) fn name_of(path: &Path) -> String {
    path.to_string_lossy().replace(r"\\?\UNC\", r"\\").trim_start_matches(r"\\?\").replace('\\', "/")
}

fn write_flat(folder: &Path, metres: u32) -> Result<(), Error> {
    /// The stored heights are few, and refining level ground adds nothing to it.
    const REFINE: u32 = 16;
    const HEIGHTMAP: &str = "height.png";
    let cell = f64::from(REFINE);
    let samples = metres / REFINE + 1;
    let ground = Heightfield::from_fn(Layout::new(samples, samples, [cell; 2])?, |_, _| 0.0)?.into();
    write_atomically(folder.join(HEIGHTMAP), &[], |out| write_heights(&ground, HeightFormat::Png, out))?;

    // Layers and plants are chosen for the hills that it may get, and none grows until it is painted.
    let hills = Heightfield::from_fn(Layout::new(2, 2, [1000.0; 2])?, |column, _| column as f32 * 400.0)?;
    let mut settings = without_features(World::natural(hills.into(), None)?.settings());
    for kind in settings.foliage.iter_mut().filter(|kind| kind.height[1] >= 1.0) {
        kind.grows = upland_app::world::settings::Grows::Areas;
    }
    settings.terrain.heightmap = HEIGHTMAP.into();
    settings.terrain.cell_size = Some(CellSize::Square(cell));
    settings.terrain.height_range = Some([0.0, 400.0]);
    settings.terrain.refine = REFINE;
    let text = with_changes(HEADING, &Settings::default(), &settings)?;
    let path = folder.join(SETTINGS_FILE);
    write_atomically(&path, &[], |out| out.write_all(text.as_bytes()).map_err(in_file(&path)))
}

/// Leaves out what is at its default, and layers that are natural. Returns the text.
fn write_settings(path: &Path, settings: &Settings, has_natural_layers: bool) -> Result<Vec<u8>, Error> {
    let mut usual = Settings::default();
    if has_natural_layers {
        usual.terrain.layers = settings.terrain.layers.clone();
    }
    let text = with_changes(HEADING, &usual, settings)?.into_bytes();
    write_atomically(path, &[], |out| out.write_all(&text).map_err(in_file(path)))?;
    Ok(text)
}
