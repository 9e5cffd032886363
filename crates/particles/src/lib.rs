//! Dust, splashes, smoke, fire, rain and snow that drift in the wind, and meet the ground and water. Knows no GL.
//!
//! ```
//! use nalgebra::{Isometry3, Vector3};
//! use upland_particles::{Effect, Environment, ParticleSystem};
//!
//! let mut smoke = ParticleSystem::new(Effect::smoke());
//! let mut environment = Environment::default();
//! environment.wind = Vector3::new(3.0, 0.0, 0.0);
//! for _ in 0..300 {
//!     smoke.update(1.0 / 60.0, &Isometry3::translation(100.0, 20.0, 100.0), &environment);
//! }
//! let plume = smoke.bounds().unwrap();
//! assert!(plume.max.x > 108.0 && plume.max.y > 24.0);
//! ```
//!
//! An [`Effect`] is plain data. A [`ParticleSystem`] runs one, and gives a renderer [`Sprite`]s. The same calls give
//! the same particles.

mod effect;
mod environment;
mod particle;
mod picture;
mod presets;
mod random;
mod sprite;
mod system;

pub use effect::{Contact, Effect, Facing, ParticleLayer, Source};
pub use environment::Environment;
pub use picture::Picture;
pub use sprite::Sprite;
pub use system::ParticleSystem;
