//! What is solid or wet near an actor: the ground, trunks, structures and water.

pub(crate) mod obstacle;
pub(crate) mod site;
pub(crate) mod structures;
pub(crate) mod water;
