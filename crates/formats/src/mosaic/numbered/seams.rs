//! How well tiles meet in an arrangement, and by how much they overlap.

use std::collections::HashMap;

use super::names::Places;
use crate::Error;
use crate::grid::raster::Raster;

/// Ground that steps this many times more across a seam than beside it does not meet.
const BROKEN: f64 = 3.0;

/// Ground that steps less than this share as much is the same samples twice, but for rounding.
const REPEATED: f64 = 0.2;

/// Samples that are kept along one edge.
const MAX_KEPT: usize = 256;

/// What is kept of a tile to compare it with its neighbours, across its columns and across its rows.
pub(super) struct Edges([Lines; 2]);

/// A tile's columns, or its rows.
#[derive(Default)]
struct Lines {
    /// Of each line's samples.
    hashes: Vec<u64>,
    /// Some samples of the first two lines and of the last two, with the outermost first.
    start: [Vec<f32>; 2],
    end: [Vec<f32>; 2],
}

impl Edges {
    pub(super) fn of(raster: &Raster) -> Result<Self, Error> {
        let [width, height] = raster.size().map(|side| side as usize);
        // FNV-1a, a sample at a time.
        let mix = |hash: u64, value: &f32| (hash ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
        let mut columns = Lines { hashes: vec![0; width], ..Lines::default() };
        let mut rows = Lines::default();
        let mut line = vec![0.0; width];
        for row in 0..height {
            raster.read(0, row as u32, &mut line)?;
            rows.hashes.push(line.iter().fold(0, mix));
            columns.hashes.iter_mut().zip(&line).for_each(|(hash, value)| *hash = mix(*hash, value));
            let kept = || line.iter().copied().step_by(width.div_ceil(MAX_KEPT)).collect();
            for depth in 0..2 {
                if row == depth.min(height - 1) {
                    rows.start[depth] = kept();
                }
                if row == (height - 1).saturating_sub(depth) {
                    rows.end[depth] = kept();
                }
                if row.is_multiple_of(height.div_ceil(MAX_KEPT)) {
                    columns.start[depth].push(line[depth.min(width - 1)]);
                    columns.end[depth].push(line[(width - 1).saturating_sub(depth)]);
                }
            }
        }
        Ok(Self([columns, rows]))
    }
}

pub(super) struct Fit {
    /// Whether the ground runs on across the seams.
    pub(super) meets: bool,
    /// The lines that neighbours share.
    pub(super) overlap: u32,
    /// The samples along the seams at which the ground is not level. Only those say anything.
    pub(super) evidence: usize,
}

impl Fit {
    pub(super) fn of(tiles: &[Edges], places: &Places) -> Self {
        let by_place: HashMap<[u32; 2], &Edges> = places.iter().copied().zip(tiles).collect();
        let [across_columns, across_rows] = [0, 1].map(|axis| {
            let seam = |(mut place, tile): ([u32; 2], _)| {
                place[axis] = place[axis].checked_add(1)?;
                let tile: &Edges = tile;
                Some([&tile.0[axis], &by_place.get(&place)?.0[axis]])
            };
            places.iter().copied().zip(tiles).filter_map(seam).collect::<Vec<_>>()
        });
        let steps = [&across_columns, &across_rows].map(|seams| Steps::at(seams));
        let relief = steps[0].beside + steps[1].beside;
        let jump = steps[0].across + steps[1].across;
        let seams = [across_columns, across_rows].concat();

        let shortest = tiles.iter().flat_map(|tile| &tile.0).map(|lines| lines.hashes.len()).min().unwrap_or(0);
        let is_repeated = |&count: &usize| {
            seams.iter().all(|[before, after]| before.hashes[before.hashes.len() - count..] == after.hashes[..count])
        };
        // Where edges tell nothing, a side of 2ⁿ + 1 samples is the sign of a shared one.
        let by_size = usize::from(tiles[0].0[0].hashes.len() % 2 == 1);
        let (meets, overlap) = if relief == 0.0 && jump == 0.0 {
            (true, by_size)
        } else if let Some(count) = (1..shortest).find(is_repeated) {
            (true, count)
        } else if steps.iter().all(|steps| steps.across <= BROKEN * steps.beside) {
            (true, usize::from(jump < REPEATED * relief))
        } else {
            (false, by_size)
        };
        let slopes = |edge: &[Vec<f32>; 2]| edge[0].iter().zip(&edge[1]).filter(|(a, b)| (*a - *b).abs() > 0.0).count();
        let evidence = seams.iter().map(|[before, after]| slopes(&before.end) + slopes(&after.start)).sum();
        Self { meets, overlap: overlap as u32, evidence }
    }
}

/// Sums of the differences in height from one line to the next.
struct Steps {
    across: f64,
    /// The mean of those on the two sides.
    beside: f64,
}

impl Steps {
    fn at(seams: &[[&Lines; 2]]) -> Self {
        let step = |a: &[f32], b: &[f32]| -> f64 {
            a.iter().zip(b).map(|(a, b)| f64::from((a - b).abs())).filter(|step| step.is_finite()).sum()
        };
        let beside = |[before, after]: &[&Lines; 2]| {
            step(&before.end[0], &before.end[1]) + step(&after.start[0], &after.start[1])
        };
        Self {
            across: seams.iter().map(|[before, after]| step(&before.end[0], &after.start[0])).sum(),
            beside: seams.iter().map(beside).sum::<f64>() / 2.0,
        }
    }
}
