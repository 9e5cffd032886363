//! Where the clouds are. The sky and their shadows both go by this.

use nalgebra::{Point3, Vector2, Vector3};
use upland_scene::Daylight;

/// Metres over which they repeat. `lighting.glsl` counts on this number.
const PERIOD: f64 = 11_000.0;

/// Metres a second, and where they start.
const DRIFT: Vector2<f64> = Vector2::new(6.4, 4.8);
const START: Vector2<f64> = Vector2::new(0.21, 0.05);

/// Metres that they keep above the eye.
const LEAST_HEIGHT: f64 = 900.0;

/// The span of noise over which a shadow's edge fades.
const SOFTNESS: f32 = 0.07;

#[derive(Clone, Copy)]
pub(crate) struct CloudLayer {
    /// Their noise's coordinates over the eye.
    pub(crate) overhead: Vector2<f32>,
    /// From the eye up to them, in periods.
    pub(crate) height: f32,
    /// The noise above which there is cloud.
    pub(crate) edge: f32,
}

impl CloudLayer {
    /// `None` if the sky is clear.
    pub(crate) fn of(daylight: &Daylight, eye: Point3<f64>) -> Option<Self> {
        (daylight.noise.is_some() && daylight.clouds > 0.0).then(|| Self {
            overhead: ((eye.coords.xz() - DRIFT * daylight.seconds) / PERIOD + START)
                .map(|at| at.rem_euclid(1.0))
                .cast(),
            height: ((daylight.cloud_base - eye.y).max(LEAST_HEIGHT) / PERIOD) as f32,
            edge: 0.75 - daylight.clouds * (0.26 + 0.42 * daylight.clouds)
                + 0.25 * (1.0 - 12.0 * daylight.clouds).max(0.0),
        })
    }

    /// As `daylight.glsl` takes it.
    pub(super) fn shadow_place(self, light: Vector3<f32>) -> [f32; 4] {
        let slant = light.xz() / light.y.max(0.2);
        let place = self.overhead + slant * self.height;
        [place.x, place.y, -slant.x / PERIOD as f32, -slant.y / PERIOD as f32]
    }

    pub(super) fn shade(self) -> [f32; 2] {
        [1.0, -self.edge - 0.02].map(|term| term / SOFTNESS)
    }
}
