//! Ground that changes: edits with their history, and the tiles that stand in for the source's.

pub(crate) mod edit;
pub(crate) mod overlay;
pub(crate) mod region;
