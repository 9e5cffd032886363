//! A game on a player's computer: where its world is, where it may write, and what happens when it fails.

mod alert;
mod crash;
mod folders;
mod world;

pub use crash::launch;
pub use folders::GameFolders;
pub use world::{WORLD_FOLDER, WORLD_PACK, find_world};
