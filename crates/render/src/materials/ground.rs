//! Layered ground in daylight.

use nalgebra::Matrix4;
use upland_scene::{Drawable, GroundLayer, GroundLayers, GroundPaint, Item};

use super::ground_images::{bump_images, contrast_images, mean_of, pattern_images};
use super::{Material, patch, state};
use crate::Error;
use crate::gl::part::part;
use crate::gl::rasteriser::Stack;
use crate::gl::textures::Sampler;
use crate::lighting::Lighting;
use crate::lighting::daylight::PERIOD;
use crate::passes::pass::Pass;

/// Paint is sharpened with noise out to this many cells for each metre of the detail range.
const SHARP_CELLS: f64 = 1.4;

/// Metres within which the ground's own textures leave no need for a pattern. `ground.glsl` counts on this number.
const PATTERN_START: f64 = 45.0;

pub(super) struct Ground;

part! {
    /// What all patches share.
    struct Layers {
        code: "
            // A column or a part for each of layers 0 to 3, and 4 to 7.
            uniform mat4 u_means, u_more_means;  // Its mean colour, and how broken it looks.
            uniform vec4 u_repeats, u_more_repeats;  // Per metre.
            uniform vec3 u_canopy;
            uniform vec4 u_rock;  // The colour of the most broken layer, and how broken that is.
            uniform float u_canopy_fade, u_sharp_fade, u_detail_fade;  // 1 / the metres at which each is complete.
        ",
        features {
            mixed: bool,
        }
        uniforms PerItem {
            means: Matrix4<f32>,
            more_means: Matrix4<f32>,
            repeats: [f32; 4],
            more_repeats: [f32; 4],
            canopy: [f32; 3],
            rock: [f32; 4],
            canopy_fade: f32,
            sharp_fade: f32,
            detail_fade: f32,
        }
    }
}

part! {
    struct GroundPart {
        code: include_str!("ground.glsl"),
        features {
            /// Whether there is a vertex at each pixel of the paint, so that it can be read there.
            dense: bool,
            sharpened: bool,
            detailed: bool,
            bumped: bool,
            patterned: bool,
            hazed_at_vertices: bool,
        }
        uniforms PerDraw {
            color_image: Option<Sampler>,
            relief_image: Option<Sampler>,
            weights_image: Option<Sampler>,
            more_weights_image: Option<Sampler>,
            paint_spacing: f32,
        }
    }
}

impl Material for Ground {
    fn suits(&self, pass: &Pass, item: &Item) -> bool {
        let Drawable::Landscape(landscape) = item.drawable else { return false };
        pass.outdoors.is_some() && landscape.layers.as_ref().is_some_and(|ground| !ground.layers.is_empty())
    }

    fn draw(&self, pass: &mut Pass, item: &Item) -> Result<(), Error> {
        let Drawable::Landscape(landscape) = item.drawable else { return Ok(()) };
        let Some((outdoors, ground)) = pass.outdoors.zip(landscape.layers.as_ref()) else { return Ok(()) };
        let gpu = pass.gpu;
        let parameters = state::parameters(pass, &landscape.appearance);
        let detail_range = f64::from(gpu.settings.detail_range);
        let sharp_range = detail_range * (landscape.lod.terrain().layout().spacing(0) * SHARP_CELLS).max(1.0);
        let layers = Layers::new(ground, pass.view.focal, sharp_range, detail_range);
        let stack = |stack, images| gpu.rasteriser.stack(gpu, ground, stack, images);
        let has_maps = |layer: &GroundLayer| layer.normal_map.is_some() || layer.roughness_map.is_some();
        let layer_images = stack(Stack::Layer, contrast_images)?;
        let bumps = (gpu.settings.ground_bumps || ground.layers.iter().any(has_maps))
            .then(|| stack(Stack::Bump, bump_images))
            .transpose()?;
        let patterns = (ground.crags.is_some() && ground.crowns.is_some())
            .then(|| stack(Stack::Pattern, pattern_images))
            .transpose()?;
        for patch in landscape.lod.patches().iter().filter(|patch| !patch.indices.is_empty()) {
            let bounds = patch.bounds.transformed(item.to_world);
            let distance = bounds.distance_to(pass.view.eye);
            let lighting = Lighting::daylit(outdoors)
                .with_shadows(distance)
                .with_lamps(item.scope, Some(&bounds))
                .with_sea(Some(&bounds));
            let sharpened = distance < sharp_range;
            let image =
                |number, is_read| if is_read { patch::paint_image(gpu, &patch.paint, number) } else { Ok(None) };
            let own = GroundPart {
                dense: patch.mesh.has_every_sample() && distance < detail_range,
                sharpened,
                detailed: distance < detail_range,
                bumped: distance < detail_range && bumps.is_some(),
                patterned: patterns.is_some()
                    && (bounds.centre() - pass.view.eye).norm() + bounds.half_size().norm() > PATTERN_START,
                hazed_at_vertices: sharpened
                    && !lighting.has_sea()
                    && outdoors.daylight.is_nearly_clear(&bounds, pass.view.eye),
                color_image: image(GroundPaint::COLOR, true)?,
                relief_image: image(GroundPaint::RELIEF, true)?,
                weights_image: image(GroundPaint::WEIGHTS, sharpened || lighting.has_sea())?,
                more_weights_image: image(GroundPaint::MORE_WEIGHTS, sharpened)?,
                paint_spacing: patch.paint.spacing() as f32,
            };
            patch::draw(pass, item, patch, &[&lighting, &layer_images, &bumps, &patterns, &layers, &own], &parameters)?;
        }
        Ok(())
    }
}

impl Layers {
    fn new(ground: &GroundLayers, focal: f32, sharp_range: f64, detail_range: f64) -> Self {
        let mut means = [[0.5; 4]; GroundLayers::MAX];
        let mut repeats = [1.0; GroundLayers::MAX];
        for (at, layer) in ground.layers.iter().take(GroundLayers::MAX).enumerate() {
            let [red, green, blue] = mean_of(layer);
            means[at] = [red, green, blue, layer.relief];
            // A whole number of them must fit the period.
            repeats[at] = (PERIOD as f32 / layer.repeat.max(0.01)).round().max(1.0) / PERIOD as f32;
        }
        let rock = means.into_iter().take(ground.layers.len()).max_by(|a, b| a[3].total_cmp(&b[3])).unwrap_or_default();
        let means = means.as_chunks().0;
        let repeats = repeats.as_chunks().0;
        Self {
            mixed: ground.layers.len() > 1,
            means: means[0].into(),
            more_means: means[1].into(),
            repeats: repeats[0],
            more_repeats: repeats[1],
            canopy: ground.canopy,
            rock,
            canopy_fade: (ground.canopy_height * focal / ground.canopy_pixels.max(0.25)).max(1.0).recip(),
            sharp_fade: sharp_range.recip() as f32,
            detail_fade: detail_range.recip() as f32,
        }
    }
}
