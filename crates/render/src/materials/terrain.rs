//! Terrain with an ordinary appearance. Its normals come from the first image of each tile's paint.

use nalgebra::Matrix3;
use upland_scene::{Blend, Drawable, Item, Landscape};

use super::appearance::AppearancePart;
use super::mesh::normal_matrix;
use super::{Material, patch, state};
use crate::Error;
use crate::gl::part::part;
use crate::gl::rasteriser::Use;
use crate::gl::textures::Sampler;
use crate::lighting::Lighting;
use crate::lighting::nodes::NodeLights;
use crate::passes::pass::Pass;

pub(super) struct Terrain;

part! {
    struct TerrainPart {
        code: include_str!("terrain.glsl"),
        features {
            /// Whether there is a vertex at each pixel of the paint, so that it can be read there.
            dense: bool,
            tinted: bool,
            /// Whether the node is turned or scaled.
            moved: bool,
            light_is_baked: bool,
        }
        uniforms PerDraw {
            normal_image: Option<Sampler>,
            normals: Option<Matrix3<f32>>,
            uv_per_metre: [f32; 2],
            uv_origin: [f32; 2],
        }
    }
}

impl Material for Terrain {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        matches!(item.drawable, Drawable::Landscape(_))
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Drawable::Landscape(landscape) = item.drawable else { return Ok(()) };
        let gpu = pass.gpu;
        let parameters = state::parameters(pass, &landscape.appearance);
        let moved = item.to_world.fixed_view::<3, 3>(0, 0) != Matrix3::identity();
        let nodes = NodeLights::of(pass, item);
        let minification_per_metre = if moved { 0.0 } else { minification_per_metre(pass, landscape) };
        let [repeat_x, repeat_z] = landscape.repeat;
        let patches = landscape.lod.patches();
        let is_blended = landscape.appearance.blend != Blend::Replace;
        let in_order = (0..patches.len()).map(|at| &patches[if is_blended { patches.len() - 1 - at } else { at }]);
        for patch in in_order.filter(|patch| !patch.indices.is_empty()) {
            let bounds = patch.bounds.transformed(item.to_world);
            let dense = patch.mesh.has_every_sample();
            let distance = if dense { 0.0 } else { bounds.distance_to(pass.view.eye) };
            let usage = Use::Terrain { least_minification: (distance * minification_per_metre) as f32 };
            let appearance = AppearancePart::new(pass, item, usage)?;
            let baked_light = match nodes.as_ref().and_then(NodeLights::as_white_sun) {
                Some(sun) if !moved && !appearance.is_tinted() => gpu.rasteriser.baked_light(gpu, &patch.paint, sun)?,
                _ => None,
            };
            let nodes = nodes.as_ref().filter(|_| baked_light.is_none());
            let lighting =
                Lighting::of(pass, item, nodes).with_lamps(item.scope, Some(&bounds)).with_sea(Some(&bounds));
            let needs_normals = nodes.is_some() || lighting.is_daylit();
            let origin = patch.mesh.origin();
            let terrain = TerrainPart {
                dense,
                tinted: appearance.is_tinted(),
                moved,
                light_is_baked: baked_light.is_some(),
                normal_image: if needs_normals { patch::paint_image(gpu, &patch.paint, 0)? } else { None },
                normals: moved.then(|| normal_matrix(item)),
                uv_per_metre: [repeat_x.recip() as f32, repeat_z.recip() as f32],
                // Two repeats, in case the texture is mirrored.
                uv_origin: [origin.x / repeat_x, origin.z / repeat_z].map(|repeats| (repeats % 2.0) as f32),
            };
            patch::draw(pass, item, patch, &[&lighting, &appearance, &baked_light, &terrain], &parameters)?;
        }
        Ok(())
    }
}

/// The texels that a pixel spans on ground that faces the eye, for each metre of distance.
fn minification_per_metre(pass: &Pass, landscape: &Landscape) -> f64 {
    let Some(texture) = landscape.appearance.texture.as_ref().filter(|_| pass.view.is_perspective()) else {
        return 0.0;
    };
    let [x, z] = landscape.repeat.map(f64::abs);
    let texel = (x / f64::from(texture.image.width())).max(z / f64::from(texture.image.height()));
    (texel * f64::from(pass.view.focal)).recip()
}
