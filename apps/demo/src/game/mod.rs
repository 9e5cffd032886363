//! A game's Cargo project: `new` makes one from the files in `starter`, `engine` says where its Upland comes from,
//! and `ship` turns it into a zip.

mod engine;
pub(crate) mod new;
pub(crate) mod ship;

use std::path::{Path, PathBuf};

use upland_app::WORLD_FOLDER;

const MANIFEST: &str = "Cargo.toml";
const ICON: &str = "icon.png";

/// The world's folder, if `project` is a game's.
pub(crate) fn world_of(project: &Path) -> Option<PathBuf> {
    let world = project.join(WORLD_FOLDER);
    let is_game = project.join(MANIFEST).is_file() && !project.join("world.toml").exists();
    (is_game && world.join("world.toml").is_file()).then_some(world)
}
