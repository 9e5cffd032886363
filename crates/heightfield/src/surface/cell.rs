//! The two triangles of one cell: the single definition of the surface.

use nalgebra::{UnitVector3, Vector3};

/// The ground at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ground {
    /// Metres.
    pub height: f64,
    /// Metres gained per metre along `[x, z]`, on the triangle underfoot.
    pub gradient: [f64; 2],
}

impl Ground {
    /// The upward normal of the triangle underfoot.
    pub fn normal(&self) -> UnitVector3<f64> {
        UnitVector3::new_normalize(Vector3::new(-self.gradient[0], 1.0, -self.gradient[1]))
    }

    /// The tangent of the slope: 0 is level and 1 is 45°.
    pub fn steepness(&self) -> f64 {
        (self.gradient[0].powi(2) + self.gradient[1].powi(2)).sqrt()
    }

    /// The angle from level, in radians.
    pub fn slope(&self) -> f64 {
        self.steepness().atan()
    }
}

/// Corner heights `[a, b, c, d]`, as drawn in the crate's documentation.
#[derive(Clone, Copy)]
pub(crate) struct Cell(pub [f32; 4]);

impl Cell {
    /// The cell whose north-west corner is `samples[at]`.
    #[inline]
    pub(crate) fn at(samples: &[f32], at: usize, stride: usize) -> Self {
        let rows = &samples[at..at + stride + 2];
        Self([rows[0], rows[1], rows[stride], rows[stride + 1]])
    }

    /// The height at fractions `[s, t]` of the way across: the plane of a, b and c, plus the twist
    /// beyond the diagonal. This form needs no branch.
    #[inline]
    pub(crate) fn height(self, [s, t]: [f64; 2]) -> f64 {
        let [a, b, c, d] = self.0.map(f64::from);
        let beyond = s + t - 1.0;
        a + s * (b - a) + t * (c - a) + (if beyond > 0.0 { beyond } else { 0.0 }) * ((d - c) - (b - a))
    }

    #[inline]
    pub(crate) fn ground(self, across: [f64; 2], size: [f64; 2]) -> Ground {
        let [a, b, c, d] = self.0.map(f64::from);
        let rise = if across[0] + across[1] <= 1.0 { [b - a, c - a] } else { [d - c, d - b] };
        Ground { height: self.height(across), gradient: [rise[0] / size[0], rise[1] / size[1]] }
    }
}
