//! Saving a document, where it is or as a new folder, and taking files into it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use upland_app::formats::{read_file, read_model, write_atomically};
use upland_app::world::{Settings, StrokeFile};

use super::Document;
use super::drafts::name_of;
use super::opening::SETTINGS_FILE;
use super::recovery::Recovery;
use crate::Error;
use crate::error::in_file;

pub(super) const STROKES_FOLDER: &str = "strokes";

impl Document {
    /// Writes what has changed: new tiles of strokes, and then `world.toml`, which puts them in force all at once.
    /// An open step is committed first.
    ///
    /// # Errors
    ///
    /// If it is a draft, another program has [changed the file](Self::has_changed_outside), or a file cannot be
    /// written. The world on disk is then as it was.
    pub fn save(&mut self) -> Result<(), Error> {
        self.commit("Change")?;
        if self.is_draft {
            return Err(Error::NoFolder);
        }
        if self.has_changed_outside() {
            return Err(Error::ChangedOutside(self.path.clone()));
        }
        let files = self.world.strokes().files()?;
        let folder = self.folder().join(STROKES_FOLDER);
        let text = self.snapshot().text(write_strokes(&files, &folder)?)?;
        if !fs::read(&self.path).is_ok_and(|old| old == text.as_bytes()) {
            self.recovery.begin_save(crc32fast::hash(text.as_bytes()));
            write_atomically(&self.path, &[], |out| out.write_all(text.as_bytes()).map_err(in_file(&self.path)))?;
        }
        self.note_saved(&text);
        if !self.shares_strokes() {
            remove_other_strokes(&files, &folder);
            // This removes it only if it is empty.
            _ = fs::remove_dir(folder);
        }
        Ok(())
    }

    /// Writes it as a new folder, with the files that it uses from its old one, and goes on there. A draft also takes
    /// a copy of its heightmap. The folder appears whole or not at all.
    ///
    /// # Errors
    ///
    /// If `folder` is there and not empty, or cannot be written.
    pub fn save_as(&mut self, folder: impl AsRef<Path>) -> Result<(), Error> {
        self.commit("Change")?;
        let folder = std::path::absolute(&folder).map_err(in_file(&folder))?;
        if folder.exists() && !folder.read_dir().is_ok_and(|mut files| files.next().is_none()) {
            return Err(Error::Exists(folder));
        }
        let parent = folder.parent().unwrap_or(&folder);
        fs::create_dir_all(parent).map_err(in_file(parent))?;
        let staging = tempfile::Builder::new().prefix(".upland-").tempdir_in(parent).map_err(in_file(parent))?;
        // A temporary folder is private to its user, and one made inside it is not.
        let partial = staging.path().join("partial");
        fs::create_dir(&partial).map_err(in_file(&partial))?;

        let settings = self.copy_files(&partial)?;
        let mut snapshot = self.snapshot();
        snapshot.settings = settings.clone().into();
        let text = snapshot.text(write_strokes(&snapshot.strokes.files()?, &partial.join(STROKES_FOLDER))?)?;
        let path = partial.join(SETTINGS_FILE);
        write_atomically(&path, &[], |out| out.write_all(text.as_bytes()).map_err(in_file(&path)))?;
        _ = fs::remove_dir(&folder);
        fs::rename(&partial, &folder).map_err(in_file(&folder))?;
        let path = folder.join(SETTINGS_FILE);
        let moved = self.world.moved_to(&folder, settings.clone()).map_err(Error::from);
        let (world, recovery) = moved
            .and_then(|world| Ok((world, Recovery::open(&path)?)))
            .inspect_err(|_| _ = fs::remove_dir_all(&folder))?;

        self.recovery.clear();
        self.recovery = recovery;
        if std::mem::take(&mut self.is_draft) {
            _ = fs::remove_dir_all(self.folder());
        }
        self.history.rename_files(&self.settings, &settings);
        self.settings = settings.into();
        self.world = world;
        self.generation += 1;
        self.path = path;
        self.note_saved(&text);
        Ok(())
    }

    /// The name by which `world.toml` can refer to a file. One from outside the world's folder is first copied into
    /// its `subfolder`, and a glTF model's buffers and pictures come with it.
    ///
    /// # Errors
    ///
    /// If it cannot be read or copied.
    pub fn import(&self, path: impl AsRef<Path>, subfolder: &str) -> Result<String, Error> {
        let path = dunce::canonicalize(&path).map_err(in_file(&path))?;
        let own = dunce::canonicalize(self.folder()).map_err(in_file(self.folder()))?;
        if let Ok(inside) = path.strip_prefix(own) {
            return Ok(name_of(inside));
        }
        let bytes = read_file(&path)?;
        let mut files = Vec::new();
        if is_model(&path) {
            read_model(&bytes, &mut |part| {
                let bytes = read_file(path.with_file_name("").join(part))?;
                files.push((part.to_owned(), bytes.clone()));
                Ok(bytes)
            })
            .map_err(|error| error.in_file(&path))?;
        }
        files.push((name_of(path.file_name().unwrap_or_default().as_ref()), bytes));
        self.add_files(subfolder, &files)
    }

    /// Writes files side by side in `subfolder`, or in a numbered one if others have their names there. Returns the
    /// name of the last.
    pub(crate) fn add_files(&self, subfolder: &str, files: &[(String, Vec<u8>)]) -> Result<String, Error> {
        let stays_inside = |name: &str| {
            Path::new(name)
                .components()
                .all(|part| matches!(part, std::path::Component::Normal(_) | std::path::Component::CurDir))
        };
        if let Some((name, _)) = files.iter().find(|(name, _)| !stays_inside(name)) {
            return Err(Error::Value(format!(
                "the model needs {name}, from outside its folder: export it as one .glb"
            )));
        }
        let is_free = |folder: &String| {
            files.iter().all(|(name, bytes)| {
                fs::read(self.folder().join(folder).join(name)).ok().is_none_or(|old| old == *bytes)
            })
        };
        let numbered = (2..).map(|number| format!("{subfolder}/{number}"));
        let folder = std::iter::once(subfolder.to_owned()).chain(numbered).find(is_free).unwrap_or_default();
        for (name, bytes) in files {
            write_new(&self.folder().join(&folder).join(name), bytes)?;
        }
        Ok(format!("{folder}/{}", files.last().map_or("", |(name, _)| name)))
    }

    fn note_saved(&mut self, text: &str) {
        self.on_disk = crc32fast::hash(text.as_bytes());
        self.saved = Some(self.history.serial());
        self.recovery.clear();
    }

    /// Whether another world in its folder, such as a copy kept as a backup, may name tiles that this one does not.
    fn shares_strokes(&self) -> bool {
        let others = self.folder().read_dir().into_iter().flatten().flatten().map(|file| file.path());
        let is_world = |path: &PathBuf| path.to_string_lossy().to_lowercase().contains(".toml") && path.is_file();
        let mut texts =
            others.filter(|path| *path != self.path && is_world(path)).filter_map(|path| fs::read(path).ok());
        texts.any(|text| String::from_utf8_lossy(&text).contains(&format!("{STROKES_FOLDER}/index-")))
    }

    /// Copies the files that it uses into `target`. Returns the settings that find them there.
    fn copy_files(&self, target: &Path) -> Result<Settings, Error> {
        let mut settings = Settings::clone(&self.settings);
        let heightmap = self.folder().join(&settings.terrain.heightmap);
        let is_outside = |name: &str| Path::new(name).is_absolute() || name.contains("..");
        let takes_heightmap = is_outside(&settings.terrain.heightmap)
            && (self.is_draft || !Path::new(&settings.terrain.heightmap).is_absolute());
        if takes_heightmap {
            settings.terrain.heightmap = name_of(heightmap.file_name().unwrap_or_default().as_ref());
            // Those that were copied into its own folder keep their names.
            for map in settings.maps.iter_mut().filter(|map| is_outside(&map.file)) {
                let path = self.folder().join(&map.file);
                map.file = path.strip_prefix(heightmap.with_file_name("")).map_or(map.file.clone(), name_of);
            }
        }
        let is_stroke = |path: &Path| path.file_name().is_some_and(|name| StrokeFile::is_name(&name.to_string_lossy()));
        for input in
            self.world.all_inputs().iter().filter(|path| **path != self.path && path.is_file() && !is_stroke(path))
        {
            let inside = input.strip_prefix(self.folder()).ok().filter(|name| !name.starts_with(".."));
            let beside_heightmap = input.strip_prefix(heightmap.with_file_name("")).ok().filter(|_| takes_heightmap);
            if let Some(name) = inside.or(beside_heightmap) {
                let copy = target.join(name);
                fs::create_dir_all(copy.with_file_name("")).map_err(in_file(&copy))?;
                let mut source = fs::File::open(input).map_err(in_file(input))?;
                write_atomically(&copy, &[], |out| std::io::copy(&mut source, out).map_err(in_file(input)))?;
            }
        }
        Ok(settings)
    }
}

pub(crate) fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|extension| ["glb", "gltf"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(crate) fn is_sound(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["ogg", "oga", "wav"].iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

pub(crate) fn is_map(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    [".pbf", ".osm", ".osm.gz", ".geojson", ".json", ".gpx"].iter().any(|ending| name.ends_with(ending))
}

fn write_new(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if path.metadata().is_ok_and(|file| file.len() == bytes.len() as u64) {
        return Ok(());
    }
    fs::create_dir_all(path.with_file_name("")).map_err(in_file(path))?;
    write_atomically(path, &[], |out| out.write_all(bytes).map_err(in_file(path)))
}

/// Writes those that `folder` lacks. Returns the name of their index, from the folder above.
pub(super) fn write_strokes(files: &[StrokeFile], folder: &Path) -> Result<Option<String>, Error> {
    files.iter().try_for_each(|file| write_new(&folder.join(&file.name), &file.bytes))?;
    let folder = folder.file_name().unwrap_or_default().to_string_lossy();
    Ok(files.last().map(|index| format!("{folder}/{}", index.name)))
}

/// One that cannot be removed is only litter.
pub(super) fn remove_other_strokes(kept: &[StrokeFile], folder: &Path) {
    let kept: HashSet<&str> = kept.iter().map(|file| file.name.as_str()).collect();
    for file in folder.read_dir().into_iter().flatten().flatten() {
        let name = file.file_name().to_string_lossy().into_owned();
        if StrokeFile::is_name(&name) && !kept.contains(name.as_str()) {
            _ = fs::remove_file(file.path());
        }
    }
}
