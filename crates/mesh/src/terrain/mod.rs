//! Level of detail for a terrain: which meshes to draw, frame by frame.
//!
//! `selection` walks the quadtree by each tile's `outline`, and takes each `patch` and its `paint` from the `store`.

mod outline;
pub(crate) mod paint;
pub(crate) mod patch;
mod selection;
mod store;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use upland_heightfield::{Error, Terrain};
use upland_stream::Requests;

use crate::terrain::outline::Place;
use crate::terrain::selection::Selection;
use crate::terrain::store::TerrainStore;
use crate::{Bounds, Horizon, Loading, Paint, Painter, PatchMesh, Surroundings, View};

const DEFAULT_BUDGET: usize = 96 << 20;

/// A square of terrain to draw.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Patch {
    /// Its buffers.
    pub mesh: Arc<PatchMesh>,
    /// The part of [`PatchMesh::indices`] to draw.
    pub indices: Range<usize>,
    /// Metres by which to lower its [hem](crate::PatchVertex::hem).
    pub skirt: f32,
    /// Its textures.
    pub paint: Arc<Paint>,
    /// The box round its ground.
    pub bounds: Bounds,
    /// The most that it strays from the true ground, in metres.
    pub error: f32,
    pub(crate) place: Place,
}

/// Chooses the meshes that show a terrain within an error in pixels, and exactly within 10 m.
///
/// Meshes are built when first needed, on worker threads, and kept within a memory budget.
pub struct TerrainLod {
    pub(crate) store: TerrainStore,
    pub(crate) pixel_error: f64,
    /// What the error is multiplied by so that the view fits the budget.
    pub(crate) coarsening: f64,
    pub(crate) budget: usize,
    /// What stands in for a mesh that is not ready.
    pub(crate) drawn_before: FxHashMap<Place, Patch>,
    frame: Frame,
    ahead: Frame,
}

/// What one pass over the quadtree asks for and finds.
#[derive(Default)]
pub(crate) struct Frame {
    pub(crate) requests: Requests,
    pub(crate) patches: Vec<Patch>,
    pub(crate) horizon: Horizon,
    /// The whole map's latest paint, which stands in where nothing finer is ready.
    pub(crate) root_paint: Option<Arc<Paint>>,
    /// Whether a patch that is ready was left for a later frame.
    pub(crate) has_deferred: bool,
}

impl TerrainLod {
    /// Holds 2 pixels of error, paints normals, and keeps up to 96 MiB.
    pub fn new(terrain: Terrain) -> Self {
        let store = TerrainStore::new(terrain);
        store.set_budget(DEFAULT_BUDGET);
        let (drawn_before, frame, ahead) = Default::default();
        Self { store, pixel_error: 2.0, coarsening: 1.0, budget: DEFAULT_BUDGET, drawn_before, frame, ahead }
    }

    /// The ground that it shows.
    pub fn terrain(&self) -> &Terrain {
        &self.store.terrain
    }

    /// Sets how far drawn ground may stray on screen. It is kept within 0.05 to 100 pixels.
    pub fn set_pixel_error(&mut self, pixels: f64) {
        self.pixel_error = if pixels.is_nan() { self.pixel_error } else { pixels.clamp(0.05, 100.0) };
    }

    /// Sets what bakes the tiles' textures. The old ones are drawn until the new ones are ready.
    pub fn set_painter(&mut self, painter: Arc<dyn Painter>) {
        self.store.set_painter(painter);
    }

    /// Sets how many bytes are kept, counting a renderer's copies. If a streamed view needs more,
    /// it is drawn up to 16 times coarser. One that is waited for takes what it needs.
    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
        self.store.set_budget(bytes);
    }

    /// Bytes held now, counting a renderer's copies.
    pub fn bytes(&self) -> usize {
        self.store.bytes()
    }

    /// Chooses the patches for a view, nearest first, leaving out those that hills hide.
    pub fn select(&mut self, view: &View, loading: Loading) -> Result<&[Patch], Error> {
        self.select_unless(view, loading, &|_| false)
    }

    /// The same, also leaving out each box that `is_hidden` by something else, such as another terrain.
    pub fn select_unless(
        &mut self,
        view: &View,
        loading: Loading,
        is_hidden: &dyn Fn(&Bounds) -> bool,
    ) -> Result<&[Patch], Error> {
        let mut frame = std::mem::take(&mut self.frame);
        self.drawn_before.clear();
        self.drawn_before.extend(frame.patches.drain(..).map(|patch| (patch.place, patch)));
        self.coarsening = match (loading, frame.requests.bytes()) {
            (Loading::Wait, _) => 1.0,
            (Loading::Stream, bytes) if bytes > self.budget => (self.coarsening * 1.05).min(16.0),
            (Loading::Stream, bytes) if bytes < self.budget / 2 => (self.coarsening / 1.01).max(1.0),
            (Loading::Stream, _) => self.coarsening,
        };
        frame.requests.begin();
        let outcome = loading.complete(
            &mut frame,
            |frame| &mut frame.requests,
            |frame| Selection::draw(self, view, loading, is_hidden, frame),
        );
        self.frame = frame;
        outcome.map(|()| self.patches())
    }

    /// Builds the meshes that a small move or a turn from `view` would need.
    pub fn prepare(&mut self, view: &View, surroundings: Surroundings, loading: Loading) -> Result<(), Error> {
        let mut frame = std::mem::take(&mut self.ahead);
        frame.requests.begin();
        let pass = |frame: &mut Frame| Selection::prepare(self, view, surroundings, frame);
        let outcome = loading.complete(&mut frame, |frame| &mut frame.requests, pass);
        // Nothing here is in use yet, so the budget may drop it.
        (0..2).for_each(|_| frame.requests.begin());
        self.ahead = frame;
        outcome
    }

    /// The patches last selected.
    pub fn patches(&self) -> &[Patch] {
        &self.frame.patches
    }

    /// What they hide.
    pub fn horizon(&self) -> &Horizon {
        &self.frame.horizon
    }

    /// Whether they are final, with none standing in for one that is still to come.
    pub fn is_complete(&self) -> bool {
        self.frame.requests.missing() == 0 && !self.frame.has_deferred
    }
}

impl std::fmt::Debug for TerrainLod {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("TerrainLod").field("terrain", self.terrain()).finish_non_exhaustive()
    }
}
