//! What is made when it is not given: an island, a valley, a folder to start from, and natural ground and plants.

pub(crate) mod climate;
pub(crate) mod erosion;
pub(crate) mod folder;
pub(crate) mod generate;
pub(crate) mod natural;
mod valley;
