//! Where each material of the ground shows.

use upland_scene::GroundLayers;
use upland_world::settings::{Layer, Season};
use upland_world::{Art, BuiltIn, Mask, World};

use crate::Error;

/// Degrees over which a limit on slope fades, and by which noise moves it.
const SLOPE_FADE: f32 = 4.5;

/// The same for a limit on height, as a share of how high it is above the foot of the land.
const ALTITUDE_FADE: f32 = 0.09;

/// A value for each of eight points, which are worked out side by side.
pub(crate) type Lanes = wide::f32x8;
pub(crate) const LANES: usize = 8;

/// What decides the ground at each of those points.
pub(crate) struct Spots {
    pub(crate) height: Lanes,
    pub(crate) degrees: Lanes,
    /// From about −1 on ridges to 1 in hollows.
    pub(crate) hollow: Lanes,
    /// The steepest rise per metre from there to the ground nearby.
    pub(crate) overhead: Lanes,
    /// From −1 on steep slopes that face away from the noon sun, to 1 on those that face it.
    pub(crate) sunniness: Lanes,
    pub(crate) tree_cover: Lanes,
    /// Two unrelated noises, from about −1 to 1.
    pub(crate) noise: [Lanes; 2],
    /// Across the map, from 0 to 1.
    pub(crate) uv: [[f32; 2]; LANES],
}

pub(crate) struct Rule {
    layer: Layer,
    /// Each limit on height, and 1 over the metres in which it fades.
    altitude: Option<[(f32, f32); 2]>,
    mask: Option<Mask>,
}

#[inline]
pub(crate) fn clamped(value: Lanes, least: f32, most: f32) -> Lanes {
    value.fast_max(least.into()).fast_min(most.into())
}

/// From 0 at −1 to 1 at 1.
#[inline]
fn fade(value: Lanes) -> Lanes {
    clamped(value * 0.5 + 0.5, 0.0, 1.0)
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
        Ok(Self {
            layer: layer.clone(),
            altitude: layer.altitude_in(world.settings().season).map(|limits| limits.map(limit)),
            mask,
        })
    }

    /// How much of what is under it this layer hides. `number` gives each layer noise of its own.
    #[inline]
    fn opacity(&self, spots: &Spots, number: usize) -> Lanes {
        let layer = &self.layer;
        let [noise, patches] =
            [number, number + 1].map(|at| spots.noise[at % 2] * if at & 2 == 0 { 1.0 } else { -1.0 });
        let mut opacity = Lanes::ONE;
        if let Some([(lowest, low_fade), (highest, high_fade)]) = self.altitude {
            let shift = 1.6 * noise + 4.0 * layer.curvature * spots.hollow;
            opacity *=
                fade((spots.height - lowest) * low_fade - shift) * fade((highest - spots.height) * high_fade - shift);
        }
        if let Some([least, most]) = layer.slope {
            let degrees = spots.degrees + 2.0 * SLOPE_FADE * noise;
            if least > 0.0 {
                opacity *= fade((degrees - least) * SLOPE_FADE.recip());
            }
            if most < 90.0 {
                opacity *= fade((most - degrees) * SLOPE_FADE.recip());
            }
        }
        if layer.coverage < 1.0 {
            opacity *= fade((layer.coverage - 0.5 + patches * 0.9) * 6.0) * (layer.coverage * 20.0).min(1.0);
        }
        if layer.curvature != 0.0 {
            opacity *= 1.0 - layer.curvature.abs() * fade(layer.curvature.signum() * 5.0 * spots.hollow + 0.5);
        }
        if layer.aspect != 0.0 {
            opacity *= 1.0 - layer.aspect.abs() * fade(-layer.aspect.signum() * 4.0 * spots.sunniness + 0.3 * noise);
        }
        if layer.under_cliffs {
            opacity *= fade((spots.overhead - 0.66 + 0.12 * noise) * 9.0);
        }
        if layer.under_trees {
            opacity *= fade((spots.tree_cover - 0.62 + 0.3 * noise) * 3.5) * clamped(spots.tree_cover * 8.0, 0.0, 1.0);
        }
        self.mask.as_ref().map_or(opacity, |mask| opacity * Lanes::from(spots.uv.map(|uv| mask.at(uv))))
    }
}

/// Each layer's share of each spot. The first has whatever the others leave.
#[inline]
pub(crate) fn weights(rules: &[Rule], spots: &Spots) -> [Lanes; GroundLayers::MAX] {
    let mut weights = [Lanes::ZERO; GroundLayers::MAX];
    let mut left = Lanes::ONE;
    for (number, (weight, rule)) in weights.iter_mut().zip(rules).enumerate().rev() {
        *weight = if number == 0 { left } else { left * rule.opacity(spots, number) };
        left -= *weight;
    }
    weights
}

/// In winter, the height above which the built-in snow lies, if the world has any.
pub(crate) fn winter_snow_line(world: &World) -> Option<f32> {
    let settings = world.settings();
    let is_snow =
        |layer: &&Layer| layer.texture == Art::BuiltIn(BuiltIn::Snow) && layer.mask.is_none() && layer.coverage > 0.5;
    let snows = settings.terrain.layers.iter().filter(is_snow).filter(|_| settings.season == Season::Winter);
    snows.map(|layer| layer.altitude_in(Season::Winter).map_or(f32::MIN, |[lowest, _]| lowest)).reduce(f32::min)
}
