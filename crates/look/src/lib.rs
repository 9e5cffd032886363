//! Dresses a [`World`](upland_world::World) as a [`Scene`](upland_scene::Scene), in the classic, plain or rich look. Knows no GL.
//!
//! ```
//! use upland_heightfield::{Heightfield, Layout};
//! use upland_look::{Scenery, Style};
//! use upland_scene::Scene;
//! use upland_world::World;
//!
//! let hill = Heightfield::from_fn(Layout::new(65, 65, [4.0, 4.0])?, |x, z| (x * z) as f32 / 100.0)?;
//! let world = World::natural(hill.into(), None)?;
//! let mut scene = Scene::new();
//! let scenery = Scenery::new(&mut scene, &world, Style::of(&world))?;
//! assert!(scene.bounds(scenery.node())?.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod art;
mod backdrop;
mod emitters;
mod error;
mod field;
mod foliage;
mod grass;
mod lamps;
mod land;
mod layers;
mod measures;
mod overcast;
mod painter;
mod placed;
mod plant_shade;
mod recolor;
mod scenery;
mod shaded;
mod sky;
mod structures;
mod style;
mod sunlight;
mod surfaces;
mod viewpoint;
mod weather;
mod works;

pub use error::Error;
pub use scenery::Scenery;
pub use style::Style;
pub use surfaces::{Surface, Surfaces};
pub use weather::Weather;
