//! The materials. Each is a Rust file and a shader of the same name, and a line in [`MATERIALS`].
//!
//! They share [`appearance`] for colour, texture and fog, [`state`] for blending and culling, and [`mesh`] or
//! [`patch`] for their vertices.

mod appearance;
mod classic;
pub(crate) mod covering;
mod custom;
mod grass;
mod ground;
mod ground_images;
mod mesh;
mod particles;
mod patch;
mod plants;
pub(crate) mod sky;
pub(crate) mod standard;
pub(crate) mod state;
mod terrain;

use upland_scene::{Blend, Item};

use crate::Error;
use crate::passes::pass::Pass;

/// An item is drawn by the first that suits it.
const MATERIALS: &[&dyn Material] = &[
    &ground::Ground,
    &terrain::Terrain,
    &plants::Plants,
    &particles::Particles,
    &grass::Grass,
    &covering::Road,
    &covering::InlandWater,
    &standard::Standard,
    &classic::Classic {},
];

/// A way to draw some kind of item.
trait Material {
    fn suits(&self, pass: &Pass, item: &Item) -> bool;

    /// Whether it belongs to the water pass, whatever its appearance says.
    fn is_water(&self) -> bool {
        false
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error>;
}

/// Which of the frame's passes an item is drawn in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    Opaque,
    Water,
    /// The first item that needs the sky behind it, and all that follow it in the frame's order.
    Transparent,
}

pub(crate) fn draw_stage(pass: &mut Pass, stage: Stage) -> Result<(), Error> {
    let mut reached = Stage::Opaque;
    for item in pass.frame.items() {
        let Some(material) = material_of(pass, &item) else { continue };
        let appearance = item.drawable.appearance();
        let hides_sky = appearance.blend == Blend::Replace && appearance.depth_write && appearance.depth_test;
        if !hides_sky && !material.is_water() {
            reached = Stage::Transparent;
        }
        if stage == if material.is_water() { Stage::Water } else { reached } {
            draw(pass, &item)?;
        }
    }
    Ok(())
}

pub(crate) fn draw(pass: &mut Pass, item: &Item) -> Result<(), Error> {
    pass.gpu.begin_item();
    material_of(pass, item).map_or(Ok(()), |material| material.draw(pass, item))
}

fn material_of(pass: &Pass, item: &Item) -> Option<&'static dyn Material> {
    MATERIALS.iter().copied().find(|material| material.suits(pass, item))
}
