//! A particle, as a renderer draws it.

use bytemuck::{Pod, Zeroable};

use crate::particle::Particle;
use crate::{Facing, ParticleLayer};

/// A particle at one moment, laid out as a GPU takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Sprite {
    /// Metres from its system's [origin](crate::ParticleSystem::origin).
    pub position: [f32; 3],
    /// Half its width.
    pub radius: f32,
    /// What is added to its length, if it [faces its motion](Facing::Motion).
    pub stretch: [f32; 3],
    /// Radians by which it is turned otherwise.
    pub roll: f32,
    /// Red, green and blue in sRGB, and alpha.
    pub color: [f32; 4],
    /// Metres above the ground or the water, which it should fade into.
    pub clearance: f32,
    /// Metres that this floor gains in a metre along `[x, z]`.
    pub gradient: [f32; 2],
    /// From 0 up to 1, through the variants of its [picture](crate::Picture).
    pub variant: f32,
}

impl Sprite {
    /// `None` if it is under its floor.
    #[inline]
    pub(crate) fn of(particle: &Particle, layer: &ParticleLayer, is_weather: bool) -> Option<Self> {
        let clearance = particle.clearance();
        if clearance < -0.01 {
            return None;
        }
        let age = if is_weather { 0.0 } else { particle.age };
        let mut color = if is_weather { layer.colors[1] } else { color_at(layer, age) };
        for (part, tint) in color.iter_mut().zip(particle.tint) {
            *part *= f32::from(tint) * (1.0 / 255.0);
        }
        let growth = age * (2.0 - age);
        let size = layer.size[0] + (layer.size[1] - layer.size[0]) * growth;
        let (stretch, spin) = match layer.facing {
            Facing::Motion { seconds } => (seconds, 0.0),
            Facing::Camera { spin } => (0.0, spin),
            Facing::Flat => (0.0, 0.0),
        };
        let turned = if spin == 0.0 || is_weather {
            0.0
        } else {
            spin * (2.0 * particle.lot(53.0) - 1.0) * age / particle.ageing
        };
        Some(Self {
            position: particle.position.into(),
            radius: size * (0.375 + 0.25 * particle.lot(17.0)),
            stretch: (particle.velocity * stretch).into(),
            roll: particle.seed * 400.0 + turned,
            color,
            clearance,
            gradient: particle.floor.gradient,
            variant: particle.seed,
        })
    }
}

#[inline]
fn color_at(layer: &ParticleLayer, age: f32) -> [f32; 4] {
    let half = usize::from(age >= 0.5);
    let share = 2.0 * age - half as f32;
    let [from, to] = [layer.colors[half], layer.colors[half + 1]];
    let mut color: [f32; 4] = std::array::from_fn(|part| from[part] + (to[part] - from[part]) * share);
    if age < layer.fade_in {
        color[3] *= age / layer.fade_in;
    }
    color
}
