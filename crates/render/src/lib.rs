//! Draws a [`Scene`](upland_scene::Scene) with OpenGL 3.3 core, to a window or with no display. Opens no file.
//!
// Elsewhere, the machines that run the tests may have no OpenGL.
#![cfg_attr(target_os = "linux", doc = "```")]
#![cfg_attr(not(target_os = "linux"), doc = "```no_run")]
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
//! assert_eq!(picture.pixels()[240 * 640 + 320][0], 255);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod gl;
mod lighting;
mod materials;
mod passes;
mod renderer;
mod settings;
mod software;

pub use error::Error;
pub use gl::context::GlContext;
pub use glium;
pub use passes::overlay::{Overlay, OverlayVertex};
pub use renderer::Renderer;
pub use settings::{Settings, Statistics};
