//! Solid shapes: `compound` has those of several parts, and `stored` is their form in a snapshot.

mod compound;
pub(crate) mod stored;

use std::sync::Arc;

use nalgebra::{Isometry3, Point3};
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::shape::{SharedShape, TriMeshFlags};
use rapier3d::parry::transformation::try_convex_hull;

use crate::Error;
use crate::error::require;
use crate::queries::collider::Collider;

/// A solid shape, centred on its own origin. Clones are cheap. Lengths take 0.001 to 1000 m.
#[derive(Clone)]
pub struct Shape {
    shared: SharedShape,
    /// What `shared` has yet to be scaled by: 1 for anything but a mesh.
    scale: f32,
    unscaled: Arc<Unscaled>,
    /// How many times as large as `unscaled` it is.
    size: f64,
}

struct Unscaled {
    shared: SharedShape,
    recipe: Recipe,
}

/// What a shape was made from. Making it again from this gives the same digits.
enum Recipe {
    Ball {
        radius: f64,
    },
    Cuboid {
        size: [f64; 3],
    },
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Hull(Vec<Vector>),
    Mesh,
    /// Its parts are convex.
    Compound(Vec<(Isometry3<f64>, Shape)>),
}

/// Of more points than this, a hull keeps only its corners.
const FEW_POINTS: usize = 256;

/// Metres from its origin, along each axis, that a convex shape and a mesh may reach.
const CONVEX_REACH: f32 = 1000.0;
const MESH_REACH: f32 = 1e5;

fn length(metres: f64) -> Result<f32, Error> {
    require("a shape's size", metres, 0.001..=1000.0, "from 0.001 to 1000 m").map(|()| metres as f32)
}

fn corners(points: &[Point3<f32>], reach: f32) -> Result<Vec<Vector>, Error> {
    let corner =
        |point: &Point3<f32>| point.iter().all(|at| at.abs() <= reach).then(|| Vector::from_array(point.coords.into()));
    points.iter().map(corner).collect::<Option<_>>().ok_or(Error::Shape)
}

impl Shape {
    fn new(shared: SharedShape, recipe: Recipe) -> Self {
        Self { shared: shared.clone(), scale: 1.0, unscaled: Arc::new(Unscaled { shared, recipe }), size: 1.0 }
    }

    /// A ball.
    pub fn ball(radius: f64) -> Result<Self, Error> {
        Ok(Self::new(SharedShape::ball(length(radius)?), Recipe::Ball { radius }))
    }

    /// A box with sides of `size`.
    pub fn cuboid([x, y, z]: [f64; 3]) -> Result<Self, Error> {
        let shared = SharedShape::cuboid(length(x)? / 2.0, length(y)? / 2.0, length(z)? / 2.0);
        Ok(Self::new(shared, Recipe::Cuboid { size: [x, y, z] }))
    }

    /// An upright capsule, `height` from end to end.
    pub fn capsule(radius: f64, height: f64) -> Result<Self, Error> {
        let shared = SharedShape::capsule_y((length(height)? / 2.0 - length(radius)?).max(0.0), length(radius)?);
        Ok(Self::new(shared, Recipe::Capsule { radius, height }))
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f64, height: f64) -> Result<Self, Error> {
        let shared = SharedShape::cylinder(length(height)? / 2.0, length(radius)?);
        Ok(Self::new(shared, Recipe::Cylinder { radius, height }))
    }

    /// The convex hull of `points`, which must not all lie in one plane.
    pub fn hull(points: &[Point3<f32>]) -> Result<Self, Error> {
        let points = corners(points, CONVEX_REACH)?;
        match points.len() {
            ..=FEW_POINTS => Self::hull_of(points),
            _ => Self::hull_of(try_convex_hull(&points).map_err(|_| Error::Shape)?.0),
        }
    }

    fn hull_of(points: Vec<Vector>) -> Result<Self, Error> {
        let hull = (points.len() >= 4).then(|| try_convex_hull(&points).ok()).flatten();
        let hull = hull.and_then(|(points, triangles)| SharedShape::convex_mesh(points, &triangles));
        let hull = hull.filter(|hull| hull.mass_properties(1.0).mass() > 1e-9).ok_or(Error::Shape)?;
        Ok(Self::new(hull, Recipe::Hull(points)))
    }

    /// A surface of triangles, for things that stay put. It may reach 100 km.
    pub fn mesh(points: &[Point3<f32>], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        if triangles.as_flattened().iter().any(|&index| index as usize >= points.len()) {
            return Err(Error::Shape);
        }
        SharedShape::trimesh_with_flags(
            corners(points, MESH_REACH)?,
            triangles.to_vec(),
            TriMeshFlags::MERGE_DUPLICATE_VERTICES,
        )
        .map(|mesh| Self::new(mesh, Recipe::Mesh))
        .map_err(|_| Error::Shape)
    }

    /// The same shape, `factor` times as large. A mesh shares its triangles with the original, so any
    /// number of sizes take the memory of one.
    ///
    /// # Errors
    ///
    /// If `factor` is not over 0, or the result is out of range.
    pub fn scaled(&self, factor: f64) -> Result<Self, Error> {
        require("a shape's scale", factor, 1e-9..=1e9, "from a billionth to a billion")?;
        if factor == 1.0 {
            return Ok(self.clone());
        }
        let size = self.size * factor;
        let scale = size as f32;
        let unscaled = Arc::clone(&self.unscaled);
        let bounds = unscaled.shared.compute_local_aabb();
        let reach = bounds.mins.abs().max(bounds.maxs.abs()).max_element() * scale;
        if self.is_mesh() {
            require("a mesh's reach", reach.into(), 0.0..=MESH_REACH.into(), "at most 100 km")?;
            return Ok(Self { shared: unscaled.shared.clone(), scale, unscaled, size });
        }
        length(reach.into())?;
        // Only an uneven scale needs subdivisions.
        let scaled = unscaled.shared.scale_dyn(Vector::splat(scale), 0).ok_or(Error::Shape)?;
        Ok(Self { shared: SharedShape(scaled.into()), scale: 1.0, unscaled, size })
    }

    /// Cubic metres. A mesh has none.
    pub fn volume(&self) -> f64 {
        if self.is_mesh() { 0.0 } else { self.shared.mass_properties(1.0).mass().into() }
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.unscaled, &other.unscaled) && self.size == other.size
    }

    pub(crate) fn is_ball(&self) -> bool {
        self.shared.as_ball().is_some() || self.shared.as_capsule().is_some_and(|capsule| capsule.height() == 0.0)
    }

    pub(crate) fn is_mesh(&self) -> bool {
        self.shared.as_trimesh().is_some()
    }

    /// For queries, which copy nothing.
    pub(crate) fn collider(&self, pose: Pose) -> Collider<'_> {
        Collider { pose, shape: &*self.shared.0, scale: self.scale }
    }

    /// For rapier itself. This copies a scaled mesh.
    pub(crate) fn to_rapier(&self) -> SharedShape {
        match self.shared.as_trimesh() {
            Some(mesh) if self.scale != 1.0 => SharedShape::new(mesh.clone().scaled(Vector::splat(self.scale))),
            _ => self.shared.clone(),
        }
    }

    /// The same shape, for which [`to_rapier`](Self::to_rapier) copies nothing.
    pub(crate) fn with_scale_applied(&self) -> Self {
        Self { shared: self.to_rapier(), scale: 1.0, ..self.clone() }
    }

    /// Metres from its origin to its farthest point, or a little more.
    pub(crate) fn reach(&self) -> f64 {
        let sphere = self.shared.compute_local_bounding_sphere();
        ((sphere.center.length() + sphere.radius) * self.scale).into()
    }
}

impl std::fmt::Debug for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Shape").field(&self.shared.shape_type()).finish()
    }
}
