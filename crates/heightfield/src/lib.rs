//! Exact heights, rays and tiles of detail on heightmap terrain. Knows no file, GL or physics.
//!
//! ```
//! use upland_heightfield::{Heightfield, Layout};
//!
//! let layout = Layout::new(2, 2, [10.0, 10.0])?;
//! let ground = Heightfield::from_slice(layout, &[0.0, 4.0, 0.0, 4.0])?;
//! assert_eq!(ground.height_at(5.0, 2.0), Some(2.0));
//! assert_eq!(ground.height_at(-1.0, 2.0), None);
//! # Ok::<(), upland_heightfield::Error>(())
//! ```
//!
//! Lengths are metres, and Y is up. Sample (column, row) lies at `x = column · cell_x`,
//! `z = row · cell_z`. Every cell is two triangles, and queries, rays, colliders and the nearest
//! meshes all follow them:
//!
//! ```text
//! a---b  -> +x
//! | / |
//! c---d  v +z
//! ```
//!
//! [`Heightfield`] is a map in memory. [`Terrain`] serves any [`TileSource`], however large, through
//! a cache; meshes, colliders and scatter are built from it. [`Shaping`] lays roads and the like over a terrain.

mod editing;
mod error;
mod placement;
mod refine;
mod surface;
mod tiles;
mod water;

pub use editing::edit::{Edit, History};
pub use editing::region::Region;
pub use editing::shaping::{Shaper, Shaping};
pub use error::Error;
pub use placement::{Placement, Placements};
pub use refine::Refined;
pub use surface::cell::Ground;
pub use surface::follow::{Follower, Surface};
pub use surface::heightfield::Heightfield;
pub use surface::layout::{Area, Layout, TILE_CELLS, TileKey};
pub use surface::ray::{Ray, RayHit};
pub use tiles::procedural::Procedural;
pub use tiles::sampled::{Sampled, Samples};
pub use tiles::subsample::Subsampled;
pub use tiles::terrain::Terrain;
pub use tiles::tile::{Tile, TileBounds, TileSource};
pub use water::{WaterSurface, Waters};
