//! A scene graph of groups, meshes, cameras, lights, terrain and forests. Knows no GL or physics.
//!
//! ```
//! use nalgebra::Vector3;
//! use upland_mesh::Geometry;
//! use upland_scene::{Alignment, Appearance, Camera, Mesh, Node, Scene};
//!
//! let mut scene = Scene::new();
//! let camera = scene.add(scene.root(), Node::new(Camera::default()).at([10.0, 5.0, 0.0]))?;
//! let sign = scene.add(scene.root(), Mesh::new(Geometry::cuboid([2.0, 1.0, 0.1]), Appearance::default()))?;
//!
//! scene.set_alignment(sign, Alignment::upright_billboard(Some(camera)))?;
//! scene.align(scene.root(), None)?;
//! let front = scene.node(sign)?.transform.rotation * Vector3::z();
//! assert!((front - Vector3::x()).norm() < 1e-9);
//! # Ok::<(), upland_scene::Error>(())
//! ```
//!
//! Transforms, alignment, inheritance and appearances follow M3G (JSR-184). A renderer asks for a
//! [`Frame`], which is a culled and sorted list of what to draw.
//!
//! An id that outlives its thing gives an error. The `slotmap` traits that ids implement are not part of the API.

mod alignment;
mod animated;
mod appearance;
mod atmosphere;
mod camera;
mod covering;
mod custom;
mod daylight;
mod error;
mod forest;
mod frame;
mod graph;
mod ground;
mod ground_paint;
mod instanced;
mod light;
mod listing;
mod node;
mod pick;
mod shadow;
mod sprites;
mod streamed;
mod transform;

pub use alignment::{Aim, Alignment, Target};
pub use animated::{AnimatedModel, NodeTrack, Timing};
pub use appearance::{Appearance, Blend, Culling, Fog, Shading, Texture, TextureFunction, Winding};
pub use camera::{Camera, Projection};
pub use covering::{Covering, CoveringKind, RoadFinish};
pub use custom::{CustomMaterial, Parameter};
pub use daylight::{Daylight, KeyLight, Water};
pub use error::Error;
pub use forest::{Forest, Form, Tier};
pub use frame::{Deformed, Drawable, Frame, InstanceShape, Instances, Item, PlacedLight, Trees};
pub use graph::{NodeId, Scene};
pub use ground::{GroundLayer, GroundLayers, Landscape};
pub use ground_paint::{GroundPaint, GroundTexel};
pub use instanced::{ImpostorViews, InstancedModel, ModelInstance};
pub use light::{Light, LightKind};
pub use node::{Content, Mesh, Node};
pub use pick::Pick;
pub use sprites::{Particles, Sprites};
pub use streamed::{MeshSource, StreamedMeshes};
pub use transform::Transform;
pub use upland_mesh::Filter;
pub use upland_particles as particles;
