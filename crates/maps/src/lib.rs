//! OpenStreetMap, GeoJSON and GPX as the features of a world. Knows no GL or physics.
//!
//! ```
//! use upland_formats::{Heightmap, Options, Source};
//! use upland_maps::{Import, Map, MapSettings};
//!
//! let grid = b"ncols 2\nnrows 2\nxllcorner 8\nyllcorner 47\ncellsize 0.01\n500 500\n500 500\n";
//! let survey = Heightmap::from_bytes(grid, "survey.asc", &Options::default())?;
//! let text = br#"{ "type": "Feature", "properties": { "highway": "track" },
//!     "geometry": { "type": "LineString", "coordinates": [[8.006, 47.01], [8.014, 47.01]] } }"#;
//!
//! let map = Map::read(&Source::from_bytes(text), &MapSettings::default(), &survey.georeference()?)?;
//! let import = Import::new(vec![map], &survey.into_terrain()?, None)?;
//! assert_eq!(import.features[0].feature.kind(), upland_features::Kind::Road);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! 1. [`Map::read`] keeps the elements of a file that lie on the survey, and that some [`Rule`] wants.
//! 2. [`Import::new`] bends a coarse survey to agree with the maps' water and roads,
//! 3. and makes features of the elements, mending or leaving out whatever is untidy.

#![cfg_attr(not(feature = "readers"), allow(dead_code, reason = "only the readers make elements"))]

mod element;
mod error;
mod format;
mod geometry;
mod import;
mod map;
#[cfg_attr(not(feature = "readers"), path = "no_readers.rs")]
mod readers;
mod report;
mod rules;
mod settings;

pub use error::Error;
pub use format::Format;
pub use import::{Import, Imported, LABEL, TRAIL, TRAIL_STEP};
pub use map::Map;
pub use readers::read_outline;
pub use report::{Report, Skip};
pub use rules::{DEFAULT_RULES, Rule, TagValues};
pub use settings::{MapKind, MapSettings};
