//! Meshes and solids for the buildings, bridges, rows, roads and water of a world. Knows no file, GL or physics.
//!
//! ```
//! use upland_features::{Building, Features, Operation};
//! use upland_heightfield::{Heightfield, Layout, Terrain};
//! use upland_structures::{Section, solids_in};
//!
//! let plain = Terrain::from(Heightfield::from_fn(Layout::new(65, 65, [1.0; 2])?, |_, _| 0.0)?);
//! let mut features = Features::new(&plain, None);
//! features.apply(Operation::add(Building::within([[10.0, 10.0], [22.0, 10.0], [22.0, 18.0], [10.0, 18.0]])))?;
//!
//! let section = Section::build(&features, &plain, plain.layout().area(), 0.1)?;
//! assert!(!section.parts.is_empty());
//! assert_eq!(solids_in(&features, &plain, plain.layout().area())?.len(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing is stored. A [`Section`] is all that is seen of one area at one level of detail, and [`solids_in`] is what
//! can be bumped into there. The same code shapes both, with no arithmetic that differs between platforms.

mod bridges;
mod builder;
mod buildings;
mod finish;
mod ground;
mod plane;
mod random;
mod rows;
mod section;
mod solids;
mod stations;
mod surfaces;
mod whole;

pub use bridges::{Deck, decks};
pub use rows::{Barrier, barriers};
pub use section::Section;
pub use solids::{Solid, solids_in};
pub use surfaces::{RoadVertex, Sheet, WaterVertex};
pub use whole::whole_model;

// For `upland-look` alone. These may change in any release.
#[doc(hidden)]
pub use finish::{has_windows, paving_color, window_lights};
