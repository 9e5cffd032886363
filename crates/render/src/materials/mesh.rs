//! The vertices of a mesh, alone, in a pose, or for each instance of a model.

use nalgebra::{Matrix3, Matrix4, Point3};
use upland_mesh::Bounds;
use upland_scene::{Drawable, InstanceShape, Item};

use super::appearance::AppearancePart;
use super::state;
use crate::Error;
use crate::gl::buffers::{Slot, vertex};
use crate::gl::part::{Part, part};
use crate::gl::rasteriser::Use;
use crate::lighting::Lighting;
use crate::passes::pass::{Pass, Shape, Triangles};

vertex! {
    /// Laid out as a [`upland_scene::ModelInstance`].
    struct Instance {
        instance_position: [f32; 3],
        instance_scale: f32,
        instance_rotation: [f32; 4],
    }
}

vertex! {
    /// Laid out as a [`upland_mesh::PosedVertex`].
    struct Posed {
        posed_position: [f32; 3],
        posed_normal: [f32; 3],
    }
}

part! {
    #[derive(Default)]
    pub(super) struct Placement {
        code: include_str!("mesh.glsl"),
        features {
            instanced: bool,
            deformed: bool,
            as_point: bool,
            as_impostor: bool,
        }
        uniforms PerItem {
            model: Matrix4<f32>,
            normals: Matrix3<f32>,
            /// Of a point or an impostor, in the model's space.
            middle: [f32; 3],
            radius: f32,
            half_height: f32,
        }
    }
}

pub(super) fn is_mesh(item: &Item) -> bool {
    matches!(item.drawable, Drawable::Mesh(_) | Drawable::Instances(_) | Drawable::Deformed(_))
}

/// In the world.
pub(super) fn bounds(item: &Item) -> Option<Bounds> {
    let own = match &item.drawable {
        Drawable::Mesh(mesh) => mesh.geometry.bounds()?,
        Drawable::Instances(instances) => instances.bounds,
        Drawable::Deformed(deformed) => deformed.bounds,
        _ => return None,
    };
    Some(own.transformed(item.to_world))
}

/// Metres within which none of it lies. For a true mesh that is taken as 0, so that it keeps one program.
pub(super) fn least_distance(item: &Item) -> f64 {
    let Drawable::Instances(instances) = &item.drawable else { return 0.0 };
    let is_far = instances.shape != InstanceShape::Mesh;
    if is_far { instances.nearest * item.to_world.column(1).norm() } else { 0.0 }
}

pub(super) fn normal_matrix(item: &Item) -> Matrix3<f32> {
    item.to_world.fixed_view::<3, 3>(0, 0).try_inverse().unwrap_or_default().transpose().cast()
}

/// Draws a mesh or its instances. `material` follows the parts for its light, appearance and placement.
pub(super) fn draw(pass: &mut Pass, item: &Item, lighting: &Lighting, material: &[&dyn Part]) -> Result<(), Error> {
    draw_as(pass, item, Use::Mesh, lighting, material)
}

/// The same, with its texture put to another use.
pub(super) fn draw_as(
    pass: &mut Pass,
    item: &Item,
    usage: Use,
    lighting: &Lighting,
    material: &[&dyn Part],
) -> Result<(), Error> {
    let appearance = AppearancePart::new(pass, item, usage)?;
    let parameters = state::parameters(pass, item.drawable.appearance());
    let mut placement = Placement { normals: normal_matrix(item), ..Placement::default() };
    match &item.drawable {
        Drawable::Mesh(mesh) if !mesh.geometry.triangles().is_empty() => {
            placement.model = pass.view.model(item.to_world, Point3::origin());
            let buffers = pass.gpu.geometry(&mesh.geometry)?;
            let count = mesh.geometry.triangles().len();
            let triangles = Triangles { vertices: &buffers.vertices, indices: &buffers.indices, count };
            pass.draw(triangles, &[lighting, &appearance, &placement, &material], &parameters)
        }
        Drawable::Deformed(deformed) => {
            placement.deformed = true;
            placement.model = pass.view.model(item.to_world, Point3::origin());
            let buffers = pass.gpu.geometry(&deformed.mesh.geometry)?;
            // Every pass draws the same pose.
            let slot = Slot { node: item.node, level: deformed.number, shape: 0, cascade: None };
            let posed: &[Posed] = bytemuck::cast_slice(deformed.vertices);
            let buffer = pass.gpu.instance_buffer(slot, posed, deformed.revision)?;
            let Some(posed) = buffer.slice(..posed.len()) else { return Ok(()) };
            let count = deformed.mesh.geometry.triangles().len();
            let triangles = Triangles { vertices: (&buffers.vertices, posed), indices: &buffers.indices, count };
            pass.draw(triangles, &[lighting, &appearance, &placement, &material], &parameters)
        }
        Drawable::Instances(batch) => {
            let geometry = &batch.mesh.geometry;
            placement.instanced = true;
            placement.model = pass.view.model(item.to_world, batch.origin);
            let shape = match (batch.shape, geometry.vertices().first()) {
                (InstanceShape::Point { width }, Some(vertex)) => {
                    placement.as_point = true;
                    placement.middle = vertex.position;
                    placement.radius = width / 2.0;
                    Shape::Point
                }
                (InstanceShape::Impostor(views), _) => {
                    placement.as_impostor = true;
                    placement.middle = views.middle;
                    placement.radius = views.radius;
                    placement.half_height = views.half_height;
                    Shape::Mesh(geometry)
                }
                _ if geometry.triangles().is_empty() => return Ok(()),
                _ => Shape::Mesh(geometry),
            };
            let slot = Slot { node: item.node, level: batch.level, shape: 0, cascade: pass.cascade };
            let instances: &[Instance] = bytemuck::cast_slice(batch.instances);
            let buffer = pass.gpu.instance_buffer(slot, instances, batch.revision)?;
            let parts: &[&dyn Part] = &[lighting, &appearance, &placement, &material];
            pass.draw_instances(shape, &buffer, instances.len(), parts, &parameters)
        }
        _ => Ok(()),
    }
}
