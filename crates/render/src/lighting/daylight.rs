//! The sun or moon, the sky and the haze.

use std::sync::{Arc, LazyLock};

use nalgebra::{Point3, Vector3};
use upland_mesh::{Bounds, Image};
use upland_scene::Daylight;

use super::clouds::CloudLayer;
use super::shadows::Shadows;
use crate::gl::part::part;

/// Metres. Every pattern repeats over this, so shaders need the eye's place only within it.
pub(crate) const PERIOD: f64 = 4096.0;

/// Seconds. Every motion repeats over this.
const CYCLE: f64 = 4096.0;

/// The share of light that the ground sends back up.
const GROUND_ALBEDO: Vector3<f32> = Vector3::new(0.11, 0.11, 0.06);

/// The width of the mist along the map's edge, as a share of its shorter side.
const MIST_SHARE: f64 = 0.05;

/// Metres over the valley floor at which haze is a quarter as thick, and mist an eighth. `daylight.glsl` has the second.
const HAZE_DEPTH: f32 = 3500.0;
const MIST_DEPTH: f32 = 150.0;

pub(super) static NO_NOISE: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::from_fn(1, 1, |_, _| [128; 4])));

part! {
    pub(crate) struct DaylightPart {
        code: include_str!("daylight.glsl"),
        features {}
        uniforms PerPass {
            key_direction: Vector3<f32>,
            key_light: [f32; 3],
            sun: Vector3<f32>,
            skylight: [f32; 3],
            level_light: Vector3<f32>,
            ambient_sideways: Vector3<f32>,
            ambient_upwards: Vector3<f32>,
            zenith: [f32; 3],
            horizon: [f32; 3],
            glow: [f32; 3],
            exposure: f32,
            wetness: f32,
            haze: [f32; 2],
            mist: [f32; 2],
            valley_floor: f32,
            edge_fade: f32,
            cloud_place: [f32; 4],
            cloud_shade: [f32; 2],
            edges: [f32; 4],
            place: Vector3<f32>,
            seconds: f32,
            wind: f32,
            shadow_fade: [f32; 2],
        }
    }
}

impl DaylightPart {
    pub(super) fn new(daylight: &Daylight, eye: Point3<f64>, shadows: Option<&Shadows>) -> Self {
        let key = daylight.key_light();
        let skylight = Vector3::from(daylight.skylight);
        let level_light = Vector3::from(key.color) * key.direction.y.max(0.0) + skylight;
        let bounce = level_light.component_mul(&GROUND_ALBEDO);
        let edges = daylight.edges.map_or([-1e9, -1e9, 1e9, 1e9], |map| {
            [map.min[0] - eye.x, map.min[1] - eye.z, map.max[0] - eye.x, map.max[1] - eye.z]
        });
        let mist_width =
            daylight.edges.map_or(1.0, |map| (map.max[0] - map.min[0]).min(map.max[1] - map.min[1]) * MIST_SHARE);
        let altitude = daylight.valley_floor.map_or(0.0, |floor| (eye.y - floor) as f32);
        let thinning = daylight.valley_floor.map_or(0.0, |_| HAZE_DEPTH.recip());
        let mist = daylight.valley_floor.map_or(0.0, |_| daylight.mist.max(0.0));
        let mist_share = (1.0 + altitude.max(0.0) / MIST_DEPTH).recip();
        let clouds = CloudLayer::of(daylight, eye);
        Self {
            exposure: (daylight.exposure * daylight.adaptation).max(1e-6),
            wetness: daylight.wetness.clamp(0.0, 1.0),
            valley_floor: -altitude,
            cloud_place: clouds.map_or([0.0; 4], |clouds| clouds.shadow_place(key.direction.into_inner())),
            cloud_shade: clouds.map_or([0.0; 2], CloudLayer::shade),
            key_direction: key.direction.into_inner(),
            key_light: key.color,
            sun: daylight.sun.into_inner(),
            skylight: daylight.skylight,
            level_light,
            ambient_sideways: (skylight + bounce) / 2.0,
            ambient_upwards: (skylight - bounce) / 2.0,
            zenith: daylight.zenith,
            horizon: daylight.horizon,
            glow: daylight.glow,
            haze: [(daylight.visibility.max(1.0) * (1.0 + altitude.max(0.0) * thinning)).recip(), thinning],
            mist: [mist * mist_share * mist_share / 2.0, mist * mist_share / 2.0],
            edge_fade: mist_width.recip() as f32,
            edges: edges.map(|edge| edge as f32),
            place: eye.coords.map(|at| at.rem_euclid(PERIOD) as f32),
            seconds: seconds(daylight),
            wind: daylight.wind,
            shadow_fade: shadows.map_or([0.0; 2], Shadows::fade),
        }
    }

    /// Whether a box is clear of the mist at the map's edge.
    pub(crate) fn is_inland(&self, bounds: &Bounds, eye: Point3<f64>) -> bool {
        let [west, north, east, south] = self.edges.map(f64::from);
        let min = bounds.min - eye;
        let max = bounds.max - eye;
        (min.x - west).min(min.z - north).min(east - max.x).min(south - max.z) as f32 * self.edge_fade >= 1.0
    }

    /// How often the mist halves what is straight overhead.
    pub(crate) fn mist_overhead(&self) -> f32 {
        self.mist[0] * MIST_DEPTH
    }
}

/// The clock, as shaders read it.
pub(crate) fn seconds(daylight: &Daylight) -> f32 {
    daylight.seconds.rem_euclid(CYCLE) as f32
}
