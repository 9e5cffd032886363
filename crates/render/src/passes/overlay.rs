//! Flat triangles over the picture, for an interface.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glium::LinearBlendingFactor::{One, OneMinusSourceAlpha};
use glium::{DrawParameters, Rect, Surface};
use upland_mesh::{Filter, Image};

use crate::Error;
use crate::gl::Gpu;
use crate::gl::buffers::{Buffers, vertex};
use crate::gl::part::part;
use crate::gl::textures::{Levels, Sampler};
use crate::materials::state::blend;

vertex! {
    /// Laid out as an [`OverlayVertex`].
    struct Corner {
        position: [f32; 2],
        uv: [f32; 2],
        color: [u8; 4],
    }
}

part! {
    struct OverlayPart {
        code: include_str!("overlay.glsl"),
        features {}
        uniforms PerDraw {
            size: [f32; 2],
            image: Sampler,
        }
    }
}

/// A corner of an [`Overlay`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct OverlayVertex {
    /// Pixels from the top left.
    pub position: [f32; 2],
    /// Into the image.
    pub uv: [f32; 2],
    /// Multiplies the image.
    pub color: [u8; 4],
}

/// Triangles to draw over the picture. Their colours and image are already multiplied by alpha.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Overlay {
    /// The vertex buffer.
    pub vertices: Vec<OverlayVertex>,
    /// Three to a triangle.
    pub indices: Vec<u32>,
    /// The texture.
    pub image: Arc<Image>,
    /// Left, top, right and bottom, in pixels. Nothing is drawn outside them.
    pub clip: [u32; 4],
}

impl Overlay {
    /// Over the whole picture.
    pub fn new(vertices: Vec<OverlayVertex>, indices: Vec<u32>, image: Arc<Image>) -> Self {
        Self { vertices, indices, image, clip: [0, 0, u32::MAX, u32::MAX] }
    }

    pub(crate) fn draw(&self, gpu: &Gpu, canvas: &mut impl Surface) -> Result<(), Error> {
        let (width, height) = canvas.get_dimensions();
        let [left, top, right, bottom] = self.clip;
        let right = right.min(width);
        let bottom = bottom.min(height);
        let is_valid = self.indices.iter().all(|&index| (index as usize) < self.vertices.len());
        if left >= right || top >= bottom || self.indices.is_empty() || !is_valid {
            return Ok(());
        }
        let buffers = Buffers::<Corner, _>::new(gpu, bytemuck::cast_slice(&self.vertices), &self.indices)?;
        let image = Sampler::unmipped(gpu.texture(&self.image, Levels::One)?, Filter::Linear);
        let part = OverlayPart { size: [width as f32, height as f32], image };
        let scissor = Some(Rect { left, bottom: height - bottom, width: right - left, height: bottom - top });
        let parameters =
            DrawParameters { blend: blend(One, OneMinusSourceAlpha), scissor, ..DrawParameters::default() };
        gpu.draw(canvas, &buffers.vertices, &buffers.indices, &part, &parameters)
    }
}
