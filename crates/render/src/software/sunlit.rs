//! A tile's normals, lit ahead of time by one white sun.
//!
//! Each pixel holds the light at all four corners of its cell, so that a shader gathers one pixel
//! where filtering the normals would gather four.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use glium::Texture2d;
use upland_mesh::{Filter, Image, Paint};

use crate::Error;
use crate::gl::Gpu;
use crate::gl::part::{Part, part};
use crate::gl::rasteriser::WhiteSun;
use crate::gl::textures::{Levels, Sampler, raw, whole};

/// Pixels a side: a whole tile's cells. The shader counts on this number.
const SIDE: u32 = 128;

part! {
    struct LitCorners {
        code: "
            uniform sampler2D u_corners;
            uniform vec2 u_samples;

            // In cells.
            vec2 light_place(vec2 paint_uv) {
                return clamp(paint_uv * u_samples - 0.5, vec2(0.001), u_samples - 1.001);
            }

            // A power of two scales exactly, so the sampler and the shader agree on the cell.
            float light_at(vec2 cell) {
                vec4 corners = textureLod(u_corners, cell / 128.0, 0.0);
                vec2 across = cell - floor(cell);
                vec2 sides = mix(corners.xy, corners.zw, across.y);
                return mix(sides.x, sides.y, across.x);
            }
        ",
        features {}
        uniforms PerDraw {
            corners: Sampler,
            samples: [f32; 2],
        }
    }
}

struct Baked {
    texture: Rc<Texture2d>,
    sun: Cell<WhiteSun>,
}

/// The paint's normals, lit again whenever the sun has changed. `None` if there are too many.
pub(super) fn baked(gpu: &Gpu, paint: &Arc<Paint>, sun: WhiteSun) -> Result<Option<Box<dyn Part>>, Error> {
    let fits = |normals: &&Image| normals.width().max(normals.height()) <= SIDE + 1;
    let Some(normals) = paint.images().first().filter(fits) else { return Ok(None) };
    let baked = gpu.copies.get(paint, (), || {
        Ok(Baked { texture: Rc::new(gpu.upload(&lit_corners(normals, sun), Levels::One)?), sun: sun.into() })
    })?;
    if baked.sun.replace(sun) != sun {
        let corners = lit_corners(normals, sun);
        baked.texture.write(whole(&corners), raw(&corners));
    }
    Ok(Some(Box::new(LitCorners {
        corners: Sampler::unmipped(Rc::clone(&baked.texture), Filter::Nearest),
        samples: [normals.width() as f32, normals.height() as f32],
    })))
}

fn lit_corners(normals: &Image, sun: WhiteSun) -> Image {
    let light = |normal: &[u8; 4]| {
        let parts = normal.iter().zip(sun.direction);
        let facing: f32 = parts.map(|(&part, towards)| (f32::from(part) * 2.0 - 255.0) * towards).sum();
        (facing.max(0.0) * sun.strength + sun.ambient * 255.0 + 0.5) as u8
    };
    let lights: Vec<u8> = normals.pixels().iter().map(light).collect();
    let [width, height] = [normals.width(), normals.height()];
    Image::from_fn(SIDE, SIDE, |x, y| {
        [(0, 0), (1, 0), (0, 1), (1, 1)]
            .map(|(east, south)| lights[((y + south).min(height - 1) * width + (x + east).min(width - 1)) as usize])
    })
}
