//! Ground to point at, and to draw marks on.

use std::cell::RefCell;
use std::sync::Arc;

use nalgebra::Point3;
use upland_app::heightfield::{Error, Layout, Shaper, Terrain, Tile, TileKey, TileSource};
use upland_app::world::features::Features;
use upland_app::world::{Strokes, World};

/// A mark's ground may have cells of this share of its distance from the eye.
const COARSENESS: f64 = 1.0 / 300.0;

/// The ground as it is now, without its holes. A drag points at this, so what it changes cannot move it.
pub(crate) fn frozen_ground(world: &World) -> Terrain {
    Terrain::new(Frozen {
        survey: world.bare_terrain().unshaped(),
        strokes: world.strokes(),
        features: world.features(),
    })
}

struct Frozen {
    survey: Terrain,
    strokes: Strokes,
    features: Features,
}

impl TileSource for Frozen {
    fn layout(&self) -> Layout {
        self.survey.layout()
    }

    fn tile(&self, key: TileKey) -> Result<Tile, Error> {
        let survey = self.survey.tile(key)?;
        let sculpted = self.strokes.shape(&survey)?.unwrap_or_else(|| Tile::clone(&survey));
        Ok(self.features.shape(&sculpted)?.unwrap_or(sculpted).with_holes(|_, _| false))
    }
}

/// Puts points on the ground, as finely as can be seen from an eye, so that far marks load no fine tiles.
pub(crate) struct Drape<'a> {
    terrain: &'a Terrain,
    eye: Point3<f64>,
    /// One level for every point, whatever its distance.
    level: Option<u8>,
    last: RefCell<Option<Arc<Tile>>>,
}

impl<'a> Drape<'a> {
    pub(crate) fn new(terrain: &'a Terrain, eye: Point3<f64>) -> Self {
        Self { terrain, eye, level: None, last: RefCell::default() }
    }

    /// On ground with cells of up to `metres` everywhere.
    pub(crate) fn coarse(terrain: &'a Terrain, metres: f64) -> Self {
        Self { level: Some(terrain.layout().level_with_spacing(metres)), ..Self::new(terrain, Point3::origin()) }
    }

    /// Off the map it has the border's height, and over a hole the nearest sample's.
    pub(crate) fn at(&self, [x, z]: [f64; 2]) -> Point3<f64> {
        let layout = self.terrain.layout();
        let mut last = self.last.borrow_mut();
        let distance = || (x - self.eye.x).hypot(z - self.eye.z);
        let level = self.level.unwrap_or_else(|| layout.level_with_spacing(distance() * COARSENESS));
        let [east, south] = layout.clamp(x, z);
        let key = layout.tile_at(level, east, south);
        if last.as_ref().map(|tile| tile.key()) != key {
            // A tile that cannot be loaded is reported by whatever draws it.
            *last = key.and_then(|key| self.terrain.tile(key).ok());
        }
        let height = last.as_ref().map_or(0.0, |tile| {
            let sample = |axis: usize, at: f64| {
                ((at - tile.area().min[axis]) / layout.cell_size()[axis] / f64::from(level).exp2()).round() as i32
            };
            let nearest = || tile.sample(sample(0, east), sample(1, south)).into();
            tile.ground_at(east, south).map_or_else(nearest, |ground| ground.height)
        });
        Point3::new(x, height, z)
    }
}
