//! Upland: a game engine for outdoor worlds. This crate has the window, devices and interface, and
//! re-exports those that a game needs.
//!
//! ```no_run
//! use upland_app::prelude::*;
//!
//! struct Stroll;
//! impl Logic for Stroll {}
//! impl Game for Stroll {}
//!
//! fn main() -> Outcome {
//!     App::new(built_in_world(&Overrides::default())?).run(&mut Stroll)
//! }
//! ```
//!
//! A game's [`Logic`](sim::Logic) needs no window, and runs as it is on a server or in a test. Its
//! [`Game`] adds what is seen. [`Studio`] draws a world with no window at all.
//!
//! ```
//! use upland_app::prelude::*;
//!
//! let mut sim = Simulation::new(built_in_world(&Overrides::default())?)?;
//! sim.steer(Controls::ahead(0.0));
//! (0..60).try_for_each(|_| sim.tick())?;
//! assert!(sim.player().position().z < sim.start().z - 3.0);
//! # Outcome::Ok(())
//! ```

mod app;
mod bindings;
mod button;
mod characters;
mod creatures;
mod display;
mod effects;
mod error;
#[cfg(feature = "gamepad")]
mod gamepad;
mod installed;
mod interface;
mod keyboard;
mod loader;
mod lookahead;
mod map;
mod menu;
mod mouse;
mod painter;
mod panels;
mod quality;
mod rig;
mod runner;
mod signs;
mod stage;
mod studio;
mod third_person;
mod vehicles;
mod window;

pub use app::{App, Game};
pub use bindings::Bindings;
pub use button::Button;
pub use creatures::{built_in_deer, built_in_figure};
pub use effects::{Automatic, Footing, built_in_sound};
pub use error::Error;
pub use installed::{GameFolders, WORLD_FOLDER, WORLD_PACK, find_world, launch};
pub use interface::{Anchor, Interface, Panel};
pub use map::{Chart, Mark};
pub use menu::Menu;
pub use rig::{CameraMode, Pose};
pub use signs::Signs;
pub use stage::Stage;
pub use studio::{FrameReport, Studio, offscreen_renderer};
pub use upland_audio as audio;
pub use upland_particles as particles;
pub use vehicles::VehicleModel;
pub use {
    egui, nalgebra, upland_animation as animation, upland_formats as formats, upland_heightfield as heightfield,
    upland_look as look, upland_mesh as mesh, upland_nav as nav, upland_physics as physics, upland_render as render,
    upland_scene as scene, upland_sim as sim, upland_structures as structures, upland_world as world,
};

/// What most games need.
pub mod prelude {
    pub use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
    pub use upland_audio::{Playback, Sound, VoiceId};
    pub use upland_heightfield::{Edit, Heightfield, Layout, Ray, Terrain};
    pub use upland_look::Weather;
    pub use upland_mesh::Geometry;
    pub use upland_particles::{Effect, ParticleSystem};
    pub use upland_physics::{Body, BodyId, Controls, Event, FixtureId, Shape, Thing, WalkerId};
    pub use upland_scene::{AnimatedModel, Appearance, Mesh, Node, NodeId};
    pub use upland_sim::{Action, Input, Logic, Outcome, Simulation, TICK};
    pub use upland_world::{Overrides, World};

    pub use crate::{Anchor, App, Button, CameraMode, Game, Interface, Stage, built_in_world};
}

/// The island that comes with Upland.
pub fn built_in_world(overrides: &world::Overrides) -> Result<world::World, world::Error> {
    world::World::from_files(upland_assets::WORLD, overrides)
}
