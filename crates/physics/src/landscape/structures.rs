//! Solids that are part of the landscape, and are made only where an actor or a cast comes near.

use nalgebra::Point3;
use rapier3d::math::Pose;
use upland_heightfield::{Area, Error};

use crate::Shape;
use crate::convert::narrow;
use crate::landscape::obstacle::Solid;

/// Supplies solids by area, such as buildings and bridges. Calls may come from worker threads.
///
/// They can be stood on, and count as [obstacles](crate::Thing::Obstacle). A walker that finds itself inside a mesh
/// walks out through it.
pub trait Structures: Send + Sync {
    /// Each shape that may reach into `area`, and where its origin is.
    fn within(&self, area: Area) -> Result<Vec<(Shape, Point3<f64>)>, Error>;

    /// A number that changes whenever the shapes in `area` do.
    fn revision(&self, area: Area) -> u64;
}

pub(crate) fn solid(shape: &Shape, position: Point3<f64>, origin: Point3<f64>) -> Solid {
    let pose = Pose::from_translation(narrow(position - origin));
    Solid { pose, shape: shape.to_rapier(), reach: shape.reach() as f32, bears_weight: true }
}
