//! Samples between a reader and a heightmap: `raster` stores them, and `fill` finds and fills their voids.

pub(crate) mod fill;
pub(crate) mod raster;
