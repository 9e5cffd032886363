//! Where a survey lies, and what its numbers measure.
//!
//! | Module | Holds |
//! |---|---|
//! | `units` | Units of length and angle, by name and by EPSG code |
//! | `system` | The coordinate system of the map, and how its units become metres on the ground |
//! | `vertical` | The unit and direction of heights |
//! | `wkt`, `definition` | Both systems, from an EPSG code or from the text of a `.prj` file |
//! | `metadata` | All that a file or a sidecar says of its samples, and how several such are merged |
//! | `proj`, `projector` | A system as a PROJ string, and the way from its positions to longitude and latitude |
//! | `geokeys` | The numbers by which GeoTIFF states a system |
//! | `georeference` | Where a whole map lies on the globe |

pub(crate) mod definition;
#[cfg(feature = "tiff")]
pub(crate) mod geokeys;
pub(crate) mod georeference;
pub(crate) mod metadata;
pub(crate) mod proj;
pub(crate) mod projector;
pub(crate) mod system;
pub(crate) mod units;
pub(crate) mod vertical;
mod wkt;
