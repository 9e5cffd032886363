//! Draws a [`Scene`](upland_scene::Scene) with OpenGL 3.3 core, to a window or with no display. Opens no file.
//!
//! ```no_run
//! use upland_mesh::{Geometry, Loading};
//! use upland_render::Renderer;
//! use upland_scene::{Appearance, Camera, Mesh, Node, Scene};
//!
//! let mut scene = Scene::new();
//! scene.add(scene.root(), Mesh::new(Geometry::ball(1.0), Appearance::colored([1.0, 0.5, 0.0]).unlit()))?;
//! let camera = scene.add(scene.root(), Node::new(Camera::default()).at([0.0, 0.0, 5.0]))?;
//!
//! let mut renderer = Renderer::headless()?;
//! renderer.resize([640, 480])?;
//! renderer.draw(&scene.frame(camera, renderer.size(), Loading::Wait)?)?;
//! let picture = renderer.read_picture()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atlas;
mod context;
mod error;
mod flush;
mod headless;
mod landscape;
mod material;
mod meshes;
mod outdoors;
mod overlay;
mod pass;
mod programs;
mod relay;
mod renderer;
mod resources;
mod shadows;
mod sunlit;
mod target;

pub use context::GlContext;
pub use error::Error;
pub use glium;
pub use overlay::{Overlay, OverlayVertex};
pub use renderer::{Renderer, Settings, Statistics};
