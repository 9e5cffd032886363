//! What can go wrong.

use std::sync::Arc;

use crate::surface::layout::{MAX_CELL, MAX_SAMPLES, MIN_CELL};
use crate::tiles::tile::MAX_HEIGHT;

/// A map that cannot be built, or a tile that cannot be had.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("a map of {columns} x {rows} samples has no ground or too much: each side takes 2 to {MAX_SAMPLES}")]
    Size { columns: u64, rows: u64 },
    #[error("a cell size of {0} m is out of range: give {MIN_CELL} to {MAX_CELL}")]
    CellSize(f64),
    #[error("expected {expected} samples, but got {actual}")]
    SampleCount { expected: usize, actual: usize },
    #[error("a height of {0} m is out of range: heights are finite and within {MAX_HEIGHT} m of zero")]
    Height(f32),
    #[error("{name} must be {expected}, but is {value}")]
    Setting { name: &'static str, expected: &'static str, value: f64 },
    #[error("{0} samples do not fit in memory: use a tile source instead")]
    OutOfMemory(usize),
    #[error("the map has no tile {0:?}")]
    NoSuchTile(crate::TileKey),
    #[error("the edit reaches past the edge of the map: it was made for another one")]
    OffMap,
    #[error(transparent)]
    Source(Arc<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// Wraps the failure of a tile source: a disk, a network or a damaged file.
    pub fn from_source(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Source(cause.into().into())
    }
}
