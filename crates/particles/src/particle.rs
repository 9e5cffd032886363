//! One particle, and the way that it moves.

use nalgebra::Vector3;

use crate::environment::{Floor, FloorFinder};
use crate::{Contact, ParticleLayer};

/// Swirls in a second, and in a metre of height.
const SWIRL_RATE: f32 = 0.23;
const SWIRLS_UPWARDS: f32 = 0.09;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Particle {
    /// From its system's origin.
    pub(crate) position: Vector3<f32>,
    pub(crate) velocity: Vector3<f32>,
    /// The share of its life that has passed, and how much passes in a second.
    pub(crate) age: f32,
    pub(crate) ageing: f32,
    /// From 0 to 1. All the ways in which it differs from the others come from this.
    pub(crate) seed: f32,
    /// It is found again only a few times a second, and on contact.
    pub(crate) floor: Floor,
    pub(crate) tint: [u8; 3],
}

/// The forces on one layer, over one step.
#[derive(Clone, Copy)]
pub(crate) struct Forces {
    pub(crate) seconds: f32,
    /// The share of its velocity that a particle keeps. Drag is implicit, so no step is too long.
    kept: f32,
    /// What gravity and the wind add.
    push: Vector3<f32>,
    /// What a swirl adds at its strongest.
    swirl: f32,
    phase: f32,
}

impl Forces {
    pub(crate) fn on(layer: &ParticleLayer, wind: Vector3<f32>, time: f64, seconds: f32) -> Self {
        let drag = layer.drag.max(0.0);
        let kept = (1.0 + drag * seconds).recip();
        Self {
            seconds,
            kept,
            push: (wind * (layer.wind * drag) - Vector3::y() * layer.gravity) * (seconds * kept),
            swirl: layer.turbulence * drag * seconds * kept,
            // Every wave of a swirl repeats over ten of these.
            phase: (time * f64::from(SWIRL_RATE) % 10.0) as f32,
        }
    }
}

impl Particle {
    #[inline]
    pub(crate) fn advance(&mut self, forces: &Forces) {
        let mut push = forces.push;
        if forces.swirl != 0.0 {
            // Particles at one height swirl partly together, so that a plume winds.
            let shared = wave(forces.phase * 0.7 - self.position.y * SWIRLS_UPWARDS);
            let own = forces.phase + self.seed * 97.0;
            let east = wave(own) + shared;
            let south = wave(own * 1.3) - shared;
            push += Vector3::new(east, 0.25 * (east + south), south) * forces.swirl;
        }
        self.velocity = self.velocity * forces.kept + push;
        self.position += self.velocity * forces.seconds;
        self.age += self.ageing * forces.seconds;
    }

    #[inline]
    pub(crate) fn clearance(&self) -> f32 {
        self.floor.clearance(self.position)
    }

    /// Keeps it out of its floor. Returns whether that has ended it.
    #[inline]
    pub(crate) fn meet_floor(&mut self, contact: Contact, floors: &mut FloorFinder) -> bool {
        if contact == Contact::Float {
            self.position.y -= self.clearance();
            return !self.floor.is_water;
        }
        if self.clearance() >= 0.0 {
            return false;
        }
        if contact == Contact::Vanish {
            return self.land(floors);
        }
        self.position.y -= self.clearance();
        self.velocity.y = self.velocity.y.max(0.0);
        false
    }

    /// Whether it is really under the floor, which may have changed since it was found. If so, it is put on it.
    pub(crate) fn land(&mut self, floors: &mut FloorFinder) -> bool {
        self.floor = floors.under(self.position);
        let depth = -self.clearance();
        self.position.y += depth.max(0.0);
        depth > 0.0
    }

    /// Another number from 0 to 1 that it keeps for life. Each `multiple` gives its own.
    #[inline]
    pub(crate) fn lot(&self, multiple: f32) -> f32 {
        let scaled = self.seed * multiple;
        scaled - scaled as i32 as f32
    }
}

/// Nearly a sine wave with a period of 1, from two parabolas. `turns` must be within 512 of 0.
#[inline]
pub(crate) fn wave(turns: f32) -> f32 {
    let shifted = turns + 512.0;
    let signed = 2.0 * (shifted - shifted as i32 as f32) - 1.0;
    4.0 * signed * (1.0 - signed.abs().min(1.0))
}
