//! Sun, moon, sky, haze and water.

use std::f32::consts::PI;
use std::sync::Arc;

use nalgebra::{UnitVector3, Vector3};
use upland_heightfield::Area;
use upland_mesh::Image;

use crate::atmosphere::Sky;

/// The night is brighter than life, so that one can see to walk.
const MOONLIGHT: Vector3<f32> = Vector3::new(0.115, 0.145, 0.31);
const NIGHT_SKYLIGHT: Vector3<f32> = Vector3::new(0.032, 0.043, 0.105);
const NIGHT_ZENITH: Vector3<f32> = Vector3::new(0.002, 0.004, 0.014);
const NIGHT_HORIZON: Vector3<f32> = Vector3::new(0.012, 0.019, 0.042);

/// What clouds and sunlit hills add to a clear sky's light.
const FILL_LIGHT: Vector3<f32> = Vector3::new(0.26, 0.28, 0.33);

/// Open-air light for a whole scene. Colours are linear, and the picture is tone mapped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Daylight {
    /// Towards the sun.
    pub sun: UnitVector3<f32>,
    /// On a surface that faces the sun.
    pub sunlight: [f32; 3],
    /// Towards the moon.
    pub moon: UnitVector3<f32>,
    /// On a surface that faces the moon. It counts only once the sun has set.
    pub moonlight: [f32; 3],
    /// How brightly the stars and the moon's disc show, from 0 to 1.
    pub stars: f32,
    /// On a surface that faces up, in shadow.
    pub skylight: [f32; 3],
    /// The sky overhead.
    pub zenith: [f32; 3],
    /// The sky at the horizon, and the haze.
    pub horizon: [f32; 3],
    /// Added to that towards the sun.
    pub glow: [f32; 3],
    /// Added to the sky a little above the horizon, where twilight has colours of its own.
    pub belt: [f32; 3],
    /// What all light is multiplied by before it is tone mapped.
    pub exposure: f32,
    /// What it is also multiplied by, as the eye gets used to gloom or glare. A world's scenery sets this.
    pub adaptation: f32,
    /// Metres of air that hide half of what is behind them.
    pub visibility: f32,
    /// The height of the valleys round the camera, in metres. Haze and mist thin out above it. Without it, haze is even.
    pub valley_floor: Option<f64>,
    /// How often a metre of mist on the valley floor halves what is behind it.
    pub mist: f32,
    /// The height of the clouds' undersides, in metres. They keep well above the camera, whatever this says.
    pub cloud_base: f64,
    /// How wet the ground is, from 0 to 1.
    pub wetness: f32,
    /// Noise that repeats, for clouds, ripples and ground. Without it the sky is clear and water still.
    pub noise: Option<Arc<Image>>,
    /// The share of the sky with cloud, from 0 to 1.
    pub clouds: f32,
    /// How far plants sway; 1 is a breeze.
    pub wind: f32,
    /// Seconds on the clock for wind, clouds and ripples.
    pub seconds: f64,
    /// A sea or lake that covers everything below its level.
    pub water: Option<Water>,
    /// The level of the lake that mirrors the land, in metres. With none in view, the sea does.
    pub mirror_level: Option<f64>,
    /// The lake or river that the camera is under, if it is.
    pub immersion: Option<Water>,
    /// The map, whose edges fade into mist.
    pub edges: Option<Area>,
    /// Metres from the camera within which trees and meshes cast shadows: 0 for none, and at most 2000.
    pub shadow_range: f32,
    /// How many shadow maps share that range, from 1 to 4. Each covers under a third of the next, and is sharper for it.
    pub shadow_cascades: u8,
}

/// The sun, or at night the moon: what casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct KeyLight {
    /// Towards it.
    pub direction: UnitVector3<f32>,
    /// On a surface that faces it.
    pub color: [f32; 3],
}

/// Level water.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// The height of its surface, in metres.
    pub level: f64,
    /// Its colour where it is deep.
    pub color: [f32; 3],
    /// Metres of it that hide half of the bed.
    pub clarity: f32,
}

impl Water {
    /// Blue-green water up to `level` metres.
    pub fn new(level: f64) -> Self {
        Self { level, color: [0.006, 0.045, 0.075], clarity: 2.5 }
    }
}

impl Daylight {
    /// A fair day at `hour`, with the sun rising in the east at 6, due south at 12 and setting at 18.
    pub fn at_hour(hour: f32) -> Self {
        let mut daylight = Self {
            sun: Vector3::y_axis(),
            sunlight: [0.0; 3],
            moon: -Vector3::y_axis(),
            moonlight: [0.0; 3],
            stars: 0.0,
            skylight: [0.0; 3],
            zenith: [0.0; 3],
            horizon: [0.0; 3],
            glow: [0.0; 3],
            belt: [0.0; 3],
            exposure: 1.0,
            adaptation: 1.0,
            visibility: 9000.0,
            valley_floor: None,
            mist: 0.0,
            cloud_base: 1800.0,
            wetness: 0.0,
            noise: None,
            clouds: 0.4,
            wind: 1.0,
            seconds: 0.0,
            water: None,
            mirror_level: None,
            immersion: None,
            edges: None,
            shadow_range: 70.0,
            shadow_cascades: 1,
        };
        daylight.set_hour(hour);
        daylight
    }

    /// What lights the world most.
    pub fn key_light(&self) -> KeyLight {
        if self.sun.y < 0.0 && self.sunlight == [0.0; 3] && self.moonlight != [0.0; 3] {
            KeyLight { direction: self.moon, color: self.moonlight }
        } else {
            KeyLight { direction: self.sun, color: self.sunlight }
        }
    }

    /// Moves the sun, and sets the colours to suit. At night a full moon takes the sun's path, twelve hours behind.
    pub fn set_hour(&mut self, hour: f32) {
        /// Radians from the zenith to the noon sun.
        const TILT: f32 = 0.62;
        let (high, east) = (if hour.is_finite() { (hour - 6.0) / 12.0 * PI } else { PI / 2.0 }).sin_cos();
        self.set_sun(UnitVector3::new_normalize(Vector3::new(east, high * TILT.cos(), high * TILT.sin())));
    }

    /// The same, for the way towards a sun that stands anywhere.
    pub fn set_sun(&mut self, sun: UnitVector3<f32>) {
        self.sun = sun;
        self.moon = UnitVector3::new_normalize(-self.sun.into_inner());
        let ramp = |from: f32, to: f32| ((self.sun.y - from) / (to - from)).clamp(0.0, 1.0);
        let sky = Sky::under_sun(sun.y);
        let mean = sky.zenith * 0.35 + sky.belt * 0.4 + (sky.horizon + sky.glow * 0.25) * 0.25;
        self.sunlight = (sky.sunlight * ramp(-0.01, 0.04)).into();
        self.moonlight = (MOONLIGHT * ramp(-0.02, -0.2)).into();
        self.stars = ramp(-0.04, -0.22);
        self.skylight = (mean * 0.55 + NIGHT_SKYLIGHT.lerp(&FILL_LIGHT, ramp(-0.2, 0.03).powi(2))).into();
        self.zenith = (sky.zenith + NIGHT_ZENITH).into();
        self.horizon = (sky.horizon + NIGHT_HORIZON).into();
        self.glow = sky.glow.into();
        // Shaders already blend a fifth of the way to the horizon there.
        self.belt = ((sky.belt - sky.zenith.lerp(&(sky.horizon + sky.glow * 0.1), 0.2)) * 0.6).into();
    }
}
