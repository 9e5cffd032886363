//! What can go wrong.

/// A world that cannot be dressed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{0} is not among the world's pictures and models")]
    MissingArt(String),
    #[error(transparent)]
    Format(#[from] upland_formats::Error),
    #[error(transparent)]
    Mesh(#[from] upland_mesh::Error),
    #[error(transparent)]
    Scene(#[from] upland_scene::Error),
    #[error(transparent)]
    World(#[from] upland_world::Error),
}
