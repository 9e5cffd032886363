//! M3G's material: a mesh lit at its vertices by light nodes, or not at all.

use upland_scene::Item;

use super::{Material, mesh};
use crate::Error;
use crate::gl::part::part;
use crate::lighting::Lighting;
use crate::lighting::nodes::NodeLights;
use crate::passes::pass::Pass;

part! {
    pub(super) struct Classic {
        code: include_str!("classic.glsl"),
        features {}
        uniforms PerItem {}
    }
}

impl Material for Classic {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        mesh::is_mesh(item)
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let nodes = NodeLights::of(pass, item);
        mesh::draw(pass, item, &Lighting::of(pass, item, nodes.as_ref()), &[self])
    }
}
