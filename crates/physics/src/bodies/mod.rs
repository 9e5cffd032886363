//! Rigid bodies, and the rapier worlds that they are sorted into.

pub(crate) mod body;
pub(crate) mod island;
pub(crate) mod regroup;
