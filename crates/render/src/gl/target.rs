//! The buffers that a picture is drawn into.

use std::rc::Rc;

use glium::backend::Context;
use glium::framebuffer::{DepthRenderBuffer, RenderBuffer, SimpleFrameBuffer};
use glium::texture::MipmapsOption::NoMipmap;
use glium::texture::{DepthFormat, DepthTexture2d, Texture2d, UncompressedFloatFormat};
use glium::uniforms::MagnifySamplerFilter::Nearest;
use glium::{BlitMask, BlitTarget, Rect, Surface};

use crate::Error;
use crate::error::OrDriver;

pub(crate) struct Target {
    pub(crate) color: Rc<Texture2d>,
    pub(crate) depth: Rc<DepthTexture2d>,
    /// Not textures, which glium makes with a function that macOS lacks.
    multisampled: Option<(RenderBuffer, DepthRenderBuffer)>,
}

impl Target {
    /// A driver that cannot take `samples` to a pixel gets one.
    pub(crate) fn new(gl: &Rc<Context>, [width, height]: [u32; 2], samples: u32) -> Result<Self, Error> {
        let (color, depth) = (UncompressedFloatFormat::U8U8U8U8, DepthFormat::F32);
        let multisampled = || {
            let color = RenderBuffer::new_multisample(gl, color, width, height, samples).ok()?;
            let depth = DepthRenderBuffer::new_multisample(gl, depth, width, height, samples).ok()?;
            SimpleFrameBuffer::with_depth_buffer(gl, &color, &depth).ok()?;
            Some((color, depth))
        };
        Ok(Self {
            color: Rc::new(Texture2d::empty_with_format(gl, color, NoMipmap, width, height).or_driver()?),
            depth: Rc::new(DepthTexture2d::empty_with_format(gl, depth, NoMipmap, width, height).or_driver()?),
            multisampled: (samples > 1).then(multisampled).flatten(),
        })
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.color.dimensions().into()
    }

    /// Where the scene is drawn.
    pub(crate) fn canvas(&self, gl: &Rc<Context>) -> Result<SimpleFrameBuffer<'_>, Error> {
        match &self.multisampled {
            Some((color, depth)) => SimpleFrameBuffer::with_depth_buffer(gl, color, depth).or_driver(),
            None => self.resolved(gl),
        }
    }

    /// Where it ends up, with one sample to a pixel.
    pub(crate) fn resolved(&self, gl: &Rc<Context>) -> Result<SimpleFrameBuffer<'_>, Error> {
        SimpleFrameBuffer::with_depth_buffer(gl, &*self.color, &*self.depth).or_driver()
    }

    pub(crate) fn resolve(&self, gl: &Rc<Context>, mask: BlitMask) -> Result<(), Error> {
        if self.multisampled.is_some() {
            let [width, height] = self.size();
            let to = BlitTarget { left: 0, bottom: 0, width: width as i32, height: height as i32 };
            let from = Rect { left: 0, bottom: 0, width, height };
            self.resolved(gl)?.blit_buffers_from_simple_framebuffer(&self.canvas(gl)?, &from, &to, Nearest, mask);
        }
        Ok(())
    }
}

/// A picture that one pass draws and a later one reads. It is kept between frames.
#[derive(Default)]
pub(crate) struct Scratch(Option<Rc<Texture2d>>);

impl Scratch {
    pub(crate) fn sized(
        &mut self,
        gl: &Rc<Context>,
        size: [u32; 2],
        format: UncompressedFloatFormat,
    ) -> Result<Rc<Texture2d>, Error> {
        if let Some(texture) = self.0.as_ref().filter(|texture| texture.dimensions() == size.into()) {
            return Ok(Rc::clone(texture));
        }
        let texture = Texture2d::empty_with_format(gl, format, NoMipmap, size[0], size[1]).or_driver()?;
        Ok(Rc::clone(self.0.insert(Rc::new(texture))))
    }
}
