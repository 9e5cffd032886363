//! OpenGL, as the rest of the renderer sees it: a context, programs joined from [parts](Part), and the GPU's copies of
//! meshes and images.

pub(crate) mod buffers;
pub(crate) mod context;
mod copies;
pub(crate) mod hardware;
pub(crate) mod headless;
pub(crate) mod part;
pub(crate) mod programs;
pub(crate) mod rasteriser;
pub(crate) mod target;
pub(crate) mod textures;

use std::cell::Cell;
use std::rc::Rc;

use glium::backend::Context;
use glium::index::IndicesSource;
use glium::uniforms::{UniformValue, Uniforms};
use glium::vertex::MultiVerticesSource;
use glium::{Api, CapabilitiesSource, DrawParameters, Surface, Version};

use self::buffers::InstanceBuffers;
use self::copies::Copies;
use self::part::{Description, Part, Rate};
use self::programs::Programs;
use self::rasteriser::Rasteriser;
use crate::error::OrDriver;
use crate::{Error, Settings};

/// The context, and what has been made in it.
pub(crate) struct Gpu {
    pub(crate) gl: Rc<Context>,
    pub(crate) settings: Settings,
    pub(crate) rasteriser: Box<dyn Rasteriser>,
    pub(crate) programs: Programs,
    pub(crate) copies: Copies,
    pub(crate) instances: InstanceBuffers,
    /// Whether depth can run from 0 to 1 in clip space. Without that, distant depths are coarser.
    pub(crate) has_clip_control: bool,
    now: Cell<Moment>,
}

/// Which pass and item are being drawn. Uniforms stay set in a program, so it is given only those that are newer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Moment {
    pass: u64,
    item: u64,
}

impl Gpu {
    pub(crate) fn new(gl: Rc<Context>, settings: Settings, rasteriser: Box<dyn Rasteriser>) -> Self {
        let has_clip_control =
            *gl.get_opengl_version() >= Version(Api::Gl, 4, 5) || gl.get_extensions().gl_arb_clip_control;
        Self {
            gl,
            settings,
            rasteriser,
            programs: Programs::default(),
            copies: Copies::default(),
            instances: InstanceBuffers::default(),
            has_clip_control,
            now: Cell::default(),
        }
    }

    /// Marks every uniform as stale.
    pub(crate) fn begin_pass(&self) {
        self.now.update(|now| Moment { pass: now.pass + 1, ..now });
    }

    /// Marks all but the pass's uniforms as stale.
    pub(crate) fn begin_item(&self) {
        self.now.update(|now| Moment { item: now.item + 1, ..now });
    }

    /// One draw call, with the program that `parts` make.
    pub(crate) fn draw<'a>(
        &self,
        canvas: &mut impl Surface,
        vertices: impl MultiVerticesSource<'a>,
        indices: impl Into<IndicesSource<'a>>,
        parts: &dyn Part,
        parameters: &DrawParameters,
    ) -> Result<(), Error> {
        let program = self.programs.get(self, parts)?;
        let now = self.now.get();
        let stale = match program.last_used.replace(now) {
            then if then.pass != now.pass => Rate::PerPass,
            then if then.item != now.item => Rate::PerItem,
            _ => Rate::PerDraw,
        };
        canvas.draw(vertices, indices, &program.program, &StaleUniforms { parts, stale }, parameters).or_driver()
    }

    /// Frees what is no longer needed.
    pub(crate) fn end_frame(&mut self) {
        self.copies.sweep();
        self.instances.sweep();
    }
}

struct StaleUniforms<'a> {
    parts: &'a dyn Part,
    stale: Rate,
}

impl Uniforms for StaleUniforms<'_> {
    fn visit_values<'a, F: FnMut(&str, UniformValue<'a>)>(&'a self, mut visit: F) {
        self.parts.describe(&mut Description::Uniforms { stale: self.stale, visit: &mut visit });
    }
}
