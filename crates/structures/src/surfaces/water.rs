//! The surface of lakes and rivers, as one sheet over the ground's own triangles.
//!
//! So waters that meet never overlap, and the depth, which is linear in each triangle, is 0 exactly at the shore.
//! Far off, where that would not show, each river is a ribbon along its curve instead.

use std::ops::Range;

use glam::{DVec2, DVec3};
use upland_features::{Features, Stretch, Support, Way};
use upland_heightfield::{Area, Error, Terrain, Tile};

use super::Sheet;
use crate::ground::at_height;
use crate::stations;

/// The share by which the depth of still water may be wrong where cells are merged.
const DEPTH_TOLERANCE: f32 = 0.15;

/// Cells along the largest merged block.
const LARGEST_BLOCK: usize = 32;

/// A corner of the water's surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WaterVertex {
    /// Metres from the section's origin.
    pub position: [f32; 3],
    /// Metres down to the bed. It is negative under a bank.
    pub depth: f32,
    /// Metres a second along `[x, z]`.
    pub flow: [f32; 2],
}

/// Which waters a sheet over the ground covers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waters {
    All,
    Lakes,
}

/// Adds the part of a river that is not within a lake or the sea. Its depth falls to 0 at each edge.
pub(crate) fn add_ribbon(sheet: &mut Sheet<WaterVertex>, river: &Stretch, finest: f64, origin: DVec3) {
    let Way::River { depth, .. } = river.way() else { return };
    let mut first = 0;
    let all = river.stations();
    let is_flowing = |at: usize| [at, at + 1].iter().any(|&end| all[end].support != Support::Span);
    for segments in Vec::from_iter((0..all.len() - 1).map(is_flowing)).chunk_by(|a, b| a == b) {
        let run = &all[first..=first + segments.len()];
        let kept = if segments[0] { stations::telling(run, finest) } else { Vec::new() };
        for (number, at) in kept.into_iter().enumerate() {
            let direction = DVec2::from(run[at].direction);
            // The mean across it.
            let flow = direction * 0.6 * river.speed(first + at.min(segments.len() - 1));
            let left = sheet.vertices.len() as u32;
            sheet.vertices.extend([-1.0f64, 0.0, 1.0].map(|side| {
                let point = DVec2::from(run[at].position) + direction.perp() * side * river.width() / 2.0;
                WaterVertex {
                    position: (at_height(point, run[at].height) - origin).as_vec3().into(),
                    // A triangle this deep has the area of the bed's parabola.
                    depth: (depth * 4.0 / 3.0 * (1.0 - side.abs())) as f32,
                    flow: flow.as_vec2().into(),
                }
            }));
            for here in (left..left + 2).filter(|_| number > 0) {
                sheet.triangles.extend([[here - 3, here - 2, here], [here - 2, here + 1, here]]);
            }
        }
        first += segments.len();
    }
}

/// Over the cells of `level` whose north-west corners are in `area`.
pub(crate) fn surface(
    features: &Features,
    terrain: &Terrain,
    area: Area,
    level: u8,
    origin: DVec3,
    waters: Waters,
) -> Result<Sheet<WaterVertex>, Error> {
    let mut sheet = Sheet::default();
    let reach = area.grown(terrain.layout().spacing(level));
    if !features.has_water_in(reach) || waters == Waters::Lakes && features.lakes_in(reach).is_empty() {
        return Ok(sheet);
    }
    for key in terrain.layout().tiles_in(level, area.grown(-1e-6)) {
        let tile = terrain.tile(key)?;
        let cells = [0, 1].map(|axis| {
            let position = |at: &i32| if axis == 0 { tile.x(*at) } else { tile.z(*at) };
            let all = || 0..tile.cells()[axis] as i32;
            let before = |limit: f64| all().take_while(|at| position(at) < limit).count() as i32;
            before(area.min[axis])..before(area.max[axis])
        });
        if cells.iter().all(|range| !range.is_empty()) {
            let mut grid = Grid::new(features, &tile, cells, origin, waters);
            grid.add_block(1..grid.columns - 2, 1..grid.samples.len() / grid.columns - 2, &mut sheet);
        }
    }
    Ok(sheet)
}

/// The water at each sample of some cells, with a margin of one sample.
struct Grid {
    columns: usize,
    /// `None` where no water is near.
    samples: Vec<Option<WaterVertex>>,
    /// Where each is in the sheet, once it is.
    numbers: Vec<Option<u32>>,
}

impl Grid {
    fn new(features: &Features, tile: &Tile, [columns, rows]: [Range<i32>; 2], origin: DVec3, waters: Waters) -> Self {
        let [columns, rows] = [columns, rows].map(|cells| Vec::from_iter(cells.start - 1..=cells.end + 1));
        let xs: Vec<f64> = columns.iter().map(|&column| tile.x(column)).collect();
        let zs: Vec<f64> = rows.iter().map(|&row| tile.z(row)).collect();
        let sea = features.sea_level().map_or(f32::MIN, |level| level as f32 + 0.01);
        let area = Area { min: [xs[0], zs[0]], max: [xs[xs.len() - 1], zs[zs.len() - 1]] };
        let levels = match waters {
            Waters::All => features.water_levels(&xs, &zs),
            Waters::Lakes => features.lake_levels(&xs, &zs),
        };
        let levels: Vec<Option<f32>> = levels.into_iter().map(|level| level.filter(|&level| level > sea)).collect();
        let has_rivers = waters == Waters::All && !features.rivers_in(area).is_empty();

        let sample = |at: usize| {
            let [column, row] = [at % xs.len(), at / xs.len()];
            if column == 0 || row == 0 || column + 1 == xs.len() || row + 1 == zs.len() {
                return None;
            }
            // Just past the end of the water, the surface goes on at its neighbours' level and has no depth.
            let round =
                [at - xs.len(), at, at + xs.len()].into_iter().flat_map(|middle| &levels[middle - 1..=middle + 1]);
            let level = levels[at].or_else(|| round.flatten().copied().reduce(f32::max))?;
            let depth = level - tile.sample(columns[column], rows[row]);
            let flow = has_rivers.then(|| features.inland_water_over([xs[column], zs[row]])).flatten();
            Some(WaterVertex {
                position: (DVec3::new(xs[column], level.into(), zs[row]) - origin).as_vec3().into(),
                depth: if levels[at].is_some() { depth } else { depth.min(0.0) },
                flow: flow.map_or([0.0; 2], |water| water.flow.map(|speed| speed as f32)),
            })
        };
        Self { columns: xs.len(), samples: (0..levels.len()).map(sample).collect(), numbers: vec![None; levels.len()] }
    }

    fn add_block(&mut self, columns: Range<usize>, rows: Range<usize>, sheet: &mut Sheet<WaterVertex>) {
        let longer = columns.len().max(rows.len());
        if longer == 1 || longer <= LARGEST_BLOCK && self.is_even(&columns, &rows) {
            let [a, b, c, d] = self.corners(&columns, &rows);
            self.add_triangle([a, c, b], sheet);
            return self.add_triangle([b, c, d], sheet);
        }
        let halves = |range: Range<usize>| {
            let middle = range.start.midpoint(range.end);
            [range.start..middle, middle..range.end].into_iter().filter(|half| !half.is_empty())
        };
        for rows in halves(rows) {
            halves(columns.clone()).for_each(|columns| self.add_block(columns, rows.clone(), sheet));
        }
    }

    /// North-west, north-east, south-west and south-east.
    fn corners(&self, columns: &Range<usize>, rows: &Range<usize>) -> [usize; 4] {
        let [north, south] = [rows.start, rows.end].map(|row| row * self.columns);
        [north + columns.start, north + columns.end, south + columns.start, south + columns.end]
    }

    /// Whether a block is all still water at one level, over a bed that is nearly a plane.
    fn is_even(&self, columns: &Range<usize>, rows: &Range<usize>) -> bool {
        let [Some(a), Some(b), Some(c), _] = self.corners(columns, rows).map(|at| self.samples[at]) else {
            return false;
        };
        (0..=rows.len()).all(|down| {
            (0..=columns.len()).all(|right| {
                let planar = a.depth
                    + (b.depth - a.depth) * right as f32 / columns.len() as f32
                    + (c.depth - a.depth) * down as f32 / rows.len() as f32;
                self.samples[(rows.start + down) * self.columns + columns.start + right].is_some_and(|water| {
                    water.position[1] == a.position[1]
                        && water.flow == [0.0; 2]
                        && (water.depth - planar).abs() < DEPTH_TOLERANCE * water.depth
                })
            })
        })
    }

    fn add_triangle(&mut self, corners: [usize; 3], sheet: &mut Sheet<WaterVertex>) {
        let [Some(a), Some(b), Some(c)] = corners.map(|at| self.samples[at]) else { return };
        if a.depth.max(b.depth).max(c.depth) > 0.0 {
            let triangle = [(corners[0], a), (corners[1], b), (corners[2], c)].map(|(at, vertex)| {
                *self.numbers[at].get_or_insert_with(|| {
                    sheet.vertices.push(vertex);
                    sheet.vertices.len() as u32 - 1
                })
            });
            sheet.triangles.push(triangle);
        }
    }
}
