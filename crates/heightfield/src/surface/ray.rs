//! Rays and segments.

use nalgebra::{Point3, UnitVector3, Vector3};

/// A ray or a segment, in world coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Point3<f64>,
    direction: Vector3<f64>,
    length: f64,
}

/// Where a ray met the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Metres from the ray's origin.
    pub distance: f64,
    /// The point met.
    pub point: Point3<f64>,
    /// The upward normal there.
    pub normal: UnitVector3<f64>,
}

impl Ray {
    /// An endless ray. `direction` may have any length; if it has none, or anything is not finite,
    /// the ray meets nothing.
    pub fn new(origin: Point3<f64>, direction: Vector3<f64>) -> Self {
        // Dividing by the largest part first keeps the square from overflowing.
        let direction = (direction / direction.amax()).normalize();
        let valid = origin.iter().chain(&direction).all(|part| part.is_finite());
        Self { origin, direction, length: if valid { f64::INFINITY } else { f64::NEG_INFINITY } }
    }

    /// The segment between two points.
    pub fn between(from: Point3<f64>, to: Point3<f64>) -> Self {
        Self::new(from, to - from).limited_to((to - from).norm())
    }

    /// This ray, ending after at most `metres`.
    pub fn limited_to(self, metres: f64) -> Self {
        Self { length: self.length.min(metres), ..self }
    }

    /// Where it starts.
    pub fn origin(&self) -> Point3<f64> {
        self.origin
    }

    /// Its direction, of unit length.
    pub fn direction(&self) -> Vector3<f64> {
        self.direction
    }

    /// Its length in metres: infinite for an endless ray, negative for one that meets nothing.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The point `distance` metres along.
    pub fn point_at(&self, distance: f64) -> Point3<f64> {
        self.origin + self.direction * distance
    }

    /// The distances at which the ray enters and leaves a box, if it does.
    pub fn clip(&self, min: Point3<f64>, max: Point3<f64>) -> Option<[f64; 2]> {
        let (mut enter, mut leave) = (0.0f64, self.length);
        for axis in 0..3 {
            let (from, along) = (self.origin[axis], self.direction[axis]);
            if along != 0.0 {
                let (a, b) = ((min[axis] - from) / along, (max[axis] - from) / along);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if from < min[axis] || from > max[axis] {
                return None;
            }
        }
        (enter <= leave).then_some([enter, leave])
    }
}
