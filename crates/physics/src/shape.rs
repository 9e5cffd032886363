//! Solid shapes.

use nalgebra::Point3;
use rapier3d::math::Vector;
use rapier3d::parry::shape::{SharedShape, TriMeshFlags};

use crate::Error;
use crate::error::require;

/// A solid shape, centred on its own origin. Clones are cheap. Lengths take 0.001 to 1000 m.
#[derive(Clone)]
pub struct Shape(pub(crate) SharedShape);

fn length(metres: f64) -> Result<f32, Error> {
    require("a shape's size", metres, 0.001..=1000.0, "from 0.001 to 1000 m").map(|()| metres as f32)
}

fn corners(points: &[Point3<f32>], reach: f32) -> Result<Vec<Vector>, Error> {
    let corner =
        |point: &Point3<f32>| point.iter().all(|at| at.abs() <= reach).then(|| Vector::from_array(point.coords.into()));
    points.iter().map(corner).collect::<Option<_>>().ok_or(Error::Shape)
}

impl Shape {
    /// A ball.
    pub fn ball(radius: f64) -> Result<Self, Error> {
        Ok(Self(SharedShape::ball(length(radius)?)))
    }

    /// A box with sides of `size`.
    pub fn cuboid([x, y, z]: [f64; 3]) -> Result<Self, Error> {
        Ok(Self(SharedShape::cuboid(length(x)? / 2.0, length(y)? / 2.0, length(z)? / 2.0)))
    }

    /// An upright capsule, `height` from end to end.
    pub fn capsule(radius: f64, height: f64) -> Result<Self, Error> {
        let radius = length(radius)?;
        Ok(Self(SharedShape::capsule_y((length(height)? / 2.0 - radius).max(0.0), radius)))
    }

    /// The convex hull of `points`, which must not all lie in one plane.
    pub fn hull(points: &[Point3<f32>]) -> Result<Self, Error> {
        let points = corners(points, 1000.0)?;
        let hull = rapier3d::parry::transformation::try_convex_hull(&points).ok().filter(|_| points.len() >= 4);
        let hull = hull.and_then(|(points, triangles)| SharedShape::convex_mesh(points, &triangles));
        hull.filter(|hull| hull.mass_properties(1.0).mass() > 1e-9).map(Self).ok_or(Error::Shape)
    }

    /// A surface of triangles, for things that stay put. It may reach 100 km.
    pub fn mesh(points: &[Point3<f32>], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        if triangles.as_flattened().iter().any(|&index| index as usize >= points.len()) {
            return Err(Error::Shape);
        }
        SharedShape::trimesh_with_flags(
            corners(points, 1e5)?,
            triangles.to_vec(),
            TriMeshFlags::MERGE_DUPLICATE_VERTICES,
        )
        .map(Self)
        .map_err(|_| Error::Shape)
    }

    /// Metres from its origin to its farthest point, or a little more.
    pub(crate) fn reach(&self) -> f64 {
        let sphere = self.0.compute_local_bounding_sphere();
        (sphere.center.length() + sphere.radius).into()
    }
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Shape").field(&self.0.shape_type()).finish()
    }
}
