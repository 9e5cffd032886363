//! A game's own material.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::Texture;

/// A GLSL function that describes a surface, and the parameters that it reads. The engine then lights,
/// shadows and hazes the surface like any other. `docs/materials.md` lists the fields of `Surface`.
///
/// ```
/// use upland_scene::{Appearance, CustomMaterial};
///
/// let code = "void surface(inout Surface s) { s.color = tint * step(0.5, fract(s.local.y * stripes)); }";
/// let material = CustomMaterial::new("stripes", code).with("tint", [1.0, 0.2, 0.1]).with("stripes", 4.0);
/// let appearance = Appearance::custom(material);
/// ```
#[derive(Clone, Debug)]
pub struct CustomMaterial {
    name: Arc<str>,
    code: Arc<str>,
    code_hash: u64,
    parameters: Vec<(String, Parameter)>,
}

/// The value of a [`CustomMaterial`]'s parameter. Each variant is named for its type in GLSL.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Parameter {
    Float(f32),
    Vec2([f32; 2]),
    Vec3([f32; 3]),
    Vec4([f32; 4]),
    Sampler2D(Texture),
}

impl CustomMaterial {
    /// `code` is GLSL 3.30 that defines `void surface(inout Surface s)`. An error in it is reported under `name`.
    pub fn new(name: &str, code: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        code.hash(&mut hasher);
        Self { name: name.into(), code: code.into(), code_hash: hasher.finish(), parameters: Vec::new() }
    }

    /// With a parameter, which the code can use by name without declaring it.
    pub fn with(mut self, name: &str, value: impl Into<Parameter>) -> Self {
        self.set(name, value);
        self
    }

    /// Adds or changes a parameter. A new value of the same type needs no compiling.
    pub fn set(&mut self, name: &str, value: impl Into<Parameter>) {
        match self.parameters.iter_mut().find(|(known, _)| known == name) {
            Some((_, old)) => *old = value.into(),
            None => self.parameters.push((name.into(), value.into())),
        }
    }

    /// What errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its GLSL.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The same for materials with the same code, so that a renderer can share their programs.
    pub fn code_hash(&self) -> u64 {
        self.code_hash
    }

    /// Each parameter's name and value.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &Parameter)> {
        self.parameters.iter().map(|(name, value)| (name.as_str(), value))
    }
}

macro_rules! parameter_from {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Parameter {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        }
    )*};
}

parameter_from!(f32 => Float, [f32; 2] => Vec2, [f32; 3] => Vec3, [f32; 4] => Vec4, Texture => Sampler2D);
