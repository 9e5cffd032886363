//! The sun's view of the ground round the camera.

use nalgebra::{Isometry3, Matrix4, Point3, Vector3};

use crate::{Camera, Daylight};

/// How many ranges towards the sun a thing may stand and still cast its shadow here.
const REACH: f64 = 2.5;

/// The view moves in steps of this share of its range, so a shadow map lasts many frames.
const STEP: f64 = 0.25;

/// The sun as a camera, and its place in the world. `None` if nothing casts shadows.
pub(crate) fn sun_camera(daylight: &Daylight, eye: Point3<f64>) -> Option<(Camera, Matrix4<f64>)> {
    let (range, sun) = (f64::from(daylight.shadow_range), daylight.sun.into_inner().cast::<f64>());
    if !(range > 0.0 && sun.y > 0.0) {
        return None;
    }
    let range = range.min(2000.0);
    let up = if sun.y < 0.999 { Vector3::y() } else { Vector3::z() };
    let rotation = Isometry3::face_towards(&Point3::origin(), &sun.into(), &up).rotation;
    // Whole steps across the sun's picture are whole pixels, so shadows' edges do not crawl.
    let middle = rotation.inverse_transform_point(&eye).map(|at| (at / (range * STEP)).round() * range * STEP);
    let pose = Isometry3::from_parts((rotation * (middle + Vector3::z() * range * REACH)).into(), rotation);
    Some((Camera::parallel(2.0 * range, range * (REACH + 1.5)), pose.to_homogeneous()))
}
