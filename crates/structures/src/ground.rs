//! Many heights close together, at one level.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use upland_heightfield::{Error, Layout, Terrain, Tile};

pub(crate) struct GroundReader {
    terrain: Terrain,
    level: u8,
    /// With its holes closed.
    last: Option<Arc<Tile>>,
}

impl GroundReader {
    /// At the coarsest level whose samples are at most `spacing` metres apart, or else the finest.
    pub(crate) fn new(terrain: Terrain, spacing: f64) -> Self {
        Self { level: terrain.layout().level_with_spacing(spacing), terrain, last: None }
    }

    pub(crate) fn layout(&self) -> Layout {
        self.terrain.layout()
    }

    /// Metres between its samples.
    pub(crate) fn spacing(&self) -> DVec2 {
        DVec2::from(self.layout().cell_size()) * f64::from(1u32 << self.level)
    }

    /// Off the map it is the border's, and over a hole it is what the ground there was.
    pub(crate) fn height(&mut self, point: DVec2) -> Result<f64, Error> {
        let [x, z] = self.layout().clamp(point.x, point.y);
        let key = self.layout().tile_at(self.level, x, z).expect("the point was clamped to the map");
        let tile = match &self.last {
            Some(tile) if tile.key() == key => tile,
            _ => {
                let tile = self.terrain.tile(key)?;
                self.last.insert(if tile.has_holes() {
                    Tile::clone(&tile).with_holes(|_, _| false).into()
                } else {
                    tile
                })
            }
        };
        Ok(tile.ground_at(x, z).expect("the tile is under the point, and has no holes").height)
    }

    /// The point of the ground.
    pub(crate) fn point(&mut self, point: DVec2) -> Result<DVec3, Error> {
        Ok(at_height(point, self.height(point)?))
    }
}

/// A point of the map, `[x, z]`, in space.
pub(crate) fn at_height(point: DVec2, height: f64) -> DVec3 {
    DVec3::new(point.x, height, point.y)
}
