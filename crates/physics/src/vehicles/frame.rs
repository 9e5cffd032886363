//! A rigid body's place and motion, in the form that the wheels' arithmetic takes.

use glam::{DMat3, DQuat, DVec3};
use nalgebra::{Isometry3, Point3, Quaternion, UnitQuaternion, Vector3};

#[inline]
pub(super) fn from_vector(vector: Vector3<f64>) -> DVec3 {
    DVec3::from_array(vector.into())
}

#[inline]
pub(super) fn to_vector(vector: DVec3) -> Vector3<f64> {
    vector.to_array().into()
}

#[inline]
pub(super) fn to_point(point: DVec3) -> Point3<f64> {
    point.to_array().into()
}

/// A pose.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) origin: DVec3,
    pub(super) rotation: DQuat,
    /// Its right, up and back.
    pub(super) axes: DMat3,
}

impl Frame {
    pub(super) fn new(origin: DVec3, rotation: DQuat) -> Self {
        Self { origin, rotation, axes: DMat3::from_quat(rotation) }
    }

    pub(super) fn of(pose: &Isometry3<f64>) -> Self {
        Self::new(from_vector(pose.translation.vector), DQuat::from_array(pose.rotation.coords.into()))
    }

    pub(super) fn pose(&self) -> Isometry3<f64> {
        let rotation = UnitQuaternion::new_unchecked(Quaternion::from(self.rotation.to_array()));
        Isometry3::from_parts(to_vector(self.origin).into(), rotation)
    }

    #[inline]
    pub(super) fn point(&self, local: DVec3) -> DVec3 {
        self.origin + self.axes * local
    }

    /// A vector of the world, in this frame.
    #[inline]
    pub(super) fn local(&self, vector: DVec3) -> DVec3 {
        DVec3::new(self.axes.x_axis.dot(vector), self.axes.y_axis.dot(vector), self.axes.z_axis.dot(vector))
    }

    /// Where it is after moving for `seconds`, while it spins about its own point `centre`.
    pub(super) fn moved(&self, centre: DVec3, motion: Motion, seconds: f64) -> Self {
        let half_turn = motion.spin * seconds / 2.0;
        let rotation = (DQuat::from_xyzw(half_turn.x, half_turn.y, half_turn.z, 1.0) * self.rotation).normalize();
        let mut moved = Self::new(self.point(centre) + motion.velocity * seconds, rotation);
        moved.origin -= moved.axes * centre;
        moved
    }
}

/// The velocity of a centre of mass, and the spin about it in radians a second.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Motion {
    pub(super) velocity: DVec3,
    pub(super) spin: DVec3,
}

impl Motion {
    /// The velocity of a point that is `arm` from the centre of mass.
    #[inline]
    pub(super) fn at(self, arm: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(arm)
    }
}
