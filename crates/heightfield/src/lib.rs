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
//! a cache; meshes, colliders and scatter are built from it.

mod cell;
mod deviation;
mod edit;
mod error;
mod follow;
mod heightfield;
mod layout;
mod overlay;
mod placement;
mod procedural;
mod pyramid;
mod query;
mod ray;
mod refine;
mod region;
mod sampled;
mod subsample;
mod terrain;
mod tile;

pub use cell::Ground;
pub use edit::{Edit, History};
pub use error::Error;
pub use follow::{Follower, Surface};
pub use heightfield::Heightfield;
pub use layout::{Area, Layout, TILE_CELLS, TileKey};
pub use placement::{Placement, Placements};
pub use procedural::Procedural;
pub use ray::{Ray, RayHit};
pub use refine::Refined;
pub use region::Region;
pub use sampled::{Sampled, Samples};
pub use subsample::Subsampled;
pub use terrain::Terrain;
pub use tile::{Tile, TileBounds, TileSource};
