//! A tile's quadtree of squares, and the heights that each spans.

use std::sync::Arc;

use nalgebra::Point3;
use upland_heightfield::{TILE_CELLS, Tile, TileKey};
use upland_stream::Footprint;

use crate::Bounds;

/// Cells along the smallest square whose heights are kept.
pub(crate) const BLOCK_CELLS: u32 = 8;

/// A square of a tile, in cells. The map's border may cut it short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Square {
    pub(crate) first: [u32; 2],
    pub(crate) size: u32,
}

/// Names the ground under a square, whichever level's tile it is cut from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    width: u32,
    first: [u32; 2],
}

impl Square {
    pub(crate) const WHOLE: Self = Self { first: [0, 0], size: TILE_CELLS };

    /// Quarter 0 is the north-west one; bit 0 goes east, and bit 1 south.
    pub(crate) fn quarter(self, which: u32) -> Self {
        let size = self.size / 2;
        Self { first: [self.first[0] + (which & 1) * size, self.first[1] + (which >> 1) * size], size }
    }

    pub(crate) fn place(self, tile: TileKey) -> Place {
        let first = [tile.x * TILE_CELLS + self.first[0], tile.z * TILE_CELLS + self.first[1]];
        Place { width: self.size << tile.level, first: first.map(|at| at << tile.level) }
    }

    /// The last column and row of samples.
    pub(crate) fn last(self, tile: &Tile) -> [u32; 2] {
        [0, 1].map(|axis| (self.first[axis] + self.size).min(tile.cells()[axis]))
    }

    pub(crate) fn is_in(self, tile: &Tile) -> bool {
        (0..2).all(|axis| self.first[axis] < tile.cells()[axis])
    }

    /// Its position in a list of all squares, largest first.
    fn index(self) -> usize {
        let (shift, across) = (self.size.trailing_zeros(), TILE_CELLS / self.size);
        ((across * across - 1) / 3 + (self.first[1] >> shift) * across + (self.first[0] >> shift)) as usize
    }
}

pub(crate) struct Outline {
    pub(crate) tile: Arc<Tile>,
    spans: Vec<[f32; 2]>,
}

impl Outline {
    pub(crate) fn new(tile: Arc<Tile>) -> Self {
        let count = Square { first: [TILE_CELLS - BLOCK_CELLS; 2], size: BLOCK_CELLS }.index() + 1;
        let mut outline = Self { tile, spans: vec![[f32::MAX, f32::MIN]; count] };
        outline.measure(Square::WHOLE);
        outline
    }

    fn measure(&mut self, square: Square) -> [f32; 2] {
        let widen = |[low, high]: [f32; 2], [lowest, highest]: [f32; 2]| {
            [if lowest < low { lowest } else { low }, if highest > high { highest } else { high }]
        };
        let mut span = [f32::MAX, f32::MIN];
        if square.size > BLOCK_CELLS {
            span = (0..4).map(|which| self.measure(square.quarter(which))).fold(span, widen);
        } else if square.is_in(&self.tile) {
            let ([left, top], [right, bottom]) = (square.first, square.last(&self.tile));
            let stride = self.tile.stride() as u32;
            for start in (top..=bottom).map(|row| (row + 1) * stride + 1) {
                let line = &self.tile.samples()[(start + left) as usize..=(start + right) as usize];
                span = line.iter().map(|&height| [height; 2]).fold(span, widen);
            }
        }
        self.spans[square.index()] = span;
        span
    }

    /// The box round the true ground under a square, which must be in the tile.
    #[inline]
    pub(crate) fn bounds(&self, square: Square) -> Bounds {
        let (tile, [low, high], last) = (&self.tile, self.spans[square.index()], square.last(&self.tile));
        let promised = tile.bounds();
        let (low, high) = ((low - promised.error).max(promised.lowest), (high + promised.error).min(promised.highest));
        Bounds {
            min: Point3::new(tile.x(square.first[0] as i32), low.into(), tile.z(square.first[1] as i32)),
            max: Point3::new(tile.x(last[0] as i32), high.into(), tile.z(last[1] as i32)),
        }
    }

    /// The quarters of a square, in an order in which none can hide an earlier one.
    pub(crate) fn quarters_from(&self, square: Square, eye: Point3<f64>) -> impl Iterator<Item = Square> {
        let [x, z] = square.quarter(3).first.map(|at| at as i32);
        let nearest = u32::from(eye.x > self.tile.x(x)) | u32::from(eye.z > self.tile.z(z)) << 1;
        (0..4).map(move |turn| square.quarter(nearest ^ turn)).filter(|quarter| quarter.is_in(&self.tile))
    }
}

impl Footprint for Outline {
    fn bytes(&self) -> usize {
        self.tile.bytes() + size_of_val(self.spans.as_slice())
    }
}
