//! Terrain and trunk colliders, a steady walker, rigid bodies and joints, on rapier.
//!
//! ```
//! use upland_heightfield::{Heightfield, Layout};
//! use upland_physics::{Controls, Physics, WalkerSettings};
//!
//! let slope = Heightfield::from_fn(Layout::new(100, 100, [1.0, 1.0])?, |_, row| row as f32 * 0.2)?;
//! let mut physics = Physics::new(slope.into());
//! let walker = physics.add_walker([50.0, 50.0], WalkerSettings::default())?;
//!
//! physics.walker_mut(walker)?.controls = Controls::ahead(0.0);
//! (0..60).try_for_each(|_| physics.step(1.0 / 60.0))?;
//! let feet = physics.walker(walker)?.position();
//! assert!(feet.z < 47.0 && (feet.y - feet.z * 0.2).abs() < 1e-4);
//! # Ok::<(), upland_physics::Error>(())
//! ```
//!
//! Colliders are made round each actor as it moves, each with an origin of its own, so collision
//! is as precise 200 km out as at the origin. Positions are `f64`, and no rapier type is exposed.
//!
//! An id that outlives its thing gives an error. Ids can be serialised, and mean the same in a [`Snapshot`].

mod arena;
mod bodies;
mod convert;
mod error;
mod events;
mod fixture;
mod groups;
mod joints;
mod landscape;
mod physics;
mod queries;
mod shape;
mod snapshot;
mod vehicles;
mod walker;

pub use bodies::body::{Body, BodyId};
pub use error::Error;
pub use events::{Event, Thing};
pub use fixture::FixtureId;
pub use groups::CollisionGroups;
pub use joints::joint::{Joint, JointId, JointKind, Motor};
pub use landscape::obstacle::Obstacle;
pub use landscape::structures::Structures;
pub use physics::Physics;
pub use queries::cast::Hit;
pub use shape::Shape;
pub use snapshot::Snapshot;
pub use vehicles::materials::{GroundMaterial, GroundMaterials};
pub use vehicles::settings::{EngineSettings, VehicleControls, VehicleSettings, WheelSettings};
pub use vehicles::{Vehicle, Wheel};
pub use walker::controls::{Controls, WalkerSettings};
pub use walker::{Walker, WalkerId};
