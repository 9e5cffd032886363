//! Looking at the world: the camera's `rig`, the `viewpoint` that joins the screen to the world, and `ground` to
//! point at. Knows no window.

mod ground;
mod rig;
mod viewpoint;

pub(crate) use ground::{Drape, frozen_ground};
pub(crate) use rig::Rig;
pub(crate) use viewpoint::Viewpoint;
