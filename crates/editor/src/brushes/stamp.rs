//! Shapes that are pressed into the ground.

use std::path::Path;
use std::sync::Arc;

use upland_app::formats::{Heightmap, Options};
use upland_app::world::Noise;

use super::smoothstep;
use crate::Error;

/// Samples along each side.
const SIDE: usize = 257;

/// A square of heights from about 0 to 1. Clones are cheap.
#[derive(Clone)]
pub struct Stamp {
    name: String,
    heights: Arc<[f32]>,
}

impl Stamp {
    /// From any picture or heightmap that Upland reads. Its lowest point becomes 0 and its highest 1.
    ///
    /// # Errors
    ///
    /// Those of [`Heightmap::open`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let map = Heightmap::open(&path, &Options::default())?;
        let [lowest, highest] = map.report().height_span;
        let terrain = map.into_terrain()?;
        let layout = terrain.layout();
        let level = layout.level_with_spacing(layout.extent()[0].min(layout.extent()[1]) / SIDE as f64);
        let height = |[u, v]: [f64; 2]| -> Result<f32, Error> {
            let [x, z] = layout.clamp(u * layout.extent()[0], v * layout.extent()[1]);
            let tile = layout.tile_at(level, x, z).map(|key| terrain.tile(key)).transpose()?;
            let height = tile.and_then(|tile| tile.ground_at(x, z)).map_or(lowest, |ground| ground.height as f32);
            Ok(if highest > lowest { (height - lowest) / (highest - lowest) } else { 1.0 })
        };
        let name = path.as_ref().file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(Self { name, heights: points().map(height).collect::<Result<_, _>>()? })
    }

    /// A hill, a mountain, a mesa and a crater.
    pub fn built_in() -> Vec<Self> {
        let noise = Noise::new(7);
        let make = |name: &str, height: &dyn Fn(f32, [f64; 2]) -> f32| {
            let heights = points().map(|[u, v]| {
                let out = (2.0 * (u - 0.5).hypot(v - 0.5)) as f32;
                height(out * (1.0 + 0.25 * noise.layered(u * 3.0, v * 3.0, 3)), [u, v])
            });
            Self { name: name.into(), heights: heights.collect() }
        };
        let ridges = |[u, v]: [f64; 2]| {
            let ridge = |octave: u32| {
                let scale = f64::from(4u32 << octave);
                (1.0 - noise.variant(octave).at(u * scale, v * scale).abs()) / (2 << octave) as f32
            };
            (0..4).map(ridge).sum::<f32>()
        };
        vec![
            make("Hill", &|out, _| smoothstep(1.0 - out)),
            make("Mountain", &|out, at| (1.0 - out).max(0.0).powf(1.3) * (0.35 + 0.75 * ridges(at))),
            make("Mesa", &|out, _| 0.7 * smoothstep((0.58 - out) / 0.12) + 0.3 * smoothstep((0.95 - out) / 0.45)),
            make("Crater", &|out, _| 0.6 * smoothstep((1.0 - out) / 0.45) - smoothstep((0.55 - out) / 0.45)),
        ]
    }

    /// What a list calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Blended between samples. `[0, 0]` is its north-west corner and `[1, 1]` its south-east.
    pub(crate) fn at(&self, uv: [f64; 2]) -> f32 {
        let [(column, across), (row, down)] = uv.map(|share| {
            let at = share.clamp(0.0, 1.0) * (SIDE - 1) as f64;
            let cell = (at as usize).min(SIDE - 2);
            (cell, (at - cell as f64) as f32)
        });
        let [north, south] = [row, row + 1].map(|row| {
            let pair = &self.heights[row * SIDE + column..];
            pair[0] + (pair[1] - pair[0]) * across
        });
        north + (south - north) * down
    }
}

fn points() -> impl Iterator<Item = [f64; 2]> {
    (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE].map(|at| at as f64 / (SIDE - 1) as f64))
}

impl std::fmt::Debug for Stamp {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Stamp").field("name", &self.name).finish_non_exhaustive()
    }
}
