//! Rigid bodies, and the rapier worlds that they are sorted into.

pub(crate) mod body;
mod filter;
pub(crate) mod island;
mod island_joints;
mod moving;
pub(crate) mod regroup;
