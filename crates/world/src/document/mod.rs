//! A world's features as they stand, and the one way in which they change.
//!
//! Whatever is made from the ground has the terrain's revision in its key, and so follows by area without being
//! told. Whatever keeps something for each feature asks [which have changed](World::changed_since).

pub(crate) mod areas;
mod beds;
mod changes;
pub(crate) mod opening;
pub(crate) mod placed;
mod rebuilding;
mod reload;
pub(crate) mod restoring;
mod warnings;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard};

use upland_features::{Change, Feature, FeatureId, Features, Operation};
use upland_heightfield::{Area, Shaper, Shaping, Terrain, Tile, WaterSurface, Waters};
use upland_mesh::Model;

use crate::stored::files::Files;
use crate::{Error, Settings, Strokes, World};
use changes::ChangeLog;

pub(crate) struct Document {
    /// The ground with its strokes, to which features are fitted.
    bare: Shaping,
    /// The same, shaped by them.
    shaped: Shaping,
    state: RwLock<State>,
    /// A saved game holds only what differs from these.
    opened: GroundLayers,
    /// Held throughout a change, so that readers wait only for its result to be swapped in.
    writer: Mutex<()>,
    /// Those that operations have named since the world was opened.
    later_files: Mutex<Files>,
}

struct State {
    layers: GroundLayers,
    log: ChangeLog,
}

/// All that lies over the refined survey, in the order in which it is laid.
#[derive(Clone)]
struct GroundLayers {
    strokes: Strokes,
    features: Features,
}

impl Shaper for GroundLayers {
    fn shape(&self, tile: &Tile) -> Result<Option<Tile>, upland_heightfield::Error> {
        let sculpted = self.strokes.shape(tile)?;
        Ok(self.features.shape(sculpted.as_ref().unwrap_or(tile))?.or(sculpted))
    }
}

impl Document {
    pub(crate) fn terrain(&self) -> &Terrain {
        self.shaped.terrain()
    }

    pub(crate) fn bare_terrain(&self) -> &Terrain {
        self.bare.terrain()
    }

    pub(crate) fn features(&self) -> Features {
        self.state().layers.features.clone()
    }

    pub(crate) fn strokes(&self) -> Strokes {
        self.state().layers.strokes.clone()
    }

    pub(crate) fn later_files(&self) -> MutexGuard<'_, Files> {
        self.later_files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn state(&self) -> RwLockReadGuard<'_, State> {
        self.state.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Every change to the features goes through here. If `change` fails, nothing changes.
    fn change(&self, change: impl FnOnce(&mut Features) -> Result<Change, Error>) -> Result<Change, Error> {
        let _writer = self.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let mut layers = self.state().layers.clone();
        let change = change(&mut layers.features)?;
        self.commit(layers, change.ids(), change.ground_areas());
        Ok(change)
    }

    fn commit(&self, layers: GroundLayers, ids: &[FeatureId], ground: &[Area]) {
        let cell = self.terrain().layout().spacing(0);
        let standing = changes::standing_in(&layers.features, ground.iter().map(|area| area.grown(cell)));
        // In this order, nothing can be made from the old features and kept under a new revision.
        self.state.write().unwrap_or_else(PoisonError::into_inner).layers = layers.clone();
        if !ground.is_empty() {
            self.shaped.replace(Arc::new(layers), ground);
        }
        self.state.write().unwrap_or_else(PoisonError::into_inner).log.record(ids.iter().copied().chain(standing));
    }
}

impl World {
    /// Its features as they stand. It costs next to nothing, and does not see later operations.
    pub fn features(&self) -> Features {
        self.0.document.features()
    }

    /// Adds, changes or removes features, in this world and all its clones. The ground, plants, colliders, routes
    /// and the picture follow, in the areas that it touched alone.
    ///
    /// ```
    /// use upland_heightfield::{Heightfield, Layout};
    /// use upland_world::World;
    /// use upland_world::features::{Operation, Road};
    ///
    /// let hillside = Heightfield::from_fn(Layout::new(257, 257, [1.0; 2])?, |_, z| z as f32 * 0.25)?;
    /// let world = World::natural(hillside.into(), None)?;
    /// let change = world.apply(Operation::add(Road::through([[20.0, 100.0], [230.0, 100.0]])))?;
    /// assert_eq!(world.terrain().height_at(128.0, 102.0)?, Some(25.0));
    ///
    /// world.apply(change.into_undo())?;
    /// assert_eq!(world.terrain().height_at(128.0, 102.0)?, Some(25.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`Features::apply`]; or it names a model or a sound that cannot be read, or a layer or a kind of foliage that the
    /// world lacks. Nothing then changes.
    pub fn apply(&self, operation: Operation) -> Result<Change, Error> {
        self.0.document.change(|features| {
            let change = features.apply(operation)?;
            for feature in change.ids().iter().filter_map(|&id| features.get(id)) {
                areas::check_names(self.settings(), feature).map_err(|(_, error)| error)?;
                self.load_files_of(feature)?;
                placed::check_animation(feature, |name| self.loaded_model(name))?;
            }
            Ok(change)
        })
    }

    /// Reads the model or the sound that a new feature names, unless that is at hand.
    fn load_files_of(&self, feature: &Feature) -> Result<(), Error> {
        if let Some(name) = feature.model_file().filter(|name| self.model(name).is_none()) {
            self.0.document.later_files().load_model(name)?;
        }
        if let Some(name) = feature.sound_file().filter(|name| !self.0.files.used.contains_key(*name)) {
            self.0.document.later_files().load_sound(name)?;
        }
        Ok(())
    }

    /// What has been sculpted, painted and planted by hand. It costs next to nothing, and does not see later changes.
    pub fn strokes(&self) -> Strokes {
        self.0.document.strokes()
    }

    /// Puts other strokes in force, in this world and all its clones, and fits its features to them.
    ///
    /// # Errors
    ///
    /// Those of [`set_strokes_within`](Self::set_strokes_within) and [`refit`](Self::refit). Nothing then changes.
    pub fn set_strokes(&self, strokes: Strokes) -> Result<(), Error> {
        let old = self.strokes();
        let changed = strokes.differences(&old);
        self.set_strokes_within(strokes, &changed)?;
        self.refit(&changed).map(drop).or_else(|error| self.set_strokes_within(old, &changed).and(Err(error)))
    }

    /// The quick half of that, for a brush in motion. `strokes` must agree with the last outside the `changed` areas.
    /// Features keep their heights until they are [refitted](Self::refit).
    ///
    /// # Errors
    ///
    /// If they lie on other samples than its ground, or take over 2 GiB.
    pub fn set_strokes_within(&self, strokes: Strokes, changed: &[Area]) -> Result<(), Error> {
        if strokes.layout() != self.terrain().layout() {
            return Err(Error::OtherMap);
        }
        strokes.check_size()?;
        let document = &self.0.document;
        let _writer = document.writer.lock().unwrap_or_else(PoisonError::into_inner);
        document.bare.replace(Arc::new(strokes.clone()), changed);
        document.commit(GroundLayers { strokes, features: document.features() }, &[], changed);
        Ok(())
    }

    /// Fits the features again to ground that [strokes](Self::set_strokes_within) have changed.
    ///
    /// # Errors
    ///
    /// Those of [`Features::refit`]. The features then stay as they were.
    pub fn refit(&self, changed: &[Area]) -> Result<Change, Error> {
        self.0.document.change(|features| Ok(features.refit(changed)?))
    }

    /// The ground with its strokes, but without its features or its edits.
    pub fn bare_terrain(&self) -> &Terrain {
        self.0.document.bare_terrain()
    }

    /// 1 as it was opened, and greater after each change to its features or strokes.
    pub fn revision(&self) -> u64 {
        self.0.document.state().log.revision()
    }

    /// The features that have been added, replaced or removed since a [revision](Self::revision), and the props,
    /// lamps, markers and rows whose ground has moved, in order. Since 0, it is all that there are.
    pub fn changed_since(&self, revision: u64) -> Vec<FeatureId> {
        match revision {
            0 => self.features().iter().map(|(id, _)| id).collect(),
            _ => self.0.document.state().log.since(revision),
        }
    }

    /// Its [settings](Self::settings), listing the features as they stand. Those of its maps are left to
    /// the maps, unless they have been [taken over](Self::map_element).
    pub fn current_settings(&self) -> Settings {
        let mut settings = self.settings().clone();
        let changed = self.changed_map_elements();
        let features = self.features();
        let own = features.iter().filter(|(id, _)| !self.is_mapped(*id, &changed));
        settings.set_features(own.map(|(_, feature)| feature.clone()));
        changed.iter().for_each(|element| settings.maps[element.map].hide.push(element.id.clone()));
        settings
    }

    /// A model that the settings or an [operation](Self::apply) has named.
    pub fn loaded_model(&self, name: &str) -> Option<Arc<Model>> {
        self.model(name).cloned().or_else(|| self.0.document.later_files().models.get(name).cloned())
    }

    /// The sea, lake or river at `(x, z)`; `None` where it is dry, off the map, or over a hole.
    pub fn water_at(&self, x: f64, z: f64) -> Result<Option<WaterSurface>, Error> {
        let ground = self.terrain().ground_at(x, z)?;
        Ok(ground.and_then(|ground| self.0.document.state().layers.features.water_at([x, z], ground.height)))
    }
}

/// Its lakes and rivers as they stand, without its [sea](World::water_level).
impl Waters for World {
    fn surface_at(&self, x: f64, z: f64) -> Option<WaterSurface> {
        self.0.document.state().layers.features.inland_water_over([x, z])
    }
}

/// The models that features name, each once.
pub(crate) fn model_files(features: &Features) -> std::collections::BTreeSet<&str> {
    features.iter().map(|(_, feature)| feature).filter_map(Feature::model_file).collect()
}
