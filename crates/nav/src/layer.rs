//! What routes must know besides the ground: roads, bridges, water and walls.

use upland_heightfield::{Area, Error};

use crate::grid::{BLOCK, Block, bits, span};

/// Marks squares as routes reach them.
pub trait RouteLayer: Send + Sync {
    /// Says how the going is on whichever of these squares the bare ground does not decide.
    fn mark(&self, squares: &mut Squares) -> Result<(), Error>;

    /// A number that changes whenever its marks in `area` do.
    fn revision(&self, area: Area) -> u64;

    /// Whether it may mark a road or a bridge in `area`.
    fn has_roads_in(&self, area: Area) -> bool;

    /// Where a route should pass instead of the middle of a square, in a way that is narrower than squares are.
    fn guide(&self, _middle: [f64; 2], _square_size: [f64; 2]) -> Option<[f64; 2]> {
        None
    }
}

/// How one square can be crossed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Going {
    /// Not at all.
    Closed,
    /// More gladly than open country, unless it is closed already.
    Road,
    /// As a road, whatever the ground and earlier marks have said.
    Bridge,
}

/// A block of squares, each 1 to 2 m across.
#[derive(Debug)]
pub struct Squares {
    pub(crate) area: Area,
    pub(crate) size: [f64; 2],
    pub(crate) radius: f64,
    pub(crate) block: Block,
}

impl Squares {
    /// The ground that they cover.
    pub fn area(&self) -> Area {
        self.area
    }

    /// Metres along each, as `[x, z]`.
    pub fn size(&self) -> [f64; 2] {
        self.size
    }

    /// The traveller's, in metres.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The x of each column's middle, and the z of each row's.
    pub fn middles(&self) -> [Vec<f64>; 2] {
        [0, 1].map(|axis| (0..BLOCK).map(|at| self.middle(axis, at as usize)).collect())
    }

    fn middle(&self, axis: usize, at: usize) -> f64 {
        self.area.min[axis] + (at as f64 + 0.5) * self.size[axis]
    }

    /// Closes every square that `area` overlaps.
    pub fn close(&mut self, area: Area) {
        let [columns, rows] = self.spans(area);
        rows.for_each(|row| self.block.closed[row] |= bits(columns.clone()));
    }

    /// Asks `going` about each square that `area` overlaps, by its number, row by row, and its middle.
    pub fn mark(&mut self, area: Area, mut going: impl FnMut(usize, [f64; 2]) -> Option<Going>) {
        let [columns, rows] = self.spans(area);
        for (column, row) in rows.flat_map(|row| columns.clone().map(move |column| (column, row))) {
            let bit = 1 << column;
            match going(row * BLOCK as usize + column, [self.middle(0, column), self.middle(1, row)]) {
                Some(Going::Closed) => self.block.closed[row] |= bit,
                Some(Going::Road) => self.block.paved[row] |= bit,
                Some(Going::Bridge) => {
                    self.block.closed[row] &= !bit;
                    self.block.paved[row] |= bit;
                }
                None => {}
            }
        }
    }

    fn spans(&self, area: Area) -> [std::ops::Range<usize>; 2] {
        [0, 1].map(|axis| span(self.area.min[axis], self.size[axis], [area.min[axis], area.max[axis]]))
    }
}
