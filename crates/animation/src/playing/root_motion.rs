//! Taking a clip's travel over the ground out of its pose, so that the game can move the model by it.

use nalgebra::{Isometry3, Translation3, UnitQuaternion, Vector3};
use upland_model::{BoneId, Clip, SkeletonPose};

use super::layer::MOST_CYCLES;

/// Which bone's movement is the whole model's. Its rise and fall stay in the pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootMotion {
    /// Usually the hips.
    pub bone: BoneId,
    /// Whether its turning about the vertical is taken too. Leave that off for hips that only sway.
    pub turns: bool,
}

/// A move over the ground.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Travel {
    offset: Vector3<f32>,
    /// Radians to the left.
    turn: f32,
}

impl Travel {
    fn of(isometry: Isometry3<f32>) -> Self {
        Self { offset: isometry.translation.vector, turn: isometry.rotation.scaled_axis().y }
    }

    pub(super) fn blend(self, other: Self, share: f32) -> Self {
        Self { offset: self.offset.lerp(&other.offset, share), turn: self.turn + (other.turn - self.turn) * share }
    }

    pub(super) fn to_isometry(self) -> Isometry3<f32> {
        Isometry3::new(self.offset, Vector3::y() * self.turn)
    }
}

impl RootMotion {
    /// A bone's travel, without its turning.
    pub fn of(bone: BoneId) -> Self {
        Self { bone, turns: false }
    }

    /// With its turning.
    pub fn turning(self) -> Self {
        Self { turns: true, ..self }
    }

    /// Lays a clip over `pose`, with the bone held over the spot where it starts.
    pub(super) fn sample_on_the_spot(&self, clip: &Clip, time: f32, pose: &mut SkeletonPose) {
        let [start, now] = self.places(clip, time, pose);
        pose.turn(self.bone, now.rotation.inverse());
        pose.shift(self.bone, start.translation.vector - now.translation.vector);
    }

    /// Between two places in a looping clip, counted in whole cycles from its start.
    pub(super) fn travel(&self, clip: &Clip, [from, to]: [f64; 2], spare: &mut SkeletonPose) -> Travel {
        spare.reset();
        let mut since_start = |share: f64| {
            let [start, now] = self.places(clip, share as f32 * clip.duration(), spare);
            now * start.inverse()
        };
        let laps = to.floor() - from.floor();
        let mut moved = since_start(from - from.floor()).inverse();
        if laps != 0.0 {
            let lap = if laps > 0.0 { since_start(1.0) } else { since_start(1.0).inverse() };
            (0..laps.abs().min(MOST_CYCLES) as u32).for_each(|_| moved *= lap);
        }
        Travel::of(moved * since_start(to - to.floor()))
    }

    /// Where the bone is over the ground at the clip's start and at `time`, in which pose it is left.
    fn places(&self, clip: &Clip, time: f32, pose: &mut SkeletonPose) -> [Isometry3<f32>; 2] {
        let [start, now] = [0.0, time].map(|time| {
            clip.sample(time, pose);
            pose.to_model(self.bone)
        });
        let since = now * start.try_inverse().unwrap_or_default();
        // The turn about the vertical that is nearest to that rotation.
        let turn = if self.turns { (since.m13 - since.m31).atan2(since.m11 + since.m33) } else { 0.0 };
        [(start, 0.0), (now, turn)].map(|(matrix, turn)| {
            Translation3::new(matrix.m14, 0.0, matrix.m34) * UnitQuaternion::new(Vector3::y() * turn)
        })
    }
}
