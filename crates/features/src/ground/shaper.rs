//! Shaping tiles, and bounding the error of coarse ones.

use glam::DVec2;
use upland_heightfield::{Area, Error, Shaper, TILE_CELLS, Tile, TileBounds};

use super::{Displacement, Earthwork, Limits};
use crate::Features;
use crate::geometry::Lattice;

/// Up to this level a tile's error is measured. Above it that would cost too much, and pieces declare their own.
const LAST_MEASURED_LEVEL: u8 = 2;

/// The pieces that shape some area, in the order in which ground is built: water, pads, roads.
pub(crate) struct Earthworks<'a>([Vec<&'a dyn Earthwork>; 3]);

const WATER: usize = 0;
const ROADS: usize = 2;

impl<'a> Earthworks<'a> {
    /// Without the roads, which are fitted to the rest.
    pub(crate) fn under_roads(features: &'a Features, area: Area) -> Self {
        let lakes = features.lakes.touching(area).into_iter().map(|lake| lake as &dyn Earthwork);
        let rivers = features.rivers.stretches.touching(area).into_iter().map(|river| river as &dyn Earthwork);
        let water = lakes.chain(rivers).filter(|piece| piece.displacement().is_some()).collect();
        let pads = features.pads.touching(area).into_iter().map(|pad| pad as &dyn Earthwork).collect();
        Self([water, pads, Vec::new()])
    }

    fn all(features: &'a Features, area: Area) -> Self {
        let mut works = Self::under_roads(features, area);
        let roads = features.roads.stretches.touching(area).into_iter().filter(|road| !road.is_tunnel());
        works.0[ROADS].extend(roads.map(|road| road as &dyn Earthwork));
        works
    }

    fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    /// Shapes the height of each point.
    fn shape(&self, lattice: Lattice, heights: &mut [f32]) {
        let mut of_water: Vec<Limits> = Vec::new();
        for (number, stage) in self.0.iter().enumerate().filter(|(_, stage)| !stage.is_empty()) {
            let mut limits = vec![Limits::NONE; lattice.len()];
            stage.iter().for_each(|piece| piece.limit(lattice, &mut limits));
            // An embankment must not bury the river beside it.
            if number == ROADS {
                limits.iter_mut().zip(&of_water).for_each(|(own, water)| own.retain_under(water.ceiling));
            }
            for (height, limits) in heights.iter_mut().zip(&limits) {
                if limits.floor.is_finite() || limits.ceiling.is_finite() {
                    *height = limits.apply((*height).into()) as f32;
                }
            }
            if number == WATER {
                of_water = limits;
            }
        }
    }

    /// The shaped height of one point, whose unshaped height is `ground`.
    pub(crate) fn height(&self, point: DVec2, ground: f64) -> f64 {
        let mut height = [ground as f32];
        self.shape(Lattice { xs: &[point.x], zs: &[point.y] }, &mut height);
        height[0].into()
    }

    fn displacement(&self) -> Displacement {
        self.0.iter().flatten().filter_map(|piece| piece.displacement()).fold(Displacement::NONE, Displacement::max)
    }
}

impl Shaper for Features {
    fn shape(&self, tile: &Tile) -> Result<Option<Tile>, Error> {
        let [columns, rows] = tile.cells().map(|cells| cells as i32);
        let xs: Vec<f64> = (-1..=columns + 1).map(|column| tile.x(column)).collect();
        let zs: Vec<f64> = (-1..=rows + 1).map(|row| tile.z(row)).collect();
        let lattice = Lattice { xs: &xs, zs: &zs };
        let works = Earthworks::all(self, lattice.bounds());
        if works.is_empty() {
            return Ok(None);
        }
        let mut samples = tile.samples().to_vec();
        works.shape(lattice, &mut samples);
        let span =
            samples.iter().fold([f32::MAX, f32::MIN], |[low, high], &height| [low.min(height), high.max(height)]);
        if tile.key().level == 0 {
            return tile.with_samples(samples, TileBounds { lowest: span[0], highest: span[1], error: 0.0 }).map(Some);
        }

        // Shaping never widens the gap between two grounds. So the fine ground, shaped, is within the old error of
        // this tile's own triangles, shaped. What remains is how far those are from its new triangles.
        let old = tile.bounds();
        let declared = works.displacement();
        let added = match tile.key().level <= LAST_MEASURED_LEVEL {
            true => measured_error(self, tile, &tile.with_samples(samples.clone(), old)?),
            false => declared_error(tile.samples(), &samples, declared),
        };
        let error = old.error + added;
        let bounds = TileBounds {
            lowest: old.lowest.min(declared.lowest as f32).max(span[0] - error),
            highest: old.highest.max(declared.highest as f32).min(span[1] + error),
            error,
        };
        tile.with_samples(samples, bounds).map(Some)
    }
}

/// The finest ground may be cut by the most where these samples were filled by the most, or the other way about.
fn declared_error(before: &[f32], after: &[f32], declared: Displacement) -> f32 {
    let moves = before.iter().zip(after).map(|(before, after)| after - before);
    let [cut, fill] = moves.fold([0.0f32; 2], |[cut, fill], moved| [cut.max(-moved), fill.max(moved)]);
    (declared.cut as f32 + fill).max(declared.fill as f32 + cut)
}

/// The greatest distance, at the finest samples, between the triangles of `before`, shaped, and those of `after`.
fn measured_error(features: &Features, before: &Tile, after: &Tile) -> f32 {
    /// Finest cells along a block. Most blocks have no piece near them, and are skipped.
    const BLOCK: u32 = 32;
    let (layout, key) = (before.layout(), before.key());
    let [columns, rows] = [(0, key.x), (1, key.z)].map(|(axis, at)| {
        let first = (at * TILE_CELLS) << key.level;
        let last = (first + (TILE_CELLS << key.level)).min(layout.cells()[axis]);
        let block = |start: u32| (start..=last.min(start + BLOCK)).map(|at| f64::from(at) * layout.cell_size()[axis]);
        (first..last).step_by(BLOCK as usize).map(|start| block(start).collect()).collect::<Vec<Vec<f64>>>()
    });
    let mut worst = 0.0f32;
    for lattice in rows.iter().flat_map(|zs| columns.iter().map(move |xs| Lattice { xs, zs })) {
        // A block ends on coarse samples, so none that a piece outside it has moved can tilt it.
        let works = Earthworks::all(features, lattice.bounds());
        if works.is_empty() {
            continue;
        }
        let heights = |tile: &Tile| -> Vec<f32> {
            let points = lattice.zs.iter().flat_map(|&z| lattice.xs.iter().map(move |&x| [x, z]));
            points.map(|[x, z]| tile.ground_at(x, z).map_or(f32::NAN, |ground| ground.height as f32)).collect()
        };
        let mut shaped = heights(before);
        works.shape(lattice, &mut shaped);
        // A hole gives NaN, which `max` passes over.
        worst =
            shaped.iter().zip(heights(after)).fold(worst, |worst, (shaped, after)| worst.max((shaped - after).abs()));
    }
    worst
}
