//! Terrain of any size: its tiles, their sources, and the cache that serves them.

pub(crate) mod deviation;
pub(crate) mod procedural;
pub(crate) mod sampled;
pub(crate) mod subsample;
pub(crate) mod terrain;
pub(crate) mod tile;
