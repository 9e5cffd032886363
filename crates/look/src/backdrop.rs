//! Land past the edge of the map, which can be seen but not entered.
//!
//! It is the map itself, mirrored at each edge so that the two meet, and bent more with distance so that the mirroring
//! does not show. Four strips lie round the map. Each is a world of its own, and is dressed as the map is.

use std::sync::Arc;

use nalgebra::Vector2;
use upland_heightfield::{Area, Layout, Procedural, Terrain};
use upland_world::settings::{Beyond, Foliage, Layer};
use upland_world::{Art, BuiltIn, Noise, Settings, World};

use crate::Error;
use crate::field::Field;

/// The least number of samples across the copy of the map that is mirrored, and the least metres between them.
const SAMPLES: f64 = 256.0;
const FINEST: f64 = 6.0;

/// Metres that it reaches, at least and at most.
const REACH: [f64; 2] = [7000.0, 40_000.0];

/// One side's land.
pub(crate) struct Strip {
    pub(crate) world: World,
    /// Its north-west corner, on the map.
    pub(crate) origin: [f64; 2],
}

impl Strip {
    pub(crate) fn area(&self) -> Area {
        let [width, depth] = self.world.terrain().layout().extent();
        Area { min: self.origin, max: [self.origin[0] + width, self.origin[1] + depth] }
    }
}

/// There are none if the world asks for mist, or has no land along its edge.
pub(crate) fn strips(world: &World) -> Result<Vec<Strip>, Error> {
    if world.settings().view.beyond != Beyond::Land || !has_land_at_edge(world).map_err(upland_world::Error::from)? {
        return Ok(Vec::new());
    }
    let land = Arc::new(MirroredLand::of(world).map_err(upland_world::Error::from)?);
    let cell = land.cell;
    let [width, depth] = land.extent.into();
    let cells = ((0.8 * width.max(depth)).clamp(REACH[0], REACH[1]) / cell).ceil().max(8.0);
    let reach = cells * cell;
    let long = (width / cell).ceil() + 2.0 * cells;
    let short = (depth / cell).ceil();
    // Each reaches one cell under the map, so that no gap shows where they differ.
    let sides = [
        ([-reach, -reach], [long, cells + 1.0]),
        ([-reach, depth - cell], [long, cells + 1.0]),
        ([-reach, 0.0], [cells + 1.0, short]),
        ([width - cell, 0.0], [cells + 1.0, short]),
    ];
    let strip = |(origin, [columns, rows]): ([f64; 2], [f64; 2])| {
        let layout = Layout::new(columns as u32 + 1, rows as u32 + 1, [cell; 2]).map_err(upland_world::Error::from)?;
        let land = Arc::clone(&land);
        let height = move |x: f64, z: f64| land.height(Vector2::new(origin[0] + x, origin[1] + z));
        let terrain = Terrain::new(Procedural::new(layout, height, |spacing: f64| 0.06 * spacing as f32));
        Ok(Strip { world: World::new(terrain, rules_of(world.settings()))?, origin })
    };
    sides.into_iter().map(strip).collect()
}

/// A map that has been cut to an outline has holes along its edge, and so none.
fn has_land_at_edge(world: &World) -> Result<bool, upland_heightfield::Error> {
    let layout = world.terrain().layout();
    let overview = world.terrain().tile(layout.root())?;
    let [width, depth] = layout.extent();
    let shares = (0..=128).map(|step| f64::from(step) / 128.0);
    let border = shares.flat_map(|share| [[share, 0.0], [share, 1.0], [0.0, share], [1.0, share]]);
    let heights: Option<Vec<f64>> =
        border.map(|[u, v]| Some(overview.ground_at(u * width, v * depth)?.height)).collect();
    Ok(heights.is_some_and(|heights| heights.iter().any(|&height| world.water_level().is_none_or(|sea| height > sea))))
}

/// Where layers and trees go, without what belongs to a place on the map or needs a file. Kinds keep their numbers.
fn rules_of(own: &Settings) -> Settings {
    let layer = |own: &Layer| {
        let mut layer = own.clone();
        if matches!(own.texture, Art::File(_)) {
            layer.texture = Art::BuiltIn(BuiltIn::Dirt);
        }
        layer.coverage = if own.mask.is_some() { 0.0 } else { own.coverage };
        (layer.mask, layer.mask_channel, layer.normal_map, layer.roughness_map) = (None, None, None, None);
        layer
    };
    let kind = |own: &Foliage| {
        let mut kind = own.clone();
        if own.positions.is_some() || !own.is_tree() {
            kind.density = Some(0.0);
        }
        (kind.texture, kind.model, kind.positions, kind.mask, kind.mask_channel) = (None, None, None, None, None);
        kind
    };
    let mut settings = Settings::default();
    settings.seed = own.seed;
    settings.season = own.season;
    settings.water.clone_from(&own.water);
    settings.terrain.layers = own.terrain.layers.iter().map(layer).collect();
    settings.foliage = own.foliage.iter().map(kind).collect();
    // Its tiles are few.
    settings.view.memory = Some(16);
    settings
}

struct MirroredLand {
    heights: Field,
    extent: Vector2<f64>,
    /// Metres between the backdrop's samples.
    cell: f64,
    /// Metres from the map's lowest ground to its highest.
    relief: f32,
    noise: Noise,
}

impl MirroredLand {
    fn of(world: &World) -> Result<Self, upland_heightfield::Error> {
        let terrain = world.terrain().unedited();
        let layout = terrain.layout();
        let extent = Vector2::from(layout.extent());
        let level = layout.level_with_spacing((extent.max() / SAMPLES).max(FINEST)).min(layout.root().level);
        // Workers load them side by side.
        layout.tiles(level).for_each(|key| _ = terrain.poll_tile(key, 0.0));
        let heights = Field::over(&terrain, level, layout.area()).heights(&terrain, level, [[0; 2]; 2], None)?;
        let [lowest, highest] = world.provenance().height_span;
        let noise = Noise::new(world.settings().seed).variant(3000);
        Ok(Self { heights, extent, cell: layout.spacing(level).max(FINEST), relief: highest - lowest, noise })
    }

    fn height(&self, point: Vector2<f64>) -> f32 {
        let past = (-point).sup(&(point - self.extent));
        if past.max() < -0.01 * self.cell {
            return self.heights.at(point.x, point.y) - self.cell as f32;
        }
        let distance = past.sup(&Vector2::zeros()).norm();
        let scale = 0.45 * self.extent.max();
        let bend = Vector2::new(0.0, 9.7)
            .map(|shift| f64::from(self.noise.at(point.x / scale + shift, point.y / scale + 0.4)));
        let bent = point + bend * (0.5 * distance).min(0.28 * scale);
        let folded = bent.zip_map(&self.extent, |at, side| side - (at.rem_euclid(2.0 * side) - side).abs());
        // A small map repeats often, and broad hills hide that.
        let repeats = ((distance / self.extent.min() - 0.5) / 2.0).clamp(0.0, 1.0) as f32;
        let hills =
            self.relief * repeats * (0.3 + self.noise.at(point.x / (5.0 * scale) + 0.3, point.y / (5.0 * scale) + 0.6));
        self.heights.at(folded.x, folded.y) + hills
    }
}
