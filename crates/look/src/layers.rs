//! Where each material of the ground shows.

use upland_world::settings::Layer;
use upland_world::{Mask, World};

use crate::Error;

/// Degrees over which a limit on slope fades, and by which noise moves it.
const SLOPE_FADE: f32 = 4.5;

/// The same for a limit on height, as a share of how high it is above the foot of the land.
const ALTITUDE_FADE: f32 = 0.09;

/// What decides the ground at one point.
pub(crate) struct Spot {
    pub(crate) height: f32,
    pub(crate) degrees: f32,
    /// From about −1 on ridges to 1 in hollows.
    pub(crate) hollow: f32,
    pub(crate) tree_cover: f32,
    /// Two unrelated noises, from about −1 to 1.
    pub(crate) noise: [f32; 2],
    /// Across the map, from 0 to 1.
    pub(crate) uv: [f32; 2],
}

pub(crate) struct Rule {
    layer: Layer,
    /// Each limit on height, and 1 over the metres in which it fades.
    altitude: Option<[(f32, f32); 2]>,
    mask: Option<Mask>,
}

/// From 0 at −1 to 1 at 1.
#[inline]
fn fade(value: f32) -> f32 {
    (value * 0.5 + 0.5).clamp(0.0, 1.0)
}

impl Rule {
    pub(crate) fn new(world: &World, layer: &Layer) -> Result<Self, Error> {
        let foot = world.water_level().map_or(world.provenance().height_span[0], |level| level as f32);
        let limit =
            |height: f32| (height.clamp(-1e7, 1e7), (0.7 + ((height - foot).abs() * ALTITUDE_FADE).min(90.0)).recip());
        let mask = layer
            .mask
            .as_ref()
            .map(|name| world.layer_mask(layer).ok_or_else(|| Error::MissingArt(name.clone())))
            .transpose()?;
        Ok(Self { layer: layer.clone(), altitude: layer.altitude.map(|limits| limits.map(limit)), mask })
    }

    /// How much of what is under it this layer hides. `number` gives each layer noise of its own.
    #[inline]
    fn opacity(&self, spot: &Spot, number: usize) -> f32 {
        let (layer, mut opacity) = (&self.layer, 1.0);
        let [noise, patches] = [number, number + 1].map(|at| spot.noise[at % 2] * if at & 2 == 0 { 1.0 } else { -1.0 });
        if let Some([(lowest, low_fade), (highest, high_fade)]) = self.altitude {
            let shift = 1.6 * noise + 4.0 * layer.curvature * spot.hollow;
            opacity *=
                fade((spot.height - lowest) * low_fade - shift) * fade((highest - spot.height) * high_fade - shift);
        }
        if let Some([least, most]) = layer.slope {
            let degrees = spot.degrees + 2.0 * SLOPE_FADE * noise;
            opacity *= if least > 0.0 { fade((degrees - least) / SLOPE_FADE) } else { 1.0 }
                * if most < 90.0 { fade((most - degrees) / SLOPE_FADE) } else { 1.0 };
        }
        if layer.coverage < 1.0 {
            opacity *= fade((layer.coverage - 0.5 + patches * 0.9) * 6.0) * (layer.coverage * 20.0).min(1.0);
        }
        opacity *= 1.0 - layer.curvature.abs() * fade(layer.curvature.signum() * spot.hollow * 5.0 + 0.5);
        if layer.under_trees {
            opacity *= fade((spot.tree_cover - 0.62 + 0.3 * noise) * 3.5) * (spot.tree_cover * 8.0).min(1.0);
        }
        self.mask.as_ref().map_or(opacity, |mask| opacity * mask.at(spot.uv))
    }
}

/// Each layer's share of a spot. The first has whatever the others leave.
#[inline]
pub(crate) fn weights(rules: &[Rule], spot: &Spot) -> [f32; 8] {
    let (mut weights, mut left) = ([0.0; 8], 1.0);
    for (number, (weight, rule)) in weights.iter_mut().zip(rules).enumerate().rev() {
        *weight = if number == 0 { left } else { left * rule.opacity(spot, number) };
        left -= *weight;
    }
    weights
}
