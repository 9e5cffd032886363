//! The unshaped ground, as features are fitted to it.

use std::sync::Arc;

use glam::DVec2;
use upland_heightfield::{Error, Layout, Terrain, Tile};

use super::{LANES, Lanes, lanes};

/// Metres. Features are usually fitted to samples about this far apart, which spares loading the finest tiles.
pub(crate) const FITTING_SPACING: f64 = 6.0;

/// Tiles kept at hand: enough for the corner of four.
const KEPT: usize = 4;

/// Many queries close together, at one level.
pub(crate) struct GroundReader<'a> {
    terrain: &'a Terrain,
    layout: Layout,
    level: u8,
    /// With their holes closed. The latest is first.
    tiles: Vec<Arc<Tile>>,
    error: f32,
}

impl<'a> GroundReader<'a> {
    /// At the coarsest level whose samples are at most `spacing` metres apart, or else the finest.
    pub(crate) fn with_spacing(terrain: &'a Terrain, spacing: f64) -> Self {
        let layout = terrain.layout();
        Self { terrain, layout, level: layout.level_with_spacing(spacing), tiles: Vec::new(), error: 0.0 }
    }

    /// For reading all of something `width` metres across in a bounded number of samples.
    pub(crate) fn across(terrain: &'a Terrain, width: f64) -> Self {
        Self::with_spacing(terrain, FITTING_SPACING.max(width / 200.0))
    }

    /// Metres between its samples along `[x, z]`.
    pub(crate) fn spacing(&self) -> [f64; 2] {
        self.layout.cell_size().map(|cell| cell * f64::from(1u32 << self.level))
    }

    /// Off the map it is the border's, and over a hole it is what the ground there was.
    #[inline]
    pub(crate) fn height(&mut self, point: DVec2) -> Result<f64, Error> {
        let [x, z] = self.layout.clamp(point.x, point.y);
        let key = self.layout.tile_at(self.level, x, z).expect("the point was clamped to the map");
        match self.tiles.iter().position(|tile| tile.key() == key) {
            Some(at) => self.tiles.swap(0, at),
            None => {
                let tile = self.terrain.tile(key)?;
                self.tiles.truncate(KEPT - 1);
                self.tiles.insert(
                    0,
                    if tile.has_holes() { Tile::clone(&tile).with_holes(|_, _| false).into() } else { tile },
                );
            }
        }
        self.error = self.error.max(self.tiles[0].bounds().error);
        Ok(self.tiles[0].ground_at(x, z).expect("the tile is under the point, and has no holes").height)
    }

    #[inline]
    pub(crate) fn heights(&mut self, points: [DVec2; LANES]) -> Result<Lanes, Error> {
        let mut heights = [0.0; LANES];
        for (height, point) in heights.iter_mut().zip(points) {
            *height = self.height(point)?;
        }
        Ok(lanes(heights))
    }

    /// The most, in metres, that any answer since the last call can have missed the finest level by.
    pub(crate) fn take_error(&mut self) -> f64 {
        std::mem::take(&mut self.error).into()
    }
}
