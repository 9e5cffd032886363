//! Where the camera is going, so that what it will see is loaded before it arrives.

use std::time::Instant;

use nalgebra::{UnitQuaternion, Vector3};
use upland_scene::Transform;

/// Seconds over which speeds are smoothed.
const SMOOTHING: f64 = 0.2;

/// Metres and radians a second. Anything quicker is a jump, which says nothing of what comes next.
const FASTEST: f64 = 2000.0;
const FASTEST_TURN: f64 = 20.0;

/// Radians. A longer turn seldom goes on as it began.
const LONGEST_TURN: f64 = 0.6;

#[derive(Debug, Default)]
pub(crate) struct Lookahead {
    last: Option<(Instant, Transform)>,
    velocity: Vector3<f64>,
    /// Radians a second about the vertical.
    turning: f64,
}

impl Lookahead {
    pub(crate) fn follow(&mut self, now: Instant, camera: Transform) {
        let Some((then, before)) = self.last.replace((now, camera)) else { return };
        let seconds = (now - then).as_secs_f64();
        let velocity = (camera.translation - before.translation) / seconds;
        let turning = (camera.rotation / before.rotation).scaled_axis().y / seconds;
        if velocity.norm() < FASTEST && turning.abs() < FASTEST_TURN {
            let share = 1.0 - (-seconds / SMOOTHING).exp();
            self.velocity = self.velocity.lerp(&velocity, share);
            self.turning += (turning - self.turning) * share;
        } else {
            self.velocity = Vector3::zeros();
            self.turning = 0.0;
        }
    }

    /// Metres a second.
    pub(crate) fn speed(&self) -> f64 {
        self.velocity.norm()
    }

    /// Where `camera` will be if it goes on as it has.
    pub(crate) fn after(&self, mut camera: Transform, seconds: f64) -> Transform {
        let turn = (self.turning * seconds).clamp(-LONGEST_TURN, LONGEST_TURN);
        camera.translation += self.velocity * seconds;
        camera.rotation = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), turn) * camera.rotation;
        camera
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn at(east: f64, yaw: f64) -> Transform {
        let mut camera = Transform::default();
        camera.translation.x = east;
        camera.rotation = UnitQuaternion::from_euler_angles(-0.3, yaw, 0.0);
        camera
    }

    #[test]
    fn a_steady_drive_is_foreseen_and_a_jump_is_not() {
        let began = Instant::now();
        let mut lookahead = Lookahead::default();
        for frame in 0..=100 {
            let seconds = f64::from(frame) / 50.0;
            lookahead.follow(began + Duration::from_secs_f64(seconds), at(25.0 * seconds, 0.4 * seconds));
        }
        let foreseen = lookahead.after(at(50.0, 0.8), 0.5);
        assert!(
            (foreseen.translation.x - 62.5).abs() < 0.01 && foreseen.rotation.angle_to(&at(0.0, 1.0).rotation) < 1e-3
        );
        lookahead.follow(began + Duration::from_secs_f64(2.02), at(5000.0, 0.8));
        assert_eq!(lookahead.speed(), 0.0);
    }
}
