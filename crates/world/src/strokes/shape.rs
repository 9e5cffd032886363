//! Sculpted heights and holes, laid over tiles of any level.

use std::ops::Range;

use upland_heightfield::{Error, Shaper, TILE_CELLS, Tile};

use super::{Channel, Strokes};

impl Shaper for Strokes {
    fn shape(&self, tile: &Tile) -> Result<Option<Tile>, Error> {
        let level = tile.key().level;
        let [columns, rows] = [0, 1].map(|axis| self.map_indices(tile, axis));
        let mut heights: Option<Vec<f32>> = None;
        let mut has_holes = false;
        let mut lowest = 0.0f32;
        let mut highest = 0.0f32;
        let mut error = 0.0f32;
        for ([z, x], strokes) in self.tiles_in(tile.area().grown(self.layout.spacing(level) * 1.01)) {
            has_holes |= strokes.channels.contains_key(&Channel::Holes);
            let Some(samples) = strokes.channels.get(&Channel::Height) else { continue };
            let heights = heights.get_or_insert_with(|| tile.samples().to_vec());
            let own_columns = self.owned(&columns, x, 0);
            for row in self.owned(&rows, z, 1) {
                let own_row = (rows[row] - z * TILE_CELLS) as usize;
                for column in own_columns.clone() {
                    heights[row * columns.len() + column] +=
                        samples.at((columns[column] - x * TILE_CELLS) as usize, own_row);
                }
            }
            let summary = samples.summary();
            lowest = lowest.min(summary.lowest);
            highest = highest.max(summary.highest);
            // A coarse cell at the map's border may be narrow, and its triangles are then not those that were measured.
            let is_regular = [x, z].iter().zip(self.layout.cells()).all(|(at, cells)| (at + 1) * TILE_CELLS <= cells);
            let measured = summary.errors.get(usize::from(level)).filter(|_| is_regular || level == 0);
            error = error.max(measured.copied().unwrap_or(f32::INFINITY));
        }
        if heights.is_none() && !has_holes {
            return Ok(None);
        }
        let mut bounds = tile.bounds();
        bounds.lowest += lowest;
        bounds.highest += highest;
        bounds.error += error.min(highest - lowest);
        if has_holes && level > 0 {
            bounds.error = bounds.error.max(self.layout.spacing(level) as f32);
        }
        let shaped = tile.with_samples(heights.unwrap_or_else(|| tile.samples().to_vec()), bounds)?;
        if !has_holes {
            return Ok(Some(shaped));
        }
        // A coarse cell is as the finest in its middle.
        let middle = |indices: &[u32], cell: u32| indices[cell as usize + 1].midpoint(indices[cell as usize + 2]);
        Ok(Some(shaped.with_holes(|column, row| {
            let [x, z] = [middle(&columns, column), middle(&rows, row)];
            let holes = self.samples([z / TILE_CELLS, x / TILE_CELLS], &Channel::Holes);
            let value = holes.map_or(0.0, |holes| holes.at((x % TILE_CELLS) as usize, (z % TILE_CELLS) as usize));
            value > 0.5 || (value > -0.5 && tile.is_hole(column, row))
        })))
    }
}

impl Strokes {
    /// The map's columns (axis 0) or rows (axis 1) behind a tile's samples, apron included.
    fn map_indices(&self, tile: &Tile, axis: usize) -> Vec<u32> {
        let key = tile.key();
        let first = i64::from([key.x, key.z][axis] * TILE_CELLS);
        let index = |sample: i64| ((first + sample) << key.level).clamp(0, self.layout.cells()[axis].into()) as u32;
        (-1..=i64::from(tile.cells()[axis]) + 1).map(index).collect()
    }

    /// Which of `indices` are read from one column or row of tiles. A shared edge is read from the later tile.
    fn owned(&self, indices: &[u32], tile: u32, axis: usize) -> Range<usize> {
        let last = self.layout.tile_counts(0)[axis] - 1;
        let owner = |index: &u32| (index / TILE_CELLS).min(last);
        indices.partition_point(|index| owner(index) < tile)..indices.partition_point(|index| owner(index) <= tile)
    }
}
