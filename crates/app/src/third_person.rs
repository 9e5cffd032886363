//! The third-person camera's arm. Whatever comes between the camera and the player shortens it at once, and it then
//! grows back smoothly.

use nalgebra::{Point3, UnitQuaternion, Vector3};
use upland_heightfield::Ray;
use upland_physics::{Shape, Thing};
use upland_sim::Simulation;

use crate::rig::{CLEARANCE, behind, blocks_camera, is_loaded};
use crate::{Error, Pose};

/// Metres over the player's eyes that the camera turns about, where there is headroom.
const OVER_EYES: f64 = 0.3;

/// Seconds in which the arm grows back most of the way.
const RECOVERY_TIME: f64 = 0.3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Arm {
    /// Metres that it is short of its full length.
    shortfall: f64,
}

impl Arm {
    /// The camera's position `seconds` on, when it looks as `pose` does from up to `distance` metres behind `feet`.
    pub(crate) fn position(
        &mut self,
        sim: &Simulation,
        feet: Point3<f64>,
        pose: Pose,
        distance: f64,
        seconds: f64,
    ) -> Result<Point3<f64>, Error> {
        let distance = if distance > 0.0 { distance.min(1e6) } else { 0.0 };
        let pivot = pivot(sim, feet)?;
        let length = distance - self.shortfall * (-seconds / RECOVERY_TIME).exp();
        let position = behind(sim, pivot, pose, length)?;
        self.shortfall = (distance - (position - pivot).norm()).max(0.0);
        Ok(position)
    }
}

/// It is reached from the player's middle, so it is never in or beyond a ceiling.
fn pivot(sim: &Simulation, feet: Point3<f64>) -> Result<Point3<f64>, Error> {
    /// Metres that keep the arm's own cast from starting in contact.
    const GAP: f64 = 0.02;
    let walker = sim.player().settings();
    let middle = feet + Vector3::y() * (walker.height / 2.0).max(CLEARANCE + GAP);
    let up = Ray::new(middle, Vector3::y()).limited_to((feet.y + walker.eye_height() + OVER_EYES - middle.y).max(0.0));
    if !is_loaded(sim.terrain(), feet) {
        return Ok(up.point_at(up.length()));
    }
    let is_overhead = |thing| thing != Thing::Ground && blocks_camera(thing);
    let hit = sim.physics().cast_shape(&Shape::ball(CLEARANCE)?, UnitQuaternion::identity(), &up, is_overhead)?;
    Ok(up.point_at(hit.map_or(up.length(), |hit| (hit.distance - GAP).max(0.0))))
}
