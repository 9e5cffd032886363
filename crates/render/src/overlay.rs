//! Flat triangles over the picture, for an interface.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glium::LinearBlendingFactor::{One, OneMinusSourceAlpha};
use glium::uniforms::UniformValue;
use glium::{DrawParameters, Rect, Surface};
use upland_mesh::Image;

use crate::Error;
use crate::error::OrDriver;
use crate::material::{blend, unmipped};
use crate::pass::{Gpu, Joined};
use crate::programs::{Shader, Variant};
use crate::resources::{self, Levels};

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
        let ((width, height), [left, top, right, bottom]) = (canvas.get_dimensions(), self.clip);
        let (right, bottom) = (right.min(width), bottom.min(height));
        let is_valid = self.indices.iter().all(|&index| (index as usize) < self.vertices.len());
        if left >= right || top >= bottom || self.indices.is_empty() || !is_valid {
            return Ok(());
        }
        let (vertices, indices) = resources::buffers::<resources::OverlayVertex, _>(
            &gpu.gl,
            bytemuck::cast_slice(&self.vertices),
            &self.indices,
        )?;
        let texture = gpu.resources.texture(&gpu.gl, &self.image, Levels::One)?;
        let uniforms = [
            ("u_size", UniformValue::Vec2([width as f32, height as f32])),
            ("u_image", UniformValue::Texture2d(&texture, Some(unmipped()))),
        ];
        let scissor = Some(Rect { left, bottom: height - bottom, width: right - left, height: bottom - top });
        let parameters =
            DrawParameters { blend: blend(One, OneMinusSourceAlpha), scissor, ..DrawParameters::default() };
        let program = gpu.programs.get(&gpu.gl, Variant::new(Shader::Overlay))?;
        canvas.draw(&vertices, &indices, &program.program, &Joined(&[&uniforms], &[]), &parameters).or_driver()
    }
}
