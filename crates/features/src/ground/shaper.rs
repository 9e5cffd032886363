//! Shaping tiles, and bounding the error of coarse ones.

use glam::DVec2;
use upland_heightfield::{Area, Error, Shaper, TILE_CELLS, Tile, TileBounds};

use super::{Displacement, Earthwork, LimitGrid};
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
        let mut of_water: Option<LimitGrid> = None;
        for (number, stage) in self.0.iter().enumerate().filter(|(_, stage)| !stage.is_empty()) {
            let mut grid = LimitGrid::new(lattice);
            stage.iter().for_each(|piece| piece.limit(&mut grid));
            // An embankment must not bury the river beside it.
            if let (ROADS, Some(water)) = (number, &of_water) {
                grid.retain_under(water);
            }
            grid.apply(heights);
            if number == WATER {
                of_water = Some(grid);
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
            true => measured_error(self, tile, &samples),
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

/// Some of the finest columns or rows under a tile.
struct Strip {
    /// The x or z of each.
    positions: Vec<f64>,
    /// Which of the tile's stored samples comes before each, and the share of the way to the next.
    places: Vec<(usize, f32)>,
}

impl Strip {
    /// Finest cells across one. Most squares of that size have no piece near them, and are skipped.
    const CELLS: u32 = 32;

    fn all(tile: &Tile, axis: usize) -> Vec<Self> {
        let key = tile.key();
        let first = ([key.x, key.z][axis] * TILE_CELLS) << key.level;
        let last = (first + (TILE_CELLS << key.level)).min(tile.layout().cells()[axis]);
        let place = |at: u32| {
            let cell = ((at - first) >> key.level).min(tile.cells()[axis] - 1);
            let start = first + (cell << key.level);
            (cell as usize + 1, (at - start) as f32 / (last - start).min(1 << key.level) as f32)
        };
        let strip = |start: u32| {
            let range = start..=last.min(start + Self::CELLS);
            let positions = range.clone().map(|at| f64::from(at) * tile.layout().cell_size()[axis]).collect();
            Self { positions, places: range.map(place).collect() }
        };
        (first..last).step_by(Self::CELLS as usize).map(strip).collect()
    }
}

/// Gives `heights` those of a tile's own triangles where two strips cross.
fn interpolate(samples: &[f32], stride: usize, [columns, rows]: [&Strip; 2], heights: &mut Vec<f32>) {
    heights.clear();
    for &(row, t) in &rows.places {
        let (north, south) = samples[row * stride..].split_at(stride);
        heights.extend(columns.places.iter().map(|&(column, s)| {
            let [a, b, c, d] = [north[column], north[column + 1], south[column], south[column + 1]];
            a + (s * (b - a) + t * (c - a) + (s + t - 1.0).max(0.0) * ((d - c) - (b - a)))
        }));
    }
}

/// The greatest distance, at the finest samples, between the triangles of `before`, shaped, and those of `after`.
fn measured_error(features: &Features, before: &Tile, after: &[f32]) -> f32 {
    let [columns, rows] = [0, 1].map(|axis| Strip::all(before, axis));
    let mut shaped = Vec::new();
    let mut coarse = Vec::new();
    let mut worst = 0.0f32;
    for strips in rows.iter().flat_map(|rows| columns.iter().map(move |columns| [columns, rows])) {
        // A strip ends on coarse samples, so none that a piece outside it has moved can tilt it.
        let lattice = Lattice { xs: &strips[0].positions, zs: &strips[1].positions };
        let works = Earthworks::all(features, lattice.bounds());
        if works.is_empty() {
            continue;
        }
        interpolate(before.samples(), before.stride(), strips, &mut shaped);
        works.shape(lattice, &mut shaped);
        interpolate(after, before.stride(), strips, &mut coarse);
        let gaps = shaped.iter().zip(&coarse).map(|(shaped, coarse)| (shaped - coarse).abs());
        worst = gaps.fold(worst, |worst, gap| if gap > worst { gap } else { worst });
    }
    worst
}
