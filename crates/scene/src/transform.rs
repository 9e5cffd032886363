//! From a node's space to its parent's.

use nalgebra::{Affine3, Matrix4, UnitQuaternion, Vector3};

/// Translation, rotation, scale and a further matrix, applied as `T · R · S · M`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// Metres.
    pub translation: Vector3<f64>,
    /// Alignment overwrites this.
    pub rotation: UnitQuaternion<f64>,
    /// Along each axis.
    pub scale: Vector3<f64>,
    /// Applied first.
    pub matrix: Affine3<f64>,
}

impl Default for Transform {
    fn default() -> Self {
        let (rotation, matrix) = (UnitQuaternion::identity(), Affine3::identity());
        Self { translation: Vector3::zeros(), rotation, scale: Vector3::repeat(1.0), matrix }
    }
}

impl Transform {
    /// All four parts in one.
    pub fn to_matrix(&self) -> Matrix4<f64> {
        let mut matrix = self.rotation.to_homogeneous().prepend_nonuniform_scaling(&self.scale);
        matrix.fixed_view_mut::<3, 1>(0, 3).copy_from(&self.translation);
        matrix * self.matrix.matrix()
    }
}
