//! The sea: level water over everything below it. It has no geometry, and is shaded along with what lies under it.

use nalgebra::Point3;
use upland_mesh::Bounds;
use upland_scene::Water;

use crate::gl::part::part;

/// Metres. The baked depth of water may wet ground that a simplified mesh holds this far above it.
const SHORE_MARGIN: f64 = 0.5;

part! {
    pub(super) struct Sea {
        code: include_str!("water.glsl"),
        features {}
        uniforms PerPass {
            sea_color: [f32; 3],
            sea_murk: f32,
            sea_level: f32,
        }
    }
}

impl Sea {
    pub(super) fn new(water: Water, eye: Point3<f64>) -> Self {
        Self {
            sea_color: water.color,
            sea_murk: water.clarity.max(0.01).recip(),
            sea_level: (water.level - eye.y) as f32,
        }
    }

    pub(super) fn may_cover(&self, bounds: &Bounds, eye: Point3<f64>) -> bool {
        bounds.min.y - eye.y < f64::from(self.sea_level) + SHORE_MARGIN
    }
}
