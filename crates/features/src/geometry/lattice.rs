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

    /// The columns and the rows in `area`, its border included, or `None` if it has no point.
    #[inline]
    pub(crate) fn within(&self, area: Area) -> Option<[Range<usize>; 2]> {
        let between = |list: &[f64], axis: usize| {
            let range =
                list.partition_point(|&at| at < area.min[axis])..list.partition_point(|&at| at <= area.max[axis]);
            (!range.is_empty()).then_some(range)
        };
        Some([between(self.xs, 0)?, between(self.zs, 1)?])
    }

    /// Gives `visit` the number and position of each of those points.
    #[inline]
    pub(crate) fn visit(&self, area: Area, mut visit: impl FnMut(usize, DVec2)) {
        let Some([columns, rows]) = self.within(area) else { return };
        for row in rows {
            for column in columns.clone() {
                visit(row * self.xs.len() + column, DVec2::new(self.xs[column], self.zs[row]));
            }
        }
    }
}
