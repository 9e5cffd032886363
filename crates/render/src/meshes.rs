//! Drawing meshes, alone and as forests.

use glium::index::{NoIndices, PrimitiveType};
use glium::uniforms::UniformValue::{Bool, Float, Mat3, Vec2, Vec4};
use nalgebra::Point3;
use upland_scene::{Form, Item, Mesh, Trees};

use crate::Error;
use crate::atlas::OVERSAMPLING;
use crate::material::Material;
use crate::pass::{Pass, Uniform, vec3};
use crate::programs::{Feature, Shader};

/// How much a leaf or card is foreshortened, on the whole.
const SLANT: f32 = 1.2;

impl Pass<'_> {
    pub(crate) fn draw_mesh(&mut self, item: &Item, mesh: &Mesh) -> Result<(), Error> {
        if mesh.geometry.triangles().is_empty() {
            return Ok(());
        }
        let material = Material::new(self, item, &mesh.appearance, Shader::Mesh, false)?;
        let outdoors = self.outdoors.filter(|_| mesh.appearance.lit);
        let is_wet =
            |level: f64| mesh.geometry.bounds().is_some_and(|bounds| bounds.transformed(item.to_world).min.y < level);
        let variant = (material.variant.with(Feature::Shadowed, outdoors.is_some_and(|outdoors| outdoors.has_shadows)))
            .with(Feature::Water, outdoors.and_then(|outdoors| outdoors.water_level).is_some_and(is_wet));
        let buffers = self.gpu.resources.geometry(&self.gpu.gl, &mesh.geometry)?;
        let (own, texture) = ([self.model(item.to_world, Point3::origin()), normal_matrix(item)], material.texture());
        let uniforms =
            [material.values(), texture.as_slice(), &own, outdoors.map_or(&[], |outdoors| &outdoors.textures)];
        self.draw((&buffers.0, &buffers.1, mesh.geometry.triangles().len()), variant, &uniforms, &material.parameters)
    }

    pub(crate) fn draw_trees(&mut self, item: &Item, trees: &Trees) -> Result<(), Error> {
        let (gpu, geometry, count) = (self.gpu, &trees.mesh.geometry, trees.batch.instances().len());
        if count == 0 || geometry.triangles().is_empty() {
            return Ok(());
        }
        let image = trees.mesh.appearance.texture.as_ref().map(|texture| &texture.image);
        let most_pixels = self.focal / trees.fades[0].start;
        let is_far = trees.form == Form::Dot
            && image.is_some_and(|image| image.height() as f32 >= most_pixels * OVERSAMPLING as f32);
        let material = Material::new(self, item, &trees.mesh.appearance, Shader::Mesh, is_far)?;
        let [appears, vanishes] = trees.fades.clone().map(|fade| if self.is_shadow { 0.0..0.0 } else { fade });
        // Each is 0 before the fade and 1 after, as `distance · x + y`; `rest` is its value if there is none.
        let ramp = |fade: &std::ops::Range<f32>, rest: f32| {
            if fade.is_empty() { [0.0, rest] } else { [1.0, -fade.start].map(|term| term / (fade.end - fade.start)) }
        };
        let [dissolves, shrinks] = if trees.shrinks { [0.0..0.0, vanishes] } else { [vanishes, 0.0..0.0] };
        let ([a, b], [c, d]) = (ramp(&appears, 1.0), ramp(&dissolves, 0.0));
        // A program takes a software rasteriser a fifth of a second to compile, so daylit plants share one.
        let (is_dot, outdoors) = (trees.form == Form::Dot, self.outdoors.filter(|_| trees.mesh.appearance.lit));
        let texels = material.atlas.and_then(|atlas| atlas.texels(gpu.resources.uv_density(geometry)?));
        let variant = (material.variant.with(Feature::Instanced, true).with(Feature::Dot, is_dot))
            .with(Feature::BareCutOut, !material.variant.has(Feature::Tinted) && is_bare_cut_out(trees))
            .with(Feature::LevelPerTree, texels.is_some())
            .with(Feature::CutOut, outdoors.is_some())
            .with(Feature::Shadowed, !is_dot && outdoors.is_some_and(|outdoors| outdoors.has_shadows))
            .with(Feature::Dissolve, !is_dot && outdoors.is_some() || !(appears.is_empty() && dissolves.is_empty()));
        let eye = item.to_world.try_inverse().map_or(self.eye, |inverse| inverse.transform_point(&self.eye));
        let is_flat = geometry.bounds().is_none_or(|bounds| bounds.half_size().z == 0.0);
        let own = [
            self.model(item.to_world, trees.origin),
            normal_matrix(item),
            ("u_eye", vec3(eye - trees.origin)),
            ("u_dissolve", Vec4([a, b, c, d])),
            ("u_shrink", Vec2(ramp(&shrinks, 0.0))),
            ("u_texels", Float(texels.unwrap_or(0.0) * SLANT)),
            ("u_sway", Float(trees.sway)),
            ("u_faces_eye", Bool(trees.form == Form::Billboard || is_dot && is_flat)),
            ("u_width", Float(image.map_or(1.0, |image| image.width() as f32 / image.height() as f32))),
        ];
        let texture = material.texture();
        let uniforms =
            [material.values(), texture.as_slice(), &own, outdoors.map_or(&[], |outdoors| &outdoors.textures)];
        let instances = gpu.resources.instances(&gpu.gl, (item.node, trees.tier, self.is_shadow), trees.batch)?;
        let (buffers, mut first) = (gpu.resources.geometry(&gpu.gl, geometry)?, 0);
        let triangles = if is_dot { 1 } else { geometry.triangles().len() };
        while first < count {
            let end = self.batch_end(first, triangles).min(count);
            let Some(instances) = instances.buffer.slice(first..end) else { break };
            let (parameters, triangles) = (&material.parameters, (end - first) * triangles);
            if is_dot {
                self.draw((instances, NoIndices(PrimitiveType::Points), triangles), variant, &uniforms, parameters)?;
            } else {
                let instances =
                    instances.per_instance().map_err(|_| Error::Driver("instancing is not supported".into()))?;
                self.draw(((&buffers.0, instances), &buffers.1, triangles), variant, &uniforms, parameters)?;
            }
            first = end;
        }
        Ok(())
    }
}

/// Whether they show just their texture, cut out at a half. A software rasteriser then has less to interpolate.
fn is_bare_cut_out(Trees { mesh, batch, .. }: &Trees) -> bool {
    !mesh.appearance.lit
        && mesh.appearance.alpha_threshold == 0.5
        && batch.instances().iter().all(|tree| tree.tint == 0.0)
        && mesh.geometry.vertices().iter().all(|vertex| vertex.color == [255; 4])
}

pub(crate) fn normal_matrix(item: &Item) -> Uniform<'static> {
    let inverse = item.to_world.fixed_view::<3, 3>(0, 0).try_inverse().unwrap_or_default();
    ("u_normals", Mat3(inverse.transpose().cast().into()))
}
