//! A grid of points, and the part of it that an area covers.

use std::ops::Range;

use glam::DVec2;
use upland_heightfield::Area;

use super::bounds_of;

/// Every pairing of `xs` and `zs`, numbered row by row. Neither list ever falls.
#[derive(Clone, Copy)]
pub(crate) struct Lattice<'a> {
    pub(crate) xs: &'a [f64],
    pub(crate) zs: &'a [f64],
}

impl Lattice<'_> {
    pub(crate) fn len(&self) -> usize {
        self.xs.len() * self.zs.len()
    }

    pub(crate) fn bounds(&self) -> Area {
        let corners = [self.xs.first().zip(self.zs.first()), self.xs.last().zip(self.zs.last())];
        bounds_of(corners.into_iter().flatten().map(|(&x, &z)| DVec2::new(x, z)))
    }

    /// Gives `visit` the number and position of each point in `area`, its border included.
    #[inline]
    pub(crate) fn visit(&self, area: Area, mut visit: impl FnMut(usize, DVec2)) {
        let between = |list: &[f64], axis: usize| -> Range<usize> {
            list.partition_point(|&at| at < area.min[axis])..list.partition_point(|&at| at <= area.max[axis])
        };
        let columns = between(self.xs, 0);
        if columns.is_empty() {
            return;
        }
        for row in between(self.zs, 1) {
            for column in columns.clone() {
                visit(row * self.xs.len() + column, DVec2::new(self.xs[column], self.zs[row]));
            }
        }
    }
}
