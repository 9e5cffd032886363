//! Where a survey lies, and what its numbers measure.
//!
//! | Module | Holds |
//! |---|---|
//! | `units` | Units of length and angle, by name and by EPSG code |
//! | `system` | The coordinate system of the map, and how its units become metres on the ground |
//! | `vertical` | The unit and direction of heights |
//! | `wkt`, `definition` | Both systems, from an EPSG code or from the text of a `.prj` file |
//! | `metadata` | All that a file or a sidecar says of its samples, and how several such are merged |

pub(crate) mod definition;
pub(crate) mod metadata;
pub(crate) mod system;
pub(crate) mod units;
pub(crate) mod vertical;
mod wkt;
