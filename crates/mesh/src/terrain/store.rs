//! The outlines, meshes and paint made from a terrain, each built once on a worker and cached.

use std::sync::Arc;

use upland_heightfield::{Error, Terrain, TileKey};
use upland_stream::{Cache, Requests};

use crate::terrain::outline::{Outline, Square};
use crate::{NormalPainter, Paint, Painter, PatchMesh};

/// Each mesh holds this many levels of detail, over a fourfold range, so turning the camera rebuilds nothing.
const STEPS: usize = 9;

/// A tile, and its revision.
type Version = (TileKey, u64);

/// A mesh's finest tolerance, as a power of two; `None` for an exact one.
pub(crate) type Octave = Option<i32>;

pub(crate) struct TerrainStore {
    pub(crate) terrain: Terrain,
    painter: Arc<dyn Painter>,
    painters: u32,
    outlines: Cache<Version, Outline, Error>,
    meshes: Cache<(Version, Square, Octave), PatchMesh, Error>,
    paints: Cache<(Version, u32), Paint, Error>,
}

impl TerrainStore {
    pub(crate) fn new(terrain: Terrain) -> Self {
        let (outlines, meshes, paints) = (Cache::new(0), Cache::new(0), Cache::new(0));
        Self { terrain, painter: Arc::new(NormalPainter), painters: 0, outlines, meshes, paints }
    }

    pub(crate) fn set_painter(&mut self, painter: Arc<dyn Painter>) {
        (self.painter, self.painters) = (painter, self.painters + 1);
    }

    pub(crate) fn set_budget(&self, bytes: usize) {
        self.outlines.set_budget(bytes / 4);
        self.meshes.set_budget(bytes / 4);
        self.paints.set_budget(bytes / 2);
    }

    pub(crate) fn bytes(&self) -> usize {
        self.outlines.bytes() + self.meshes.bytes() + self.paints.bytes()
    }

    pub(crate) fn outline(
        &self,
        requests: &mut Requests,
        key: TileKey,
        rank: f32,
    ) -> Result<Option<Arc<Outline>>, Error> {
        requests.fetch(&self.outlines, (key, self.terrain.revision_of(key)), rank, || {
            let terrain = self.terrain.clone();
            move || Ok(Arc::new(Outline::new(terrain.tile(key)?)))
        })
    }

    pub(crate) fn mesh(
        &self,
        requests: &mut Requests,
        outline: &Outline,
        square: Square,
        octave: Octave,
        rank: f32,
    ) -> Result<Option<Arc<PatchMesh>>, Error> {
        requests.fetch(&self.meshes, (version(outline), square, octave), rank, || {
            let tile = Arc::clone(&outline.tile);
            move || {
                let fitted = |octave| PatchMesh::fitted(&tile, square, 2f32.powi(octave), STEPS);
                Ok(Arc::new(octave.map_or_else(|| PatchMesh::whole(&tile, square), fitted)))
            }
        })
    }

    pub(crate) fn paint(
        &self,
        requests: &mut Requests,
        outline: &Outline,
        rank: f32,
    ) -> Result<Option<Arc<Paint>>, Error> {
        requests.fetch(&self.paints, (version(outline), self.painters), rank, || {
            let (tile, painter) = (Arc::clone(&outline.tile), Arc::clone(&self.painter));
            move || Paint::bake(&*painter, &tile)
        })
    }

    /// Waits, for the first frame, when there is no paint to stand in.
    pub(crate) fn paint_now(&self, outline: &Outline) -> Result<Arc<Paint>, Error> {
        self.paints.get((version(outline), self.painters), || Paint::bake(&*self.painter, &outline.tile))
    }

    /// Waits, because nothing coarser can stand in for the root.
    pub(crate) fn root(&self) -> Result<Arc<Outline>, Error> {
        let key = self.terrain.layout().root();
        self.outlines.get((key, self.terrain.revision_of(key)), || Ok(Arc::new(Outline::new(self.terrain.tile(key)?))))
    }

    /// The finest paint already made for the ground of `key`, if any is.
    pub(crate) fn paint_at_hand(&self, key: TileKey) -> Option<Arc<Paint>> {
        let mut above = std::iter::successors(Some(key), |key| Some(key.parent()))
            .take_while(|&key| self.terrain.layout().has_tile(key));
        above.find_map(|key| self.paints.peek(((key, self.terrain.revision_of(key)), self.painters)))
    }
}

fn version(outline: &Outline) -> Version {
    (outline.tile.key(), outline.tile.revision())
}
