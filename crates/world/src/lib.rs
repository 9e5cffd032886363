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

mod art;
mod chunk;
mod edits;
mod erosion;
mod error;
mod files;
mod folder;
mod generate;
mod ground;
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
pub use edits::{load_edits, save_edits};
pub use error::Error;
pub use folder::create_folder;
pub use generate::generate;
pub use noise::Noise;
pub use overrides::Overrides;
pub use plants::{Plants, Sampling};
pub use relief::{relief_map, walkable_share};
pub use settings::Settings;
pub use start::Start;
pub use world::{Origin, PlacedProp, World};
