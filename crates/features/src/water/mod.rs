//! Lakes and rivers: their levels, their beds, and the shore that they share.

mod basin;
mod lake;
mod rivers;

use glam::DVec2;
use upland_heightfield::{Layout, WaterSurface};

pub(crate) use basin::MAX_BASIN_SAMPLES;
pub use lake::Pool;
pub(crate) use rivers::Rivers;

use crate::ground::{Bank, Lanes, splat};

/// Metres by which a raised bank stands over the water.
const FREEBOARD: f64 = 0.25;

/// Metres from the waterline by which every bank has risen that far.
const BEACH: f64 = 0.5;

/// Metres. On coarser cells, water is not made to fit the triangles.
const COARSEST_CELL: f64 = 8.0;

/// The ground just outside a waterline. Wherever it is too low to hold the water, it is raised to a level crest.
///
/// ```text
///                    crest
///  water  ______________________
///  ~~~~~~/           :          \
///       /       wet margin       \
/// ```
///
/// The water's surface goes on under the crest to its middle. The crest is two cells wide, so every triangle there is
/// dry, and the water always ends against the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shore {
    /// Metres from the waterline to the crest's far side.
    pub(crate) crest: f64,
}

impl Shore {
    pub(crate) fn on(layout: Layout) -> Self {
        Self::with_crest(BEACH + 2.0 * DVec2::from(layout.cell_size()).length().min(COARSEST_CELL))
    }

    pub(crate) fn with_crest(crest: f64) -> Self {
        Self { crest }
    }

    pub(crate) fn wet_margin(self) -> f64 {
        BEACH.midpoint(self.crest)
    }

    /// The floor and the ceiling, measured from the water's level, `out` metres outside the waterline.
    #[inline]
    pub(crate) fn limits(self, out: Lanes, bank: Bank<Lanes>) -> [Lanes; 2] {
        let crest = splat(self.crest);
        let ceiling = Bank { reach: crest + bank.reach, ..bank }.sharp_rise(out);
        [ceiling.fast_min(splat(FREEBOARD)) - bank.rise(out - crest), ceiling]
    }
}

/// Of two surfaces over one point, the one that is seen. The answer does not depend on their order.
pub(crate) fn higher(a: WaterSurface, b: WaterSurface) -> WaterSurface {
    let rank = |water: WaterSurface| (water.level, DVec2::from(water.flow).length_squared(), water.flow);
    if rank(a) >= rank(b) { a } else { b }
}
