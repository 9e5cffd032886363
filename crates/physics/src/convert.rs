//! Between the world's `f64` and rapier's `f32`, which is measured from an origin nearby.

use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion, Vector3};
use rapier3d::math::{Pose, Rotation, Vector};

#[inline]
pub(crate) fn narrow(vector: Vector3<f64>) -> Vector {
    Vector::new(vector.x as f32, vector.y as f32, vector.z as f32)
}

#[inline]
pub(crate) fn widen(vector: Vector) -> Vector3<f64> {
    Vector3::from(vector.to_array()).cast()
}

pub(crate) fn local_pose(pose: &Isometry3<f64>, origin: Point3<f64>) -> Pose {
    Pose::from_parts(
        narrow(pose.translation.vector - origin.coords),
        Rotation::from_array(pose.rotation.coords.cast().into()),
    )
}

pub(crate) fn world_pose(pose: &Pose, origin: Point3<f64>) -> Isometry3<f64> {
    let rotation = UnitQuaternion::new_normalize(Quaternion::from(pose.rotation.to_array()).cast());
    Isometry3::from_parts((origin + widen(pose.translation)).into(), rotation)
}
