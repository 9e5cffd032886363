//! Shapes in a snapshot. Each is stored once, as the call that made it, however many things have it.

use std::sync::Arc;

use nalgebra::Point3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Recipe;
use crate::snapshot::StoredPose;
use crate::{Error, Shape};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum StoredShape {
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
    Hull {
        points: Vec<[f32; 3]>,
    },
    Mesh {
        points: Vec<[f32; 3]>,
        triangles: Vec<[u32; 3]>,
    },
    /// Its parts come before it.
    Compound {
        parts: Vec<(StoredPose, ShapeRef)>,
    },
}

/// One of a snapshot's shapes, at some size.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct ShapeRef {
    index: usize,
    scale: f64,
}

impl ShapeRef {
    pub(crate) fn restore(self, shapes: &[Shape]) -> Result<Shape, Error> {
        shapes.get(self.index).ok_or(Error::Snapshot("it names a shape that it lacks"))?.scaled(self.scale)
    }
}

/// The shapes that it is given must outlive it.
#[derive(Default)]
pub(crate) struct ShapeList {
    pub(crate) stored: Vec<StoredShape>,
    by_address: FxHashMap<usize, usize>,
}

impl ShapeList {
    pub(crate) fn add(&mut self, shape: &Shape) -> ShapeRef {
        let address = Arc::as_ptr(&shape.unscaled).addr();
        if let Some(&index) = self.by_address.get(&address) {
            return ShapeRef { index, scale: shape.size };
        }
        let stored = match shape.unscaled.recipe {
            Recipe::Ball { radius } => StoredShape::Ball { radius },
            Recipe::Cuboid { size } => StoredShape::Cuboid { size },
            Recipe::Capsule { radius, height } => StoredShape::Capsule { radius, height },
            Recipe::Cylinder { radius, height } => StoredShape::Cylinder { radius, height },
            Recipe::Hull(ref points) => StoredShape::Hull { points: points.iter().map(|at| at.to_array()).collect() },
            Recipe::Mesh => {
                let mesh = shape.unscaled.shared.as_trimesh().expect("a mesh is made of triangles");
                let points = mesh.vertices().iter().map(|at| at.to_array()).collect();
                StoredShape::Mesh { points, triangles: mesh.indices().to_vec() }
            }
            Recipe::Compound(ref parts) => StoredShape::Compound {
                parts: parts.iter().map(|(pose, part)| ((*pose).into(), self.add(part))).collect(),
            },
        };
        self.by_address.insert(address, self.stored.len());
        self.stored.push(stored);
        ShapeRef { index: self.stored.len() - 1, scale: shape.size }
    }
}

pub(crate) fn restore_shapes(stored: &[StoredShape]) -> Result<Vec<Shape>, Error> {
    let as_points = |points: &[[f32; 3]]| points.iter().map(|&at| Point3::from(at)).collect::<Vec<_>>();
    let mut shapes: Vec<Shape> = Vec::new();
    for shape in stored {
        shapes.push(match *shape {
            StoredShape::Ball { radius } => Shape::ball(radius),
            StoredShape::Cuboid { size } => Shape::cuboid(size),
            StoredShape::Capsule { radius, height } => Shape::capsule(radius, height),
            StoredShape::Cylinder { radius, height } => Shape::cylinder(radius, height),
            StoredShape::Hull { ref points } => {
                Shape::hull_of(super::corners(&as_points(points), super::CONVEX_REACH)?)
            }
            StoredShape::Mesh { ref points, ref triangles } => Shape::mesh(&as_points(points), triangles),
            StoredShape::Compound { ref parts } => {
                let part = |(pose, part): &(StoredPose, ShapeRef)| Ok((pose.restore()?, part.restore(&shapes)?));
                Shape::compound(parts.iter().map(part).collect::<Result<Vec<_>, Error>>()?)
            }
        }?);
    }
    Ok(shapes)
}
