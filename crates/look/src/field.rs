//! Values on a level's grid of samples, across tiles.

use upland_heightfield::{Area, Error, TILE_CELLS, Terrain, TileKey};

pub(crate) struct Field {
    /// The first column and row, in samples of the level. They may be off the map.
    first: [i64; 2],
    pub(crate) size: [usize; 2],
    pub(crate) spacing: [f64; 2],
    pub(crate) values: Vec<f32>,
}

impl Field {
    /// Zeroes at the samples of `level` round `area`.
    pub(crate) fn over(terrain: &Terrain, level: u8, area: Area) -> Self {
        let spacing = terrain.layout().cell_size().map(|cell| cell * f64::from(level).exp2());
        let first = [0, 1].map(|axis| (area.min[axis] / spacing[axis] + 1e-6).floor() as i64);
        let size = [0, 1]
            .map(|axis| ((area.max[axis] / spacing[axis] - 1e-6).ceil() as i64 - first[axis]).max(1) as usize + 1);
        Self { first, size, spacing, values: vec![0.0; size[0] * size[1]] }
    }

    /// The heights at these samples, and at `before` and `after` more along each axis. Off the map
    /// they are `outside`, or else the border's.
    pub(crate) fn heights(
        &self,
        terrain: &Terrain,
        level: u8,
        [before, after]: [[usize; 2]; 2],
        outside: Option<f32>,
    ) -> Result<Self, Error> {
        let (first, size) = (
            [0, 1].map(|axis| self.first[axis] - before[axis] as i64),
            [0, 1].map(|axis| before[axis] + self.size[axis] + after[axis]),
        );
        // Above the root, its samples are taken in strides.
        let (layout, stored) = (terrain.layout(), level.min(terrain.layout().root().level));
        let places = |axis: usize| -> Vec<(u32, i32, bool)> {
            let last = i64::from(layout.cells()[axis].div_ceil(1 << stored));
            let place = |wanted: i64| {
                let tile = wanted.clamp(0, last - 1) as u32 / TILE_CELLS;
                (tile, (wanted.clamp(0, last) as u32 - tile * TILE_CELLS) as i32, (0..=last).contains(&wanted))
            };
            (first[axis]..).take(size[axis]).map(|at| place(at << (level - stored))).collect()
        };
        let (columns, rows, mut values) = (places(0), places(1), Vec::with_capacity(size[0] * size[1]));
        for band in rows.chunk_by(|a, b| a.0 == b.0) {
            let runs = columns
                .chunk_by(|a, b| a.0 == b.0)
                .map(|run| Ok((run, terrain.tile(TileKey { level: stored, x: run[0].0, z: band[0].0 })?)));
            let runs = runs.collect::<Result<Vec<_>, Error>>()?;
            for (&(_, row, has_row), (run, tile)) in band.iter().flat_map(|row| runs.iter().map(move |run| (row, run)))
            {
                values.extend(run.iter().map(|&(_, column, has_column)| {
                    outside.filter(|_| !(has_row && has_column)).unwrap_or_else(|| tile.sample(column, row))
                }));
            }
        }
        Ok(Self { first, size, spacing: self.spacing, values })
    }

    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.size[0]..][..self.size[0]]
    }

    /// Blended between samples, and clamped at the edges.
    #[inline]
    pub(crate) fn at(&self, x: f64, z: f64) -> f32 {
        let (column, s) = self.locate(0, x);
        let (row, t) = self.locate(1, z);
        let [north, south] =
            [row, row + 1].map(|row| &self.row(row)[column..column + 2]).map(|pair| pair[0] + (pair[1] - pair[0]) * s);
        north + (south - north) * t
    }

    /// The same at every point of a grid, row by row. Each of its own rows is blended across only once.
    pub(crate) fn resampled(&self, [xs, zs]: &[Vec<f64>; 2]) -> Vec<f32> {
        let columns: Vec<(usize, f32)> = xs.iter().map(|&x| self.locate(0, x)).collect();
        let mut across = Vec::with_capacity(xs.len() * self.size[1]);
        for row in self.values.chunks(self.size[0]) {
            across.extend(columns.iter().map(|&(column, s)| row[column] + (row[column + 1] - row[column]) * s));
        }
        let mut values = Vec::with_capacity(xs.len() * zs.len());
        for (row, t) in zs.iter().map(|&z| self.locate(1, z)) {
            let (north, south) = across[row * xs.len()..].split_at(xs.len());
            values.extend(north.iter().zip(south).map(|(north, south)| north + (south - north) * t));
        }
        values
    }

    /// The cell along an axis, and the share of the way across it.
    #[inline]
    fn locate(&self, axis: usize, metres: f64) -> (usize, f32) {
        let at = (metres / self.spacing[axis] - self.first[axis] as f64) as f32;
        let cell = (at as usize).min(self.size[axis] - 2);
        (cell, (at - cell as f32).clamp(0.0, 1.0))
    }
}
