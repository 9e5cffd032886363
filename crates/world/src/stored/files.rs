//! The files that a world names, wherever they are kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use upland_formats::{ModelFile, Source, read_draped, read_file, read_model, read_texture};
use upland_mesh::{Image, Model};

use crate::place::Position;
use crate::{Error, Strokes};

#[derive(Default)]
pub(crate) struct Files {
    /// Where to look for a name that has not been read yet.
    pub(crate) folder: Option<PathBuf>,
    /// Files from the command line, under names that do not depend on where they were.
    adopted: BTreeMap<String, PathBuf>,
    /// Files that are at hand, but may not be used.
    pub(crate) offered: BTreeMap<String, Arc<[u8]>>,
    pub(crate) used: BTreeMap<String, Arc<[u8]>>,
    pub(crate) images: BTreeMap<String, Arc<Image>>,
    pub(crate) models: BTreeMap<String, Arc<Model>>,
    /// Every path that was read, and those of them that the world named outside its folder.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) outside: Vec<PathBuf>,
    pub(crate) warnings: Vec<String>,
    /// The time and length of each file of the heightmap, as it was read. It is empty if they are not known.
    pub(crate) heightmap_stamps: Vec<(SystemTime, u64)>,
    pub(crate) heightmap_paths: Vec<PathBuf>,
    /// Strokes that are at hand, and take the place of any that the settings name.
    pub(crate) strokes: Option<Strokes>,
}

impl Files {
    /// One that has read nothing, and looks where this one does.
    pub(crate) fn for_later(&self) -> Self {
        Self { folder: self.folder.clone(), ..Self::default() }
    }

    /// Takes over a model that `other` has read, with any files that it may need.
    pub(crate) fn take_model(&mut self, name: &str, other: &Self) {
        self.models.extend(other.models.get_key_value(name).map(|(name, model)| (name.clone(), Arc::clone(model))));
        self.used.extend(other.used.clone());
    }

    /// A file that was written after `began` may have been read either way, and leaves the stamps unknown.
    pub(crate) fn stamp_heightmap(&mut self, paths: &[PathBuf], began: SystemTime) {
        let stamp = |path: &PathBuf| {
            let file = path.metadata().ok()?;
            Some((file.modified().ok().filter(|&modified| modified <= began)?, file.len()))
        };
        self.heightmap_paths = paths.into();
        self.heightmap_stamps = paths.iter().map(stamp).collect::<Option<_>>().unwrap_or_default();
    }

    pub(crate) fn adopt(&mut self, role: &str, path: &Path) -> String {
        let name = format!("options/{role}");
        self.adopted.insert(name.clone(), path.into());
        name
    }

    /// Where a name leads, for reading it or for a message.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.adopted
            .get(name)
            .cloned()
            .unwrap_or_else(|| self.folder.as_ref().map_or(name.into(), |folder| folder.join(name)))
    }

    pub(crate) fn note_input(&mut self, path: PathBuf) {
        let is_adopted = self.adopted.values().any(|adopted| *adopted == path);
        if let Some(folder) = self.folder.as_ref().filter(|_| !is_adopted) {
            // A path that cannot be followed to its end counts as outside.
            match (path.canonicalize(), folder.join(".").canonicalize()) {
                (Ok(real), Ok(folder)) if real.starts_with(&folder) => {}
                (real, _) => self.outside.push(real.unwrap_or_else(|_| path.clone())),
            }
        }
        self.inputs.push(path);
    }

    pub(crate) fn bytes(&mut self, name: &str) -> Result<Arc<[u8]>, Error> {
        let (path, is_adopted) = (self.path(name), self.adopted.contains_key(name));
        let bytes = match self.used.get(name).or(self.offered.get(name).filter(|_| !is_adopted)) {
            Some(bytes) => Arc::clone(bytes),
            None if self.folder.is_none() && !is_adopted => return Err(Error::NotInWorld.in_file(path)),
            None => {
                let bytes = read_file(&path)?;
                self.note_input(path);
                bytes.into()
            }
        };
        self.used.insert(name.into(), Arc::clone(&bytes));
        Ok(bytes)
    }

    /// Reads a file that may be large, and that no pack takes in.
    pub(crate) fn stream<T>(&mut self, name: &str, read: impl FnOnce(&Source) -> Result<T, Error>) -> Result<T, Error> {
        let path = self.path(name);
        let found = match self.offered.get(name) {
            Some(bytes) => read(&Source::from_bytes(bytes)),
            None if self.folder.is_none() && !Path::new(name).is_absolute() => Err(Error::NotInWorld),
            None => {
                let source = Source::open(&path)?;
                self.note_input(path.clone());
                read(&source)
            }
        };
        found.map_err(|error| error.in_file(path))
    }

    /// Reads a picture that covers the whole map, or that says where it lies.
    pub(crate) fn load_draped(&mut self, name: &str, position: &Position) -> Result<(), Error> {
        if !self.images.contains_key(name) {
            let image =
                read_draped(&self.bytes(name)?, position.get()).map_err(|error| error.in_file(self.path(name)))?;
            self.images.insert(name.into(), Arc::new(image));
        }
        Ok(())
    }

    pub(crate) fn load_image(&mut self, name: &str) -> Result<(), Error> {
        if !self.images.contains_key(name) {
            let image = read_texture(&self.bytes(name)?).map_err(|error| error.in_file(self.path(name)))?;
            self.images.insert(name.into(), Arc::new(image));
        }
        Ok(())
    }

    pub(crate) fn load_model(&mut self, name: &str) -> Result<(), Error> {
        if self.models.contains_key(name) {
            return Ok(());
        }
        let (bytes, path, folder) =
            (self.bytes(name)?, self.path(name), name.rfind('/').map_or("", |end| &name[..=end]));
        let mut failure = None;
        let read = read_model(&bytes, &mut |part| match self.bytes(&format!("{folder}{}", part.replace('\\', "/"))) {
            Ok(bytes) => Ok(bytes.to_vec()),
            Err(error) => Err(std::io::Error::other(failure.insert(error).to_string()).into()),
        });
        let ModelFile { model, ignored_extensions: ignored, .. } =
            read.map_err(|error| failure.unwrap_or_else(|| error.in_file(&path).into()))?;
        if model.parts.iter().all(|part| part.geometry.triangles().is_empty()) {
            return Err(
                Error::Setting { name: "a model", expected: "made of triangles", value: "empty".into() }.in_file(path)
            );
        }
        let warning = |extension: String| {
            format!("{} uses the extension {}, which is ignored", path.display(), extension.escape_debug())
        };
        self.warnings.extend(ignored.into_iter().map(warning));
        self.models.insert(name.into(), Arc::new(model));
        Ok(())
    }
}
