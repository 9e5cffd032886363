//! What can go wrong.

/// A mesh or image that cannot be made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("a triangle names vertex {index}, but there are only {vertices}")]
    Index { index: u32, vertices: usize },
    #[error("a vertex has a position that is not finite")]
    Position,
    #[error("an image of {width} x {height} pixels was given {pixels}: each side takes 1 to {limit}")]
    ImageSize { width: u32, height: u32, pixels: usize, limit: u32 },
    #[error("a map of {columns} x {rows} samples is too large for one mesh: lower its resolution to {limit} a side")]
    TooLarge { columns: u32, rows: u32, limit: u32 },
    #[error("the greatest error must be 0 m or more, but is {0}")]
    MaxError(f32),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}
