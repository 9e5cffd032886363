//! The cameras of a vehicle.

use std::f64::consts::{PI, TAU};

use nalgebra::{Isometry3, Point3, Vector3};
use upland_physics::{BodyId, Thing, Vehicle};
use upland_sim::Simulation;

use crate::rig::behind;
use crate::{CameraMode, Error, Pose};

/// Seconds in which the camera swings most of the way round behind a vehicle that is moving.
const SWING_TIME: f64 = 0.22;
const PITCH_TIME: f64 = 0.5;

/// Metres a second. A slower vehicle pulls the camera round more gently, and a parked one leaves it to the mouse.
const FULL_SPEED: f64 = 4.0;

/// Radians that it looks down, and the share of the vehicle's climb that it follows.
const LOOK_DOWN: f64 = 0.12;
const CLIMB_SHARE: f64 = 0.8;

/// At this many metres a second it looks halfway between where the vehicle faces and where it is going.
const DRIFT_SPEED: f64 = 15.0;

/// Metres over the roof that it looks at.
const LIFT: f64 = 0.15;

/// Seconds in which an arm that something has shortened grows back most of the way.
const RECOVERY_TIME: f64 = 0.4;

/// Follows a vehicle, if the camera's mode calls for that.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Chase {
    /// Metres that the arm is short of its full length.
    shortfall: f64,
}

impl Chase {
    /// The camera `seconds` after `camera`, or `None` if it follows no vehicle.
    pub(crate) fn follow(
        &mut self,
        mode: CameraMode,
        camera: Pose,
        sim: &Simulation,
        blend: f64,
        seconds: f64,
    ) -> Result<Option<Pose>, Error> {
        let (id, distance) = match mode {
            CameraMode::Chase { vehicle, distance } => (Some(vehicle), Some(distance)),
            CameraMode::ThirdPerson { distance } => (sim.player_vehicle(), Some(distance)),
            CameraMode::FirstPerson => (sim.player_vehicle(), None),
            _ => return Ok(None),
        };
        let Some(chased) = id.and_then(|id| Chased::new(sim, id, blend)) else { return Ok(None) };
        let Some(distance) = distance else { return Ok(Some(chased.bonnet())) };
        let distance = chased.half_length() + if distance > 0.0 { distance.min(1e6) } else { 0.0 };
        let pivot = chased.pivot(camera, seconds);
        let length = distance - self.shortfall * (-seconds / RECOVERY_TIME).exp();
        let position = behind(sim, pivot.position, pivot, length)?;
        self.shortfall = (distance - (position - pivot.position).norm()).max(0.0);
        Ok(Some(Pose { position, ..pivot }))
    }
}

/// A vehicle as it is drawn in this frame.
struct Chased<'a> {
    vehicle: &'a Vehicle,
    pose: Isometry3<f64>,
    velocity: Vector3<f64>,
}

impl<'a> Chased<'a> {
    fn new(sim: &'a Simulation, id: BodyId, blend: f64) -> Option<Self> {
        let vehicle = sim.physics().vehicle(id).ok()?;
        Some(Self {
            vehicle,
            pose: sim.blended_pose(Thing::Body(id), blend)?,
            velocity: sim.physics().body(id).ok()?.velocity,
        })
    }

    /// The point that a chase camera turns about, and its angles `seconds` after `camera`.
    fn pivot(&self, camera: Pose, seconds: f64) -> Pose {
        let going =
            if self.vehicle.speed() > 0.0 { self.velocity.cap_magnitude(DRIFT_SPEED) } else { Vector3::zeros() };
        let way = (self.pose.rotation * -Vector3::z() + going / DRIFT_SPEED).normalize();
        let pull = (self.velocity.norm() / FULL_SPEED).min(1.0);
        let share = |time: f64| 1.0 - (-seconds * pull / time).exp();
        let turn = (f64::atan2(-way.x, -way.z) - camera.yaw + PI).rem_euclid(TAU) - PI;
        let tilt = way.y.clamp(-0.7, 0.7).asin() * CLIMB_SHARE - LOOK_DOWN - camera.pitch;
        let [min, max] = self.vehicle.bounds();
        let middle = self.pose * nalgebra::center(&min, &max);
        let position = middle + Vector3::y() * ((max.y - min.y) / 2.0 + LIFT);
        Pose::new(position, camera.yaw + turn * share(SWING_TIME), camera.pitch + tilt * share(PITCH_TIME))
    }

    /// From over its bonnet, straight ahead.
    fn bonnet(&self) -> Pose {
        let [min, max] = self.vehicle.bounds();
        let way = self.pose.rotation * -Vector3::z();
        let position = self.pose * Point3::new(0.0, max.y * 0.95, min.z * 0.4);
        Pose::new(position, f64::atan2(-way.x, -way.z), way.y.clamp(-1.0, 1.0).asin() - LOOK_DOWN / 3.0)
    }

    /// Metres that a camera must add to its arm to see all of it.
    fn half_length(&self) -> f64 {
        let [min, max] = self.vehicle.bounds();
        (max.z - min.z) / 2.0
    }
}
