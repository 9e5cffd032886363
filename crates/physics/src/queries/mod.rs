//! Rays and moving shapes, against one solid or against all.

pub(crate) mod cast;
pub(crate) mod collider;
pub(crate) mod sweep;
