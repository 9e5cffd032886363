//! The tiles that edits have changed, and their revisions.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::tiles::tile::height_span;
use crate::{Area, Error, Region, TILE_CELLS, Terrain, Tile, TileKey};

/// Its tiles stand in for the source's, and are never dropped.
pub(crate) struct Overlay {
    /// Tells it from every other overlay.
    pub(crate) id: u64,
    tiles: RwLock<HashMap<TileKey, Arc<Tile>>>,
    revision: AtomicU64,
    writer: Mutex<()>,
}

impl Default for Overlay {
    fn default() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let id = COUNT.fetch_add(1, Ordering::Relaxed);
        Self { id, tiles: RwLock::default(), revision: AtomicU64::new(0), writer: Mutex::default() }
    }
}

impl Overlay {
    #[inline]
    pub(crate) fn get(&self, key: TileKey) -> Option<Arc<Tile>> {
        if self.revision.load(Ordering::Acquire) == 0 {
            return None;
        }
        self.tiles.read().unwrap_or_else(PoisonError::into_inner).get(&key).cloned()
    }
}

impl Terrain {
    /// 0 at first, and greater after each edit or change of [shaping](crate::Shaping).
    #[inline]
    pub fn revision(&self) -> u64 {
        self.overlay.revision.load(Ordering::Acquire) + self.shapes.as_ref().map_or(0, |shapes| shapes.revision())
    }

    /// The [revision](Tile::revision) of a tile, without loading it.
    #[inline]
    pub fn revision_of(&self, key: TileKey) -> u64 {
        let edited = self.overlay.get(key).map_or(0, |tile| tile.revision());
        edited + self.shapes.as_ref().map_or(0, |shapes| shapes.revision_of(key))
    }

    /// A number that grows whenever the ground in `area` changes, and perhaps when ground near it does.
    pub fn revision_in(&self, area: Area) -> u64 {
        if self.revision() == 0 {
            return 0;
        }
        let width = (area.max[0] - area.min[0]).max(area.max[1] - area.min[1]);
        let level = self.layout().level_with_spacing(width / f64::from(TILE_CELLS));
        self.layout().tiles_in(level, area).map(|key| self.revision_of(key)).sum()
    }

    /// Writes a region over the unshaped ground, at every level. On an error nothing changes.
    pub(crate) fn set_region(&self, region: &Region) -> Result<(), Error> {
        let layout = self.layout();
        let end = [0, 1].map(|axis| u64::from(region.first()[axis]) + u64::from(region.size()[axis]));
        if end[0] > layout.columns().into() || end[1] > layout.rows().into() {
            return Err(Error::OffMap);
        }
        let span = height_span(&region.heights)?;
        let _writer = self.overlay.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let revision = self.overlay.revision.load(Ordering::Acquire) + 1;
        let mut changed = Vec::new();
        for level in 0..=layout.root().level {
            // The margin takes in the tiles that have these samples in their aprons.
            for key in layout.tiles_in(level, region.area(layout).grown(layout.spacing(level) * 1.01)) {
                changed.push((key, Arc::new(edited(&*self.unshaped_tile(key)?, region, span, revision)?)));
            }
        }
        self.overlay.tiles.write().unwrap_or_else(PoisonError::into_inner).extend(changed);
        self.overlay.revision.store(revision, Ordering::Release);
        Ok(())
    }
}

fn edited(old: &Tile, region: &Region, span: [f32; 2], revision: u64) -> Result<Tile, Error> {
    let (layout, key) = (old.layout(), old.key());
    let (columns, rows) = (layout.map_indices(key, 0), layout.map_indices(key, 1));
    let (mut samples, mut moved) = (old.samples().to_vec(), 0.0f32);
    for (line, &row) in samples.chunks_mut(columns.len()).zip(&rows) {
        if region.index(region.first()[0], row).is_none() {
            continue;
        }
        for (sample, &column) in line.iter_mut().zip(&columns) {
            if let Some(at) = region.index(column, row) {
                moved = moved.max((region.heights[at] - *sample).abs());
                *sample = region.heights[at];
            }
        }
    }
    let mut bounds = old.bounds();
    (bounds.lowest, bounds.highest) = (bounds.lowest.min(span[0]), bounds.highest.max(span[1]));
    let mut tile = Tile::from_samples(layout, key, samples, bounds)?;
    let has_holes = region.holes.contains(&true);
    if key.level > 0 {
        // Outside the region only the coarse surface moved. Inside it, measure.
        let [cell_x, cell_z] = layout.cell_size();
        let strays = region.samples().zip(&region.heights).filter_map(|([column, row], &height)| {
            Some((tile.ground_at(f64::from(column) * cell_x, f64::from(row) * cell_z)?.height as f32 - height).abs())
        });
        let least = if has_holes { layout.spacing(key.level) as f32 } else { 0.0 };
        bounds.error = strays.fold(bounds.error + moved, f32::max).max(least);
    }
    if has_holes || old.has_holes() {
        let middle = |indices: &[u32], cell: u32| indices[cell as usize + 1].midpoint(indices[cell as usize + 2]);
        tile = tile.with_holes(|x, z| {
            region.index(middle(&columns, x), middle(&rows, z)).map_or(old.is_hole(x, z), |at| region.holes[at])
        });
    }
    Ok(tile.revised(revision, bounds))
}
