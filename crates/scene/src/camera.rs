//! Cameras, which look along their −Z.

use nalgebra::{Matrix4, Point3, Vector3};
use upland_heightfield::Ray;
use upland_mesh::View;

use crate::Error;

/// How much a camera takes in. The picture's shape sets the width.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its field")]
pub enum Projection {
    /// `fov` radians from top to bottom.
    Perspective { fov: f64 },
    /// `height` metres from top to bottom.
    Parallel { height: f64 },
}

/// A camera. The default takes in 60 degrees, from 0.1 m to any distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// How much it takes in.
    pub projection: Projection,
    /// Metres to the nearest thing drawn.
    pub near: f64,
    /// Metres to the farthest. It may be infinite, unless the projection is parallel.
    pub far: f64,
}

impl Default for Camera {
    fn default() -> Self {
        Self::perspective(60f64.to_radians())
    }
}

impl Camera {
    /// Takes in `fov` radians from top to bottom.
    pub fn perspective(fov: f64) -> Self {
        Self { projection: Projection::Perspective { fov }, near: 0.1, far: f64::INFINITY }
    }

    /// Takes in `height` metres from top to bottom, as far as `far`.
    pub fn parallel(height: f64, far: f64) -> Self {
        Self { projection: Projection::Parallel { height }, near: 0.1, far }
    }

    /// To clip space, for a picture `aspect` times as wide as it is tall. Depth is reversed, from 1
    /// at `near` to 0 at `far`, which keeps a float depth buffer precise at every distance.
    pub fn to_clip(&self, aspect: f64) -> Matrix4<f64> {
        let (half, mut matrix) = (self.half_height(), Matrix4::zeros());
        (matrix.m11, matrix.m22) = ((half * aspect).recip(), half.recip());
        match self.projection {
            Projection::Perspective { .. } => {
                matrix.m33 = self.near / (self.far - self.near);
                (matrix.m34, matrix.m43) = (self.near * (1.0 + matrix.m33), -1.0);
            }
            Projection::Parallel { .. } => {
                matrix.m33 = (self.far - self.near).recip();
                (matrix.m34, matrix.m44) = (self.far * matrix.m33, 1.0);
            }
        }
        matrix
    }

    /// The ray, in its own space, from the near plane through a point of the picture. `[0, 0]` is
    /// the top left, and `[1, 1]` the bottom right.
    pub fn ray(&self, [u, v]: [f64; 2], aspect: f64) -> Ray {
        let (x, y) = ((2.0 * u - 1.0) * aspect * self.half_height(), (1.0 - 2.0 * v) * self.half_height());
        match self.projection {
            Projection::Perspective { .. } => Ray::new(Point3::new(x, y, -1.0) * self.near, Vector3::new(x, y, -1.0)),
            Projection::Parallel { .. } => Ray::new(Point3::new(x, y, -self.near), -Vector3::z()),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let opens = match self.projection {
            Projection::Perspective { fov } => fov > 0.0 && fov < std::f64::consts::PI,
            Projection::Parallel { height } => height > 0.0 && (height + self.far).is_finite(),
        };
        (opens && self.near > 0.0 && self.far > self.near).then_some(()).ok_or(Error::Projection)
    }

    /// `None` if `to_camera` flattens space, so that there is nothing to see.
    pub(crate) fn view(&self, to_camera: &Matrix4<f64>, size: [u32; 2]) -> Option<View> {
        match self.projection {
            Projection::Perspective { fov } => View::perspective(to_camera, fov, size),
            Projection::Parallel { height } => View::parallel(to_camera, height, size),
        }
        .map(|view| view.limited_to(self.far))
    }

    fn half_height(&self) -> f64 {
        match self.projection {
            Projection::Perspective { fov } => (fov / 2.0).tan(),
            Projection::Parallel { height } => height / 2.0,
        }
    }
}
