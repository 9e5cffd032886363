//! A rectangle of the finest samples.

use crate::tiles::tile::height_span;
use crate::{Area, Error, Layout, TILE_CELLS, Terrain};

/// One edit may touch this many samples: 4096 x 4096.
const MAX_SAMPLES: u64 = 1 << 24;

/// Heights and holes for a rectangle of samples, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    first: [u32; 2],
    size: [u32; 2],
    pub(crate) heights: Vec<f32>,
    pub(crate) holes: Vec<bool>,
}

impl Region {
    /// `size` samples along `[x, z]`, from the map's column and row `first`. `holes` has an entry for
    /// each sample, which stands for the cell to its south-east.
    pub fn new(first: [u32; 2], size: [u32; 2], heights: Vec<f32>, holes: Vec<bool>) -> Result<Self, Error> {
        let expected = sample_count(size)?;
        if let Some(actual) = [heights.len(), holes.len()].into_iter().find(|&count| count != expected) {
            return Err(Error::SampleCount { expected, actual });
        }
        height_span(&heights)?;
        Ok(Self { first, size, heights, holes })
    }

    /// The map's column and row of its north-west sample.
    pub fn first(&self) -> [u32; 2] {
        self.first
    }

    /// Its samples along `[x, z]`.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Metres, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// Whether the cell south-east of each sample is a hole, row by row.
    pub fn holes(&self) -> &[bool] {
        &self.holes
    }

    /// The map's column and row of every sample, in order.
    pub(crate) fn samples(&self) -> impl Iterator<Item = [u32; 2]> + use<> {
        let (first, size) = (self.first, self.size);
        (0..size[1]).flat_map(move |row| (0..size[0]).map(move |column| [first[0] + column, first[1] + row]))
    }

    /// Where a sample of the map is stored, if it is inside.
    pub(crate) fn index(&self, column: u32, row: u32) -> Option<usize> {
        let (x, z) = (column.wrapping_sub(self.first[0]), row.wrapping_sub(self.first[1]));
        (x < self.size[0] && z < self.size[1]).then(|| z as usize * self.size[0] as usize + x as usize)
    }

    pub(crate) fn area(&self, layout: Layout) -> Area {
        let metres = |axis: usize, offset| f64::from(self.first[axis] + offset) * layout.cell_size()[axis];
        Area { min: [0, 1].map(|axis| metres(axis, 0)), max: [0, 1].map(|axis| metres(axis, self.size[axis] - 1)) }
    }
}

fn sample_count(size: [u32; 2]) -> Result<usize, Error> {
    match u64::from(size[0]) * u64::from(size[1]) {
        count @ 1..=MAX_SAMPLES => Ok(count as usize),
        count => {
            Err(Error::Setting { name: "an edit's size", expected: "1 to 16,777,216 samples", value: count as f64 })
        }
    }
}

impl Terrain {
    /// A copy of the samples of every cell that `area` touches, or the nearest ones if it is off the map.
    /// NaN counts as 0.
    pub fn region(&self, area: Area) -> Result<Region, Error> {
        let layout = self.layout();
        let in_cells = |[x, z]: [f64; 2]| {
            let [x, z] = layout.clamp(x, z);
            layout.in_cells(x, z)
        };
        let (first, end) = (in_cells(area.min).map(|at| at as u32), in_cells(area.max));
        let last = [0, 1].map(|axis| (end[axis].ceil() as u32).min(layout.cells()[axis]).max(first[axis]));
        let size = [0, 1].map(|axis| last[axis] - first[axis] + 1);
        let count = sample_count(size)?;
        let mut region = Region { first, size, heights: vec![0.0; count], holes: vec![false; count] };
        for key in layout.tiles_in(0, region.area(layout).grown(layout.spacing(0) / 2.0)) {
            let tile = self.tile(key)?;
            let (origin, cells) = ([key.x, key.z].map(|at| at * TILE_CELLS), tile.cells());
            let span = |axis: usize| first[axis].max(origin[axis])..=last[axis].min(origin[axis] + cells[axis]);
            for (column, row) in span(1).flat_map(|row| span(0).map(move |column| (column, row))) {
                let Some(at) = region.index(column, row) else { continue };
                let (x, z) = (column - origin[0], row - origin[1]);
                region.heights[at] = tile.sample(x as i32, z as i32);
                region.holes[at] |= tile.is_hole(x, z);
            }
        }
        Ok(region)
    }
}
