//! The sea, and any other water.

use nalgebra::Point3;
use upland_heightfield::{WaterSurface, Waters};

#[derive(Clone, Copy)]
pub(crate) struct AllWater<'a> {
    pub(crate) sea_level: Option<f64>,
    pub(crate) inland: Option<&'a dyn Waters>,
}

impl AllWater<'_> {
    /// The highest surface over or under a point.
    #[inline]
    pub(crate) fn at(self, point: Point3<f64>) -> Option<WaterSurface> {
        let inland = self.inland.and_then(|waters| waters.surface_at(point.x, point.z));
        let all = self.sea_level.map(WaterSurface::still).into_iter().chain(inland);
        all.filter(|water| water.level.is_finite() && water.flow.iter().all(|speed| speed.is_finite()))
            .max_by(|a, b| a.level.total_cmp(&b.level))
    }
}
