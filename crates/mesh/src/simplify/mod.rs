//! One mesh for a whole map, within a stated error.
//!
//! `fit` adds vertices from a `grid` to a Delaunay `triangulation`, and `thin` takes the needless ones away. The
//! patches of a terrain are made in the same way.

pub(crate) mod fit;
pub(crate) mod grid;
pub(crate) mod thin;
mod triangulation;

use upland_heightfield::{Heightfield, Terrain};

use crate::simplify::fit::{Effort, Fit};
use crate::simplify::grid::Grid;
use crate::{Error, Geometry, Vertex};

/// Samples a side.
const MAX_SIDE: u32 = 8193;

/// A mesh of `map` in world coordinates, nowhere farther than `max_error` metres from its true
/// triangles (or half a millimetre, if that is more). Texture coordinates span the map from 0 to 1.
/// Maps may have up to 8193 samples a side.
pub fn simplify(map: &Heightfield, max_error: f32, effort: Effort) -> Result<Geometry, Error> {
    simplify_with_holes(map, None, max_error, effort)
}

/// As [`simplify`], for any terrain: with its edits, and open where it has holes.
pub fn simplify_terrain(terrain: &Terrain, max_error: f32, effort: Effort) -> Result<Geometry, Error> {
    let layout = terrain.layout();
    require_small(layout.columns(), layout.rows())?;
    let count = layout.columns() as usize * layout.rows() as usize;
    let (mut heights, mut holes) = (vec![0.0; count], vec![false; count]);
    for key in layout.tiles(0) {
        let region = terrain.region(terrain.tile(key)?.area())?;
        let ([column, row], width) = (region.first().map(|at| at as usize), region.size()[0] as usize);
        for (line, (from, open)) in region.heights().chunks(width).zip(region.holes().chunks(width)).enumerate() {
            let start = (row + line) * layout.columns() as usize + column;
            heights[start..start + width].copy_from_slice(from);
            holes[start..start + width].copy_from_slice(open);
        }
    }
    let holes = holes.contains(&true).then_some(holes.as_slice());
    simplify_with_holes(&Heightfield::from_vec(layout, heights)?, holes, max_error, effort)
}

fn require_small(columns: u32, rows: u32) -> Result<(), Error> {
    if columns.max(rows) > MAX_SIDE { Err(Error::TooLarge { columns, rows, limit: MAX_SIDE }) } else { Ok(()) }
}

fn simplify_with_holes(
    map: &Heightfield,
    holes: Option<&[bool]>,
    max_error: f32,
    effort: Effort,
) -> Result<Geometry, Error> {
    let layout = map.layout();
    require_small(layout.columns(), layout.rows())?;
    if max_error.is_nan() || max_error < 0.0 {
        return Err(Error::MaxError(max_error));
    }
    let (cells, stride) = (layout.cells().map(|cells| cells as usize), layout.columns() as usize);
    let grid = Grid { heights: map.heights(), stride, cells, end: layout.cells().map(f64::from) };
    let is_hole = |column: usize, row: usize| holes.is_some_and(|holes| holes[row * stride + column]);
    let mut fit = Fit::new(grid, max_error, effort);
    if holes.is_some() {
        fit.outline_holes(is_hole);
    }
    fit.refine();

    let ([cell_x, cell_z], height) = (layout.cell_size(), |x: usize, z: usize| map.heights()[z * stride + x]);
    let vertex = |sample: &[u16; 2]| {
        let [x, z] = sample.map(usize::from);
        let (west, east, north, south) = (x.max(1) - 1, (x + 1).min(cells[0]), z.max(1) - 1, (z + 1).min(cells[1]));
        let rise_x = (height(east, z) - height(west, z)) / ((east - west) as f64 * cell_x) as f32;
        let rise_z = (height(x, south) - height(x, north)) / ((south - north) as f64 * cell_z) as f32;
        Vertex::new([(x as f64 * cell_x) as f32, height(x, z), (z as f64 * cell_z) as f32])
            .with_normal(nalgebra::Vector3::new(-rise_x, 1.0, -rise_z).normalize().into())
            .with_uv([x as f32 / cells[0] as f32, z as f32 / cells[1] as f32])
    };
    Geometry::new(fit.vertices().iter().map(vertex).collect(), fit.triangles(is_hole).collect())
}
