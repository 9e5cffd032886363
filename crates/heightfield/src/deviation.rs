//! How far a tile's surface lies from a coarser copy of itself.

use crate::Tile;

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
    let [mut across, mut top, mut down, mut twist, mut worst] = [0; 5].map(|_| vec![0.0f32; columns + 1]);
    let mut crossing = 0.0f32;
    for north in (0..rows).step_by(step) {
        let south = (north + step).min(rows);
        let (upper, lower, depth) = (line(north), line(south), zs[south] - zs[north]);
        for west in (0..columns).step_by(step) {
            let east = (west + step).min(columns);
            let (a, b, c, d) = (upper[west], upper[east], lower[west], lower[east]);
            let (width, warp) = (xs[east] - xs[west], (d - c) - (b - a));
            if width.min(depth) < fine * step as f32 {
                crossing = crossing.max(warp.abs() * (fine / width.min(depth)).min(1.0) / 2.0);
            }
            let per_width = width.recip();
            for column in west..=east {
                let s = (xs[column] - xs[west]) * per_width;
                (across[column], top[column], down[column], twist[column]) = (s, a + s * (b - a), c - a, warp);
            }
        }
        for row in north..=south {
            let (t, heights) = ((zs[row] - zs[north]) / depth, line(row));
            for column in 0..heights.len() {
                let beyond = across[column] + t - 1.0;
                let coarse = top[column] + t * down[column] + (if beyond > 0.0 { beyond } else { 0.0 }) * twist[column];
                let distance = (coarse - heights[column]).abs();
                worst[column] = if distance > worst[column] { distance } else { worst[column] };
            }
        }
    }
    worst.into_iter().fold(0.0, f32::max) + crossing
}
