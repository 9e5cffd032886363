//! What the ground is made of at a point, as the rich look shows it.

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::Vector3;
use upland_heightfield::{Tile, TileKey};
use upland_mesh::Painter;
use upland_scene::GroundPaint;
use upland_world::World;
use upland_world::features::Paving;

use crate::Error;
use crate::painter::GroundPainter;

/// Tiles whose layers are remembered: 16 MiB.
const MOST_KEPT: usize = 1000;

/// What one walks on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Surface {
    /// A road, on the ground or on a bridge.
    Road(Paving),
    /// The layer that shows most, by its place among the world's.
    Layer(usize),
}

impl Surface {
    /// The road's surface as `world.toml` spells it, or the layer's name.
    pub fn name(self, world: &World) -> String {
        match self {
            Self::Road(paving) => paving.name().into(),
            Self::Layer(at) => world.settings().terrain.layers.get(at).map(|layer| layer.name()).unwrap_or_default(),
        }
    }
}

/// Tells what the ground is made of, as for footsteps or grip. It follows edits and operations. The first
/// question about a tile takes a few milliseconds.
pub struct Surfaces {
    world: World,
    painter: GroundPainter,
    /// Each tile's revision, and the strongest layer at each of its samples.
    tiles: HashMap<TileKey, (u64, Vec<u8>)>,
}

impl Surfaces {
    /// Fails if a layer's mask is missing.
    pub fn new(world: &World) -> Result<Self, Error> {
        let painter = GroundPainter::new(world, Arc::default(), Vector3::y())?;
        Ok(Self { world: world.clone(), painter, tiles: HashMap::new() })
    }

    /// `None` off the map or over a hole.
    pub fn at(&mut self, x: f64, z: f64) -> Result<Option<Surface>, upland_heightfield::Error> {
        let layout = self.world.terrain().layout();
        let Some(key) = layout.tile_at(0, x, z) else { return Ok(None) };
        let tile = self.world.terrain().tile(key)?;
        if tile.ground_at(x, z).is_none() {
            return Ok(None);
        }
        if let Some(paving) = self.world.features().paving_at([x, z]) {
            return Ok(Some(Surface::Road(paving)));
        }
        if self.tiles.get(&key).is_none_or(|(revision, _)| *revision != tile.revision()) {
            if self.tiles.len() >= MOST_KEPT {
                self.tiles.clear();
            }
            self.tiles.insert(key, (tile.revision(), self.strongest_layers(&tile)?));
        }
        let [column, row] =
            [0, 1].map(|axis| (([x, z][axis] - tile.area().min[axis]) / layout.cell_size()[axis]).round() as usize);
        Ok(Some(Surface::Layer(self.tiles[&key].1[row * (tile.cells()[0] as usize + 1) + column].into())))
    }

    fn strongest_layers(&self, tile: &Tile) -> Result<Vec<u8>, upland_heightfield::Error> {
        let images = self.painter.paint(tile)?;
        let strongest = |(&[_, a, b, c], &[d, e, f, g]): (&[u8; 4], &[u8; 4])| {
            let rest = [a, b, c, d, e, f, g].into_iter().fold(u8::MAX, u8::saturating_sub);
            (0..).zip([rest, a, b, c, d, e, f, g]).max_by_key(|&(_, weight)| weight).map_or(0, |(layer, _)| layer)
        };
        Ok(images[GroundPaint::WEIGHTS]
            .pixels()
            .iter()
            .zip(images[GroundPaint::MORE_WEIGHTS].pixels())
            .map(strongest)
            .collect())
    }
}

impl std::fmt::Debug for Surfaces {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Surfaces").finish_non_exhaustive()
    }
}
