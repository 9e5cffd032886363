//! The effects that come with Upland.

use crate::{Contact, Effect, Facing, ParticleLayer, Picture, Source};

const GRAVITY: f32 = 9.81;
const SPRAY: [f32; 3] = [0.93, 0.97, 1.0];

/// Brighter than white, since a drop gathers light from the whole sky.
const RAIN: [f32; 3] = [1.2, 1.25, 1.3];

fn fading([red, green, blue]: [f32; 3], alphas: [f32; 3]) -> [[f32; 4]; 3] {
    alphas.map(|alpha| [red, green, blue, alpha])
}

impl Effect {
    /// What a wheel raises from a dry road. A burst is what a person raises by landing.
    pub fn dust() -> Self {
        Self::new([ParticleLayer {
            source: Source::Emitter { rate: 16.0, burst: 9.0 },
            radius: 0.25,
            speed: [0.6, 1.8],
            spread: 1.45,
            inherited_velocity: 0.35,
            lifetime: [1.3, 2.6],
            gravity: -0.25,
            drag: 2.0,
            wind: 0.5,
            turbulence: 0.3,
            picture: Picture::puff(),
            facing: Facing::Camera { spin: 0.6 },
            size: [0.45, 2.2],
            colors: fading([0.78, 0.69, 0.55], [0.6, 0.24, 0.0]),
            fade_in: 0.06,
            ..ParticleLayer::default()
        }])
    }

    /// Ripples, spray and drops. A burst is a person's jump into water, and without one it is a small fountain.
    pub fn splash() -> Self {
        let waves = ParticleLayer {
            source: Source::Emitter { rate: 2.0, burst: 3.0 },
            radius: 0.1,
            lifetime: [1.1, 2.4],
            size: [0.6, 3.4],
            ..ripples(0.0)
        };
        let drops = ParticleLayer {
            source: Source::Emitter { rate: 170.0, burst: 130.0 },
            radius: 0.2,
            speed: [2.0, 5.2],
            spread: 0.45,
            inherited_velocity: 0.4,
            lifetime: [1.2, 1.4],
            gravity: GRAVITY,
            drag: 0.3,
            contact: Contact::Vanish,
            facing: Facing::Motion { seconds: 0.03 },
            size: [0.05, 0.03],
            colors: fading(SPRAY, [0.9, 0.8, 0.3]),
            ..ParticleLayer::default()
        };
        let spray = ParticleLayer {
            source: Source::Emitter { rate: 26.0, burst: 18.0 },
            speed: [0.8, 4.4],
            spread: 0.35,
            lifetime: [0.6, 0.95],
            gravity: 0.8 * GRAVITY,
            contact: Contact::Slide,
            picture: Picture::spray(),
            facing: Facing::Camera { spin: 1.0 },
            size: [0.4, 1.1],
            colors: fading(SPRAY, [0.95, 0.65, 0.0]),
            ..drops.clone()
        };
        Self::new([waves, ripples(0.2), spray, drops])
    }

    /// A chimney's plume, about 15 m tall.
    pub fn smoke() -> Self {
        Self::new([smoke()])
    }

    /// A campfire about 1 m across, with its smoke and sparks.
    pub fn fire() -> Self {
        let smoke = ParticleLayer {
            source: Source::Emitter { rate: 7.0, burst: 8.0 },
            speed: [1.6, 2.2],
            lifetime: [4.5, 7.0],
            size: [0.6, 3.6],
            colors: [[0.25, 0.23, 0.22, 0.6], [0.55, 0.55, 0.56, 0.2], [0.7, 0.7, 0.72, 0.0]],
            fade_in: 0.12,
            ..smoke()
        };
        let halo = ParticleLayer {
            source: Source::Emitter { rate: 7.0, burst: 2.0 },
            speed: [0.5, 0.9],
            lifetime: [0.6, 0.9],
            wind: 0.1,
            picture: Picture::halo(),
            size: [2.2, 2.6],
            colors: fading([1.0, 0.4, 0.08], [0.1, 0.1, 0.0]),
            fade_in: 0.4,
            glow: 1.0,
            ..ParticleLayer::default()
        };
        let flames = ParticleLayer {
            source: Source::Emitter { rate: 60.0, burst: 30.0 },
            radius: 0.3,
            speed: [0.3, 0.9],
            spread: 0.15,
            inherited_velocity: 0.7,
            lifetime: [0.45, 0.95],
            gravity: -3.6,
            drag: 1.5,
            wind: 0.22,
            turbulence: 0.5,
            picture: Picture::flame(),
            facing: Facing::Motion { seconds: 0.22 },
            size: [0.66, 0.16],
            colors: [[1.0, 1.0, 0.9, 0.9], [1.0, 0.78, 0.5, 0.75], [0.9, 0.32, 0.1, 0.0]],
            fade_in: 0.15,
            glow: 0.52,
            ..ParticleLayer::default()
        };
        let sparks = ParticleLayer {
            source: Source::Emitter { rate: 12.0, burst: 30.0 },
            radius: 0.25,
            speed: [1.2, 3.2],
            spread: 0.35,
            lifetime: [0.8, 2.4],
            gravity: -1.2,
            drag: 1.3,
            wind: 0.5,
            turbulence: 1.4,
            facing: Facing::Motion { seconds: 0.035 },
            size: [0.028, 0.016],
            colors: [[1.0, 0.85, 0.4, 1.0], [1.0, 0.55, 0.14, 1.0], [0.9, 0.2, 0.03, 0.0]],
            glow: 0.8,
            ..ParticleLayer::default()
        };
        Self::new([smoke, halo, flames, sparks])
    }

    /// Steady rain round the eye, which rings water and bounces off the ground.
    pub fn rain() -> Self {
        let near = ParticleLayer {
            source: Source::Weather { count: 2400, reach: 7.0 },
            gravity: GRAVITY,
            drag: 1.1,
            contact: Contact::Vanish,
            facing: Facing::Motion { seconds: 0.04 },
            size: [0.009; 2],
            colors: fading(RAIN, [0.55; 3]),
            ..ParticleLayer::default()
        };
        let far = ParticleLayer {
            source: Source::Weather { count: 4500, reach: 26.0 },
            facing: Facing::Motion { seconds: 0.09 },
            size: [0.022; 2],
            colors: fading(RAIN, [0.45; 3]),
            ..near.clone()
        };
        let bounces = ParticleLayer {
            source: Source::Landings { for_each: 0.8 },
            speed: [0.5, 1.3],
            spread: 0.9,
            lifetime: [0.14, 0.24],
            facing: Facing::Motion { seconds: 0.025 },
            size: [0.014; 2],
            colors: fading(SPRAY, [0.7, 0.6, 0.0]),
            ..near.clone()
        };
        Self::new([ripples(0.35), bounces, far, near])
    }

    /// Steady snow round the eye.
    pub fn snow() -> Self {
        let near = ParticleLayer {
            source: Source::Weather { count: 5500, reach: 7.0 },
            gravity: GRAVITY,
            drag: 9.0,
            wind: 0.5,
            turbulence: 0.45,
            contact: Contact::Vanish,
            size: [0.03; 2],
            colors: fading([1.7; 3], [1.0; 3]),
            ..ParticleLayer::default()
        };
        let far =
            ParticleLayer { source: Source::Weather { count: 9000, reach: 26.0 }, size: [0.075; 2], ..near.clone() };
        Self::new([far, near])
    }
}

fn smoke() -> ParticleLayer {
    ParticleLayer {
        source: Source::Emitter { rate: 9.0, burst: 14.0 },
        radius: 0.15,
        speed: [1.2, 1.8],
        spread: 0.2,
        inherited_velocity: 0.3,
        lifetime: [7.0, 11.0],
        gravity: -0.9,
        drag: 0.6,
        wind: 0.55,
        turbulence: 0.55,
        picture: Picture::puff(),
        facing: Facing::Camera { spin: 0.35 },
        size: [0.6, 5.5],
        colors: [[0.62, 0.62, 0.63, 0.75], [0.74, 0.74, 0.76, 0.3], [0.8, 0.8, 0.82, 0.0]],
        fade_in: 0.015,
        ..ParticleLayer::default()
    }
}

fn ripples(for_each: f32) -> ParticleLayer {
    ParticleLayer {
        source: Source::Landings { for_each },
        speed: [0.0; 2],
        lifetime: [0.5, 0.9],
        wind: 0.0,
        contact: Contact::Float,
        picture: Picture::ring(),
        facing: Facing::Flat,
        size: [0.05, 0.5],
        colors: fading(SPRAY, [0.95, 0.5, 0.0]),
        ..ParticleLayer::default()
    }
}
