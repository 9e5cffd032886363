//! The size of a map, and how it divides into tiles.

use std::ops::Range;

use crate::Error;

/// Cells along each side of a whole tile, at every level.
pub const TILE_CELLS: u32 = 128;

pub(crate) const MAX_SAMPLES: u32 = (1 << 24) + 1;
pub(crate) const MIN_CELL: f64 = 0.001;
pub(crate) const MAX_CELL: f64 = 1_000_000.0;

/// A map's samples and the metres between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    samples: [u32; 2],
    cell: [f64; 2],
    per_metre: [f64; 2],
    extent: [f64; 2],
}

/// Names a tile. Level 0 holds every sample, and each level above holds every second one of the
/// level below, so a tile covers the ground of four beneath it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TileKey {
    /// 0 is the finest.
    pub level: u8,
    /// Position in tiles of this level, eastwards.
    pub x: u32,
    /// Position in tiles of this level, southwards.
    pub z: u32,
}

/// A rectangle of ground, as `[x, z]` in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Area {
    /// The north-west corner.
    pub min: [f64; 2],
    /// The south-east corner.
    pub max: [f64; 2],
}

impl Area {
    /// The square that reaches `reach` metres each way from a point.
    pub fn around(x: f64, z: f64, reach: f64) -> Self {
        Self { min: [x - reach, z - reach], max: [x + reach, z + reach] }
    }

    /// This area with a margin of `metres` all round.
    pub fn grown(self, metres: f64) -> Self {
        Self { min: self.min.map(|v| v - metres), max: self.max.map(|v| v + metres) }
    }

    /// Whether the point is inside. The `max` edges are not, so adjoining areas share no point.
    pub fn contains(&self, x: f64, z: f64) -> bool {
        x >= self.min[0] && x < self.max[0] && z >= self.min[1] && z < self.max[1]
    }

    /// Whether the two areas touch or overlap.
    pub fn touches(&self, other: &Self) -> bool {
        (0..2).all(|axis| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis])
    }
}

impl TileKey {
    /// The tile of the next coarser level that covers this one.
    pub fn parent(self) -> Self {
        Self { level: self.level.saturating_add(1), x: self.x / 2, z: self.z / 2 }
    }
}

impl Layout {
    /// A map of 2 to 16,777,217 samples a side, with cells of `[x, z]` metres from 0.001 to 1,000,000.
    pub fn new(columns: u32, rows: u32, cell_size: [f64; 2]) -> Result<Self, Error> {
        let samples = [columns, rows];
        if !samples.iter().all(|side| (2..=MAX_SAMPLES).contains(side)) {
            return Err(Error::Size { columns: columns.into(), rows: rows.into() });
        }
        if let Some(&size) = cell_size.iter().find(|size| !(MIN_CELL..=MAX_CELL).contains(*size)) {
            return Err(Error::CellSize(size));
        }
        let extent = [0, 1].map(|axis| f64::from(samples[axis] - 1) * cell_size[axis]);
        Ok(Self { samples, cell: cell_size, per_metre: cell_size.map(f64::recip), extent })
    }

    /// Samples from west to east.
    #[inline]
    pub fn columns(&self) -> u32 {
        self.samples[0]
    }

    /// Samples from north to south.
    #[inline]
    pub fn rows(&self) -> u32 {
        self.samples[1]
    }

    /// Cells along `[x, z]`: one fewer than the samples.
    #[inline]
    pub fn cells(&self) -> [u32; 2] {
        self.samples.map(|side| side - 1)
    }

    /// Metres between samples along `[x, z]`.
    #[inline]
    pub fn cell_size(&self) -> [f64; 2] {
        self.cell
    }

    /// Metres between the samples of `level`, along the cell's longer side.
    pub fn spacing(&self, level: u8) -> f64 {
        self.cell[0].max(self.cell[1]) * f64::from(level).exp2()
    }

    /// The coarsest level whose samples are at most `metres` apart, or else level 0.
    pub fn level_with_spacing(&self, metres: f64) -> u8 {
        ((metres / self.spacing(0)).log2() as u8).min(self.root().level)
    }

    /// The map's size along `[x, z]`, in metres. It starts at the origin.
    #[inline]
    pub fn extent(&self) -> [f64; 2] {
        self.extent
    }

    /// The whole map.
    pub fn area(&self) -> Area {
        Area { min: [0.0; 2], max: self.extent }
    }

    /// Whether the point is on the map, border included.
    #[inline]
    pub fn contains(&self, x: f64, z: f64) -> bool {
        (x >= 0.0) & (x <= self.extent[0]) & (z >= 0.0) & (z <= self.extent[1])
    }

    /// The nearest point of the map; NaN gives 0.
    pub fn clamp(&self, x: f64, z: f64) -> [f64; 2] {
        [x.max(0.0).min(self.extent[0]), z.max(0.0).min(self.extent[1])]
    }

    /// The one tile that covers the whole map.
    pub fn root(&self) -> TileKey {
        let tiles = (self.columns().max(self.rows()) - 1).div_ceil(TILE_CELLS);
        TileKey { level: tiles.next_power_of_two().ilog2() as u8, x: 0, z: 0 }
    }

    /// How many tiles `level` has along `[x, z]`; none above the root.
    pub fn tile_counts(&self, level: u8) -> [u32; 2] {
        if level > self.root().level {
            return [0, 0];
        }
        self.cells().map(|cells| cells.div_ceil(TILE_CELLS << level))
    }

    /// Whether the map has this tile.
    pub fn has_tile(&self, key: TileKey) -> bool {
        let [x, z] = self.tile_counts(key.level);
        key.x < x && key.z < z
    }

    /// The tiles of `level`, row by row.
    pub fn tiles(&self, level: u8) -> impl Iterator<Item = TileKey> + use<> {
        let [x, z] = self.tile_counts(level);
        keys(level, [0..x, 0..z])
    }

    /// The tiles of `level` under `area`, row by row.
    pub fn tiles_in(&self, level: u8, area: Area) -> impl Iterator<Item = TileKey> + use<> {
        let whole = self.area();
        let corner = |[x, z]: [f64; 2]| {
            let [x, z] = self.clamp(x, z);
            self.tile_at(level, x, z).filter(|_| area.touches(&whole))
        };
        let ranges = corner(area.min).zip(corner(area.max)).map(|(a, b)| [a.x..b.x + 1, a.z..b.z + 1]);
        keys(level, ranges.unwrap_or_default())
    }

    /// The tile of `level` under a point; `None` off the map or above the root.
    #[inline]
    pub fn tile_at(&self, level: u8, x: f64, z: f64) -> Option<TileKey> {
        let ([column, row], _) = self.locate(x, z)?;
        (level == 0 || level <= self.root().level).then(|| TileKey {
            level,
            x: (column / TILE_CELLS) >> level,
            z: (row / TILE_CELLS) >> level,
        })
    }

    /// The tiles one level below `key`: up to four, and none for level 0.
    pub fn children(&self, key: TileKey) -> impl Iterator<Item = TileKey> + use<> {
        let level = key.level.saturating_sub(1);
        let counts = if key.level > 0 && self.has_tile(key) { self.tile_counts(level) } else { [0, 0] };
        let range = |at: u32, count: u32| at.saturating_mul(2)..at.saturating_mul(2).saturating_add(2).min(count);
        keys(level, [range(key.x, counts[0]), range(key.z, counts[1])])
    }

    /// The cell under a point, and how far across it the point lies.
    #[inline]
    pub(crate) fn locate(&self, x: f64, z: f64) -> Option<([u32; 2], [f64; 2])> {
        if !self.contains(x, z) {
            return None;
        }
        let [u, v] = self.in_cells(x, z);
        let cell = [(u as u32).min(self.samples[0] - 2), (v as u32).min(self.samples[1] - 2)];
        Some((cell, [u - f64::from(cell[0]), v - f64::from(cell[1])]))
    }

    #[inline]
    pub(crate) fn in_cells(&self, x: f64, z: f64) -> [f64; 2] {
        [x * self.per_metre[0], z * self.per_metre[1]]
    }

    /// A tile's cells along `[x, z]`. The tile must exist.
    pub(crate) fn tile_cells(&self, key: TileKey) -> [u32; 2] {
        let (cells, at) = (self.cells(), [key.x, key.z]);
        [0, 1].map(|axis| (cells[axis].div_ceil(1 << key.level) - at[axis] * TILE_CELLS).min(TILE_CELLS))
    }

    /// The map's column (axis 0) or row (axis 1) behind a tile's sample. Past the border it is the border's.
    #[inline]
    pub(crate) fn map_index(&self, key: TileKey, axis: usize, sample: i32) -> u32 {
        let at_level = i64::from([key.x, key.z][axis] * TILE_CELLS) + i64::from(sample);
        (at_level << key.level).clamp(0, i64::from(self.samples[axis] - 1)) as u32
    }

    /// The map's columns or rows behind a tile's samples, apron included.
    pub(crate) fn map_indices(&self, key: TileKey, axis: usize) -> Vec<u32> {
        (-1..=self.tile_cells(key)[axis] as i32 + 1).map(|sample| self.map_index(key, axis, sample)).collect()
    }

    pub(crate) fn require_tile(&self, key: TileKey) -> Result<(), Error> {
        self.has_tile(key).then_some(()).ok_or(Error::NoSuchTile(key))
    }
}

fn keys(level: u8, [columns, rows]: [Range<u32>; 2]) -> impl Iterator<Item = TileKey> {
    rows.flat_map(move |z| columns.clone().map(move |x| TileKey { level, x, z }))
}
