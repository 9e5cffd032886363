//! What particles do and look like, as data.

use crate::Picture;

/// One or more kinds of particle that belong together, as a fire's smoke, flames and sparks do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Effect {
    /// Each is drawn over those before it.
    pub layers: Vec<ParticleLayer>,
}

/// One kind of particle. A pair is the least and the greatest, unless it says otherwise.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ParticleLayer {
    /// Where they come from, and how many.
    pub source: Source,
    /// Metres across the emitter's level within which they start.
    pub radius: f32,
    /// Metres a second at the start.
    pub speed: [f32; 2],
    /// Radians from the emitter's +Y within which they set off.
    pub spread: f32,
    /// The share of the emitter's own velocity that they start with.
    pub inherited_velocity: f32,
    /// Seconds.
    pub lifetime: [f32; 2],
    /// Metres a second squared, downwards. Smoke has less than 0.
    pub gravity: f32,
    /// How quickly they take up the air's velocity, each second. They fall at `gravity / drag` in the end.
    pub drag: f32,
    /// The share of the wind that they feel.
    pub wind: f32,
    /// Metres a second at which the air swirls.
    pub turbulence: f32,
    /// What they do at the ground or the water.
    pub contact: Contact,
    /// What each shows.
    pub picture: Picture,
    /// How each is turned.
    pub facing: Facing,
    /// Metres across, at birth and at death. Each differs from these by up to a quarter.
    pub size: [f32; 2],
    /// Red, green and blue in sRGB, and alpha: at birth, halfway, and at death. 1 is white, or opaque.
    pub colors: [[f32; 4]; 3],
    /// The share of its life over which each appears.
    pub fade_in: f32,
    /// From 0, lit by sun, sky and lamps, to 1, shining with a light of its own.
    pub glow: f32,
}

/// Where particles come from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Source {
    /// From the emitter: `rate` in a second, and `burst` in each [burst](crate::ParticleSystem::burst).
    Emitter { rate: f32, burst: f32 },
    /// `count` of them fill the air within `reach` metres of the eye, wherever that goes. They have no lifetime, and
    /// keep their halfway colour and their first size.
    Weather { count: u32, reach: f32 },
    /// From where other layers' particles land and [vanish](Contact::Vanish): so many `for_each`, which may be under 1.
    Landings { for_each: f32 },
}

/// What particles do at the ground, or at the water over it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Contact {
    /// They drift along it.
    Slide,
    /// They end there.
    Vanish,
    /// They lie on water from the start, and end where it is dry.
    Float,
}

/// How a particle's picture is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Facing {
    /// To the camera, at any angle, and rolling at up to `spin` radians a second.
    Camera { spin: f32 },
    /// To the camera, with its top ahead, and longer by the way that it goes in so many `seconds`.
    Motion { seconds: f32 },
    /// Flat on the ground or the water.
    Flat,
}

impl Default for ParticleLayer {
    /// White dots that rise from a point.
    fn default() -> Self {
        Self {
            source: Source::Emitter { rate: 20.0, burst: 20.0 },
            radius: 0.0,
            speed: [1.0, 2.0],
            spread: 0.3,
            inherited_velocity: 0.0,
            lifetime: [1.0, 2.0],
            gravity: 0.0,
            drag: 0.5,
            wind: 1.0,
            turbulence: 0.0,
            contact: Contact::Slide,
            picture: Picture::dot(),
            facing: Facing::Camera { spin: 0.0 },
            size: [0.1; 2],
            colors: [[1.0; 4], [1.0; 4], [1.0, 1.0, 1.0, 0.0]],
            fade_in: 0.0,
            glow: 0.0,
        }
    }
}

impl Effect {
    /// Of these layers.
    pub fn new(layers: impl Into<Vec<ParticleLayer>>) -> Self {
        Self { layers: layers.into() }
    }

    /// So many times as large, with as many particles. It is slower by the root of that, as large things are.
    pub fn scaled(mut self, scale: f32) -> Self {
        let slowing = scale.sqrt();
        for layer in &mut self.layers {
            layer.size = layer.size.map(|size| size * scale);
            if matches!(layer.source, Source::Weather { .. }) {
                continue;
            }
            layer.radius *= scale;
            layer.speed = layer.speed.map(|speed| speed * slowing);
            layer.turbulence *= slowing;
            layer.lifetime = layer.lifetime.map(|seconds| seconds * slowing);
            layer.drag /= slowing;
            if let Source::Emitter { rate, .. } = &mut layer.source {
                *rate /= slowing;
            }
            if let Facing::Motion { seconds } = &mut layer.facing {
                *seconds *= slowing;
            }
        }
        self
    }
}

impl ParticleLayer {
    /// Gives it one colour for all its life, in sRGB from 0 to 1. Its alphas stay.
    pub fn set_color(&mut self, color: [f32; 3]) {
        self.colors.iter_mut().for_each(|own| own[..3].copy_from_slice(&color));
    }
}
