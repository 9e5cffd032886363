//! The renderer.

use std::rc::Rc;
use std::sync::Arc;

use glium::backend::Context;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use glium::uniforms::{MagnifySamplerFilter, UniformValue};
use glium::{Api, BlitMask, CapabilitiesSource, DrawParameters, Surface, Version};
use upland_mesh::{Channels, Image, Wrap};
use upland_scene::{Camera, Filter, Frame};

use crate::error::OrDriver;
use crate::material::sampler;
use crate::outdoors::{Noise, Outdoors, SCREEN};
use crate::pass::{Gpu, Joined, Pass, projection};
use crate::programs::{Programs, Shader, Variant};
use crate::shadows::Shadows;
use crate::target::Target;
use crate::{Error, GlContext, Overlay, context, flush, headless};

/// Pixels a side, whatever the driver allows: a larger picture takes gigabytes.
const MAX_SIDE: u32 = 8192;

/// The most frames between searches for GPU copies that are no longer needed.
const SWEEP_INTERVAL: u64 = 16;

/// What to spend on the picture. The default suits a software rasteriser.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Samples to a pixel, for smooth edges.
    pub samples: u32,
    /// Anisotropic filtering of trilinear textures; 1 is none.
    pub anisotropy: u16,
    /// Whether to work as a software rasteriser likes: with mipmaps blended and terrain lit ahead of
    /// time, uniforms passed through vertices, and work handed over early.
    /// The picture is all but the same. A GPU gains nothing.
    pub suits_software: bool,
    /// Pixels along the shadow map.
    pub shadow_pixels: u32,
    /// Metres within which ground layers show their textures and take shadows.
    pub detail_range: f32,
    /// Whether only the edges of triangles are drawn.
    pub wireframe: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            samples: 1,
            anisotropy: 1,
            suits_software: true,
            shadow_pixels: 1024,
            detail_range: 60.0,
            wireframe: false,
        }
    }
}

/// What a frame took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Sent to the driver. A tree drawn as a dot counts as one.
    pub triangles: usize,
    /// Made to the driver.
    pub draw_calls: usize,
}

/// Draws frames into a picture of its own, which can be read back or shown in a window.
pub struct Renderer {
    gpu: Gpu,
    target: Target,
    shadows: Shadows,
    even_grey: Arc<Image>,
    frames: u64,
    last_camera: Camera,
}

impl Renderer {
    /// With no display, through EGL. The picture starts as one pixel.
    ///
    /// # Errors
    ///
    /// If there is no EGL device with OpenGL 3.3.
    pub fn headless() -> Result<Self, Error> {
        Self::with_context(headless::open()?)
    }

    /// In a core-profile context of OpenGL 3.3 or later. The picture starts as one pixel.
    pub fn new(context: impl GlContext + 'static) -> Result<Self, Error> {
        Self::with_context(context::open(context)?)
    }

    fn with_context(gl: Rc<Context>) -> Result<Self, Error> {
        let has_clip_control =
            *gl.get_opengl_version() >= Version(Api::Gl, 4, 5) || gl.get_extensions().gl_arb_clip_control;
        let (resources, flusher, settings, shadows, last_camera): (_, _, Settings, _, _) = Default::default();
        let programs = Programs::new(settings.suits_software);
        let (target, even_grey) = (Target::new(&gl, [1, 1], 1)?, Arc::new(Image::from_fn(1, 1, |_, _| [128; 4])));
        Ok(Self {
            gpu: Gpu { gl, programs, resources, flusher, settings, has_clip_control },
            target,
            shadows,
            even_grey,
            frames: 0,
            last_camera,
        })
    }

    /// The driver's name for the device.
    pub fn device(&self) -> &str {
        self.gpu.gl.get_opengl_renderer_string()
    }

    /// Whether the device is the CPU.
    pub fn is_software(&self) -> bool {
        ["llvmpipe", "softpipe", "SwiftShader", "Basic Render", "Software"]
            .iter()
            .any(|name| self.device().contains(name))
    }

    /// Lends the context and the picture, for drawing of your own after [`draw`](Self::draw). It ties
    /// your code to this version of [`glium`]. Depth is reversed: nearer is more.
    pub fn with_glium<T>(&mut self, draw: impl FnOnce(&Rc<Context>, &mut SimpleFrameBuffer) -> T) -> Result<T, Error> {
        self.target.resolve(&self.gpu.gl, BlitMask::depth())?;
        Ok(draw(&self.gpu.gl, &mut self.target.resolved(&self.gpu.gl)?))
    }

    /// The most pixels that the picture can have along a side: 8192, or the driver's limit.
    pub fn max_side(&self) -> u32 {
        MAX_SIDE.min(self.gpu.gl.get_capabilities().max_texture_size as u32)
    }

    /// The picture's `[width, height]` in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.target.size()
    }

    /// Changes the picture's size.
    ///
    /// # Errors
    ///
    /// If a side is 0 or over [`max_side`](Self::max_side), or the driver has no room.
    pub fn resize(&mut self, [width, height]: [u32; 2]) -> Result<(), Error> {
        let limit = self.max_side();
        if width.min(height) == 0 || width.max(height) > limit {
            return Err(Error::Size { width, height, limit });
        }
        if [width, height] != self.size() {
            self.target = Target::new(&self.gpu.gl, [width, height], self.gpu.settings.samples)?;
        }
        Ok(())
    }

    /// What it spends on the picture.
    pub fn settings(&self) -> Settings {
        self.gpu.settings
    }

    /// Changes that. Samples are kept within 1 to 4, which every driver allows.
    pub fn set_settings(&mut self, mut settings: Settings) -> Result<(), Error> {
        settings.samples = settings.samples.clamp(1, 4);
        if settings.samples != self.gpu.settings.samples {
            self.target = Target::new(&self.gpu.gl, self.size(), settings.samples)?;
        }
        if settings.suits_software != self.gpu.settings.suits_software {
            self.gpu.programs = Programs::new(settings.suits_software);
        }
        self.gpu.settings = settings;
        Ok(())
    }

    /// Draws a frame, which should have been made for this [size](Self::size).
    pub fn draw(&mut self, frame: &Frame) -> Result<Statistics, Error> {
        (self.frames, self.last_camera) = (self.frames + 1, frame.camera());
        let statistics = self.draw_passes(frame);
        if self.frames.is_multiple_of(SWEEP_INTERVAL) || self.gpu.resources.has_grown() {
            self.gpu.resources.sweep();
        }
        statistics
    }

    fn draw_passes(&mut self, frame: &Frame) -> Result<Statistics, Error> {
        let (gpu, daylight, sun) = (&self.gpu, frame.scene().daylight.as_ref(), frame.shadows());
        let statistics = sun.map(|sun| self.shadows.update(gpu, sun, 2 * self.frames)).transpose()?;
        let noise = daylight.map(|daylight| Noise::new(gpu, daylight.noise.as_ref().unwrap_or(&self.even_grey)));
        let (noise, (eye, _)) = (noise.transpose()?, projection(frame, 1.0));
        let shadows = self.shadows.map.as_ref().zip(sun).map(|(map, sun)| {
            let (sun_eye, to_clip) = projection(&sun, 1.0);
            (map, to_clip.prepend_translation(&(eye - sun_eye)))
        });
        let outdoors =
            daylight.zip(noise.as_ref()).map(|(daylight, noise)| Outdoors::new(daylight, eye, noise, shadows));

        let (mut canvas, [red, green, blue]) = (self.target.canvas(&gpu.gl)?, frame.scene().background);
        // glium's "sRGB" clear is the one that stores the colour as given.
        canvas.clear(None, outdoors.is_none().then_some((red, green, blue, 1.0)), true, Some(0.0), None);
        let mut pass = Pass::new(gpu, *frame, canvas, 2 * self.frames + 1);
        (pass.outdoors, pass.statistics) = (outdoors.as_ref(), statistics.unwrap_or_default());
        pass.draw_items()?;
        self.target.resolve(&gpu.gl, BlitMask::color())?;
        Ok(pass.statistics)
    }

    /// Draws over the picture.
    pub fn draw_overlay(&mut self, overlay: &Overlay) -> Result<(), Error> {
        overlay.draw(&self.gpu, &mut self.target.resolved(&self.gpu.gl)?)
    }

    /// Shows the picture in the context's window.
    pub fn present(&mut self) -> Result<(), Error> {
        self.hand_over();
        let picture = self.target.resolved(&self.gpu.gl)?;
        let window = glium::Frame::new(Rc::clone(&self.gpu.gl), self.gpu.gl.get_framebuffer_dimensions());
        picture.fill(&window, MagnifySamplerFilter::Nearest);
        window.finish().or_driver()
    }

    /// Waits until the device has drawn everything.
    pub fn finish(&self) {
        self.hand_over();
        self.gpu.gl.finish();
    }

    /// Readies a software rasteriser to be waited for.
    fn hand_over(&self) {
        if self.is_software() {
            self.gpu.flush();
            flush::spread_threads();
        }
    }

    /// The picture, opaque.
    pub fn read_picture(&self) -> Result<Image, Error> {
        let raw: RawImage2d<u8> = self.target.color.read();
        let rows = raw.data.as_chunks::<4>().0.chunks(raw.width as usize).rev();
        let pixels = rows.flatten().map(|&[red, green, blue, _]| [red, green, blue, 255]).collect();
        Ok(Image::new(raw.width, raw.height, pixels).or_driver()?.with_channels(Channels::Rgb))
    }

    /// Each pixel's metres along the view axis, top row first; infinite where nothing was drawn.
    pub fn read_depth(&self) -> Result<Vec<f32>, Error> {
        let (gl, [width, height]) = (&self.gpu.gl, self.size());
        self.target.resolve(gl, BlitMask::depth())?;
        // glium cannot read a depth buffer, so each float's four bytes are drawn as a colour.
        let bytes =
            Texture2d::empty_with_format(gl, UncompressedFloatFormat::U8U8U8U8, MipmapsOption::NoMipmap, width, height)
                .or_driver()?;
        let uniforms = [(
            "u_depth",
            UniformValue::DepthTexture2d(&self.target.depth, Some(sampler(Filter::Nearest, None, [Wrap::Clamp; 2]))),
        )];
        let program = self.gpu.programs.get(gl, Variant::new(Shader::Depth))?;
        let parameters = DrawParameters { dithering: false, ..DrawParameters::default() };
        let mut canvas = SimpleFrameBuffer::new(gl, &bytes).or_driver()?;
        canvas.draw(SCREEN.0, SCREEN.1, &program.program, &Joined(&[&uniforms], &[]), &parameters).or_driver()?;
        let (raw, clip): (RawImage2d<u8>, _) = (bytes.read(), self.last_camera.to_clip(1.0));
        let metres = |&bytes: &[u8; 4]| match f64::from(f32::from_le_bytes(bytes)) {
            0.0 => f32::INFINITY,
            depth => ((clip.m34 - depth * clip.m44) / (clip.m33 - depth * clip.m43)) as f32,
        };
        Ok(raw.data.as_chunks::<4>().0.chunks(width as usize).rev().flatten().map(metres).collect())
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("device", &self.device()).field("size", &self.size()).finish_non_exhaustive()
    }
}
