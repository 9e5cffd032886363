//! A tile's normals, lit ahead of time by one white sun, for software rasterisers.
//!
//! Each pixel holds the light at all four corners of its cell, so that a shader gathers one pixel
//! where filtering the normals would gather four.

use upland_mesh::Image;

/// Pixels a side: a whole tile's cells. `lights.glsl` counts on this number.
const SIDE: u32 = 128;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Sun {
    /// To it, in the terrain's space.
    pub(crate) way: [f32; 3],
    pub(crate) strength: f32,
    pub(crate) ambient: f32,
}

pub(crate) fn fits(normals: &Image) -> bool {
    normals.width().max(normals.height()) <= SIDE + 1
}

pub(crate) fn lit_corners(normals: &Image, sun: Sun) -> Image {
    let light = |normal: &[u8; 4]| {
        let facing: f32 = normal.iter().zip(sun.way).map(|(&part, way)| (f32::from(part) * 2.0 - 255.0) * way).sum();
        (facing.max(0.0) * sun.strength + sun.ambient * 255.0 + 0.5) as u8
    };
    let (lights, width, height): (Vec<u8>, _, _) =
        (normals.pixels().iter().map(light).collect(), normals.width(), normals.height());
    Image::from_fn(SIDE, SIDE, |x, y| {
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(east, south)| lights[((y + south).min(height - 1) * width + (x + east).min(width - 1)) as usize])
    })
}
