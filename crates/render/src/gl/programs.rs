//! Shader programs, each compiled when first needed, for just the features in use.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glium::backend::Context;
use glium::program::ProgramCreationInput;
use rustc_hash::FxHashMap;

use super::part::{Description, Part, Source};
use super::{Gpu, Moment};
use crate::Error;
use crate::error::OrDriver;

pub(crate) struct Program {
    pub(super) program: glium::Program,
    pub(super) last_used: Cell<Moment>,
}

#[derive(Default)]
pub(crate) struct Programs {
    compiled: RefCell<FxHashMap<Box<[u8]>, Rc<Program>>>,
    /// Kept, so that finding a program allocates nothing.
    key: RefCell<Vec<u8>>,
}

impl Programs {
    pub(crate) fn get(&self, gpu: &Gpu, parts: &dyn Part) -> Result<Rc<Program>, Error> {
        let mut key = self.key.borrow_mut();
        key.clear();
        parts.describe(&mut Description::Key(&mut key));
        if let Some(program) = self.compiled.borrow().get(&key[..]) {
            return Ok(Rc::clone(program));
        }
        let mut source = Source::default();
        parts.describe(&mut Description::Source(&mut source));
        let program = gpu.rasteriser.compile(&gpu.gl, &Stages::of(&source))?;
        let program = Rc::new(Program { program, last_used: Cell::default() });
        self.compiled.borrow_mut().insert(key[..].into(), Rc::clone(&program));
        Ok(program)
    }
}

/// The text of each stage, after its `#version` line.
pub(crate) struct Stages {
    pub(crate) vertex: String,
    pub(crate) fragment: String,
}

impl Stages {
    fn of(Source { defines, code, fragment_tail }: &Source) -> Self {
        Self {
            vertex: format!("#define VERTEX\n#define VARYING out\n{defines}{code}"),
            fragment: format!("#define FRAGMENT\n#define VARYING in\n{defines}{code}{fragment_tail}"),
        }
    }

    pub(crate) fn compile(&self, gl: &Rc<Context>) -> Result<glium::Program, Error> {
        let [vertex, fragment] = [&self.vertex, &self.fragment].map(|text| format!("#version 330 core\n{text}\n"));
        let input = ProgramCreationInput::SourceCode {
            vertex_shader: &vertex,
            tessellation_control_shader: None,
            tessellation_evaluation_shader: None,
            geometry_shader: None,
            fragment_shader: &fragment,
            transform_feedback_varyings: None,
            // Colours are stored as the shaders give them.
            outputs_srgb: true,
            uses_point_size: true,
        };
        glium::Program::new(gl, input).or_driver()
    }
}
