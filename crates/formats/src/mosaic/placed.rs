//! Tiles that go where their map positions say.

use super::tile::{Piece, Plan, Tile, no_tiles};
use crate::geo::metadata::Placing;
use crate::{CoordinateSystem, Error};

/// Cells by which a tile may be off the grid.
const TOLERANCE: f64 = 0.05;

#[derive(Clone, Copy)]
struct Footprint {
    placing: Placing,
    size: [u32; 2],
}

impl Footprint {
    /// The positions of its first and last stored sample along an axis.
    fn ends(&self, axis: usize) -> [f64; 2] {
        [0.0, f64::from(self.size[axis]) - 1.0]
            .map(|sample| self.placing.origin[axis] + self.placing.step[axis] * sample)
    }

    /// The same in cells of `grid`.
    fn span(&self, grid: &Placing, axis: usize) -> [f64; 2] {
        self.ends(axis).map(|position| (position - grid.origin[axis]) / grid.step[axis])
    }

    fn fits(&self, grid: &Placing) -> bool {
        (0..2).all(|axis| {
            let [first, last] = self.span(grid, axis);
            let length = if axis == 0 { last - first } else { (last - first).abs() };
            (first - first.round()).abs() < TOLERANCE && (length + 1.0 - f64::from(self.size[axis])).abs() < TOLERANCE
        })
    }
}

pub(super) fn plan(tiles: Vec<Tile>) -> Result<Plan, Error> {
    let first = tiles.first().ok_or_else(no_tiles)?;
    let footprint = |tile: &Tile| match tile.metadata.placing {
        Some(placing) => Ok(Footprint { placing, size: tile.size }),
        None => Err(Error::Mosaic("it has no map position, but others do".into()).in_file(&tile.file.path)),
    };
    let mut footprints = tiles.iter().map(footprint).collect::<Result<Vec<_>, _>>()?;
    let misfit = |tile: &Tile, problem: &str, other: &Tile| {
        Error::Mosaic(format!("{} {problem} than {}", tile.file.path.display(), other.file.path.display()))
    };

    let mut systems = tiles.iter().filter_map(|tile| Some((tile, tile.metadata.system.as_ref()?)));
    let stated = systems.next();
    if let Some((reference, system)) = stated
        && let Some((tile, _)) = systems.find(|(_, other)| !other.is_like(system))
    {
        return Err(misfit(tile, "is in another coordinate system", reference));
    }
    let seems_geographic =
        footprints.iter().all(|tile| tile.placing.origin[0].abs() <= 360.0 && tile.placing.step[0].abs() < 0.02);
    let circumference =
        stated.map(|(_, system)| system).map_or(seems_geographic.then_some(360.0), CoordinateSystem::circumference);
    if let Some(circumference) = circumference {
        join_across_antimeridian(&mut footprints, circumference);
    }

    let mut grid = footprints[0].placing;
    if let Some(at) = footprints.iter().position(|tile| !tile.fits(&grid)) {
        return Err(misfit(&tiles[at], "is on another grid", first));
    }
    let mut size = [0; 2];
    for (axis, size) in size.iter_mut().enumerate() {
        let ends = || footprints.iter().flat_map(|tile| tile.span(&grid, axis)).map(f64::round);
        let low = ends().fold(f64::MAX, f64::min);
        *size = (ends().fold(f64::MIN, f64::max) - low + 1.0) as u64;
        grid.origin[axis] += low * grid.step[axis];
        grid.turned = grid.turned.map(|turned| turned.moved(if axis == 0 { [low, 0.0] } else { [0.0, low] }));
    }
    let pieces = tiles.into_iter().zip(&footprints).map(|(tile, footprint)| {
        let [left, _] = footprint.span(&grid, 0);
        let [top, bottom] = footprint.span(&grid, 1);
        Piece { tile, first: [left, top.min(bottom)].map(|at| at.round() as u64), is_upside_down: bottom < top }
    });
    Ok(Plan { pieces: pieces.collect(), size, placing: Some(grid), assumptions: Vec::new(), warnings: Vec::new() })
}

/// Moves tiles once round the globe, if that leaves the widest gap between them outside the map.
fn join_across_antimeridian(tiles: &mut [Footprint], circumference: f64) {
    let mut spans: Vec<[f64; 2]> = tiles.iter().map(|tile| tile.ends(0)).collect();
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let [west, mut east] = spans[0];
    let mut widest_gap = 0.0;
    let mut after_gap = west;
    for &[first, last] in &spans[1..] {
        if first - east > widest_gap {
            widest_gap = first - east;
            after_gap = first;
        }
        east = east.max(last);
    }
    // Tiles that go all the way round have a gap of one cell everywhere.
    if widest_gap > (west + circumference - east).max(0.0) + 2.0 * tiles[0].placing.step[0].abs() {
        for tile in tiles.iter_mut().filter(|tile| tile.placing.origin[0] < after_gap) {
            tile.placing.origin[0] += circumference;
        }
    }
}
