//! Shader programs, each compiled for just the features that it needs: a software rasteriser pays
//! even for branches that are not taken.

use std::cell::{Cell, RefCell};
use std::fmt::Write;
use std::rc::Rc;

use glium::backend::Context;
use glium::program::ProgramCreationInput;
use rustc_hash::FxHashMap;

use crate::Error;
use crate::atlas::Atlas;
use crate::error::OrDriver;
use crate::relay::relayed;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Mesh,
    Terrain,
    Ground,
    Sky,
    Depth,
    Overlay,
}

macro_rules! features {
    ($($name:ident)*) => {
        /// Each is defined in the shaders under its own name.
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum Feature { $($name),* }

        const FEATURES: &[Feature] = &[$(Feature::$name),*];
    };
}

features! {
    Lit Daylit Flat CutOut Tinted Moved LinearFog ExponentialFog
    Textured TextureColor TextureAlpha Replace Decal Blend Add
    Atlas Blends Repeats LevelPerTree NoiseAtlas Sunlit
    Instanced BareCutOut Dot Dissolve Shadowed Water Layered Detailed Dense Mixed
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(crate) shader: Shader,
    features: u32,
    /// Directional lights, and all that are not ambient.
    pub(crate) lights: [u8; 2],
    /// Compiled in, where that is worth a program for each size of texture.
    pub(crate) atlas: Option<Atlas>,
}

impl Variant {
    pub(crate) fn new(shader: Shader) -> Self {
        Self { shader, features: 0, lights: [0; 2], atlas: None }
    }

    pub(crate) fn with(self, feature: Feature, is_on: bool) -> Self {
        Self { features: self.features | u32::from(is_on) << feature as u32, ..self }
    }

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.features >> feature as u32 & 1 == 1
    }

    fn sources(self) -> [String; 2] {
        const SHARED: &str = concat!(
            include_str!("../shaders/atlas.glsl"),
            include_str!("../shaders/lights.glsl"),
            include_str!("../shaders/daylight.glsl")
        );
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
        let mut head = format!("#define Suns {suns}\n#define Lights {lights}\n");
        if let Some(atlas) = self.atlas {
            let terms: Vec<_> = atlas.matrix().as_flattened().iter().map(|term| format!("{term:e}")).collect();
            head += &format!("#define KNOWN_ATLAS mat3({})\n", terms.join(", "));
        }
        for &feature in FEATURES {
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

pub(crate) struct Programs {
    compiled: RefCell<FxHashMap<Variant, Rc<Program>>>,
    relays: bool,
}

impl Programs {
    /// Whether uniforms are to be [relayed](crate::relay).
    pub(crate) fn new(relays: bool) -> Self {
        Self { compiled: RefCell::default(), relays }
    }

    pub(crate) fn get(&self, gl: &Rc<Context>, variant: Variant) -> Result<Rc<Program>, Error> {
        if let Some(program) = self.compiled.borrow().get(&variant) {
            return Ok(Rc::clone(program));
        }
        let sources = variant.sources();
        // Many lights need more inputs than a driver allows.
        let relaying = self.relays.then(|| compile(gl, variant, relayed(&sources)).ok()).flatten();
        let program = relaying.map_or_else(|| compile(gl, variant, sources), Ok)?;
        let program = Rc::new(Program { program, pass: Cell::new(0) });
        self.compiled.borrow_mut().insert(variant, Rc::clone(&program));
        Ok(program)
    }
}

fn compile(gl: &Rc<Context>, variant: Variant, sources: [String; 2]) -> Result<glium::Program, Error> {
    let [vertex, fragment] = sources.map(|source| format!("#version 330 core\n{source}"));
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
    glium::Program::new(gl, input).or_driver()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shaders_are_ascii_since_some_drivers_refuse_anything_else_even_in_comments() {
        for shader in [Shader::Mesh, Shader::Terrain, Shader::Ground, Shader::Sky, Shader::Depth, Shader::Overlay] {
            assert!(Variant::new(shader).sources().concat().is_ascii(), "{shader:?}");
        }
    }
}
