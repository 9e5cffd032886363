//! Squares of the map that are open or closed, worked out in blocks as a search reaches them.
//!
//! A square is open only if a traveller could stand anywhere in it, so any line through open squares can be walked.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use upland_heightfield::{Area, Error, Placements, TILE_CELLS, Terrain};

use crate::Traveller;

/// Squares along a block: one bit of a word each.
pub(crate) const BLOCK: i32 = 64;

/// Blocks kept between searches: 8 MiB.
const MOST_KEPT: usize = 16_384;

/// A square's column and row.
pub(crate) type Square = [i32; 2];

/// A word for each row, with a bit set for each closed square.
pub(crate) type Block = [u64; BLOCK as usize];

pub(crate) struct Grid {
    pub(crate) terrain: Terrain,
    traveller: Traveller,
    /// With their radius, as a share of their height.
    obstacles: Vec<(Arc<dyn Placements>, f32)>,
    /// Metres along a square.
    size: [f64; 2],
    blocks: FxHashMap<Square, (u64, Box<Block>)>,
}

impl Grid {
    pub(crate) fn new(terrain: Terrain, traveller: Traveller) -> Self {
        // A power of two times the cell, from 1 to 2 m, so that squares line up with cells.
        let size = terrain.layout().cell_size().map(|cell| cell * (2.0 / cell).log2().floor().exp2());
        Self { terrain, traveller, obstacles: Vec::new(), size, blocks: FxHashMap::default() }
    }

    pub(crate) fn avoid(&mut self, placements: Arc<dyn Placements>, radius: f32) {
        self.obstacles.extend((radius > 0.0).then_some((placements, radius.min(10.0))));
        self.blocks.clear();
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
        if let Some((_, block)) = self.blocks.get(&at).filter(|(kept, _)| *kept == revision) {
            return Ok(**block);
        }
        let mut block = self.off_map(area);
        if block != [u64::MAX; _] {
            self.close_bad_ground(area, &mut block)?;
            self.close_obstacles(area, &mut block)?;
        }
        if self.blocks.len() >= MOST_KEPT {
            self.blocks.clear();
        }
        self.blocks.insert(at, (revision, Box::new(block)));
        Ok(block)
    }

    fn off_map(&self, area: Area) -> Block {
        let extent = self.terrain.layout().extent();
        let is_off = |axis: usize, at: usize| {
            !(0.0..=extent[axis]).contains(&(area.min[axis] + (at as f64 + 0.5) * self.size[axis]))
        };
        let columns = (0..BLOCK as usize).fold(0, |bits, column| bits | u64::from(is_off(0, column)) << column);
        std::array::from_fn(|row| if is_off(1, row) { u64::MAX } else { columns })
    }

    /// The squares of a block that a stretch of one axis overlaps.
    fn span(&self, area: Area, axis: usize, [from, to]: [f64; 2]) -> std::ops::Range<usize> {
        let squares = |at: f64| (at - area.min[axis]) / self.size[axis];
        (squares(from) + 1e-6) as usize..((squares(to) + (1.0 - 1e-6)) as usize).min(BLOCK as usize)
    }

    fn close_bad_ground(&self, area: Area, block: &mut Block) -> Result<(), Error> {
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

    fn close_obstacles(&self, area: Area, block: &mut Block) -> Result<(), Error> {
        let mut things = Vec::new();
        for (placements, radius) in &self.obstacles {
            placements.within(
                area.grown(f64::from(placements.tallest() * radius) + self.traveller.radius),
                0,
                &mut things,
            )?;
            for thing in things.drain(..) {
                let reach = f64::from(thing.height * radius) + self.traveller.radius;
                let columns = bits(self.span(area, 0, [thing.position.x - reach, thing.position.x + reach]));
                self.span(area, 1, [thing.position.z - reach, thing.position.z + reach])
                    .for_each(|row| block[row] |= columns);
            }
        }
        Ok(())
    }
}

fn bits(range: std::ops::Range<usize>) -> u64 {
    if range.is_empty() { 0 } else { u64::MAX >> (64 - range.len()) << range.start }
}
