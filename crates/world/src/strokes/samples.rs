//! One channel of one tile.

use std::sync::OnceLock;

use upland_heightfield::TILE_CELLS;

/// Samples along each side. A tile shares its edges with its neighbours, so it can be measured alone.
pub(super) const SIDE: usize = TILE_CELLS as usize + 1;

/// The levels whose cells fit within one tile.
const LEVELS: usize = TILE_CELLS.ilog2() as usize + 1;

pub(super) struct Samples {
    values: Vec<f32>,
    summary: OnceLock<Summary>,
}

/// What a coarse tile must know of the samples that it skips.
pub(super) struct Summary {
    /// Both take in 0.
    pub(super) lowest: f32,
    pub(super) highest: f32,
    /// For each level, the most that its triangles stray from the finest.
    pub(super) errors: [f32; LEVELS],
}

impl Samples {
    pub(super) fn new(values: Vec<f32>) -> Self {
        Self { values, summary: OnceLock::new() }
    }

    /// Row by row.
    pub(super) fn values(&self) -> &[f32] {
        &self.values
    }

    #[inline]
    pub(super) fn at(&self, column: usize, row: usize) -> f32 {
        self.values[row * SIDE + column]
    }

    /// At a position in cells from its north-west corner.
    pub(super) fn blended(&self, position: [f64; 2]) -> f32 {
        let [(column, across), (row, down)] = position.map(|at| {
            let cell = (at as usize).min(SIDE - 2);
            (cell, (at - cell as f64).clamp(0.0, 1.0) as f32)
        });
        let [north, south] = [row, row + 1].map(|row| {
            let west = self.at(column, row);
            west + (self.at(column + 1, row) - west) * across
        });
        north + (south - north) * down
    }

    pub(super) fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let mut errors = [0.0; LEVELS];
            for level in 1..LEVELS {
                errors[level] = errors[level - 1] + self.greatest_stray(1 << (level - 1));
            }
            let lowest = self.values.iter().copied().fold(0.0, f32::min);
            let highest = self.values.iter().copied().fold(0.0, f32::max);
            Summary { lowest, highest, errors }
        })
    }

    /// How far the samples `step` apart lie from the triangles of those twice as far apart. Each is in the middle of
    /// an edge, or of the diagonal from north-east to south-west.
    fn greatest_stray(&self, step: usize) -> f32 {
        let mut greatest = 0.0f32;
        for row in (0..SIDE).step_by(step) {
            for column in (0..SIDE).step_by(step) {
                let [across, down] = [column & step, row & step];
                let coarse = (self.at(column + across, row - down) + self.at(column - across, row + down)) / 2.0;
                greatest = greatest.max((self.at(column, row) - coarse).abs());
            }
        }
        greatest
    }
}
