//! Routes and sight lines straight from a heightfield. Nothing is baked, so both follow edits.
//!
//! ```
//! use upland_heightfield::{Heightfield, Layout};
//! use upland_nav::{Navigator, Traveller};
//!
//! // A wall runs most of the way across a plain.
//! let wall = |column, row| if column == 50 && row < 80 { 10.0 } else { 0.0 };
//! let ground = Heightfield::from_fn(Layout::new(100, 100, [2.0, 2.0])?, wall)?;
//! let mut navigator = Navigator::new(ground.into(), Traveller::default());
//!
//! let route = navigator.route([20.0, 20.0], [180.0, 20.0])?.expect("there is a way round");
//! assert!(route.points().iter().any(|&[_, z]| z > 160.0));
//! # Ok::<(), upland_heightfield::Error>(())
//! ```

mod grid;
mod layer;
mod navigator;
mod route;
mod search;
mod sight;

pub use layer::{Going, RouteLayer, Squares};
pub use navigator::{Navigator, Traveller};
pub use route::Route;
pub use sight::in_sight;
