//! Upland's worlds: `world.toml`, trees, generation and `.upland` packs. Knows no GL or physics.
//!
//! ```no_run
//! use upland_world::{Overrides, World};
//!
//! // A heightmap, a folder of tiles, a world.toml or its folder, or a pack.
//! let world = World::open("survey.tif", &Overrides::default())?;
//! let start = world.start()?;
//! println!("{:?}", world.terrain().height_at(start.x, start.z)?);
//! world.pack("survey.upland", &mut |_share_done| ())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A game's own terrain gets natural ground and woods too:
//!
//! ```
//! use upland_heightfield::{Heightfield, Layout, Placements};
//!
//! let slope = Heightfield::from_fn(Layout::new(257, 257, [4.0; 2])?, |column, _| column as f32 * 0.5)?;
//! let (world, mut trees) = (upland_world::World::natural(slope.into(), None)?, Vec::new());
//! world.plants()[0].within(world.terrain().layout().area(), 0, &mut trees)?;
//! assert!(trees.iter().all(|tree| (tree.position.y - tree.position.x / 8.0).abs() < 0.001) && !trees.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A world is a document: roads, water, buildings and its other [`features`] change by [operations](World::apply).
//!
//! The cargo features `exr`, `hgt`, `text`, `tiff` and `maps` each add a reader, and are all on by default. Packs,
//! images, RAW files and glTF models need none of them.
//!
//! Once a world is open, a method fails only as its own documentation says, or if a tile cannot be loaded.

mod document;
mod edits;
mod error;
mod generation;
mod journal;
mod noise;
mod place;
mod plants;
mod queries;
pub mod settings;
mod stored;
mod strokes;
mod world;

pub use document::areas::Painted;
pub use document::placed::{ModelFootprint, PlacedMarker, PlacedModel, PropAnimation};
pub use error::Error;
pub use generation::climate::ClimateFit;
pub use generation::folder::{Template, create_folder, create_folder_from};
pub use generation::generate::generate;
pub use noise::Noise;
pub use place::maps::MapElement;
pub use place::names::{Label, Trail};
pub use plants::mask::Mask;
pub use plants::{Plants, Sampling};
pub use queries::start::Start;
pub use settings::Settings;
pub use settings::art::{Art, BuiltIn};
pub use settings::overrides::Overrides;
use stored::chunk;
pub use strokes::{Channel, StrokeFile, Strokes};
pub use upland_features as features;
pub use upland_maps as maps;
pub use world::{PlacedProp, Provenance, World};

// For `upland-sim` and `upland-editor` alone. These may change in any release.
#[doc(hidden)]
pub use {edits::EditsJournal, journal::Journal, stored::save::SaveFile};
