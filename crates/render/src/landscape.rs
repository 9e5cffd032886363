//! Drawing terrain, patch by patch.

use std::sync::Arc;

use glium::texture::Texture2d;
use glium::uniforms::UniformValue::{self, Float, Mat4, Vec2, Vec3, Vec4};
use nalgebra::Matrix3;
use upland_mesh::{Patch, Wrap};
use upland_scene::{Blend, Filter, GroundLayers, Item, Landscape};

use crate::Error;
use crate::atlas::OVERSAMPLING;
use crate::material::{Material, sampler, unmipped};
use crate::meshes::normal_matrix;
use crate::outdoors::{Outdoors, PERIOD};
use crate::pass::{Pass, Uniform};
use crate::programs::{Feature, Shader, Variant};
use crate::sunlit;

/// Paint is sharpened with noise out to this many cells for each metre of the detail range.
const SHARP_CELLS: f64 = 1.4;

const PAINTS: [&str; 4] = ["u_paint", "u_relief", "u_weights", "u_more_weights"];

impl Pass<'_> {
    pub(crate) fn draw_landscape(&mut self, item: &Item, landscape: &Landscape) -> Result<(), Error> {
        if let Some((outdoors, layers)) =
            self.outdoors.zip(landscape.layers.as_ref().filter(|ground| !ground.layers.is_empty()))
        {
            return self.draw_layered(item, landscape, outdoors, layers);
        }
        let near = Material::new(self, item, &landscape.appearance, Shader::Terrain, false)?;
        let far = Material::new(self, item, &landscape.appearance, Shader::Terrain, true)?;
        let is_moved = item.to_world.fixed_view::<3, 3>(0, 0) != Matrix3::identity();
        let sun = near.lone_sun().filter(|_| self.gpu.settings.suits_software && !is_moved);
        let (patches, normals, [x, z]) = (landscape.lod.patches(), [normal_matrix(item)], landscape.repeat);
        // Metres at which ground that faces the eye has its texture small enough to oversample.
        let far_range = match &landscape.appearance.texture {
            Some(texture) if !is_moved && self.to_clip.m44 == 0.0 => {
                let texel =
                    (x / f64::from(texture.image.width())).abs().max((z / f64::from(texture.image.height())).abs());
                texel * f64::from(self.focal) * f64::from(OVERSAMPLING)
            }
            _ => f64::INFINITY,
        };
        let reverses = landscape.appearance.blend != Blend::Replace;
        let (outdoors, mut primed) = (self.outdoors.filter(|_| landscape.appearance.lit), None);
        for at in 0..patches.len() {
            let patch = &patches[if reverses { patches.len() - 1 - at } else { at }];
            if patch.indices.is_empty() {
                continue;
            }
            let (origin, is_dense) = (patch.mesh.origin(), patch.mesh.has_every_sample());
            let bounds = patch.bounds.transformed(item.to_world);
            let is_far = !is_dense && bounds.distance_to(self.eye) > far_range;
            let water = outdoors.filter(|outdoors| outdoors.wets(&bounds, self.eye));
            let material = if is_far { &far } else { &near };
            // Two repeats, in case the texture is mirrored.
            let uv = [x.recip(), z.recip(), (origin.x / x) % 2.0, (origin.z / z) % 2.0];
            let own = [("u_texture_uv", Vec4(uv.map(|term| term as f32)))];
            let variant = (material.variant.with(Feature::Moved, is_moved).with(Feature::Dense, is_dense))
                .with(Feature::Sunlit, sun.is_some() && patch.paint.images().first().is_some_and(sunlit::fits))
                .with(Feature::Water, water.is_some());
            let is_primed = primed.replace((variant, is_far)) == Some((variant, is_far));
            let once: [&[Uniform]; 2] = if is_primed { [&[], &[]] } else { [material.values(), &normals] };
            let (texture, ripples) = (material.texture(), water.map_or(&[][..], |outdoors| &outdoors.textures));
            self.draw_patch(item, patch, variant, [once[0], once[1], texture.as_slice(), ripples, &own], material)?;
        }
        Ok(())
    }

    fn draw_layered(
        &mut self,
        item: &Item,
        landscape: &Landscape,
        outdoors: &Outdoors,
        ground: &Arc<GroundLayers>,
    ) -> Result<(), Error> {
        let material = Material::new(self, item, &landscape.appearance, Shader::Ground, false)?;
        let (settings, spacing) = (self.gpu.settings, landscape.lod.terrain().layout().spacing(0));
        let (array, atlas);
        let textures = if self.gpu.uses_atlases() {
            atlas = self.gpu.resources.layer_atlas(&self.gpu.gl, ground)?;
            [("u_layers", UniformValue::Texture2d(&atlas.0, Some(unmipped()))), ("u_layers_atlas", atlas.1.uniform())]
        } else {
            array = self.gpu.resources.layers(&self.gpu.gl, ground)?;
            let mut filter = sampler(Filter::Linear, Some(Filter::Linear), [Wrap::Repeat; 2]);
            filter.max_anisotropy = settings.anisotropy.max(1);
            [("u_layers", UniformValue::Texture2dArray(&array, Some(filter))), ("", Float(0.0))]
        };

        // A column for each layer: its mean colour, and its repeats per metre, which must divide the period.
        let (mut columns, mut relief) = ([[0.5; 4]; 8], [0.0; 8]);
        for (at, layer) in ground.layers.iter().take(8).enumerate() {
            let [red, green, blue] = layer.mean().map(|part| part.max(0.01));
            let repeats = (PERIOD as f32 / layer.repeat.max(0.01)).round().max(1.0) / PERIOD as f32;
            (columns[at], relief[at]) = ([red, green, blue, repeats], layer.relief);
        }
        let (columns, relief) = (columns.as_chunks().0, relief.as_chunks().0);
        let (sharp_range, detail_range) =
            (spacing * f64::from(settings.detail_range) * SHARP_CELLS, f64::from(settings.detail_range));
        let values = [
            ("u_means", Mat4(columns[0])),
            ("u_more_means", Mat4(columns[1])),
            ("u_roughness", Vec4(relief[0])),
            ("u_more_roughness", Vec4(relief[1])),
            ("u_canopy", Vec3(ground.canopy)),
            ("u_canopy_range", Float((ground.canopy_height * self.focal / ground.canopy_pixels.max(0.25)).max(1.0))),
            ("u_ranges", Vec2([sharp_range.max(detail_range) as f32, detail_range as f32])),
        ];
        let mut primed: Option<Variant> = None;
        for patch in landscape.lod.patches().iter().filter(|patch| !patch.indices.is_empty()) {
            let bounds = patch.bounds.transformed(item.to_world);
            let distance = bounds.distance_to(self.eye);
            let is_dense = patch.mesh.has_every_sample() && distance < detail_range;
            let variant = (Variant::new(Shader::Ground).with(Feature::Daylit, true).with(Feature::Dense, is_dense))
                .with(Feature::Mixed, ground.layers.len() > 1)
                .with(Feature::Layered, distance < sharp_range.max(detail_range))
                .with(Feature::Detailed, distance < detail_range)
                .with(Feature::Shadowed, outdoors.has_shadows && distance < detail_range)
                .with(Feature::Water, outdoors.wets(&bounds, self.eye));
            let values: &[Uniform] = if primed.replace(variant) == Some(variant) { &[] } else { &values };
            self.draw_patch(item, patch, variant, [values, &textures, &outdoors.textures, &[], &[]], &material)?;
        }
        Ok(())
    }

    fn draw_patch(
        &mut self,
        item: &Item,
        patch: &Patch,
        variant: Variant,
        [a, b, c, d, e]: [&[Uniform]; 5],
        material: &Material,
    ) -> Result<(), Error> {
        let (gpu, origin) = (self.gpu, patch.mesh.origin());
        let buffers = gpu.resources.patch(&gpu.gl, &patch.mesh)?;
        let is_shaded = variant.has(Feature::Lit) || variant.has(Feature::Daylit);
        let sun = material.lone_sun().filter(|_| variant.has(Feature::Sunlit));
        let (sunlit, paint);
        let images: &[Texture2d] = match (sun, patch.paint.images().first()) {
            (Some(sun), Some(normals)) => {
                sunlit = gpu.resources.sunlit(&gpu.gl, (&patch.paint, normals), sun)?;
                std::slice::from_ref(&sunlit.0)
            }
            _ if is_shaded => {
                paint = gpu.resources.paint(&gpu.gl, &patch.paint)?;
                &paint[..paint.len().min(PAINTS.len())]
            }
            _ => &[],
        };
        let filter =
            Some(sampler(if sun.is_some() { Filter::Nearest } else { Filter::Linear }, None, [Wrap::Clamp; 2]));
        // Paint from an earlier painter may be short of images, and no sampler may be left unbound.
        let samplers = if variant.shader == Shader::Ground { PAINTS.len() } else { images.len().min(1) };
        let paints = [0, 1, 2, 3].map(|at| {
            let image = images.get(at).or(images.last());
            (PAINTS[at], image.map_or(Float(0.0), |image| UniformValue::Texture2d(image, filter)))
        });
        let ([per_x, per_z], [u, v]) = (patch.paint.uv_per_metre(), patch.paint.uv_at(origin.x, origin.z));
        let samples = patch.paint.images().first().map_or([2; 2], |image| [image.width(), image.height()]);
        let own = [
            self.model(item.to_world, origin),
            ("u_paint_uv", Vec4([per_x, per_z, u, v])),
            ("u_paint_samples", Vec2(samples.map(|count| count as f32))),
            ("u_skirt", Float(patch.skirt)),
            ("u_paint_spacing", Float(patch.paint.spacing() as f32)),
        ];
        let Some(indices) = buffers.1.slice(patch.indices.clone()) else { return Ok(()) };
        self.draw(
            (&buffers.0, indices, patch.indices.len() / 3),
            variant,
            &[a, b, c, d, e, &own, &paints[..samplers]],
            &material.parameters,
        )
    }
}
