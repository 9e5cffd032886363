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

/// With snow lying on its lightest parts, which are those on top.
pub(crate) fn snowy(image: &Image) -> Image {
    const SNOW: [f32; 3] = [226.0, 231.0, 238.0];
    let mean = image.resized(1, 1).pixel(0, 0)[1];
    let broad = image.resized(image.width() / 6, image.height() / 6);
    let snowy = Image::from_fn(image.width(), image.height(), |x, y| {
        let mut pixel = image.pixel(x, y);
        let green = broad.sample([x as f32 / image.width() as f32, y as f32 / image.height() as f32])[1] * 255.0;
        let share = ((green / f32::from(mean.max(1)) - 0.98) * 9.0).clamp(0.08, 0.85);
        pixel
            .iter_mut()
            .zip(SNOW)
            .for_each(|(part, snow)| *part = (f32::from(*part) + (snow - f32::from(*part)) * share) as u8);
        pixel
    });
    snowy.with_channels(image.channels())
}

/// With its leaves' textures changed, or all its textures if nothing is cut out.
pub(crate) fn model(model: &Model, change: impl Fn(&Image) -> Image) -> Model {
    let has_leaves = model.parts.iter().any(|part| part.opacity != Opacity::Opaque);
    let mut parts = model.parts.clone();
    let chosen = parts.iter_mut().filter(|part| !has_leaves || part.opacity != Opacity::Opaque);
    chosen.flat_map(|part| &mut part.texture).for_each(|texture| *texture = Arc::new(change(texture)));
    Model::new(parts)
}
