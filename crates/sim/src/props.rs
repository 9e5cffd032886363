//! The solid props of a world, and its rows of models, as fixtures that follow its operations.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use nalgebra::Isometry3;
use upland_physics::{FixtureId, Physics, Shape, Thing};
use upland_world::features::FeatureId;
use upland_world::{PlacedModel, World};

use crate::{Error, Fit, model_shape};

/// Triangles, over all models, that may be spent on meshes built for a further scale: about 20 MB.
///
/// Where a walker meets two triangles at once, a mesh that is scaled afterwards may report the other
/// one. Recordings of format 1 were made with meshes built to size, and replay to the last digit on those.
const SPARE_TRIANGLES: usize = 200_000;

#[derive(Debug, Default)]
pub(crate) struct Props {
    /// The world's revision that the fixtures show.
    revision: u64,
    fixtures: BTreeMap<FeatureId, Vec<FixtureId>>,
    owners: HashMap<FixtureId, FeatureId>,
    shapes: Shapes,
}

pub(crate) type Solids = HashMap<FixtureId, (Shape, Isometry3<f64>)>;

/// What has changed, with every shape already made.
pub(crate) struct Update {
    revision: u64,
    changed: Vec<FeatureId>,
    solids: Vec<(FeatureId, Shape, Isometry3<f64>)>,
}

impl Props {
    /// All that can fail. `None` if nothing has changed.
    pub(crate) fn prepare(&mut self, world: &World) -> Result<Option<Update>, Error> {
        let revision = world.revision();
        if revision == self.revision {
            return Ok(None);
        }
        let changed = world.changed_since(self.revision);
        let mut solids = Vec::new();
        for prop in world.placed_models(&changed)?.into_iter().filter(|prop| prop.is_solid) {
            solids.push((prop.id, self.shapes.get(&prop)?, prop.pose));
        }
        Ok(Some(Update { revision, changed, solids }))
    }

    pub(crate) fn apply(&mut self, update: Update, physics: &mut Physics) -> Result<(), Error> {
        update.changed.iter().for_each(|&id| self.remove(id, physics));
        for (id, shape, pose) in update.solids {
            let fixture = physics.add_fixture(shape, pose)?;
            self.fixtures.entry(id).or_default().push(fixture);
            self.owners.insert(fixture, id);
        }
        self.revision = update.revision;
        Ok(())
    }

    pub(crate) fn store(&self) -> Vec<(FeatureId, Vec<FixtureId>)> {
        self.fixtures.iter().map(|(&id, fixtures)| (id, fixtures.clone())).collect()
    }

    /// The props of `world` under their [stored](Self::store) fixtures, and the shape and pose of each of those.
    pub(crate) fn restore(world: &World, stored: &[(FeatureId, Vec<FixtureId>)]) -> Result<(Self, Solids), Error> {
        let mut props = Self { fixtures: stored.iter().cloned().collect(), ..Self::default() };
        props.owners =
            stored.iter().flat_map(|(id, fixtures)| fixtures.iter().map(|&fixture| (fixture, *id))).collect();
        let mut solids = HashMap::new();
        let Some(update) = props.prepare(world)? else { return Ok((props, solids)) };
        let mut unused: HashMap<_, _> = stored.iter().map(|(id, fixtures)| (*id, fixtures.iter())).collect();
        for (id, shape, pose) in update.solids {
            let fixture = unused.get_mut(&id).and_then(Iterator::next);
            solids.extend(fixture.map(|&fixture| (fixture, (shape, pose))));
        }
        props.revision = update.revision;
        Ok((props, solids))
    }

    pub(crate) fn owner(&self, fixture: FixtureId) -> Option<FeatureId> {
        self.owners.get(&fixture).copied()
    }

    pub(crate) fn remove_all(mut self, physics: &mut Physics) {
        Vec::from_iter(self.fixtures.keys().copied()).into_iter().for_each(|id| self.remove(id, physics));
    }

    fn remove(&mut self, id: FeatureId, physics: &mut Physics) {
        for fixture in self.fixtures.remove(&id).into_iter().flatten() {
            self.owners.remove(&fixture);
            // The game may have removed it already.
            _ = physics.remove(Thing::Fixture(fixture));
        }
    }
}

/// The shapes of props, which share their triangles.
#[derive(Debug, Default)]
struct Shapes {
    /// By the model's address.
    built: HashMap<usize, Meshes>,
    spent_triangles: usize,
}

#[derive(Debug)]
struct Meshes {
    /// Holding the model keeps its address from being used again.
    _first: PlacedModel,
    /// By the bits of the scale that each was built at.
    by_scale: BTreeMap<u64, Shape>,
}

impl Shapes {
    fn get(&mut self, prop: &PlacedModel) -> Result<Shape, Error> {
        let meshes = self.built.entry(Arc::as_ptr(&prop.model).addr());
        let meshes = &mut meshes.or_insert_with(|| Meshes { _first: prop.clone(), by_scale: BTreeMap::new() }).by_scale;
        if let Some(mesh) = meshes.get(&prop.scale.to_bits()) {
            return Ok(mesh.clone());
        }
        if let Some((&built_scale, mesh)) = meshes.first_key_value() {
            let triangles: usize = prop.model.parts.iter().map(|part| part.geometry.triangles().len()).sum();
            if self.spent_triangles + triangles > SPARE_TRIANGLES {
                return Ok(mesh.scaled(prop.scale / f64::from_bits(built_scale))?);
            }
            self.spent_triangles += triangles;
        }
        let mesh = model_shape(&prop.model, prop.scale, Fit::Mesh)?;
        meshes.insert(prop.scale.to_bits(), mesh.clone());
        Ok(mesh)
    }
}
