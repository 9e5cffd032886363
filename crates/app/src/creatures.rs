//! The rigged models that come with Upland.

use std::sync::Arc;

use upland_formats::read_model;
use upland_mesh::{Geometry, Model, Rig, Vertex};

use crate::Error;

fn read(bytes: &[u8]) -> Model {
    read_model(bytes, &mut |_| Err(upland_formats::Error::Empty)).expect("the built-in models are sound").model
}

/// A hiker, 1.8 m tall, whose jacket has this sRGB colour. Its clips are Idle, Walk, Jog, Sprint, Jump, Fall, Swim,
/// Tread and Wave.
pub fn built_in_figure(jacket: [u8; 3]) -> Result<Model, Error> {
    let rig = read(upland_assets::HIKER).to_rig();
    let bone = rig.skeleton().find("jacket")?;
    let mut parts = rig.parts().to_vec();
    for own in parts.iter_mut().filter(|own| own.bone == bone) {
        let geometry = &own.part.geometry;
        // Its hems are a darker shade.
        let brightest = geometry.vertices().iter().map(|vertex| vertex.color[0]).fold(1, u8::max);
        let dyed = |vertex: &Vertex| {
            let [red, green, blue] =
                jacket.map(|part| (u16::from(part) * u16::from(vertex.color[0]) / u16::from(brightest)) as u8);
            vertex.with_color([red, green, blue, 255])
        };
        own.part.geometry =
            Arc::new(Geometry::new(geometry.vertices().iter().map(dyed).collect(), geometry.triangles().to_vec())?);
    }
    let mut dyed = Rig::new(Arc::clone(rig.skeleton()), parts)?;
    rig.clips().iter().for_each(|clip| dyed.add_clip(Arc::clone(clip)));
    Ok(Model::rigged(dyed)?)
}

/// A young stag, 1.7 m to the tips of its antlers. Its clips are Idle, Graze, Walk, Trot and Gallop.
pub fn built_in_deer() -> Model {
    read(upland_assets::DEER)
}
