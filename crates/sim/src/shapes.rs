//! Solid shapes from models.

use nalgebra::Point3;
use upland_model::Model;
use upland_physics::{Error, Shape};

/// How closely a shape follows a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// One [convex hull](Shape::hull), as if it were wrapped in film. It is the cheapest.
    Convex,
    /// [Several convex parts](Shape::decomposed), which keep its larger hollows.
    Compound,
    /// Its [own triangles](Shape::mesh), which only a fixture can have.
    Mesh,
}

/// The shape of a model at `scale` times its size. The two have the same origin, so one pose places both.
///
/// # Errors
///
/// If the model has no triangles, is too large, or is flat and `fit` needs a volume.
pub fn model_shape(model: &Model, scale: f64, fit: Fit) -> Result<Shape, Error> {
    if !(scale > 0.0 && scale.is_finite()) {
        return Err(Error::Setting { name: "a model's scale", expected: "over 0", value: scale });
    }
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    for part in &model.parts {
        let first = points.len() as u32;
        triangles.extend(part.geometry.triangles().iter().map(|corners| corners.map(|at| first + at)));
        points.extend(part.geometry.vertices().iter().map(|vertex| Point3::from(vertex.position) * scale as f32));
    }
    match fit {
        Fit::Convex => Shape::hull(&points),
        Fit::Compound => Shape::decomposed(&points, &triangles),
        Fit::Mesh => Shape::mesh(&points, &triangles),
    }
}
