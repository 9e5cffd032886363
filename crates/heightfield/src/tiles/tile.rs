//! One square of terrain at one level of detail, and where such squares come from.

use std::sync::OnceLock;

use nalgebra::Point3;
use upland_stream::Footprint;

use crate::surface::cell::Cell;
use crate::surface::pyramid::{Grid, Pyramid};
use crate::{Area, Error, Ground, Layout, Ray, RayHit, TILE_CELLS, TileKey};

/// Metres. Beyond this an `f32` is coarser than 6 cm.
pub(crate) const MAX_HEIGHT: f32 = 1_000_000.0;

/// Supplies tiles: a map in memory, a file, or a game's own generator.
///
/// The same key must always give the same tile, and tiles of one level must agree on the samples
/// that they share. Calls come from worker threads and may block.
pub trait TileSource: Send + Sync {
    /// The map's size.
    fn layout(&self) -> Layout;

    /// Makes or reads a tile.
    fn tile(&self, key: TileKey) -> Result<Tile, Error>;
}

/// What a tile promises about the finest level beneath it. All are metres, and may err outwards.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TileBounds {
    /// No ground under the tile is lower.
    pub lowest: f32,
    /// No ground under the tile is higher.
    pub highest: f32,
    /// The tile's triangles are nowhere farther than this, vertically, from the true ones.
    pub error: f32,
}

/// Up to [`TILE_CELLS`] cells a side, with an apron of one sample all round so that slopes agree
/// across seams.
///
/// Samples are numbered from 0 at the north-west corner, which puts the apron at −1 and one past the
/// last. Positions stop at the map's border, so a coarse tile's last cell there may be narrow.
#[derive(Clone)]
pub struct Tile {
    layout: Layout,
    key: TileKey,
    cells: [u32; 2],
    samples: Vec<f32>,
    bounds: TileBounds,
    holes: Option<Vec<u128>>,
    revision: u64,
    pyramid: OnceLock<Pyramid>,
}

impl Tile {
    /// A tile of `height(column, row)`, which is given positions on the whole map. `error` is its
    /// greatest vertical distance from the finest level in metres, and is ignored at level 0.
    pub fn from_fn(
        layout: Layout,
        key: TileKey,
        error: f32,
        mut height: impl FnMut(u32, u32) -> f32,
    ) -> Result<Self, Error> {
        layout.require_tile(key)?;
        let (columns, rows) = (layout.map_indices(key, 0), layout.map_indices(key, 1));
        let mut samples = Vec::with_capacity(columns.len() * rows.len());
        for &row in &rows {
            samples.extend(columns.iter().map(|&column| height(column, row)));
        }
        let ([lowest, highest], error) = (height_span(&samples)?, if key.level == 0 { 0.0 } else { error });
        Self::from_samples(layout, key, samples, TileBounds { lowest: lowest - error, highest: highest + error, error })
    }

    /// A tile from its stored parts: [`samples`](Self::samples) and [`bounds`](Self::bounds).
    pub fn from_samples(layout: Layout, key: TileKey, samples: Vec<f32>, bounds: TileBounds) -> Result<Self, Error> {
        let [columns, rows] = Self::stored_size(layout, key)?;
        if samples.len() != columns * rows {
            return Err(Error::SampleCount { expected: columns * rows, actual: samples.len() });
        }
        height_span(&samples)?;
        if !(bounds.error >= 0.0
            && bounds.error.is_finite()
            && (0.0..f32::MAX).contains(&(bounds.highest - bounds.lowest)))
        {
            let expected = "finite and not negative, with its lowest point under its highest";
            return Err(Error::Setting { name: "a tile's error", expected, value: bounds.error.into() });
        }
        let cells = layout.tile_cells(key);
        Ok(Self { layout, key, cells, samples, bounds, holes: None, revision: 0, pyramid: OnceLock::new() })
    }

    /// The columns and rows of [`samples`](Self::samples) for a tile: its cells plus three.
    pub fn stored_size(layout: Layout, key: TileKey) -> Result<[usize; 2], Error> {
        layout.require_tile(key)?;
        Ok(layout.tile_cells(key).map(|cells| cells as usize + 3))
    }

    /// This tile with no ground in the cells for which `is_hole(column, row)`, counted within the tile.
    pub fn with_holes(mut self, mut is_hole: impl FnMut(u32, u32) -> bool) -> Self {
        let [columns, rows] = self.cells;
        let bits = |row| (0..columns).fold(0, |bits, column| bits | u128::from(is_hole(column, row)) << column);
        let holes: Vec<u128> = (0..rows).map(bits).collect();
        self.holes = holes.iter().any(|&row| row != 0).then_some(holes);
        self
    }

    /// This tile, holes and all, with other [`samples`](Self::samples) and [`bounds`](Self::bounds).
    pub fn with_samples(&self, samples: Vec<f32>, bounds: TileBounds) -> Result<Self, Error> {
        Ok(Self { holes: self.holes.clone(), ..Self::from_samples(self.layout, self.key, samples, bounds)? })
    }

    pub(crate) fn revised(self, revision: u64, bounds: TileBounds) -> Self {
        Self { revision, bounds, ..self }
    }

    /// Which tile this is.
    pub fn key(&self) -> TileKey {
        self.key
    }

    /// The map that it belongs to.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Its cells along `[x, z]`.
    #[inline]
    pub fn cells(&self) -> [u32; 2] {
        self.cells
    }

    /// What it promises about the finest level.
    pub fn bounds(&self) -> TileBounds {
        self.bounds
    }

    /// 0 as the source gave it, and a new number after each edit or change of shaping.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Every sample, apron included, row by row.
    #[inline]
    pub fn samples(&self) -> &[f32] {
        &self.samples
    }

    /// The height of a sample. Numbers past the apron give the apron's.
    #[inline]
    pub fn sample(&self, column: i32, row: i32) -> f32 {
        let stored = |at: i32, axis: usize| (at.clamp(-1, self.cells[axis] as i32 + 1) + 1) as usize;
        self.samples[stored(row, 1) * self.stride() + stored(column, 0)]
    }

    /// The world x of a column of samples.
    #[inline]
    pub fn x(&self, column: i32) -> f64 {
        f64::from(self.layout.map_index(self.key, 0, column)) * self.layout.cell_size()[0]
    }

    /// The world z of a row of samples.
    #[inline]
    pub fn z(&self, row: i32) -> f64 {
        f64::from(self.layout.map_index(self.key, 1, row)) * self.layout.cell_size()[1]
    }

    /// The ground that it covers.
    pub fn area(&self) -> Area {
        Area { min: [self.x(0), self.z(0)], max: [self.x(self.cells[0] as i32), self.z(self.cells[1] as i32)] }
    }

    /// Whether any cell is a hole.
    pub fn has_holes(&self) -> bool {
        self.holes.is_some()
    }

    /// Whether a cell, counted within the tile, is a hole.
    #[inline]
    pub fn is_hole(&self, column: u32, row: u32) -> bool {
        let bits = self.holes.as_ref().and_then(|holes| holes.get(row as usize));
        bits.is_some_and(|bits| column < TILE_CELLS && bits >> column & 1 == 1)
    }

    /// This tile's own surface at world `(x, z)`; `None` outside it or over a hole.
    #[inline]
    pub fn ground_at(&self, x: f64, z: f64) -> Option<Ground> {
        let (finest, fraction) = self.layout.locate(x, z)?;
        let (mut cell, mut across, mut size) = ([0; 2], fraction, self.layout.cell_size());
        for axis in 0..2 {
            let first = [self.key.x, self.key.z][axis] * TILE_CELLS;
            cell[axis] = (finest[axis] >> self.key.level).saturating_sub(first).min(self.cells[axis] - 1);
            let start = (first + cell[axis]) << self.key.level;
            let width = f64::from((self.layout.cells()[axis] - start).min(1 << self.key.level));
            across[axis] = (f64::from(finest[axis]) - f64::from(start) + fraction[axis]) / width;
            size[axis] *= width;
        }
        // A point on a seam may round into the neighbour's cell.
        let inside = across.iter().all(|part| (-1e-6..=1.0 + 1e-6).contains(part));
        (inside && !self.is_hole(cell[0], cell[1])).then(|| self.cell(cell).ground(across, size))
    }

    #[inline]
    pub(crate) fn cell(&self, [column, row]: [u32; 2]) -> Cell {
        Cell::at(&self.samples, (row as usize + 1) * self.stride() + column as usize + 1, self.stride())
    }

    /// How many of its [samples](Self::samples) make a row: its cells plus three.
    #[inline]
    pub fn stride(&self) -> usize {
        self.cells[0] as usize + 3
    }

    /// The corners of the box that holds all the ground under this tile.
    pub(crate) fn corners(&self) -> [Point3<f64>; 2] {
        let Area { min, max } = self.area();
        [
            Point3::new(min[0], self.bounds.lowest.into(), min[1]),
            Point3::new(max[0], self.bounds.highest.into(), max[1]),
        ]
    }

    /// For tiles of level 0 only.
    pub(crate) fn cast_ray(&self, ray: &Ray) -> Option<RayHit> {
        let grid = Grid {
            heights: &self.samples[self.stride() + 1..],
            stride: self.stride(),
            cells: self.cells,
            cell_size: self.layout.cell_size(),
            origin: [self.x(0), self.z(0)],
            holes: self.holes.as_deref(),
        };
        self.pyramid.get_or_init(|| Pyramid::build(&grid)).cast(&grid, ray)
    }
}

impl Footprint for Tile {
    /// Counts the pyramid that a ray may add.
    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.samples()) * 7 / 6
    }
}

impl std::fmt::Debug for Tile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tile").field("key", &self.key).field("bounds", &self.bounds).finish_non_exhaustive()
    }
}

/// The lowest and highest of `heights`, or an error if any is out of range.
pub(crate) fn height_span(heights: &[f32]) -> Result<[f32; 2], Error> {
    const LANES: usize = 16;
    let (mut low, mut high, mut total) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES], [0.0f32; LANES]);
    let mut take = |lane: usize, height: f32| {
        low[lane] = if height < low[lane] { height } else { low[lane] };
        high[lane] = if height > high[lane] { height } else { high[lane] };
        total[lane] += height; // NaN passes both comparisons, but shows here.
    };
    let (chunks, rest) = heights.as_chunks::<LANES>();
    chunks.iter().for_each(|chunk| (0..LANES).for_each(|lane| take(lane, chunk[lane])));
    rest.iter().for_each(|&height| take(0, height));
    let span = [low.into_iter().fold(f32::INFINITY, f32::min), high.into_iter().fold(f32::NEG_INFINITY, f32::max)];
    match span.into_iter().find(|height| height.abs() > MAX_HEIGHT) {
        Some(height) => Err(Error::Height(height)),
        None if total.iter().any(|sum| sum.is_nan()) => Err(Error::Height(f32::NAN)),
        None => Ok(span),
    }
}
