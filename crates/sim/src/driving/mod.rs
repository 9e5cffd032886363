//! Vehicles in a world: the player at the wheel, grip from the ground, and drivers who follow lines.

pub(crate) mod driver;
pub(crate) mod line;
pub(crate) mod materials;
mod network;
mod player;
