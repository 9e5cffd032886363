//! A tile's normals, lit ahead of time by one sun, for software rasterisers.
//!
//! Each pixel holds the light at all four corners of its cell, so that a shader gathers one pixel
//! where filtering the normals would gather four.

use upland_mesh::Image;

/// `sun` is the way to it, in the terrain's space.
pub(crate) fn lit_corners(normals: &Image, sun: [f32; 3]) -> Image {
    let light = |normal: &[u8; 4]| {
        let facing: f32 = normal.iter().zip(sun).map(|(&part, sun)| (f32::from(part) * 2.0 - 255.0) * sun).sum();
        (facing + 0.5) as u8
    };
    let (lights, width, height): (Vec<u8>, _, _) =
        (normals.pixels().iter().map(light).collect(), normals.width(), normals.height());
    // A power of two scales exactly, so the sampler and the shader agree on the cell.
    let side = (width.max(height) - 1).next_power_of_two();
    Image::from_fn(side, side, |x, y| {
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(east, south)| lights[((y + south).min(height - 1) * width + (x + east).min(width - 1)) as usize])
    })
}
