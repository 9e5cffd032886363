//! The pictures that layered ground is drawn with.

use upland_mesh::Image;
use upland_scene::{GroundLayer, GroundLayers};

/// The most times brighter than its layer's mean that a texel can be. `ground.glsl` counts on this number.
const MAX_CONTRAST: f32 = 8.0;

/// Pixels along a layer's bumps, at most.
const MAX_BUMP_SIDE: u32 = 1024;

pub(super) fn mean_of(layer: &GroundLayer) -> [f32; 3] {
    layer.mean().map(|part| part.max(0.01))
}

/// Each layer's picture over its mean colour: as its colour, times its alpha, times [`MAX_CONTRAST`].
pub(super) fn contrast_images(ground: &GroundLayers) -> Vec<Image> {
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

/// For each layer: how it leans to the right and down its picture, and its roughness.
pub(super) fn bump_images(ground: &GroundLayers) -> Vec<Image> {
    let bumps = |layer: &GroundLayer| {
        let maps = [Some(&layer.image), layer.normal_map.as_ref(), layer.roughness_map.as_ref()];
        let side = maps.iter().flatten().map(|map| map.width().max(map.height())).fold(1, u32::max).min(MAX_BUMP_SIDE);
        let [picture, normals, roughness] = maps.map(|map| map.map(|map| map.resized(side, side)));
        let height =
            |x: u32, y: u32| picture.as_ref().map_or(0.0, |picture| f32::from(picture.pixel(x % side, y % side)[1]));
        let gain = (0.35 + 0.9 * layer.relief) / mean_of(layer)[1];
        Image::from_fn(side, side, |x, y| {
            let [right, down] = match &normals {
                Some(normals) => [normals.pixel(x, y)[0], 255 - normals.pixel(x, y)[1]],
                None => [height(x + side - 1, y) - height(x + 1, y), height(x, y + side - 1) - height(x, y + 1)]
                    .map(|drop| (128.0 + drop * gain) as u8),
            };
            [right, down, roughness.as_ref().map_or(255, |roughness| roughness.pixel(x, y)[1]), 255]
        })
    };
    ground.layers.iter().take(GroundLayers::MAX).map(bumps).collect()
}

/// Crags, and then crowns.
pub(super) fn pattern_images(ground: &GroundLayers) -> Vec<Image> {
    ground.crags.iter().chain(&ground.crowns).map(|image| Image::clone(image)).collect()
}
