//! Two-bone inverse kinematics, by the law of cosines: the middle joint sets the distance, and the top one aims.

use nalgebra::{Point3, Unit, UnitQuaternion, Vector3};
use upland_model::{BoneId, SkeletonPose};

/// The sine of the bend under which a limb is too straight to show which way it bends.
const STRAIGHT: f32 = 0.05;

/// A leg or an arm. Each bone is under the one before, and any between them stay as they are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limb {
    /// The hip or the shoulder.
    pub top: BoneId,
    /// The knee or the elbow.
    pub middle: BoneId,
    /// The ankle or the wrist.
    pub end: BoneId,
    /// The way, in the model's space, that the middle goes when the limb bends from straight.
    pub bends_towards: Vector3<f32>,
}

impl Limb {
    /// Where its three joints are, in the model's space.
    pub fn joints(&self, pose: &SkeletonPose) -> [Point3<f32>; 3] {
        [self.top, self.middle, self.end].map(|bone| origin_of(bone, pose))
    }

    /// Brings its end to a point of the model's space, or as near as it reaches. The end keeps facing as it did.
    pub fn reach(&self, target: Point3<f32>, pose: &mut SkeletonPose) {
        let [top, middle, end] = self.joints(pose);
        let upper = middle - top;
        let lower = end - middle;
        let lengths = upper.norm() * lower.norm();
        let hinge = Unit::try_new(upper.cross(&lower), STRAIGHT * lengths)
            .or_else(|| Unit::try_new(self.bends_towards.cross(&(end - top)), 0.0));
        let cosine = ((target - top).norm_squared() - upper.norm_squared() - lower.norm_squared()) / (2.0 * lengths);
        let Some(hinge) = hinge.filter(|_| cosine.is_finite()) else { return };
        let bent_by = hinge.dot(&upper.cross(&lower)).atan2(upper.dot(&lower));
        let bend = UnitQuaternion::from_axis_angle(&hinge, cosine.clamp(-1.0, 1.0).acos() - bent_by);
        let aim = rotation_between(upper + bend * lower, target - top);
        pose.turn(self.middle, bend);
        pose.turn(self.top, aim);
        pose.turn(self.end, (aim * bend).inverse());
    }
}

/// In the model's space.
pub(crate) fn origin_of(bone: BoneId, pose: &SkeletonPose) -> Point3<f32> {
    pose.to_model(bone).column(3).xyz().into()
}

/// The least one. nalgebra's goes through an arc cosine, which loses small angles in `f32`.
pub(crate) fn rotation_between(from: Vector3<f32>, to: Vector3<f32>) -> UnitQuaternion<f32> {
    let parts = from.cross(&to).push(from.norm() * to.norm() + from.dot(&to));
    UnitQuaternion::try_new(parts.into(), 0.0).unwrap_or_default()
}
