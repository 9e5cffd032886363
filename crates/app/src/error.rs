//! What can go wrong.

use std::path::PathBuf;

/// A world that cannot be shown, or a game that cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("no window can be opened ({0}): run it on a desktop, or use `upland shot` to render without one")]
    NoDisplay(String),
    #[error("a camera's position and angles must be finite, and within a billion of zero")]
    Pose,
    #[error("the model is no vehicle: it needs a body, round nodes with `wheel` in their names, and a scale over 0")]
    NotAVehicle,
    #[error("{0:?} cannot name a game's folders: use up to 100 letters, digits, spaces and hyphens")]
    GameName(String),
    #[error("there is no home folder to keep settings and saved games in")]
    NoHome,
    #[error("the folder {} cannot be made: {source}", path.display())]
    Folder { path: PathBuf, source: std::io::Error },
    #[error("{} is missing: unpack the whole archive before starting the game", .0.display())]
    NoWorld(PathBuf),
    #[error(transparent)]
    Render(#[from] upland_render::Error),
    #[error(transparent)]
    Audio(#[from] upland_audio::Error),
    #[error(transparent)]
    Look(#[from] upland_look::Error),
    #[error(transparent)]
    Scene(#[from] upland_scene::Error),
    #[error(transparent)]
    Model(#[from] upland_mesh::Error),
    #[error(transparent)]
    Sim(#[from] upland_sim::Error),
    #[error(transparent)]
    Physics(#[from] upland_physics::Error),
    #[error(transparent)]
    World(#[from] upland_world::Error),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}
