//! Ground that changes: edits with their history, and shaping that is laid over the source.

pub(crate) mod edit;
pub(crate) mod overlay;
pub(crate) mod region;
pub(crate) mod shaping;
