//! The beds and shores of lakes and rivers, which are stony whatever the layers' own rules say.

use super::areas::Painted;
use crate::{Art, BuiltIn, Sampling, World};

/// The first of these that the world has among its layers is used.
const BEDS: [BuiltIn; 3] = [BuiltIn::Scree, BuiltIn::Sand, BuiltIn::Dirt];

/// Metres over the water at which the bed has wholly given way.
const SHORE_HEIGHT: f32 = 0.22;

pub(super) fn paint_beds(world: &World, sampling: &Sampling, painted: &mut Vec<Painted>) {
    let features = world.features();
    let layers = &world.settings().terrain.layers;
    let layer = BEDS.into_iter().find_map(|bed| layers.iter().position(|layer| layer.texture == Art::BuiltIn(bed)));
    let Some(layer) = layer.filter(|_| features.has_water_in(sampling.area())) else { return };
    let [xs, zs] = sampling.axes();
    painted.resize(xs.len() * zs.len(), Painted::NOTHING);
    for ((painted, level), height) in painted.iter_mut().zip(features.water_levels(&xs, &zs)).zip(sampling.heights) {
        if let Some(level) = level {
            painted.cover(layer, (1.0 + (level - height) / SHORE_HEIGHT).clamp(0.0, 1.0));
        }
    }
}
