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
//! Once a world is open, a method fails only as its own documentation says, or if a tile cannot be loaded.

mod art;
mod chunk;
mod edits;
mod erosion;
mod error;
mod files;
mod folder;
mod generate;
mod ground;
mod journal;
mod mask;
mod natural;
mod noise;
mod overrides;
mod pack;
mod parse;
mod plants;
mod relief;
mod scatter;
pub mod settings;
mod start;
mod tile_codec;
mod tree_list;
mod validate;
mod world;

pub use art::{Art, BuiltIn};
pub use edits::EditsJournal;
pub use error::Error;
pub use folder::create_folder;
pub use generate::generate;
pub use journal::Journal;
pub use mask::Mask;
pub use noise::Noise;
pub use overrides::Overrides;
pub use plants::{Plants, Sampling};
pub use settings::Settings;
pub use start::Start;
pub use world::{PlacedProp, Provenance, World};
