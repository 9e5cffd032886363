//! Layered ground in daylight.

use glium::DrawParameters;
use nalgebra::{Matrix4, Vector3};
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

/// Metres of depth within which the ground's own textures leave no need for a pattern. `ground.glsl` counts on this number.
const PATTERN_START: f64 = 60.0;

/// Haze and the clouds' shadows change little over a triangle of so many metres, or so many pixels.
const SMALL_TRIANGLE_METRES: f64 = 40.0;
const SMALL_TRIANGLE_PIXELS: f64 = 26.0;

pub(super) struct Ground;

part! {
    /// What all patches share.
    struct Layers {
        code: "
            // A column or a part for each of layers 0 to 3, and 4 to 7.
            uniform mat4 u_means, u_more_means;  // Its mean colour, and how broken it looks.
            uniform vec4 u_repeats, u_more_repeats;  // Per metre.
            uniform vec3 u_canopy;  // As a picture stores it.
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
            /// The clouds' shadows are then found there too.
            hazed_at_vertices: bool,
        }
        uniforms PerDraw {
            color_image: Option<Sampler>,
            relief_image: Option<Sampler>,
            weights_image: Option<Sampler>,
            more_weights_image: Option<Sampler>,
            paint_spacing: f32,
            view_axis: Vector3<f32>,
            kept_side: f32,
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
        let far_patterns = patterns.as_ref().map(|_| stack(Stack::FarPattern, pattern_images)).transpose()?;
        let view_axis = -pass.frame.camera_to_world().column(2).xyz().normalize();
        for patch in landscape.lod.patches().iter().filter(|patch| !patch.indices.is_empty()) {
            let bounds = patch.bounds.transformed(item.to_world);
            let distance = bounds.distance_to(pass.view.eye);
            let lighting = Lighting::daylit(outdoors).with_lamps(item.scope, Some(&bounds)).with_sea(Some(&bounds));
            let sharpened = distance < sharp_range;
            let image =
                |number, is_read| if is_read { patch::paint_image(gpu, &patch.paint, number) } else { Ok(None) };
            let dense = patch.mesh.has_every_sample() && distance < detail_range;
            let half_size = bounds.half_size();
            let triangle_side = (24.0 * half_size.x * half_size.z / patch.indices.len() as f64).sqrt();
            let is_fine = triangle_side
                < SMALL_TRIANGLE_METRES.max(SMALL_TRIANGLE_PIXELS * distance / f64::from(pass.view.focal));
            let depth = (bounds.centre() - pass.view.eye).dot(&view_axis);
            let reach = half_size.dot(&view_axis.abs());
            // A texel is a metre.
            let patterns = if distance > 0.8 * f64::from(pass.view.focal) { &far_patterns } else { &patterns };
            let is_detailed = distance < detail_range;
            let is_patterned = patterns.is_some() && depth + reach > PATTERN_START;
            // No pixel then needs both, and a patch that has both is cut in two.
            let is_cut = is_detailed
                && is_patterned
                && detail_range <= PATTERN_START
                && pass.view.is_perspective()
                && !pass.view.is_mirrored();
            let parts: &[(bool, bool, f32)] =
                if is_cut { &[(true, false, -1.0), (false, true, 1.0)] } else { &[(is_detailed, is_patterned, 0.0)] };
            for &(detailed, patterned, kept_side) in parts {
                let lighting = lighting.with_shadows(if kept_side > 0.0 { PATTERN_START } else { distance });
                let own = GroundPart {
                    dense: dense && detailed,
                    sharpened,
                    detailed,
                    bumped: detailed && bumps.is_some(),
                    patterned,
                    hazed_at_vertices: is_fine
                        && !lighting.has_sea()
                        && outdoors.daylight.is_inland(&bounds, pass.view.eye),
                    color_image: image(GroundPaint::COLOR, true)?,
                    relief_image: image(GroundPaint::RELIEF, true)?,
                    weights_image: image(GroundPaint::WEIGHTS, sharpened || lighting.has_sea())?,
                    more_weights_image: image(GroundPaint::MORE_WEIGHTS, sharpened)?,
                    paint_spacing: patch.paint.spacing() as f32,
                    view_axis: view_axis.cast(),
                    kept_side,
                };
                let parameters = DrawParameters { clip_planes_bitmask: is_cut.into(), ..parameters.clone() };
                patch::draw(
                    pass,
                    item,
                    patch,
                    &[&lighting, &layer_images, &bumps, patterns, &layers, &own],
                    &parameters,
                )?;
            }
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
            canopy: ground.canopy.map(f32::sqrt),
            rock,
            canopy_fade: (ground.canopy_height * focal / ground.canopy_pixels.max(0.25)).max(1.0).recip(),
            sharp_fade: sharp_range.recip() as f32,
            detail_fade: detail_range.recip() as f32,
        }
    }
}
