//! How far a tile's surface lies from a coarser copy of itself.

use std::ops::Range;

use crate::{TILE_CELLS, Tile};

/// The greatest vertical distance, in metres, between `tile` and the surface through every
/// `1 << levels`-th of its samples. `levels` is at most 7, so that coarse cells fit in the tile.
///
/// The edges of a whole coarse cell run along fine edges, so the greatest distance is at a sample.
/// A cell cut short by the map's border has a diagonal that crosses fine edges, which adds a term.
pub(crate) fn deviation(tile: &Tile, levels: u8) -> f32 {
    let step = 1usize << levels;
    let [columns, rows] = tile.cells().map(|cells| cells as usize);
    let line = |row: usize| &tile.samples()[(row + 1) * tile.stride() + 1..][..=columns];
    let positions = |axis: usize, cells: usize| -> Vec<f32> {
        let index = |sample: usize| tile.layout().map_index(tile.key(), axis, sample as i32);
        (0..=cells).map(|sample| (index(sample) - index(0)) as f32).collect()
    };
    let (xs, zs) = (positions(0, columns), positions(1, rows));
    let fine = (1u32 << tile.key().level) as f32;

    // For each column: its fraction across the coarse cell, and that cell's terms of the surface.
    let [mut across, mut top, mut down, mut twist, mut worst] = [[0.0f32; TILE_CELLS as usize + 1]; 5];
    let cell_at = |column: usize| {
        let west = column.min(columns - 1) / step * step;
        (west, (west + step).min(columns))
    };
    for (column, across) in across[..=columns].iter_mut().enumerate() {
        let (west, east) = cell_at(column);
        *across = (xs[column] - xs[west]) / (xs[east] - xs[west]);
    }
    let (mut crossing, last) = (0.0f32, cell_at(columns).0);
    for north in (0..rows).step_by(step) {
        let south = (north + step).min(rows);
        let (upper, lower, depth) = (line(north), line(south), zs[south] - zs[north]);
        let terms = |west: usize, east: usize| {
            let (a, b, c, d) = (upper[west], upper[east], lower[west], lower[east]);
            [a, b - a, c - a, (d - c) - (b - a)]
        };
        let mut spread = |cell: Range<usize>, [a, rise, fall, warp]: [f32; 4]| {
            for column in cell {
                (top[column], down[column], twist[column]) = (a + across[column] * rise, fall, warp);
            }
        };
        // With the smallest cells this is half of the work, and a fixed width lets it be unrolled.
        if step == 2 {
            (0..last / 2).for_each(|cell| spread(2 * cell..2 * cell + 2, terms(2 * cell, 2 * cell + 2)));
        } else {
            (0..last).step_by(step).for_each(|west| spread(west..west + step, terms(west, west + step)));
        }
        spread(last..columns + 1, terms(last, columns));
        for (west, east) in (if depth < fine * step as f32 { 0 } else { last }..columns).step_by(step).map(cell_at) {
            let least = (xs[east] - xs[west]).min(depth);
            if least < fine * step as f32 {
                crossing = crossing.max(terms(west, east)[3].abs() * (fine / least).min(1.0) / 2.0);
            }
        }
        // The south edge is the next cell's north one.
        for row in north..south + usize::from(south == rows) {
            widen(&mut worst, line(row), (zs[row] - zs[north]) / depth, [&across, &top, &down, &twist]);
        }
    }
    worst.into_iter().fold(0.0, f32::max) + crossing
}

/// Raises each of `worst` to its sample's distance from the coarse surface, `t` of the way down its cell.
fn widen(worst: &mut [f32], heights: &[f32], t: f32, terms: [&[f32]; 4]) {
    // Slices of one length need no tests of bounds, and so the loop is vectorised.
    let count = heights.len();
    let (worst, across, top, down, twist) =
        (&mut worst[..count], &terms[0][..count], &terms[1][..count], &terms[2][..count], &terms[3][..count]);
    for column in 0..count {
        let beyond = across[column] + t - 1.0;
        let coarse = top[column] + t * down[column] + (if beyond > 0.0 { beyond } else { 0.0 }) * twist[column];
        let distance = (coarse - heights[column]).abs();
        worst[column] = if distance > worst[column] { distance } else { worst[column] };
    }
}
