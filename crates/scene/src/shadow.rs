//! The key light's views of the ground round the camera: one for each shadow cascade.
//!
//! Each is a square round the camera, whichever way it looks, and moves in whole pixels. So shadows' edges hold
//! still (Valient, "Stable Rendering of Cascaded Shadow Maps", ShaderX6).

use nalgebra::{Isometry3, Matrix4, Point3, Vector3};

use crate::{Camera, Daylight};

pub(crate) const MAX_CASCADES: usize = 4;

/// Metres.
const MAX_RANGE: f64 = 2000.0;

/// How many times wider each cascade is than the one before.
const GROWTH: f64 = 3.4;

/// How many ranges towards the light a thing may stand and still cast its shadow here.
const REACH: f64 = 2.5;

/// A view moves in steps of this share of its range, so a shadow map lasts many frames.
const STEP: f64 = 0.25;

/// Things smaller than this share of a cascade's range are left out of it. That is about a pixel.
const FINEST: f64 = 1.0 / 512.0;

/// The light as a camera.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cascade {
    pub(crate) camera: Camera,
    pub(crate) to_world: Matrix4<f64>,
    /// Metres across the least thing that it shows.
    pub(crate) finest: f64,
}

/// Nearest first. There are none if nothing casts shadows.
pub(crate) fn cascades(daylight: Option<&Daylight>, eye: Point3<f64>) -> impl Iterator<Item = Cascade> {
    let casting = daylight.filter(|daylight| daylight.shadow_range > 0.0 && daylight.key_light().direction.y > 0.0);
    casting.into_iter().flat_map(move |daylight| {
        let light = daylight.key_light().direction.into_inner().cast::<f64>();
        let widest = f64::from(daylight.shadow_range).min(MAX_RANGE);
        let count = usize::from(daylight.shadow_cascades).clamp(1, MAX_CASCADES) as i32;
        (0..count).rev().map(move |inward| cascade(light, eye, widest / GROWTH.powi(inward)))
    })
}

fn cascade(light: Vector3<f64>, eye: Point3<f64>, range: f64) -> Cascade {
    let up = if light.y < 0.999 { Vector3::y() } else { Vector3::z() };
    let rotation = Isometry3::face_towards(&Point3::origin(), &light.into(), &up).rotation;
    let middle = rotation.inverse_transform_point(&eye).map(|at| (at / (range * STEP)).round() * range * STEP);
    let pose = Isometry3::from_parts((rotation * (middle + Vector3::z() * range * REACH)).into(), rotation);
    Cascade {
        camera: Camera::parallel(2.0 * range, range * (REACH + 1.5)),
        to_world: pose.to_homogeneous(),
        finest: range * FINEST,
    }
}
