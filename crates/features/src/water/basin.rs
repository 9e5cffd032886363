//! The hollow that water fills from one point.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::FxHashMap;
use upland_heightfield::{Area, Layout, Terrain};

use crate::geometry::{bounds_of, union};
use crate::ground::GroundReader;
use crate::{Error, Fault};

pub(crate) const MAX_BASIN_SAMPLES: usize = 1 << 24;

/// Samples along a block: one bit of a word each.
const BLOCK: u32 = 64;

/// The samples that share an edge of a triangle with one.
const NEIGHBOURS: [[i32; 2]; 6] = [[0, 1], [0, -1], [1, -1], [-1, 1], [1, 0], [-1, 0]];

/// A map's column and row.
type Sample = [u32; 2];

#[derive(Debug, Default, PartialEq)]
struct SampleSet(FxHashMap<[u32; 2], Box<[u64; BLOCK as usize]>>);

impl SampleSet {
    fn contains(&self, [column, row]: Sample) -> bool {
        let block = self.0.get(&[column / BLOCK, row / BLOCK]);
        block.is_some_and(|rows| rows[(row % BLOCK) as usize] >> (column % BLOCK) & 1 == 1)
    }

    fn insert(&mut self, [column, row]: Sample) {
        let block = self.0.entry([column / BLOCK, row / BLOCK]).or_insert_with(|| Box::new([0; _]));
        block[(row % BLOCK) as usize] |= 1 << (column % BLOCK);
    }
}

/// The finest samples that are under a level, and joined to a point by edges that are under it too.
#[derive(Debug, PartialEq)]
pub(super) struct Basin {
    layout: Layout,
    samples: SampleSet,
    pub(super) bounds: Area,
}

struct Flood<'a> {
    layout: Layout,
    ground: GroundReader<'a>,
}

impl Flood<'_> {
    fn position(&self, sample: Sample) -> DVec2 {
        DVec2::from(sample.map(f64::from)) * DVec2::from(self.layout.cell_size())
    }

    fn height(&mut self, sample: Sample) -> Result<f64, Error> {
        Ok(self.ground.height(self.position(sample))?)
    }

    fn is_on_border(&self, sample: Sample) -> bool {
        (0..2).any(|axis| sample[axis] == 0 || sample[axis] == self.layout.cells()[axis])
    }

    /// Why water up to `level` is not held. The priority flood of Barnes, Lehman and Mulla (Computers & Geosciences,
    /// 2014) finds the lowest rim between the point and the border.
    fn spill(&mut self, start: Sample, level: f64) -> Result<Fault, Error> {
        let millimetres = |height: f64| (height * 1000.0).floor() as i64;
        let bottom = millimetres(self.height(start)?);
        let mut open = BinaryHeap::from([Reverse((bottom, start))]);
        let mut seen = SampleSet::default();
        let mut rim = bottom;
        for _ in 0..MAX_BASIN_SAMPLES {
            let Some(Reverse((height, sample))) = open.pop() else { break };
            rim = rim.max(height);
            if self.is_on_border(sample) {
                let at = self.position(sample).into();
                let rim = ((rim / 10) as f64 / 100.0).min(level);
                let is_hollow = rim > bottom as f64 / 1000.0 + 0.05;
                return Ok(if is_hollow { Fault::LakeSpills { at, rim } } else { Fault::LakeOnSlope { at } });
            }
            for next in neighbours(sample) {
                if !seen.contains(next) {
                    seen.insert(next);
                    open.push(Reverse((millimetres(self.height(next)?), next)));
                }
            }
        }
        Ok(Fault::LakeTooLarge)
    }
}

/// Of a sample that is not on the border.
fn neighbours([column, row]: Sample) -> [Sample; 6] {
    NEIGHBOURS.map(|[east, south]| [column.wrapping_add_signed(east), row.wrapping_add_signed(south)])
}

fn corners(layout: Layout, point: DVec2) -> [Sample; 4] {
    let [column, row] =
        [0, 1].map(|axis| ((point[axis] / layout.cell_size()[axis]) as u32).min(layout.cells()[axis] - 1));
    [[column, row], [column + 1, row], [column, row + 1], [column + 1, row + 1]]
}

impl Basin {
    /// The ground at `point` must be under `level`.
    pub(super) fn fill(terrain: &Terrain, point: DVec2, level: f64) -> Result<Self, Error> {
        let layout = terrain.layout();
        let mut flood = Flood { layout, ground: GroundReader::with_spacing(terrain, 0.0) };
        let mut start = (f64::INFINITY, [0; 2]);
        for corner in corners(layout, point) {
            let height = flood.height(corner)?;
            start = if height < start.0 { (height, corner) } else { start };
        }
        let mut basin = Self { layout, samples: SampleSet::default(), bounds: bounds_of([]) };
        let mut open = vec![start.1];
        basin.samples.insert(start.1);
        for _ in 0..MAX_BASIN_SAMPLES {
            let Some(sample) = open.pop() else {
                basin.bounds = basin.bounds.grown(layout.spacing(0));
                return Ok(basin);
            };
            if flood.is_on_border(sample) {
                return Err(flood.spill(start.1, level)?.into());
            }
            basin.bounds = union(basin.bounds, bounds_of([flood.position(sample)]));
            for next in neighbours(sample) {
                if !basin.samples.contains(next) && flood.height(next)? < level {
                    basin.samples.insert(next);
                    open.push(next);
                }
            }
        }
        Err(Fault::LakeTooLarge.into())
    }

    /// Whether the cell under a point has a corner in it.
    pub(super) fn covers(&self, point: DVec2) -> bool {
        self.layout.contains(point.x, point.y)
            && corners(self.layout, point).into_iter().any(|corner| self.samples.contains(corner))
    }
}
