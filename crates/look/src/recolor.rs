//! Pictures and plants in other colours. It is done once, as they are loaded, and costs a frame nothing.

use std::sync::Arc;

use upland_mesh::{Image, Model, Opacity};

/// With each channel scaled so that its mean, where it is not clear, is `color`.
pub(crate) fn image(image: &Image, color: [u8; 3]) -> Image {
    let sum = |weight: &dyn Fn(&[u8; 4]) -> u64| {
        image.pixels().iter().map(|pixel| weight(pixel) * u64::from(pixel[3])).sum::<u64>()
    };
    let coverage = sum(&|_| 1) as f32;
    let gains =
        [0, 1, 2].map(|part| f32::from(color[part]) * coverage / sum(&|pixel| pixel[part].into()).max(1) as f32);
    let scaled = Image::from_fn(image.width(), image.height(), |x, y| {
        let mut pixel = image.pixel(x, y);
        pixel.iter_mut().zip(gains).for_each(|(part, gain)| *part = (f32::from(*part) * gain + 0.5) as u8);
        pixel
    });
    scaled.with_channels(image.channels())
}

/// With its leaves' textures in that colour, or all its textures if nothing is cut out.
pub(crate) fn model(model: &Model, color: [u8; 3]) -> Model {
    let has_leaves = model.parts.iter().any(|part| part.opacity != Opacity::Opaque);
    let mut parts = model.parts.clone();
    let chosen = parts.iter_mut().filter(|part| !has_leaves || part.opacity != Opacity::Opaque);
    chosen.flat_map(|part| &mut part.texture).for_each(|texture| *texture = Arc::new(image(texture, color)));
    Model::new(parts)
}
