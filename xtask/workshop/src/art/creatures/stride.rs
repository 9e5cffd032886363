//! The path of a foot through one cycle of a gait. While it is down, what touches the ground moves back at exactly
//! the gait's speed.

use anyhow::Result;
use upland_mesh::Keyframes;

use super::{Point, turned};
use crate::art::canvas::ramp;

/// The points that a foot rolls about, from its ankle.
pub(super) struct Sole {
    pub(super) height: f32,
    pub(super) heel: f32,
    pub(super) toe: f32,
}

/// Where an ankle is, from the point of the floor under its place at rest, and how its foot is tipped.
#[derive(Clone, Copy)]
pub(super) struct FootPose {
    pub(super) ahead: f32,
    pub(super) up: f32,
    /// Degrees, toe down.
    pub(super) pitch: f32,
}

pub(super) const fn foot(ahead: f32, up: f32, pitch: f32) -> FootPose {
    FootPose { ahead, up, pitch }
}

pub(super) struct Stride {
    /// Metres a second.
    pub(super) speed: f32,
    /// Seconds.
    pub(super) period: f32,
    /// The share of it for which a foot is down.
    pub(super) duty: f32,
    /// Metres ahead at which it lands.
    pub(super) reach: f32,
    /// Its pitch as it lands, and as it leaves.
    pub(super) roll: [f32; 2],
    /// Poses that it passes through, each at a share of its time in the air.
    pub(super) swing: [(f32, FootPose); 3],
}

impl Stride {
    /// `phase` is 0 as it lands.
    pub(super) fn foot_at(&self, sole: &Sole, phase: f32) -> Result<FootPose> {
        let phase = phase.rem_euclid(1.0);
        if phase <= self.duty {
            return Ok(self.down(sole, phase));
        }
        // Keys within the stance carry its speed into the swing.
        let before = [self.duty - 0.04, self.duty].map(|at| (at, self.down(sole, at)));
        let swing = self.swing.map(|(share, pose)| (self.duty + share * (1.0 - self.duty), pose));
        let after = [0.0, 0.04].map(|at| (1.0 + at, self.down(sole, at)));
        let keys = before.into_iter().chain(swing).chain(after);
        let path = Keyframes::smooth(keys.map(|(at, pose)| (at, Point::new(pose.ahead, pose.up, pose.pitch))))?;
        let [ahead, up, pitch] = path.sample(phase).into();
        Ok(FootPose { ahead, up, pitch })
    }

    fn down(&self, sole: &Sole, phase: f32) -> FootPose {
        let share = phase / self.duty;
        let pitch =
            self.roll[0] * (1.0 - ramp(0.0, 0.22, share)) + self.roll[1] * ((share - 0.5).max(0.0) / 0.5).powi(2);
        let pivot = if pitch < 0.0 { sole.heel } else { sole.toe };
        let ankle = turned(pitch, 0.0, 0.0) * Point::new(0.0, sole.height, -pivot);
        FootPose { ahead: self.reach - self.speed * self.period * phase + pivot + ankle.z, up: ankle.y, pitch }
    }
}
