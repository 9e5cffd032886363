//! Any tile source behind a cache: the terrain that the rest of the engine sees.

use std::sync::Arc;
use std::task::Poll;

use nalgebra::Vector3;
use upland_stream::Cache;

use crate::editing::overlay::Overlay;
use crate::editing::shaping::Shapes;
use crate::surface::pyramid::TOUCH;
use crate::{Error, Ground, Heightfield, Layout, Ray, RayHit, Sampled, Tile, TileKey, TileSource};

const DEFAULT_BUDGET: usize = 64 << 20;

/// Terrain of any size, loaded tile by tile. Clones are cheap handles to the same terrain.
///
/// Methods that start with `poll` never wait: they return [`Poll::Pending`] and have a worker load
/// what is missing. The others wait for the true ground. Either kind fails only if its
/// [source](TileSource) does, or is asked for a tile that the map lacks.
#[derive(Clone)]
pub struct Terrain {
    layout: Layout,
    source: Arc<dyn TileSource>,
    tiles: Cache<TileKey, Tile, Error>,
    pub(crate) overlay: Arc<Overlay>,
    pub(crate) shapes: Option<Arc<Shapes>>,
}

impl Terrain {
    /// Terrain from `source`, which keeps up to 64 MiB of tiles that nobody holds.
    pub fn new(source: impl TileSource + 'static) -> Self {
        let (tiles, overlay) = (Cache::new(DEFAULT_BUDGET), Arc::default());
        Self { layout: source.layout(), source: Arc::new(source), tiles, overlay, shapes: None }
    }

    /// A handle to the ground as its source and its [shaping](crate::Shaping) give it. It shares loaded tiles with
    /// this one, but no edits.
    pub fn unedited(&self) -> Self {
        Self { overlay: Arc::default(), ..self.clone() }
    }

    /// The map's size.
    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Sets how many bytes of tiles are kept. Tiles in use are kept regardless.
    pub fn set_budget(&self, bytes: usize) {
        // Shaped tiles are made from the source's, so each kind gets half.
        let shaped = self.active_shapes().map_or(0, |shapes| {
            shapes.tiles.set_budget(bytes / 2);
            bytes / 2
        });
        self.tiles.set_budget(bytes - shaped);
    }

    pub(crate) fn budget(&self) -> usize {
        self.tiles.budget() + self.active_shapes().map_or(0, |shapes| shapes.tiles.budget())
    }

    /// Bytes of tiles held now.
    pub fn bytes(&self) -> usize {
        self.tiles.bytes() + self.active_shapes().map_or(0, |shapes| shapes.tiles.bytes())
    }

    /// A tile, waiting for it if need be.
    pub fn tile(&self, key: TileKey) -> Result<Arc<Tile>, Error> {
        match self.active_shapes() {
            Some(shapes) => self.shaped_tile(shapes, key),
            None => self.unshaped_tile(key),
        }
    }

    pub(crate) fn unshaped_tile(&self, key: TileKey) -> Result<Arc<Tile>, Error> {
        self.overlay.get(key).map_or_else(|| self.source_tile(key), Ok)
    }

    pub(crate) fn source_tile(&self, key: TileKey) -> Result<Arc<Tile>, Error> {
        self.tiles.get(key, || self.load(key))
    }

    /// A tile if it is loaded. If not it is requested, and the lowest `rank` loads first.
    pub fn poll_tile(&self, key: TileKey, rank: f32) -> Poll<Result<Arc<Tile>, Error>> {
        if let Some(shapes) = self.active_shapes() {
            return self.poll_shaped_tile(shapes, key, rank);
        }
        if let Some(edited) = self.overlay.get(key) {
            return Poll::Ready(Ok(edited));
        }
        self.tiles.poll(key, rank, || {
            let terrain = self.clone();
            move || terrain.load(key)
        })
    }

    /// Ground height in metres at `(x, z)`; `None` off the map or over a hole.
    pub fn height_at(&self, x: f64, z: f64) -> Result<Option<f32>, Error> {
        Ok(self.ground_at(x, z)?.map(|ground| ground.height as f32))
    }

    /// Height, normal and slope at `(x, z)`; `None` off the map or over a hole.
    pub fn ground_at(&self, x: f64, z: f64) -> Result<Option<Ground>, Error> {
        self.layout.tile_at(0, x, z).map_or(Ok(None), |key| Ok(self.tile(key)?.ground_at(x, z)))
    }

    /// As [`ground_at`](Self::ground_at), without waiting.
    pub fn poll_ground_at(&self, x: f64, z: f64) -> Poll<Result<Option<Ground>, Error>> {
        let Some(key) = self.layout.tile_at(0, x, z) else { return Poll::Ready(Ok(None)) };
        self.poll_tile(key, 0.0).map_ok(|tile| tile.ground_at(x, z))
    }

    /// Where the ray first meets the ground. Loads only the tiles whose bounds it passes through.
    pub fn cast_ray(&self, ray: &Ray) -> Result<Option<RayHit>, Error> {
        self.cast_under(self.layout.root(), ray)
    }

    fn cast_under(&self, key: TileKey, ray: &Ray) -> Result<Option<RayHit>, Error> {
        let tile = self.tile(key)?;
        if key.level == 0 {
            return Ok(tile.cast_ray(ray));
        }
        let ([low, high], margin) = (tile.corners(), Vector3::repeat(TOUCH));
        let half = [0, 1].map(|axis| self.layout.cell_size()[axis] * f64::from(crate::TILE_CELLS << (key.level - 1)));
        let entry = |child: TileKey| {
            let (mut low, mut high) = (low, high);
            (low.x, low.z) = (f64::from(child.x) * half[0], f64::from(child.z) * half[1]);
            (high.x, high.z) = (high.x.min(low.x + half[0]), high.z.min(low.z + half[1]));
            Some((ray.clip(low - margin, high + margin)?[0], child))
        };
        let mut crossed: Vec<(f64, TileKey)> = self.layout.children(key).filter_map(entry).collect();
        crossed.sort_by(|a, b| a.0.total_cmp(&b.0));
        // A ray along a seam is in two tiles at once, so the first hit found need not be the nearest.
        let mut nearest: Option<RayHit> = None;
        for (entry, child) in crossed {
            let limit = nearest.map_or(f64::INFINITY, |hit| hit.distance);
            if entry < limit {
                nearest = self.cast_under(child, &ray.limited_to(limit))?.or(nearest);
            }
        }
        Ok(nearest)
    }

    fn load(&self, key: TileKey) -> Result<Arc<Tile>, Error> {
        self.layout.require_tile(key)?;
        let tile = self.source.tile(key)?;
        if tile.key() != key || tile.layout() != self.layout {
            return Err(Error::from_source(format!("the tile source was asked for {key:?} and gave another")));
        }
        Ok(Arc::new(tile))
    }
}

impl From<Heightfield> for Terrain {
    fn from(heightfield: Heightfield) -> Self {
        Self::new(Sampled::new(heightfield).expect("a heightfield's samples are valid and in memory"))
    }
}

impl std::fmt::Debug for Terrain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Terrain").field("layout", &self.layout).finish_non_exhaustive()
    }
}
