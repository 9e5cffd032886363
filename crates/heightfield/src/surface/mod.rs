//! A map's triangles, and the heights and rays that follow them.

pub(crate) mod cell;
pub(crate) mod follow;
pub(crate) mod heightfield;
pub(crate) mod layout;
pub(crate) mod pyramid;
pub(crate) mod query;
pub(crate) mod ray;
