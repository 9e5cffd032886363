//! Another world from one that is open, with other settings or in another folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use upland_features::{Features, Operation};

use crate::stored::files::Files;
use crate::{Error, Overrides, Settings, Strokes, World};

impl World {
    /// As [`open`](Self::open) would if the `world.toml` at `path` held `text`.
    pub fn open_text(path: impl AsRef<Path>, text: &[u8], overrides: &Overrides) -> Result<Self, Error> {
        overrides.check()?;
        let path = path.as_ref();
        let mut files = Files::default();
        files.inputs.push(path.into());
        files.folder = Some(path.parent().unwrap_or(path).into());
        Self::from_toml(text, files, overrides).map_err(|error| error.in_file(path))
    }

    /// A new world in the same folder. It has these strokes and features in place of any that `settings` name, and
    /// the features keep their ids. Files are read again, but the heightmap only if it or its keys have changed.
    /// It must have the same `maps`, whose features are among those given.
    ///
    /// # Errors
    ///
    /// Those of [`open`](Self::open) and [`apply`](Self::apply); or it has maps, and the heightmap's keys have changed.
    pub fn with_settings(&self, settings: Settings, strokes: &Strokes, features: &Features) -> Result<Self, Error> {
        let mut files = self.0.files.for_later();
        files.stamp_heightmap(&self.0.files.heightmap_paths, SystemTime::now());
        let [old, new] = [&self.settings().terrain, &settings.terrain]
            .map(|terrain| (&terrain.heightmap, terrain.options(), terrain.resolution, &terrain.crop));
        if old != new && !settings.maps.is_empty() {
            let expected = "changed in world.toml while there are maps, which must be laid on it afresh";
            return Err(Error::Setting { name: "the heightmap", expected, value: "changed here".into() });
        }
        let is_same = old == new && files.heightmap_stamps == self.0.files.heightmap_stamps;
        self.rebuilt(settings, files, is_same, strokes, features)
    }

    /// The same heights, strokes and features, with `settings` whose files are in another `folder`. Their heightmap
    /// is not read: it must be this world's, or a copy of it.
    ///
    /// # Errors
    ///
    /// Those of [`with_settings`](Self::with_settings).
    pub fn moved_to(&self, folder: impl AsRef<Path>, settings: Settings) -> Result<Self, Error> {
        let mut files = Files::default();
        files.folder = Some(folder.as_ref().into());
        let old_name = &self.settings().terrain.heightmap;
        let from = self.0.files.path(old_name).with_file_name("");
        let to = files.path(&settings.terrain.heightmap).with_file_name("");
        let moved = |path: &PathBuf| match path.strip_prefix(&from) {
            Ok(name) if !old_name.is_empty() => to.join(name),
            _ => path.clone(),
        };
        files.stamp_heightmap(&self.0.files.heightmap_paths.iter().map(moved).collect::<Vec<_>>(), SystemTime::now());
        self.rebuilt(settings, files, true, &self.strokes(), &self.features())
    }

    /// Its [`inputs`](Self::inputs), and the files that [operations](Self::apply) have named since it was opened.
    pub fn all_inputs(&self) -> Vec<PathBuf> {
        [self.inputs(), &self.0.document.later_files().inputs].concat()
    }

    fn rebuilt(
        &self,
        mut settings: Settings,
        mut files: Files,
        keeps_heights: bool,
        strokes: &Strokes,
        features: &Features,
    ) -> Result<Self, Error> {
        settings.set_features([]);
        settings.check_without_features()?;
        let maps = settings.maps.clone();
        let (source, provenance) = if keeps_heights {
            // They have been laid on these heights already.
            settings.maps.drain(..).for_each(|map| files.note_input(files.path(&map.file)));
            files.heightmap_paths.clone().into_iter().for_each(|path| files.note_input(path));
            (self.0.source.unedited(), self.0.provenance.clone())
        } else {
            crate::world::read_heights(&settings, &mut files)?
        };
        files.strokes = Some(strokes.clone());
        let mut world = Self::assemble(settings, None, source, provenance, files, &Overrides::default())?;
        let contents = Arc::get_mut(&mut world.0).expect("it has just been made");
        contents.settings.maps = maps;
        contents.mapped = self.0.mapped.clone();
        contents.listed_features = self.0.listed_features;
        let own = world.features();
        let removed = own.iter().map(|(id, _)| Operation::Remove(id));
        let restored = features.iter().map(|(id, feature)| Operation::Restore(id, feature.clone()));
        world.apply(Operation::Batch(removed.chain(restored).collect()))?;
        Ok(world)
    }
}
