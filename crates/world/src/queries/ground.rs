//! Many ground queries close together, at one level.

use std::sync::Arc;

use upland_heightfield::{Error, Ground, Terrain, Tile};

/// Keeps the last tile, so that most queries take no lock.
pub(crate) struct GroundReader<'a> {
    terrain: &'a Terrain,
    level: u8,
    last: Option<Arc<Tile>>,
}

impl<'a> GroundReader<'a> {
    pub(crate) fn new(terrain: &'a Terrain, level: u8) -> Self {
        Self { terrain, level: level.min(terrain.layout().root().level), last: None }
    }

    /// `None` off the map or over a hole.
    #[inline]
    pub(crate) fn at(&mut self, x: f64, z: f64) -> Result<Option<Ground>, Error> {
        let Some(key) = self.terrain.layout().tile_at(self.level, x, z) else { return Ok(None) };
        if self.last.as_ref().is_none_or(|tile| tile.key() != key) {
            self.last = Some(self.terrain.tile(key)?);
        }
        Ok(self.last.as_ref().and_then(|tile| tile.ground_at(x, z)))
    }
}
