//! Squares of the map that are open or closed, worked out in blocks as a search reaches them.
//!
//! A square is open only if a traveller could stand anywhere in it, so any line through open squares can be walked.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use upland_heightfield::{Area, Error, Placements, TILE_CELLS, Terrain};

use crate::{RouteLayer, Squares, Traveller};

/// Squares along a block: one bit of a word each.
pub(crate) const BLOCK: i32 = 64;

/// Blocks kept between searches: 16 MiB.
const MOST_KEPT: usize = 16_384;

/// A square's column and row.
pub(crate) type Square = [i32; 2];

/// A word for each row, with a bit for each square.
type Bits = [u64; BLOCK as usize];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub(crate) closed: Bits,
    pub(crate) paved: Bits,
}

pub(crate) struct Grid {
    pub(crate) terrain: Terrain,
    traveller: Traveller,
    /// With their radius, as a share of their height.
    obstacles: Vec<(Arc<dyn Placements>, f32)>,
    layers: Vec<Arc<dyn RouteLayer>>,
    /// Metres along a square.
    size: [f64; 2],
    blocks: FxHashMap<Square, (u64, Box<Block>)>,
}

impl Grid {
    pub(crate) fn new(terrain: Terrain, traveller: Traveller) -> Self {
        // A power of two times the cell, from 1 to 2 m, so that squares line up with cells.
        let size = terrain.layout().cell_size().map(|cell| cell * (2.0 / cell).log2().floor().exp2());
        Self { terrain, traveller, obstacles: Vec::new(), layers: Vec::new(), size, blocks: FxHashMap::default() }
    }

    pub(crate) fn avoid(&mut self, placements: Arc<dyn Placements>, radius: f32) {
        self.obstacles.extend((radius > 0.0).then_some((placements, radius.min(10.0))));
        self.blocks.clear();
    }

    pub(crate) fn add_layer(&mut self, layer: Arc<dyn RouteLayer>) {
        self.layers.push(layer);
        self.blocks.clear();
    }

    pub(crate) fn has_roads_in(&self, area: Area) -> bool {
        self.layers.iter().any(|layer| layer.has_roads_in(area))
    }

    pub(crate) fn guide(&self, square: Square) -> Option<[f64; 2]> {
        self.layers.iter().find_map(|layer| layer.guide(self.middle(square), self.size))
    }

    pub(crate) fn size(&self) -> [f64; 2] {
        self.size
    }

    pub(crate) fn square_at(&self, point: [f64; 2]) -> Square {
        [0, 1].map(|axis| (point[axis] / self.size[axis]).floor().clamp(-1e9, 1e9) as i32)
    }

    pub(crate) fn middle(&self, square: Square) -> [f64; 2] {
        [0, 1].map(|axis| (f64::from(square[axis]) + 0.5) * self.size[axis])
    }

    /// The block with this column and row of blocks.
    pub(crate) fn block(&mut self, at: Square) -> Result<Block, Error> {
        let corner = |blocks: i32| [0, 1].map(|axis| f64::from(at[axis] + blocks) * f64::from(BLOCK) * self.size[axis]);
        let area = Area { min: corner(0), max: corner(1) };
        let revision = self.obstacles.iter().fold(self.terrain.revision_in(area), |sum, (things, _)| {
            sum.wrapping_add(things.revision(area.grown(16.0)))
        });
        let revision = self.layers.iter().fold(revision, |sum, layer| sum.wrapping_add(layer.revision(area)));
        if let Some((_, block)) = self.blocks.get(&at).filter(|(kept, _)| *kept == revision) {
            return Ok(**block);
        }
        let off_map = self.off_map(area);
        let block = Block { closed: off_map, paved: [0; _] };
        let mut squares = Squares { area, size: self.size, radius: self.traveller.radius, block };
        if off_map != [u64::MAX; _] {
            self.close_bad_ground(area, &mut squares.block.closed)?;
            self.layers.iter().try_for_each(|layer| layer.mark(&mut squares))?;
            self.close_obstacles(&mut squares)?;
            squares.block.closed.iter_mut().zip(off_map).for_each(|(closed, off_map)| *closed |= off_map);
        }
        let block = squares.block;
        if self.blocks.len() >= MOST_KEPT {
            self.blocks.clear();
        }
        self.blocks.insert(at, (revision, Box::new(block)));
        Ok(block)
    }

    fn off_map(&self, area: Area) -> Bits {
        let extent = self.terrain.layout().extent();
        let is_off = |axis: usize, at: usize| {
            !(0.0..=extent[axis]).contains(&(area.min[axis] + (at as f64 + 0.5) * self.size[axis]))
        };
        let columns = (0..BLOCK as usize).fold(0, |bits, column| bits | u64::from(is_off(0, column)) << column);
        std::array::from_fn(|row| if is_off(1, row) { u64::MAX } else { columns })
    }

    fn span(&self, area: Area, axis: usize, stretch: [f64; 2]) -> std::ops::Range<usize> {
        span(area.min[axis], self.size[axis], stretch)
    }

    fn close_bad_ground(&self, area: Area, block: &mut Bits) -> Result<(), Error> {
        let (layout, limit) = (self.terrain.layout(), self.traveller.max_slope.tan().powi(2) as f32);
        let ([per_x, per_z], wettest) = (
            layout.cell_size().map(|cell| cell.recip() as f32),
            self.traveller.lowest.map_or(f32::MIN, |lowest| lowest as f32),
        );
        for key in layout.tiles_in(0, area.grown(-1e-4)) {
            let (tile, first) = (self.terrain.tile(key)?, [key.x, key.z].map(|at| at * TILE_CELLS));
            let cells = |axis: usize| {
                let cell = |at: f64| (at / layout.cell_size()[axis] - f64::from(first[axis])).max(0.0);
                cell(area.min[axis]) as usize..(cell(area.max[axis]).ceil() as usize).min(tile.cells()[axis] as usize)
            };
            let (columns, stride) = (cells(0), tile.stride());
            let masks: Vec<u64> = columns
                .clone()
                .map(|at| bits(self.span(area, 0, [tile.x(at as i32), tile.x(at as i32 + 1)])))
                .collect();
            for row in cells(1) {
                let [north, south] =
                    [1, 2].map(|next| tile.samples()[(row + next) * stride + 1..].windows(2).skip(columns.start));
                let mut closed = 0;
                for (((north, south), mask), column) in north.zip(south).zip(&masks).zip(columns.clone()) {
                    let is_steep = |east: f32, down: f32| (east * per_x).powi(2) + (down * per_z).powi(2) > limit;
                    let is_closed = is_steep(north[1] - north[0], south[0] - north[0])
                        | is_steep(south[1] - south[0], south[1] - north[1])
                        | (north[0] < wettest)
                        | (north[1] < wettest)
                        | (south[0] < wettest)
                        | (south[1] < wettest)
                        | tile.is_hole(column as u32, row as u32);
                    closed |= if is_closed { *mask } else { 0 };
                }
                self.span(area, 1, [tile.z(row as i32), tile.z(row as i32 + 1)]).for_each(|at| block[at] |= closed);
            }
        }
        Ok(())
    }

    fn close_obstacles(&self, squares: &mut Squares) -> Result<(), Error> {
        let area = squares.area;
        let mut things = Vec::new();
        for (placements, radius) in &self.obstacles {
            placements.within(
                area.grown(f64::from(placements.tallest() * radius) + self.traveller.radius),
                0,
                &mut things,
            )?;
            for thing in things.drain(..) {
                let reach = f64::from(thing.height * radius) + self.traveller.radius;
                squares.close(Area::around(thing.position.x, thing.position.z, reach));
            }
        }
        Ok(())
    }
}

/// The squares of `size`, in a block that begins at `start`, that a stretch of the same axis overlaps.
pub(crate) fn span(start: f64, size: f64, [from, to]: [f64; 2]) -> std::ops::Range<usize> {
    let squares = |at: f64| (at - start) / size;
    (squares(from) + 1e-6) as usize..((squares(to) + (1.0 - 1e-6)) as usize).min(BLOCK as usize)
}

pub(crate) fn bits(range: std::ops::Range<usize>) -> u64 {
    if range.is_empty() { 0 } else { u64::MAX >> (64 - range.len()) << range.start }
}
