//! A game's own surface function and its parameters, as a part of the [standard](super::standard) material.

use std::fmt::Write;

use nalgebra::Vector3;
use upland_scene::{CustomMaterial, Frame, Parameter};

use crate::Error;
use crate::gl::Gpu;
use crate::gl::part::{Description, Part, Rate, Uniform, part};
use crate::gl::textures::{Levels, Sampler};
use crate::lighting::daylight;
use crate::passes::view::eye_of;

/// Added to the numbers of the game's lines, which tells them from the engine's in a driver's log.
const LINE_OFFSET: usize = 100_000;

/// OpenGL 3.3 has 16 units, of which the engine may need 7.
const MAX_TEXTURES: usize = 8;

part! {
    struct Call {
        code: "
            uniform vec3 u_eye_in_world;
            uniform float u_clock;

            #ifdef FRAGMENT
            void surface(inout Surface s);

            void customise(inout Surface s) {
                s.position += u_eye_in_world;
                s.seconds = u_clock;
                surface(s);
                s.normal = normalize(s.normal);
                s.color = max(s.color, 0.0);
                s.emissive = max(s.emissive, 0.0);
                s.metallic = clamp(s.metallic, 0.0, 1.0);
            }
            #endif
        ",
        features {}
        uniforms PerPass {
            eye_in_world: Vector3<f32>,
            clock: f32,
        }
    }
}

pub(super) struct CustomPart<'a> {
    material: &'a CustomMaterial,
    call: Call,
    /// One for each texture among the parameters.
    samplers: Vec<Sampler>,
}

impl<'a> CustomPart<'a> {
    pub(super) fn new(gpu: &Gpu, material: &'a CustomMaterial, frame: Option<&Frame>) -> Result<Self, Error> {
        let mistake = |message| Error::Material { name: material.name().into(), line: None, message };
        let mut samplers = Vec::new();
        for (name, parameter) in material.parameters() {
            if !is_free_name(name) {
                return Err(mistake(format!(
                    "a parameter cannot be named {name:?}: use letters, digits and single underscores, and start \
                     with a letter but not with u_, v_, o_ or gl_"
                )));
            }
            if let Parameter::Sampler2D(texture) = parameter {
                let copy = gpu.texture(&texture.image, Levels::Opaque)?;
                samplers.push(gpu.filtered(copy, texture.filter, texture.mipmaps, texture.wrap));
            }
        }
        if samplers.len() > MAX_TEXTURES {
            return Err(mistake(format!("it has {} textures, and the most is {MAX_TEXTURES}", samplers.len())));
        }
        let call = Call {
            eye_in_world: frame.map_or(Vector3::zeros(), |frame| eye_of(frame).coords.cast()),
            clock: frame.and_then(|frame| frame.scene().daylight.as_ref()).map_or(0.0, daylight::seconds),
        };
        Ok(Self { material, call, samplers })
    }

    /// Lays a driver's refusal at the material's door.
    pub(super) fn blame(&self, error: Error) -> Error {
        let Error::Driver(log) = error else { return error };
        let (line, message) = first_mistake(&log);
        let last_line = self.material.code().lines().count().max(1);
        Error::Material { name: self.material.name().into(), line: line.map(|line| line.min(last_line)), message }
    }

    /// It goes last, so that nothing in it can change the engine's code.
    fn source(&self) -> String {
        let mut source = String::new();
        // Writing to a string cannot fail.
        for (name, parameter) in self.material.parameters() {
            _ = writeln!(source, "uniform {} {name};", type_name(parameter));
        }
        _ = writeln!(source, "#line {}", LINE_OFFSET + 1);
        // Some drivers take nothing but ASCII, even in comments.
        source.extend(self.material.code().chars().map(|c| if c.is_ascii() && c != '\0' { c } else { ' ' }));
        source
    }
}

impl Part for CustomPart<'_> {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        self.call.describe(to);
        match to {
            Description::Key(key) => {
                key.extend(self.material.code_hash().to_le_bytes());
                for (name, parameter) in self.material.parameters() {
                    key.extend([type_name(parameter), " ", name, ";"].into_iter().flat_map(str::bytes));
                }
            }
            Description::Source(source) => source.fragment_tail = self.source(),
            Description::Uniforms { .. } => {
                let mut samplers = self.samplers.iter();
                for (name, parameter) in self.material.parameters() {
                    let value: Option<&dyn Uniform> = match parameter {
                        Parameter::Float(value) => Some(value),
                        Parameter::Vec2(value) => Some(value),
                        Parameter::Vec3(value) => Some(value),
                        Parameter::Vec4(value) => Some(value),
                        _ => samplers.next().map(|sampler| sampler as _),
                    };
                    value.into_iter().for_each(|value| value.give(name, Rate::PerItem, to));
                }
            }
        }
    }
}

fn type_name(parameter: &Parameter) -> &'static str {
    match parameter {
        Parameter::Float(_) => "float",
        Parameter::Vec2(_) => "vec2",
        Parameter::Vec3(_) => "vec3",
        Parameter::Vec4(_) => "vec4",
        _ => "sampler2D",
    }
}

/// Whether it is a name in GLSL, and not of a kind that OpenGL or the engine uses.
fn is_free_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.contains("__")
        && !["u_", "v_", "o_", "gl_"].iter().any(|prefix| name.starts_with(prefix))
}

/// The first error in a log, and its line if that is one of the game's. Each driver has its own way to give it.
fn first_mistake(log: &str) -> (Option<usize>, String) {
    let own_line = |entry: &str| {
        let digits = entry.split(|c: char| !c.is_ascii_digit());
        digits.filter_map(|digits| digits.parse::<usize>().ok()).find(|&number| number > LINE_OFFSET)
    };
    let mut errors = log.lines().filter(|entry| !entry.to_lowercase().contains("warning"));
    let Some((entry, number)) = errors.find_map(|entry| Some((entry, own_line(entry)?))) else {
        return (None, log.trim().into());
    };
    let after_number = entry.split_once(&number.to_string()).map_or(entry, |(_, after)| after);
    let message = after_number.split_once(':').map_or(after_number, |(_, message)| message).trim();
    (Some(number - LINE_OFFSET), message.trim_start_matches("error: ").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_found_in_each_drivers_log() {
        for (log, message) in [
            ("0:100002(3): warning: unused\n0:100007(12): error: `tnit' undeclared", "`tnit' undeclared"),
            ("0(100007) : error C1008: undefined variable", "error C1008: undefined variable"),
            ("ERROR: 0:100007: Use of undeclared identifier", "Use of undeclared identifier"),
        ] {
            assert_eq!(first_mistake(log), (Some(7), message.into()));
        }
        assert_eq!(first_mistake("0:412(1): error: ours\n"), (None, "0:412(1): error: ours".into()));
    }
}
