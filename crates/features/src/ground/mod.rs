//! From pieces to heights.
//!
//! Each piece sets a floor and a ceiling on the ground round it. Both are its own height on its level part, and
//! they part at the slope of its bank, ever faster until they bound nothing. The ground is held between the
//! highest floor and the lowest ceiling. This is McShane's extension of a Lipschitz function (Bulletin of the AMS,
//! 1934), cut off at a distance. So it has no step anywhere, however pieces overlap, and their order does not matter.
//!
//! ```text
//!   hill \                      ceiling
//!         \___________________/
//!         /     level part    \
//!  floor /                     \ valley
//! ```

mod grid;
mod limits;
mod reader;
mod shaper;

pub(crate) use grid::{LANES, Lanes, LimitGrid, lanes, packed, splat};
pub(crate) use limits::{Bank, Displacement, Earthwork, Limits};
pub(crate) use reader::{FITTING_SPACING, GroundReader};
pub(crate) use shaper::Earthworks;
