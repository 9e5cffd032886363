//! Limits for a whole grid of points, kept and worked out four at a time.

use upland_heightfield::Area;

use super::Limits;
use crate::geometry::Lattice;

/// A value for each of four points. Only exactly rounded operations are used on it, so every machine agrees.
pub(crate) type Lanes = wide::f32x4;
pub(crate) const LANES: usize = 4;

#[inline]
pub(crate) fn splat(value: f64) -> Lanes {
    Lanes::splat(value as f32)
}

#[inline]
pub(crate) fn lanes(values: [f64; LANES]) -> Lanes {
    values.map(|value| value as f32).into()
}

/// The first values of a list that is not empty. Its last stands in for any that it lacks.
#[inline]
fn padded<T: Copy>(values: &[T]) -> [T; LANES] {
    std::array::from_fn(|lane| values[lane.min(values.len() - 1)])
}

pub(crate) fn packed(values: &[f64]) -> Vec<[f64; LANES]> {
    values.chunks(LANES).map(padded).collect()
}

pub(crate) struct LimitGrid<'a> {
    lattice: Lattice<'a>,
    bounds: Area,
    xs: Vec<[f64; LANES]>,
    /// One for each of `xs`, row by row.
    limits: Vec<Limits>,
}

impl<'a> LimitGrid<'a> {
    /// With no limits yet.
    pub(super) fn new(lattice: Lattice<'a>) -> Self {
        let xs = packed(lattice.xs);
        Self { lattice, bounds: lattice.bounds(), limits: vec![Limits::NONE; xs.len() * lattice.zs.len()], xs }
    }

    /// Whether `area` lies wholly to one side of the grid.
    #[inline]
    pub(crate) fn misses(&self, area: Area) -> bool {
        !self.bounds.touches(&area)
    }

    /// Gives `narrow` the x's, the z and the limits of every point in `area`, and of a few to its east and west.
    #[inline]
    pub(crate) fn narrow(&mut self, area: Area, mut narrow: impl FnMut([f64; LANES], f64, &mut Limits)) {
        let Some([columns, rows]) = self.lattice.within(area) else { return };
        let columns = columns.start / LANES..columns.end.div_ceil(LANES);
        for row in rows {
            let z = self.lattice.zs[row];
            let limits = &mut self.limits[row * self.xs.len()..][columns.clone()];
            for (&xs, limits) in self.xs[columns.clone()].iter().zip(limits) {
                narrow(xs, z, limits);
            }
        }
    }

    /// Turns banks into retaining walls wherever they would be higher than the ceilings of `other`.
    pub(super) fn retain_under(&mut self, other: &Self) {
        self.limits.iter_mut().zip(&other.limits).for_each(|(own, other)| own.retain_under(other));
    }

    /// Holds the height of each point within its limits.
    pub(super) fn apply(&self, heights: &mut [f32]) {
        let groups = heights.chunks_mut(self.lattice.xs.len()).flat_map(|row| row.chunks_mut(LANES));
        for (heights, limits) in groups.zip(&self.limits).filter(|(_, limits)| limits.bind()) {
            let held = limits.apply(padded(heights).into());
            heights.copy_from_slice(&held.as_array()[..heights.len()]);
        }
    }
}
