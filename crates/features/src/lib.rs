//! Roads, rivers, lakes, pads and places on heightmap terrain. Knows no file, GL or physics.
//!
//! ```
//! use std::sync::Arc;
//! use upland_features::{Features, Operation, Road};
//! use upland_heightfield::{Heightfield, Layout, Shaping, Terrain};
//!
//! let hillside = Terrain::from(Heightfield::from_fn(Layout::new(257, 257, [1.0; 2])?, |_, z| z as f32 * 0.3)?);
//! let shaping = Shaping::new(&hillside, None);
//! let mut features = Features::new(&hillside, None);
//!
//! let change = features.apply(Operation::add(Road::through([[20.0, 100.0], [230.0, 100.0]])))?;
//! shaping.replace(Arc::new(features.clone()), change.ground_areas());
//! assert_eq!(shaping.terrain().height_at(128.0, 102.0)?, hillside.height_at(128.0, 100.0)?);
//!
//! let change = features.apply(change.into_undo())?;
//! shaping.replace(Arc::new(features.clone()), change.ground_areas());
//! assert_eq!(shaping.terrain().height_at(128.0, 102.0)?, hillside.height_at(128.0, 102.0)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Feature`] says what is wanted. [`Features`] holds any number of them under stable ids, and works out
//! the rest in this order, each step seeing those before it: lakes, rivers, pads, roads. The result is a set
//! of small pieces, found by area, which [shape](upland_heightfield::Shaper) tiles as they are asked for.
//!
//! That result depends only on the ground and on which features there are, and not on their order or on the
//! operations that led to them. It uses no arithmetic that differs between platforms.
//!
//! Stored worlds name these algorithms as [`VERSION`]. A change that moves any height needs a new version.

mod check;
mod cover;
mod definition;
mod error;
mod features;
mod geometry;
mod ground;
mod network;
mod operation;
mod pads;
mod pieces;
mod places;
mod roads;
mod sources;
mod stretch;
mod water;

pub use cover::Cover;
pub use definition::{
    Building, ClipChoice, Feature, Kind, Lake, Lamp, LampKind, Marker, Pad, Paving, Prop, River, Road, Roof, Row,
    RowModel, Value, Zone,
};
pub use error::{Concern, Error, Fault, Warning};
pub use features::Features;
pub use geometry::Polygon;
pub use operation::{Change, FeatureId, Operation};
pub use places::{Outlined, Placed, RowSpan};
pub use roads::propose_road;
pub use sources::{BuiltInSound, Emitter, EmitterKind, SoundFile, SoundGroup, SoundSource};
pub use stretch::{Station, Stretch, Support, Way};
pub use water::Pool;

/// The version of the algorithms that turn features into ground.
pub const VERSION: u32 = 1;
