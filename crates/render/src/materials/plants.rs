//! A forest's trees, or any other plants: as meshes, cards or dots, swaying and fading from tier to tier.

use std::ops::Range;

use nalgebra::{Matrix3, Matrix4, Vector3};
use upland_scene::{Drawable, Form, Item, Trees};

use super::appearance::AppearancePart;
use super::mesh::normal_matrix;
use super::{Material, state};
use crate::Error;
use crate::gl::buffers::{Slot, vertex};
use crate::gl::part::part;
use crate::gl::rasteriser::Use;
use crate::lighting::Lighting;
use crate::lighting::nodes::NodeLights;
use crate::passes::pass::{Pass, Shape};

pub(super) struct Plants;

vertex! {
    /// Laid out as a [`upland_mesh::Instance`].
    struct Instance {
        foot_height: [f32; 4],
        yaw_tint_shade: [f32; 3],
    }
}

part! {
    struct PlantsPart {
        code: include_str!("plants.glsl"),
        features {
            as_dot: bool,
            dissolves: bool,
            /// Whether they show just their texture, cut out at a half, so that there is less to interpolate.
            bare: bool,
        }
        uniforms PerItem {
            model: Matrix4<f32>,
            normals: Matrix3<f32>,
            eye: Vector3<f32>,
            appearing: [f32; 2],
            dissolving: [f32; 2],
            shrinking: [f32; 2],
            sway: f32,
            /// 1 for a cut-out, which light shines through.
            leafiness: f32,
            faces_eye: bool,
            width: f32,
        }
    }
}

impl Material for Plants {
    fn suits(&self, _: &Pass, item: &Item) -> bool {
        matches!(item.drawable, Drawable::Trees(_))
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Drawable::Trees(trees) = &item.drawable else { return Ok(()) };
        let geometry = &trees.mesh.geometry;
        let instances: &[Instance] = bytemuck::cast_slice(trees.batch.instances());
        if instances.is_empty() || geometry.triangles().is_empty() {
            return Ok(());
        }
        let as_dot = trees.form == Form::Dot;
        let nodes = NodeLights::of(pass, item);
        let mut lighting = Lighting::of(pass, item, nodes.as_ref());
        if !as_dot {
            lighting = lighting.with_shadows(0.0).with_lamps(item.scope, None);
        }
        let image = trees.mesh.appearance.texture.as_ref().map(|texture| &texture.image);
        let most_pixels = pass.view.focal / trees.fades[0].start;
        let least_minification = image.filter(|_| as_dot).map_or(0.0, |image| image.height() as f32 / most_pixels);
        let mut appearance = AppearancePart::new(pass, item, Use::Plant { geometry, least_minification })?;
        // A program can take a fifth of a second to compile, so daylit plants share one.
        appearance.terms.cut_out |= lighting.is_daylit();

        let [appears, vanishes] = if pass.is_shadow() { Default::default() } else { trees.fades.clone() };
        let [dissolves, shrinks] = if trees.shrinks { [0.0..0.0, vanishes] } else { [vanishes, 0.0..0.0] };
        let eye = item.to_world.try_inverse().map_or(pass.view.eye, |inverse| inverse.transform_point(&pass.view.eye));
        let is_flat = geometry.bounds().is_none_or(|bounds| bounds.half_size().z == 0.0);
        let plants = PlantsPart {
            as_dot,
            dissolves: !as_dot && lighting.is_daylit() || !(appears.is_empty() && dissolves.is_empty()),
            bare: !appearance.is_tinted() && is_bare(trees),
            model: pass.view.model(item.to_world, trees.origin),
            normals: normal_matrix(item),
            eye: (eye - trees.origin).cast(),
            appearing: ramp(&appears, 1.0),
            dissolving: ramp(&dissolves, 0.0),
            shrinking: ramp(&shrinks, 0.0),
            sway: trees.sway,
            leafiness: f32::from(trees.mesh.appearance.alpha_threshold > 0.0),
            faces_eye: trees.form == Form::Billboard || as_dot && is_flat,
            width: image.map_or(1.0, |image| image.width() as f32 / image.height() as f32),
        };
        let slot = Slot { node: item.node, level: trees.tier, shape: trees.shape, cascade: pass.cascade };
        let buffer = pass.gpu.instance_buffer(slot, instances, trees.batch.revision())?;
        let shape = if as_dot { Shape::Point } else { Shape::Mesh(geometry) };
        let parameters = state::parameters(pass, &trees.mesh.appearance);
        pass.draw_instances(shape, &buffer, instances.len(), &[&lighting, &appearance, &plants], &parameters)
    }
}

/// The slope and start of the line over distance that is 0 before a fade and 1 after, or always `rest` if there is none.
fn ramp(fade: &Range<f32>, rest: f32) -> [f32; 2] {
    if fade.is_empty() { [0.0, rest] } else { [1.0, -fade.start].map(|term| term / (fade.end - fade.start)) }
}

fn is_bare(Trees { mesh, batch, .. }: &Trees) -> bool {
    !mesh.appearance.lit
        && mesh.appearance.alpha_threshold == 0.5
        && batch.instances().iter().all(|tree| tree.tint == 0.0)
        && mesh.geometry.vertices().iter().all(|vertex| vertex.color == [255; 4])
}
