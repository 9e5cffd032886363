//! Shapes of several convex parts, which a body can have and still be hollow.

use nalgebra::{Isometry3, Point3};
use rapier3d::math::Vector;
use rapier3d::parry::shape::SharedShape;
use rapier3d::parry::transformation::vhacd::{VHACD, VHACDParameters};

use super::{CONVEX_REACH, Recipe, corners};
use crate::convert::local_pose;
use crate::error::require;
use crate::{Error, Shape};

const MOST_PARTS: usize = 1024;

/// Voxels along the longest side of a surface that is cut into parts.
const RESOLUTION: u32 = 48;

/// A surface is cut into no more parts than this.
const MOST_HULLS: u32 = 32;

/// A flat part is given this share of the whole's reach as its thickness.
const THICKNESS: f32 = 0.01;

impl Shape {
    /// Several shapes as one, each at its own pose. Where parts overlap, their mass counts twice.
    ///
    /// # Errors
    ///
    /// If there are no parts or over 1024, one is a mesh, or one lies over 1000 m out.
    pub fn compound(parts: impl IntoIterator<Item = (Isometry3<f64>, Self)>) -> Result<Self, Error> {
        let mut convex = Vec::new();
        for (pose, part) in parts {
            require("the distance of a part", pose.translation.vector.norm(), 0.0..=1000.0, "at most 1000 m")?;
            require("the length of a part's rotation", pose.rotation.coords.norm(), 0.999..=1.001, "1")?;
            match &part.unscaled.recipe {
                Recipe::Mesh => return Err(Error::MovingMesh),
                Recipe::Compound(inner) => {
                    for (own, shape) in inner {
                        let own = Isometry3::from_parts((own.translation.vector * part.size).into(), own.rotation);
                        convex.push((pose * own, shape.scaled(part.size)?));
                    }
                }
                _ => convex.push((pose, part)),
            }
            require("the number of a shape's parts", convex.len() as f64, 1.0..=MOST_PARTS as f64, "at most 1024")?;
        }
        if convex.is_empty() {
            return Err(Error::Shape);
        }
        let placed = convex.iter().map(|(pose, part)| (local_pose(pose, Point3::origin()), part.to_rapier()));
        Ok(Self::new(SharedShape::compound(placed.collect()), Recipe::Compound(convex)))
    }

    /// Up to 32 convex parts that follow a surface of triangles, so that a cart holds its load and a table has room
    /// beneath it. Hollows under about a twentieth of its length are filled. It takes up to a few seconds, so make it
    /// once and clone it.
    ///
    /// It is Mamou's "Volumetric Hierarchical Approximate Convex Decomposition", as parry has it.
    ///
    /// # Errors
    ///
    /// If there are no triangles, one names a vertex that is not there, or all lie in one plane.
    pub fn decomposed(points: &[Point3<f32>], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        let used = triangles.as_flattened().iter().map(|&index| points.get(index as usize).copied());
        let points = used.collect::<Option<Vec<_>>>().ok_or(Error::Shape)?;
        let whole = Self::hull(&points)?;
        let triangles: Vec<[u32; 3]> = (0..triangles.len() as u32).map(|at| [0, 1, 2].map(|k| 3 * at + k)).collect();
        let vertices = corners(&points, CONVEX_REACH)?;
        let settings = VHACDParameters { resolution: RESOLUTION, max_convex_hulls: MOST_HULLS, ..Default::default() };
        let pieces = VHACD::decompose(&settings, &vertices, &triangles, true)
            .compute_primitive_intersections(&vertices, &triangles);
        let half_thickness = THICKNESS * whole.shared.compute_local_aabb().half_extents().length() / 2.0;
        let hull = |piece: &Vec<Vector>| {
            let hull_of = |offsets: &[Vector]| {
                let spread = piece.iter().flat_map(|&point| offsets.iter().map(move |&offset| point + offset));
                Self::hull(&spread.map(|point| point.to_array().into()).collect::<Vec<_>>()).ok()
            };
            let is_thick = |hull: &Self| {
                let reach = hull.shared.compute_local_aabb().half_extents().length();
                hull.shared.mass_properties(1.0).mass() > 0.01 * half_thickness * reach * reach
            };
            let tetrahedron = [[1.0, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
            let thickened = || hull_of(&tetrahedron.map(|corner| Vector::from_array(corner) * half_thickness));
            hull_of(&[Vector::ZERO]).filter(is_thick).or_else(thickened)
        };
        let parts: Vec<_> = pieces.iter().filter_map(hull).map(|part| (Isometry3::identity(), part)).collect();
        if parts.len() < 2 { Ok(whole) } else { Self::compound(parts) }
    }
}
