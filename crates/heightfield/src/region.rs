//! A rectangle of the finest samples, read from a terrain or written over it.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use crate::tile::height_span;
use crate::{Area, Error, Layout, TILE_CELLS, Terrain, Tile, TileKey};

/// One edit may touch this many samples: 4096 x 4096.
const MAX_SAMPLES: u64 = 1 << 24;

/// Heights and holes for a rectangle of samples, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    first: [u32; 2],
    size: [u32; 2],
    pub(crate) heights: Vec<f32>,
    pub(crate) holes: Vec<bool>,
}

impl Region {
    /// `size` samples along `[x, z]`, from the map's column and row `first`. `holes` has an entry for
    /// each sample, which stands for the cell to its south-east.
    pub fn new(first: [u32; 2], size: [u32; 2], heights: Vec<f32>, holes: Vec<bool>) -> Result<Self, Error> {
        let expected = sample_count(size)?;
        if let Some(actual) = [heights.len(), holes.len()].into_iter().find(|&count| count != expected) {
            return Err(Error::SampleCount { expected, actual });
        }
        height_span(&heights)?;
        Ok(Self { first, size, heights, holes })
    }

    /// The map's column and row of its north-west sample.
    pub fn first(&self) -> [u32; 2] {
        self.first
    }

    /// Its samples along `[x, z]`.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Metres, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// Whether the cell south-east of each sample is a hole, row by row.
    pub fn holes(&self) -> &[bool] {
        &self.holes
    }

    /// The map's column and row of every sample, in order.
    pub(crate) fn samples(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let (first, size) = (self.first, self.size);
        (0..size[1]).flat_map(move |row| (0..size[0]).map(move |column| [first[0] + column, first[1] + row]))
    }

    /// Where a sample of the map is stored, if it is inside.
    pub(crate) fn index(&self, column: u32, row: u32) -> Option<usize> {
        let (x, z) = (column.wrapping_sub(self.first[0]), row.wrapping_sub(self.first[1]));
        (x < self.size[0] && z < self.size[1]).then(|| z as usize * self.size[0] as usize + x as usize)
    }

    fn area(&self, layout: Layout) -> Area {
        let metres = |axis: usize, offset| f64::from(self.first[axis] + offset) * layout.cell_size()[axis];
        Area { min: [0, 1].map(|axis| metres(axis, 0)), max: [0, 1].map(|axis| metres(axis, self.size[axis] - 1)) }
    }
}

fn sample_count(size: [u32; 2]) -> Result<usize, Error> {
    match u64::from(size[0]) * u64::from(size[1]) {
        count @ 1..=MAX_SAMPLES => Ok(count as usize),
        count => {
            Err(Error::Setting { name: "an edit's size", expected: "1 to 16,777,216 samples", value: count as f64 })
        }
    }
}

/// The tiles that edits have changed. They stand in for the source's, and are never dropped.
#[derive(Default)]
pub(crate) struct Overlay {
    tiles: RwLock<HashMap<TileKey, Arc<Tile>>>,
    revision: AtomicU64,
    writer: Mutex<()>,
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
    /// 0 at first, and greater after each edit.
    #[inline]
    pub fn revision(&self) -> u64 {
        self.overlay.revision.load(Ordering::Acquire)
    }

    /// The [revision](Tile::revision) of a tile, without loading it.
    #[inline]
    pub fn revision_of(&self, key: TileKey) -> u64 {
        self.overlay.get(key).map_or(0, |tile| tile.revision())
    }

    /// A number that grows whenever the ground in `area` is edited, and perhaps when ground near it is.
    pub fn revision_in(&self, area: Area) -> u64 {
        if self.revision() == 0 {
            return 0;
        }
        let width = (area.max[0] - area.min[0]).max(area.max[1] - area.min[1]);
        let level = self.layout().level_with_spacing(width / f64::from(TILE_CELLS));
        self.layout().tiles_in(level, area).map(|key| self.revision_of(key)).max().unwrap_or(0)
    }

    /// A copy of the samples of every cell that `area` touches, or the nearest ones if it is off the map.
    pub fn region(&self, area: Area) -> Result<Region, Error> {
        let layout = self.layout();
        let in_cells = |[x, z]: [f64; 2]| {
            let [x, z] = layout.clamp(x, z);
            layout.in_cells(x, z)
        };
        let (first, end) = (in_cells(area.min).map(|at| at as u32), in_cells(area.max));
        let last = [0, 1].map(|axis| (end[axis].ceil() as u32).min(layout.cells()[axis]).max(first[axis]));
        let size = [0, 1].map(|axis| last[axis] - first[axis] + 1);
        let count = sample_count(size)?;
        let mut region = Region { first, size, heights: vec![0.0; count], holes: vec![false; count] };
        for key in layout.tiles_in(0, region.area(layout).grown(layout.spacing(0) / 2.0)) {
            let tile = self.tile(key)?;
            let (origin, cells) = ([key.x, key.z].map(|at| at * TILE_CELLS), tile.cells());
            let span = |axis: usize| first[axis].max(origin[axis])..=last[axis].min(origin[axis] + cells[axis]);
            for (column, row) in span(1).flat_map(|row| span(0).map(move |column| (column, row))) {
                let Some(at) = region.index(column, row) else { continue };
                let (x, z) = (column - origin[0], row - origin[1]);
                region.heights[at] = tile.sample(x as i32, z as i32);
                region.holes[at] |= tile.is_hole(x, z);
            }
        }
        Ok(region)
    }

    /// Writes a region over the ground, at every level. On an error nothing changes.
    pub fn set_region(&self, region: &Region) -> Result<(), Error> {
        let layout = self.layout();
        let end = [0, 1].map(|axis| u64::from(region.first[axis]) + u64::from(region.size[axis]));
        if end[0] > layout.columns().into() || end[1] > layout.rows().into() {
            return Err(Error::OffMap);
        }
        let span = height_span(&region.heights)?;
        let _writer = self.overlay.writer.lock().unwrap_or_else(PoisonError::into_inner);
        let revision = self.revision() + 1;
        let mut changed = Vec::new();
        for level in 0..=layout.root().level {
            // The margin takes in the tiles that have these samples in their aprons.
            for key in layout.tiles_in(level, region.area(layout).grown(layout.spacing(level) * 1.01)) {
                changed.push((key, Arc::new(edited(&*self.tile(key)?, region, span, revision)?)));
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
        if region.index(region.first[0], row).is_none() {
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
