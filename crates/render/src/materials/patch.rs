//! The vertices of a patch of terrain, and the images baked for it.

use std::sync::Arc;

use glium::DrawParameters;
use nalgebra::Matrix4;
use upland_mesh::{Filter, Paint, Patch};
use upland_scene::Item;

use crate::Error;
use crate::gl::Gpu;
use crate::gl::buffers::{Buffers, vertex};
use crate::gl::part::{Part, part};
use crate::gl::textures::{Levels, Sampler};
use crate::passes::pass::{Pass, Triangles};

vertex! {
    /// Laid out as a [`upland_mesh::PatchVertex`].
    struct PatchVertex {
        position_hem: [f32; 4],
    }
}

part! {
    struct PatchPart {
        code: include_str!("patch.glsl"),
        features {}
        uniforms PerDraw {
            model: Matrix4<f32>,
            paint_per_metre: [f32; 2],
            paint_origin: [f32; 2],
            skirt: f32,
        }
    }
}

/// One of a paint's images. An earlier painter may have made too few, and then the last stands in.
pub(super) fn paint_image(gpu: &Gpu, paint: &Arc<Paint>, number: usize) -> Result<Option<Sampler>, Error> {
    let Some((number, image)) = paint.images().iter().enumerate().take(number + 1).next_back() else { return Ok(None) };
    let texture = gpu.copies.get(paint, number, || gpu.upload(image, Levels::One))?;
    Ok(Some(Sampler::unmipped(texture, Filter::Linear)))
}

/// Draws a patch with these parts, after the one for its vertices.
pub(super) fn draw(
    pass: &mut Pass,
    item: &Item,
    patch: &Patch,
    parts: &[&dyn Part],
    parameters: &DrawParameters,
) -> Result<(), Error> {
    let Patch { mesh, paint, .. } = patch;
    let upload = || Buffers::<PatchVertex, _>::new(pass.gpu, bytemuck::cast_slice(mesh.vertices()), mesh.indices());
    let buffers = pass.gpu.copies.get(mesh, (), upload)?;
    let Some(indices) = buffers.indices.slice(patch.indices.clone()) else { return Ok(()) };
    let origin = mesh.origin();
    let own = PatchPart {
        model: pass.view.model(item.to_world, origin),
        paint_per_metre: paint.uv_per_metre(),
        paint_origin: paint.uv_at(origin.x, origin.z),
        skirt: patch.skirt,
    };
    let triangles = Triangles { vertices: &buffers.vertices, indices, count: patch.indices.len() / 3 };
    pass.draw(triangles, &[&own, &parts], parameters)
}
