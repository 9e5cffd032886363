//! A running Upland world with no window: the fixed step, actors, their input, recording, replay and saving.
//!
//! ```
//! use upland_heightfield::{Heightfield, Layout};
//! use upland_sim::{Action, Input, Logic, Simulation};
//! use upland_world::{Settings, World};
//!
//! struct Stroll;
//! impl Logic for Stroll {}
//!
//! let plain = Heightfield::from_fn(Layout::new(200, 200, [1.0, 1.0])?, |_, _| 0.0)?;
//! let mut sim = Simulation::new(World::new(plain.into(), Settings::default())?)?;
//! let (before, mut input) = (sim.player().position(), Input::default());
//! input.set(Action::FORWARD, 1.0);
//! for _ in 0..60 {
//!     sim.play(&mut Stroll, &mut input)?;
//! }
//! assert!((sim.player().position() - before).norm() > 3.5);
//! # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
//! ```

mod autosave;
mod clock;
mod driving;
mod error;
mod footprints;
mod input;
mod props;
mod recording;
mod routes;
mod shapes;
mod simulation;
mod solids;
mod visits;

pub use autosave::Autosave;
pub use clock::{Clock, TICK};
pub use driving::driver::{Driver, DriverSettings};
pub use driving::line::{DrivingLine, Waypoint};
pub use error::{Error, Outcome};
pub use input::{Action, Input};
pub use recording::{Deed, Recording};
pub use routes::navigator;
pub use shapes::{Fit, model_shape};
pub use simulation::{Logic, Simulation};
pub use solids::walker_settings;
pub use visits::Visit;
