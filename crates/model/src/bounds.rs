//! Boxes that lie along the axes.

use nalgebra::{Matrix4, Point3, Vector3};

/// A box that lies along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Point3<f64>,
    /// The corner with the greatest.
    pub max: Point3<f64>,
}

impl Bounds {
    /// The least box round `points`, if there are any.
    pub fn of(points: impl IntoIterator<Item = Point3<f64>>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The least box round both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.inf(&other.min), max: self.max.sup(&other.max) }
    }

    /// Its middle.
    #[inline]
    pub fn centre(&self) -> Point3<f64> {
        self.min + self.half_size()
    }

    /// From its middle to its `max` corner.
    #[inline]
    pub fn half_size(&self) -> Vector3<f64> {
        (self.max - self.min) * 0.5
    }

    /// Metres to its nearest point; 0 from inside.
    #[inline]
    pub fn distance_to(&self, point: Point3<f64>) -> f64 {
        let gap = |axis: usize| (self.min[axis] - point[axis]).max(point[axis] - self.max[axis]).max(0.0);
        Vector3::new(gap(0), gap(1), gap(2)).norm()
    }

    /// The least box round this one once an affine `matrix` has moved it.
    pub fn transformed(&self, matrix: &Matrix4<f64>) -> Self {
        let centre = matrix.transform_point(&self.centre());
        let half = matrix.fixed_view::<3, 3>(0, 0).abs() * self.half_size();
        Self { min: centre - half, max: centre + half }
    }
}
