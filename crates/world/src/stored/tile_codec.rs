//! A tile as bytes that compress well, with no loss.

use upland_formats::Scaling;
use upland_heightfield::{Layout, Tile, TileBounds, TileKey};

use crate::Error;

/// Bytes of bounds and the form of the samples, and of holes in a row of cells.
const HEAD: usize = 13;
const HOLE_ROW: usize = 16;

/// No tile takes more bytes.
pub(crate) const MAX_LENGTH: u64 = (HEAD + 131 * 131 * 4 + 128 * HOLE_ROW) as u64;

/// Swaps between a float's bits and an integer that grows as the float does.
fn ordered(bits: u32) -> u32 {
    bits ^ ((bits as i32 >> 31) as u32 >> 1)
}

/// The whole numbers that `scaling` turns into exactly these heights, if there are any. They take
/// half the room of the floats, whose low bits look like noise.
fn whole_numbers(heights: &[f32], scaling: Scaling) -> Option<Vec<u32>> {
    let number = |height: &f32| {
        let nearly = (f64::from(*height) - scaling.offset) / scaling.scale;
        let number = (nearly + 0.5f64.copysign(nearly)) as i32;
        (scaling.metres(number as f32).to_bits() == height.to_bits()).then_some(number as u32)
    };
    heights.iter().map(number).collect()
}

/// The plane through the samples to the west, north and north-west.
#[inline]
fn predict(known: &[u32], at: usize, column: usize, width: usize) -> u32 {
    match (column > 0, at >= width) {
        (true, true) => known[at - 1].wrapping_add(known[at - width]).wrapping_sub(known[at - width - 1]),
        (true, false) => known[at - 1],
        (false, true) => known[at - width],
        (false, false) => 0,
    }
}

pub(crate) fn encode(tile: &Tile, scaling: Scaling) -> Vec<u8> {
    let (TileBounds { lowest, highest, error }, [columns, rows]) = (tile.bounds(), tile.cells());
    let whole = whole_numbers(tile.samples(), scaling);
    let is_whole = whole.is_some();
    let values = whole.unwrap_or_else(|| tile.samples().iter().map(|height| ordered(height.to_bits())).collect());
    let (count, width) = (values.len(), tile.stride());
    let mut bytes = [lowest, highest, error].map(f32::to_le_bytes).concat();
    bytes.push(is_whole.into());
    bytes.resize(HEAD + 4 * count, 0);
    for (at, column) in (0..count).zip((0..width).cycle()) {
        let miss = values[at].wrapping_sub(predict(&values, at, column, width)) as i32;
        for (plane, byte) in (miss << 1 ^ miss >> 31).to_le_bytes().into_iter().enumerate() {
            bytes[HEAD + plane * count + at] = byte;
        }
    }
    for row in (0..rows).filter(|_| tile.has_holes()) {
        bytes.extend(
            (0..columns)
                .fold(0u128, |bits, column| bits | u128::from(tile.is_hole(column, row)) << column)
                .to_le_bytes(),
        );
    }
    bytes
}

pub(crate) fn decode(layout: Layout, key: TileKey, scaling: Scaling, bytes: &[u8]) -> Result<Tile, Error> {
    let [width, rows] = Tile::stored_size(layout, key)?;
    let count = width * rows;
    let holes = bytes.get(HEAD + 4 * count..).filter(|holes| [0, (rows - 3) * HOLE_ROW].contains(&holes.len()));
    let holes = holes.ok_or(Error::Damaged("a tile has the wrong size"))?.as_chunks::<HOLE_ROW>().0;
    let [lowest, highest, error] = [0, 1, 2].map(|at| f32::from_le_bytes(bytes.as_chunks().0[at]));
    let (planes, mut values) = ([0, 1, 2, 3].map(|plane| &bytes[HEAD + plane * count..][..count]), vec![0u32; count]);
    for (at, column) in (0..count).zip((0..width).cycle()) {
        let folded = u32::from_le_bytes(planes.map(|plane| plane[at]));
        values[at] = predict(&values, at, column, width).wrapping_add(folded >> 1 ^ (folded & 1).wrapping_neg());
    }
    let samples = match bytes[HEAD - 1] {
        0 => values.into_iter().map(|value| f32::from_bits(ordered(value))).collect(),
        1 => values.into_iter().map(|value| scaling.metres(value as i32 as f32)).collect(),
        _ => return Err(Error::Damaged("a tile has an unknown form")),
    };
    let tile = Tile::from_samples(layout, key, samples, TileBounds { lowest, highest, error })?;
    Ok(if holes.is_empty() {
        tile
    } else {
        tile.with_holes(|column, row| u128::from_le_bytes(holes[row as usize]) >> column & 1 == 1)
    })
}
