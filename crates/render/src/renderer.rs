//! The renderer.

use std::rc::Rc;

use glium::backend::Context;
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::RawImage2d;
use glium::uniforms::MagnifySamplerFilter;
use glium::{BlitMask, CapabilitiesSource, Surface};
use upland_mesh::{Channels, Image};
use upland_scene::{Camera, CustomMaterial, Frame};

use crate::error::OrDriver;
use crate::gl::hardware::Hardware;
use crate::gl::rasteriser::Rasteriser;
use crate::gl::target::Target;
use crate::gl::{Gpu, context, headless};
use crate::passes::{self, Passes};
use crate::software::{self, Software};
use crate::{Error, GlContext, Overlay, Settings, Statistics, materials};

/// Pixels a side, whatever the driver allows: a larger picture takes gigabytes.
const MAX_SIDE: u32 = 8192;

/// Draws frames into a picture of its own, which can be read back or shown in a window.
pub struct Renderer {
    gpu: Gpu,
    target: Target,
    passes: Passes,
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
        let suits_software = software::is_software(gl.get_opengl_renderer_string()) && !is_gpu_path_forced();
        let settings = Settings { suits_software, ..Settings::default() };
        Ok(Self {
            target: Target::new(&gl, [1, 1], 1)?,
            gpu: Gpu::new(gl, settings, rasteriser(settings)),
            passes: Passes::default(),
            last_camera: Camera::default(),
        })
    }

    /// The driver's name for the device.
    pub fn device(&self) -> &str {
        self.gpu.gl.get_opengl_renderer_string()
    }

    /// Whether the device is the CPU.
    pub fn is_software(&self) -> bool {
        software::is_software(self.device())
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
        settings.suits_software &= !is_gpu_path_forced();
        if settings.samples != self.gpu.settings.samples {
            self.target = Target::new(&self.gpu.gl, self.size(), settings.samples)?;
        }
        if settings.suits_software != self.gpu.settings.suits_software {
            self.gpu = Gpu::new(Rc::clone(&self.gpu.gl), settings, rasteriser(settings));
        }
        self.gpu.settings = settings;
        Ok(())
    }

    /// Draws a frame, which should have been made for this [size](Self::size).
    ///
    /// # Errors
    ///
    /// If a game's own material has a mistake in it, or the driver fails.
    pub fn draw(&mut self, frame: &Frame) -> Result<Statistics, Error> {
        self.last_camera = frame.camera();
        let statistics = self.passes.draw(&self.gpu, frame, &self.target);
        self.gpu.end_frame();
        statistics
    }

    /// Compiles a game's own material without drawing it, so that a mistake cannot spoil a frame.
    ///
    /// # Errors
    ///
    /// [`Error::Material`], with the line of the first mistake.
    pub fn check_material(&self, material: &CustomMaterial) -> Result<(), Error> {
        materials::standard::check(&self.gpu, material)
    }

    /// Draws over the picture.
    pub fn draw_overlay(&mut self, overlay: &Overlay) -> Result<(), Error> {
        overlay.draw(&self.gpu, &mut self.target.resolved(&self.gpu.gl)?)
    }

    /// Shows the picture in the context's window.
    pub fn present(&mut self) -> Result<(), Error> {
        self.present_under(&[])
    }

    /// Stretches the picture over the context's window, and shows it with overlays that are in the window's own
    /// pixels. So an interface stays sharp over a small picture.
    pub fn present_under(&mut self, overlays: &[Overlay]) -> Result<(), Error> {
        self.gpu.rasteriser.before_wait(&self.gpu.gl);
        let picture = self.target.resolved(&self.gpu.gl)?;
        let size = self.gpu.gl.get_framebuffer_dimensions();
        let mut window = glium::Frame::new(Rc::clone(&self.gpu.gl), size);
        let is_stretched = picture.get_dimensions() != size;
        picture.fill(&window, if is_stretched { MagnifySamplerFilter::Linear } else { MagnifySamplerFilter::Nearest });
        let drawn = overlays.iter().try_for_each(|overlay| overlay.draw(&self.gpu, &mut window));
        // glium panics if a frame is dropped unfinished.
        window.finish().or_driver().and(drawn)
    }

    /// Waits until the device has drawn everything.
    pub fn finish(&self) {
        self.gpu.rasteriser.before_wait(&self.gpu.gl);
        self.gpu.gl.finish();
    }

    /// The picture, opaque.
    pub fn read_picture(&self) -> Result<Image, Error> {
        let raw: RawImage2d<u8> = self.target.color.read();
        let rows = raw.data.as_chunks::<4>().0.chunks(raw.width as usize).rev();
        let pixels = rows.flatten().map(|&[red, green, blue, _]| [red, green, blue, 255]).collect();
        Ok(Image::new(raw.width, raw.height, pixels).or_driver()?.with_channels(Channels::Rgb))
    }

    /// Each pixel's metres along the view axis, top row first; infinite where nothing was drawn.
    ///
    /// With several [samples](Settings::samples) it is the depth of one of them, a little off the pixel's middle.
    pub fn read_depth(&self) -> Result<Vec<f32>, Error> {
        passes::depth::read(&self.gpu, &self.target, self.last_camera)
    }
}

fn is_gpu_path_forced() -> bool {
    std::env::var_os("UPLAND_GPU_PATH").is_some_and(|value| !value.is_empty() && value != "0")
}

fn rasteriser(settings: Settings) -> Box<dyn Rasteriser> {
    if settings.suits_software { Box::new(Software::default()) } else { Box::new(Hardware) }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Renderer").field("device", &self.device()).field("size", &self.size()).finish_non_exhaustive()
    }
}
