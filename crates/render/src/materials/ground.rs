//! Layered ground in daylight.

use nalgebra::Matrix4;
use upland_mesh::Image;
use upland_scene::{Drawable, GroundLayer, GroundLayers, GroundPaint, Item};

use super::{Material, patch, state};
use crate::Error;
use crate::gl::part::part;
use crate::gl::textures::Sampler;
use crate::lighting::Lighting;
use crate::lighting::daylight::PERIOD;
use crate::passes::pass::Pass;

/// Paint is sharpened with noise out to this many cells for each metre of the detail range.
const SHARP_CELLS: f64 = 1.4;

/// The most times brighter than its layer's mean that a texel can be. `ground.glsl` counts on this number.
const MAX_CONTRAST: f32 = 8.0;

pub(super) struct Ground;

part! {
    /// What all patches share.
    struct Layers {
        code: "
            // A column or a part for each of layers 0 to 3, and 4 to 7.
            uniform mat4 u_means, u_more_means;  // Its mean colour, and how broken it looks.
            uniform vec4 u_repeats, u_more_repeats;  // Per metre.
            uniform vec3 u_canopy;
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
        let layer_images = gpu.rasteriser.layers(gpu, ground, contrast_images)?;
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
                hazed_at_vertices: sharpened
                    && !lighting.has_sea()
                    && outdoors.daylight.is_nearly_clear(&bounds, pass.view.eye),
                color_image: image(GroundPaint::COLOR, true)?,
                relief_image: image(GroundPaint::RELIEF, true)?,
                weights_image: image(GroundPaint::WEIGHTS, sharpened || lighting.has_sea())?,
                more_weights_image: image(GroundPaint::MORE_WEIGHTS, sharpened)?,
                paint_spacing: patch.paint.spacing() as f32,
            };
            patch::draw(pass, item, patch, &[&lighting, &layer_images, &layers, &own], &parameters)?;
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
        let means = means.as_chunks().0;
        let repeats = repeats.as_chunks().0;
        Self {
            mixed: ground.layers.len() > 1,
            means: means[0].into(),
            more_means: means[1].into(),
            repeats: repeats[0],
            more_repeats: repeats[1],
            canopy: ground.canopy,
            canopy_fade: (ground.canopy_height * focal / ground.canopy_pixels.max(0.25)).max(1.0).recip(),
            sharp_fade: sharp_range.recip() as f32,
            detail_fade: detail_range.recip() as f32,
        }
    }
}

fn mean_of(layer: &GroundLayer) -> [f32; 3] {
    layer.mean().map(|part| part.max(0.01))
}

/// Each layer's picture over its mean colour: as its colour, times its alpha, times [`MAX_CONTRAST`].
fn contrast_images(ground: &GroundLayers) -> Vec<Image> {
    let contrast = |layer: &GroundLayer| {
        let GroundLayer { image, .. } = layer;
        let mean = mean_of(layer);
        let ratios = |pixel: [u8; 4]| [0, 1, 2].map(|part| f32::from(pixel[part]) / 255.0 / mean[part]);
        let greatest = image.pixels().iter().flat_map(|&pixel| ratios(pixel)).fold(1.0, f32::max);
        let alpha = (greatest / MAX_CONTRAST * 255.0).ceil().min(255.0);
        let gain = alpha / 255.0 * MAX_CONTRAST;
        Image::from_fn(image.width(), image.height(), |x, y| {
            let [red, green, blue] = ratios(image.pixel(x, y)).map(|ratio| (ratio / gain * 255.0 + 0.5) as u8);
            [red, green, blue, alpha as u8]
        })
    };
    ground.layers.iter().take(GroundLayers::MAX).map(contrast).collect()
}
