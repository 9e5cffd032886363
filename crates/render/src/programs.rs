//! Shader programs, each compiled for just the features that it needs: a software rasteriser pays
//! even for branches that are not taken.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::rc::Rc;

use glium::backend::Context;
use glium::program::ProgramCreationInput;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::error::OrDriver;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Mesh,
    Terrain,
    Ground,
    Sky,
    Depth,
    Overlay,
}

/// Each is defined in the shaders under its own name.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Feature {
    Lit,
    Daylit,
    Flat,
    CutOut,
    Textured,
    TextureColor,
    TextureAlpha,
    Replace,
    Decal,
    Blend,
    Add,
    LinearFog,
    ExponentialFog,
    Instanced,
    Dot,
    Dissolve,
    Shadowed,
    Caster,
    Water,
    Layered,
    Detailed,
    Tinted,
    Moved,
    Dense,
    Mixed,
    Atlas,
}

const FEATURES: [Feature; 26] = {
    use Feature::*;
    [
        Lit,
        Daylit,
        Flat,
        CutOut,
        Textured,
        TextureColor,
        TextureAlpha,
        Replace,
        Decal,
        Blend,
        Add,
        LinearFog,
        ExponentialFog,
        Instanced,
        Dot,
        Dissolve,
        Shadowed,
        Caster,
        Water,
        Layered,
        Detailed,
        Tinted,
        Moved,
        Dense,
        Mixed,
        Atlas,
    ]
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    shader: Shader,
    features: u32,
    /// Directional lights, and all that are not ambient.
    pub(crate) lights: [u8; 2],
}

impl Variant {
    pub(crate) fn new(shader: Shader) -> Self {
        Self { shader, features: 0, lights: [0; 2] }
    }

    pub(crate) fn with(self, feature: Feature, is_on: bool) -> Self {
        Self { features: self.features | u32::from(is_on) << feature as u32, ..self }
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 == 1
    }

    fn sources(self) -> [String; 2] {
        const SHARED: &str = concat!(include_str!("../shaders/lights.glsl"), include_str!("../shaders/daylight.glsl"));
        const SCREEN: &str = include_str!("../shaders/screen.vert");
        const TERRAIN: &str = include_str!("../shaders/terrain.vert");
        let (vertex, fragment) = match self.shader {
            Shader::Mesh => (include_str!("../shaders/mesh.vert"), include_str!("../shaders/mesh.frag")),
            Shader::Terrain => (TERRAIN, include_str!("../shaders/terrain.frag")),
            Shader::Ground => (TERRAIN, include_str!("../shaders/ground.frag")),
            Shader::Sky => (SCREEN, include_str!("../shaders/sky.frag")),
            Shader::Depth => (SCREEN, include_str!("../shaders/depth.frag")),
            Shader::Overlay => (include_str!("../shaders/overlay.vert"), include_str!("../shaders/overlay.frag")),
        };
        let [suns, lights] = self.lights;
        let mut head = format!("#version 330 core\n#define Suns {suns}\n#define Lights {lights}\n");
        for feature in FEATURES {
            // Writing to a string cannot fail.
            let _ = writeln!(head, "#define {feature:?} {}", u8::from(self.has(feature)));
        }
        [
            format!("{head}{SHARED}{vertex}"),
            format!("{head}{SHARED}{}{fragment}", include_str!("../shaders/surface.glsl")),
        ]
    }
}

pub(crate) struct Program {
    pub(crate) program: glium::Program,
    /// The last pass whose shared uniforms it was given. They stay set between draws.
    pub(crate) pass: Cell<u64>,
}

#[derive(Default)]
pub(crate) struct Programs(RefCell<FxHashMap<Variant, Rc<Program>>>);

impl Programs {
    pub(crate) fn get(&self, gl: &Rc<Context>, variant: Variant) -> Result<Rc<Program>, Error> {
        if let Some(program) = self.0.borrow().get(&variant) {
            return Ok(Rc::clone(program));
        }
        let [vertex, fragment] = variant.sources();
        let input = ProgramCreationInput::SourceCode {
            vertex_shader: &vertex,
            tessellation_control_shader: None,
            tessellation_evaluation_shader: None,
            geometry_shader: None,
            fragment_shader: &fragment,
            transform_feedback_varyings: None,
            // Colours are stored as the shaders give them.
            outputs_srgb: true,
            uses_point_size: variant.has(Feature::Dot),
        };
        let program = Rc::new(Program { program: glium::Program::new(gl, input).or_driver()?, pass: Cell::new(0) });
        self.0.borrow_mut().insert(variant, Rc::clone(&program));
        Ok(program)
    }
}
