//! Samples between a reader and a heightmap: `raster` stores them, `decoded` says what they stand
//! for, and `fill` finds and fills their voids.

pub(crate) mod decoded;
pub(crate) mod fill;
pub(crate) mod raster;
