//! What particles move through and land on.

use std::sync::Arc;
use std::task::Poll;

use nalgebra::{Point3, Vector3};
use upland_heightfield::{Ground, Terrain, Tile, TileKey, Waters};

/// Metres towards the sun at which hills are first and last looked for, and the ratio of each step to the last.
const SHADOW_REACH: [f64; 2] = [12.0, 20_000.0];
const SHADOW_STEP: f64 = 1.35;

/// Radians over which a hill's shadow fades.
const PENUMBRA: f64 = 0.05;

/// What particles move through and land on. By default it is still air, with nothing under it.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub struct Environment<'a> {
    /// Metres a second, between its gusts and its lulls.
    pub wind: Vector3<f32>,
    /// What [weather](crate::Source::Weather) falls round.
    pub eye: Point3<f64>,
    /// The ground. A tile that cannot be loaded counts as none.
    pub terrain: Option<&'a Terrain>,
    /// The height of a sea that covers all ground under it.
    pub sea_level: Option<f64>,
    /// Lakes and rivers.
    pub waters: Option<&'a dyn Waters>,
    /// The way towards the sun, if hills should shade them from it.
    pub sun: Option<Vector3<f32>>,
    /// Whether to wait for ground that is not loaded, rather than doing without it meanwhile.
    pub waits: bool,
}

impl std::fmt::Debug for Environment<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Environment").field("wind", &self.wind).field("eye", &self.eye).finish_non_exhaustive()
    }
}

/// The plane of the ground or the water under a particle, measured from its system's origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Floor {
    /// At an x and z of 0.
    height: f32,
    pub(crate) gradient: [f32; 2],
    pub(crate) is_water: bool,
}

impl Floor {
    const NONE: Self = Self { height: -1e9, gradient: [0.0; 2], is_water: false };

    /// Metres by which a point is above it.
    #[inline]
    pub(crate) fn clearance(&self, point: Vector3<f32>) -> f32 {
        point.y - (self.height + self.gradient[0] * point.x + self.gradient[1] * point.z)
    }
}

/// The level of inland water in squares of a metre, as it was lately. Asking a river costs as much as moving forty
/// particles.
#[derive(Clone, Debug)]
pub(crate) struct WaterLevels {
    /// A grid that wraps round, so many squares a side. It is a power of two.
    side: usize,
    squares: Vec<Square>,
    time: f64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Square {
    place: [i64; 2],
    level: Option<f64>,
    stale_from: f64,
}

impl WaterLevels {
    /// Seconds for which a level is kept, at least. Squares differ, so that not all go stale in one update.
    const LIFETIME: f64 = 1.0;

    pub(crate) fn new(side: usize) -> Self {
        Self { side, squares: Vec::new(), time: 0.0 }
    }

    /// While time stands still, as in an editor, water may change all the same.
    pub(crate) fn advance(&mut self, seconds: f64) {
        self.time += if seconds > 0.0 { seconds } else { 2.0 * Self::LIFETIME };
    }

    fn at(&mut self, waters: &dyn Waters, x: f64, z: f64) -> Option<f64> {
        let place = [x, z].map(|at| (at as i64).wrapping_sub(i64::from(at < 0.0)));
        let [column, row] = place.map(|at| at as usize & (self.side - 1));
        self.squares.resize(self.side * self.side, Square::default());
        let square = &mut self.squares[row * self.side + column];
        if square.place != place || square.stale_from <= self.time {
            let level = waters.surface_at(place[0] as f64 + 0.5, place[1] as f64 + 0.5).map(|water| water.level);
            let lifetime = Self::LIFETIME * (1.0 + ((column + 5 * row) % 16) as f64 / 16.0);
            *square = Square { place, level, stale_from: self.time + lifetime };
        }
        square.level
    }
}

/// Finds floors during one update. It keeps the tiles that it has met, so that most questions take no lock.
pub(crate) struct FloorFinder<'a> {
    environment: &'a Environment<'a>,
    origin: Point3<f64>,
    water_levels: &'a mut WaterLevels,
    tiles: Vec<(TileKey, Option<Arc<Tile>>)>,
}

impl<'a> FloorFinder<'a> {
    const MOST_TILES: usize = 16;

    pub(crate) fn new(
        environment: &'a Environment<'a>,
        origin: Point3<f64>,
        water_levels: &'a mut WaterLevels,
    ) -> Self {
        Self { environment, origin, water_levels, tiles: Vec::new() }
    }

    pub(crate) fn under(&mut self, point: Vector3<f32>) -> Floor {
        let [x, z] = [self.origin.x + f64::from(point.x), self.origin.z + f64::from(point.z)];
        let inland = self.environment.waters.and_then(|waters| self.water_levels.at(waters, x, z));
        let water = inland.into_iter().chain(self.environment.sea_level).reduce(f64::max);
        match (self.ground(0, x, z), water) {
            (ground, Some(level)) if ground.is_none_or(|ground| ground.height < level) => {
                Floor { height: (level - self.origin.y) as f32, gradient: [0.0; 2], is_water: true }
            }
            (Some(ground), _) => {
                let gradient = ground.gradient.map(|slope| slope as f32);
                let height = (ground.height - self.origin.y) as f32 - gradient[0] * point.x - gradient[1] * point.z;
                Floor { height, gradient, is_water: false }
            }
            _ => Floor::NONE,
        }
    }

    fn ground(&mut self, level: u8, x: f64, z: f64) -> Option<Ground> {
        let terrain = self.environment.terrain?;
        let key = terrain.layout().tile_at(level, x, z)?;
        if let Some((_, tile)) = self.tiles.iter().rev().find(|(own, _)| *own == key) {
            return tile.as_ref()?.ground_at(x, z);
        }
        let tile = if self.environment.waits { Poll::Ready(terrain.tile(key)) } else { terrain.poll_tile(key, 1.0) };
        let tile = if let Poll::Ready(Ok(tile)) = tile { Some(tile) } else { None };
        let ground = tile.as_ref().and_then(|tile| tile.ground_at(x, z));
        if self.tiles.len() == Self::MOST_TILES {
            self.tiles.clear();
        }
        self.tiles.push((key, tile));
        ground
    }

    /// The share of the sun that gets past the hills to a point of the world.
    pub(crate) fn sunlight_at(&mut self, point: Point3<f64>) -> f32 {
        let (Some(terrain), Some(sun)) = (self.environment.terrain, self.environment.sun) else { return 1.0 };
        let layout = terrain.layout();
        let distances = std::iter::successors(Some(SHADOW_REACH[0]), |metres| Some(metres * SHADOW_STEP));
        let angles = distances.take_while(|&metres| metres < SHADOW_REACH[1]).filter_map(|metres| {
            let along = point + sun.cast() * metres;
            let level = layout.level_with_spacing(metres / 16.0).min(layout.root().level);
            Some((along.y - self.ground(level, along.x, along.z)?.height) / metres)
        });
        (angles.fold(1.0, f64::min) / PENUMBRA * 0.5 + 0.6).clamp(0.0, 1.0) as f32
    }
}
