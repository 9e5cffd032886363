//! What can go wrong.

use std::path::PathBuf;

/// A world that cannot be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("a recording can hold no edit but a crater: make this one before recording")]
    NotRecordable,
    #[error("there can be no line to drive: {0}")]
    NoLine(&'static str),
    #[error(transparent)]
    Format(#[from] upland_formats::Error),
    #[error("a recording cannot hold the loading of a game: load it first, and then record")]
    LoadWhileRecording,
    #[error("{}: the saved game is not valid ({problem}): use another", path.display())]
    Save { path: PathBuf, problem: String },
    #[error("{}: the game's own state does not fit ({problem})", path.display())]
    GameState { path: PathBuf, problem: String },
    #[error(transparent)]
    World(#[from] upland_world::Error),
    #[error(transparent)]
    Physics(#[from] upland_physics::Error),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

/// What a game's own code returns. `?` works on any error.
pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;
