//! Tiles cut from a grid of samples.

use rayon::prelude::*;

use crate::tiles::deviation::deviation;
use crate::tiles::tile::height_span;
use crate::{Error, Layout, TILE_CELLS, Tile, TileBounds, TileKey, TileSource};

/// A tile can measure this many levels above itself: their cells still fit inside it.
const REACH: u8 = TILE_CELLS.ilog2() as u8;

/// Of the finest level. Larger maps would take hours to read, and gigabytes for their bounds.
const MOST_TILES: u64 = 1 << 22;

/// A grid of heights in metres that can be read in any order, in memory or not.
pub trait Samples: Send + Sync {
    /// The grid's size.
    fn layout(&self) -> Layout;

    /// Fills `out` with the heights of `row`, from `column` eastwards.
    fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), Error>;

    /// Whether any cell is a hole.
    fn has_holes(&self) -> bool {
        false
    }

    /// Whether the cell south-east of a sample is a hole.
    fn is_hole(&self, _column: u32, _row: u32) -> bool {
        false
    }
}

impl<S: Samples + ?Sized, P: std::ops::Deref<Target = S> + Send + Sync> Samples for P {
    fn layout(&self) -> Layout {
        S::layout(self)
    }

    fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), Error> {
        S::read(self, column, row, out)
    }

    fn has_holes(&self) -> bool {
        S::has_holes(self)
    }

    fn is_hole(&self, column: u32, row: u32) -> bool {
        S::is_hole(self, column, row)
    }
}

/// Serves [`Samples`] as tiles, with measured bounds.
pub struct Sampled<S> {
    samples: S,
    /// By level, then row by row.
    bounds: Vec<Vec<TileBounds>>,
}

impl<S: Samples> Sampled<S> {
    /// Reads every sample once, in parallel, to measure each level against the finest.
    ///
    /// # Errors
    ///
    /// If a sample cannot be read or is not finite, or there are over 2³⁶ of them.
    pub fn new(samples: S) -> Result<Self, Error> {
        let layout = samples.layout();
        let (root, [across, down]) = (layout.root().level, layout.tile_counts(0));
        if u64::from(across) * u64::from(down) > MOST_TILES {
            return Err(Error::OutOfMemory((layout.columns() as usize).saturating_mul(layout.rows() as usize)));
        }
        let nothing = TileBounds { lowest: f32::INFINITY, highest: f32::NEG_INFINITY, error: 0.0 };
        let bounds = (0..=root).map(|level| vec![nothing; layout.tiles(level).count()]).collect();
        let mut sampled = Self { samples, bounds };
        for base in (0..root.max(1)).step_by(REACH.into()) {
            let keys: Vec<TileKey> = layout.tiles(base).collect();
            let measure = |&key: &TileKey| sampled.measure(key, (root - base).min(REACH));
            let measured = keys.par_iter().map(measure).collect::<Result<Vec<_>, _>>()?;
            for (mut key, chain) in keys.into_iter().zip(measured) {
                for found in chain {
                    let at = sampled.index(key);
                    let bounds = &mut sampled.bounds[usize::from(key.level)][at];
                    bounds.lowest = bounds.lowest.min(found.lowest);
                    bounds.highest = bounds.highest.max(found.highest);
                    bounds.error = bounds.error.max(found.error);
                    key = key.parent();
                }
            }
        }
        Ok(sampled)
    }

    /// What the ground under `key` adds to the bounds of that tile and of `ancestors` above it.
    fn measure(&self, key: TileKey, ancestors: u8) -> Result<Vec<TileBounds>, Error> {
        let samples = self.gather(key)?;
        let own = if key.level == 0 {
            let [lowest, highest] = height_span(&samples)?;
            TileBounds { lowest, highest, error: 0.0 }
        } else {
            self.bounds[usize::from(key.level)][self.index(key)]
        };
        let tile = Tile::from_samples(self.layout(), key, samples, own)?;
        let has_holes = self.samples.has_holes() && (key.level > 0 || self.with_holes(tile.clone()).has_holes());
        let above = (1..=ancestors).map(|levels| {
            // A coarse tile may misplace the edge of a hole by a cell.
            let least = if has_holes { self.layout().spacing(key.level + levels) as f32 } else { 0.0 };
            TileBounds { error: (own.error + deviation(&tile, levels)).max(least), ..own }
        });
        Ok([own].into_iter().chain(above).collect())
    }

    /// Opens each cell whose middle is over a hole.
    fn with_holes(&self, tile: Tile) -> Tile {
        if !self.samples.has_holes() {
            return tile;
        }
        let (layout, key) = (self.layout(), tile.key());
        let middle = |axis, cell: u32| {
            layout.map_index(key, axis, cell as i32).midpoint(layout.map_index(key, axis, cell as i32 + 1))
        };
        tile.with_holes(|x, z| self.samples.is_hole(middle(0, x), middle(1, z)))
    }

    fn index(&self, key: TileKey) -> usize {
        key.z as usize * self.layout().tile_counts(key.level)[0] as usize + key.x as usize
    }

    fn gather(&self, key: TileKey) -> Result<Vec<f32>, Error> {
        let (columns, rows) = (self.layout().map_indices(key, 0), self.layout().map_indices(key, 1));
        let first = columns[0];
        let mut run = vec![0.0; (columns[columns.len() - 1] - first) as usize + 1];
        let mut samples = Vec::with_capacity(columns.len() * rows.len());
        for &row in &rows {
            self.samples.read(first, row, &mut run)?;
            if key.level == 0 && run.len() == columns.len() {
                samples.extend_from_slice(&run);
            } else {
                samples.extend(columns.iter().map(|&column| run[(column - first) as usize]));
            }
        }
        Ok(samples)
    }
}

impl<S: Samples> TileSource for Sampled<S> {
    fn layout(&self) -> Layout {
        self.samples.layout()
    }

    fn tile(&self, key: TileKey) -> Result<Tile, Error> {
        self.layout().require_tile(key)?;
        let bounds = self.bounds[usize::from(key.level)][self.index(key)];
        Ok(self.with_holes(Tile::from_samples(self.layout(), key, self.gather(key)?, bounds)?))
    }
}

impl<S> std::fmt::Debug for Sampled<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Sampled").finish_non_exhaustive()
    }
}
