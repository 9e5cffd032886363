//! The parts that shader programs are joined from.
//!
//! A part is a piece of GLSL with a Rust struct for its settings. Its *features* are compiled in, as macros named in
//! capitals, and its *uniforms* are named with `u_` in front. Both stages get the same text, with `VERTEX` or
//! `FRAGMENT` defined.

use std::fmt::Write;

use glium::uniforms::UniformValue;
use nalgebra::{Matrix3, Matrix4, Vector3};

/// A piece of a shader program, or several in a row.
pub(crate) trait Part {
    /// Gives its features, its code and its uniforms.
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>);
}

/// How often a uniform changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(clippy::enum_variant_names, reason = "they are read without the type's name")]
pub(crate) enum Rate {
    PerPass,
    PerItem,
    PerDraw,
}

/// What is being gathered from a program's parts.
pub(crate) enum Description<'to, 'a> {
    /// Bytes that tell one program from another.
    Key(&'to mut Vec<u8>),
    Source(&'to mut Source),
    /// Those that change at least as often as `stale`.
    Uniforms {
        stale: Rate,
        visit: &'to mut dyn FnMut(&str, UniformValue<'a>),
    },
}

/// A program's text.
#[derive(Debug, Default)]
pub(crate) struct Source {
    /// Comes first, so that one part can test another's features.
    pub(crate) defines: String,
    pub(crate) code: String,
    /// Comes last, in the fragment stage alone.
    pub(crate) fragment_tail: String,
}

impl<'a> Description<'_, 'a> {
    /// `name` must belong to this code alone.
    #[inline]
    pub(crate) fn code(&mut self, name: &str, code: &str) {
        match self {
            Self::Key(key) => key.extend(name.bytes().chain([0])),
            Self::Source(source) => source.code += code,
            Self::Uniforms { .. } => {}
        }
    }

    #[inline]
    pub(crate) fn feature(&mut self, name: &str, value: impl Into<u8>) {
        match self {
            Self::Key(key) => key.push(value.into()),
            Self::Source(source) => source.define(&name.to_uppercase(), value.into()),
            Self::Uniforms { .. } => {}
        }
    }

    /// A matrix that is compiled in, as the macro `name`.
    pub(crate) fn constant(&mut self, name: &str, matrix: [[f32; 3]; 3]) {
        match self {
            Self::Key(key) => key.extend(bytemuck::bytes_of(&matrix)),
            Self::Source(source) => {
                let terms: Vec<_> = matrix.as_flattened().iter().map(|term| format!("{term:e}")).collect();
                source.define(name, format_args!("mat3({})", terms.join(", ")));
            }
            Self::Uniforms { .. } => {}
        }
    }

    /// Whether uniforms that change at this rate are asked for.
    #[inline]
    pub(crate) fn wants(&self, rate: Rate) -> bool {
        matches!(self, Self::Uniforms { stale, .. } if rate >= *stale)
    }

    #[inline]
    pub(crate) fn value(&mut self, name: &str, rate: Rate, value: impl FnOnce() -> UniformValue<'a>) {
        if let Self::Uniforms { stale, visit } = self
            && rate >= *stale
        {
            visit(name, value());
        }
    }
}

impl Source {
    fn define(&mut self, name: &str, value: impl std::fmt::Display) {
        // Writing to a string cannot fail.
        _ = writeln!(self.defines, "#define {name} {value}");
    }
}

/// What a part's uniform can hold.
pub(crate) trait Uniform {
    fn give<'a>(&'a self, name: &str, rate: Rate, to: &mut Description<'_, 'a>);
}

macro_rules! plain_uniforms {
    ($($kind:ty => $variant:ident),* $(,)?) => {$(
        impl Uniform for $kind {
            #[inline]
            fn give<'a>(&'a self, name: &str, rate: Rate, to: &mut Description<'_, 'a>) {
                to.value(name, rate, || UniformValue::$variant((*self).into()));
            }
        }
    )*};
}

plain_uniforms! {
    bool => Bool,
    f32 => Float,
    [f32; 2] => Vec2,
    [f32; 3] => Vec3,
    [f32; 4] => Vec4,
    [u32; 2] => UnsignedIntVec2,
    Vector3<f32> => Vec3,
    Matrix3<f32> => Mat3,
    Matrix4<f32> => Mat4,
}

impl<U: Uniform> Uniform for Option<U> {
    fn give<'a>(&'a self, name: &str, rate: Rate, to: &mut Description<'_, 'a>) {
        self.iter().for_each(|uniform| uniform.give(name, rate, to));
    }
}

impl<P: Part> Part for Option<P> {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        self.iter().for_each(|part| part.describe(to));
    }
}

impl<P: Part + ?Sized> Part for Box<P> {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        P::describe(self, to);
    }
}

impl<P: Part> Part for &P {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        P::describe(self, to);
    }
}

impl Part for &[&dyn Part] {
    fn describe<'a>(&'a self, to: &mut Description<'_, 'a>) {
        self.iter().for_each(|part| part.describe(to));
    }
}

/// Declares a struct that is a [`Part`].
macro_rules! part {
    (
        $(#[$about:meta])*
        $visibility:vis struct $name:ident {
            code: $code:expr,
            features { $($(#[$about_feature:meta])* $feature:ident: $feature_type:ty,)* }
            uniforms $rate:ident { $($(#[$about_uniform:meta])* $uniform:ident: $uniform_type:ty,)* }
        }
    ) => {
        $(#[$about])*
        $visibility struct $name {
            $($(#[$about_feature])* $visibility $feature: $feature_type,)*
            $($(#[$about_uniform])* $visibility $uniform: $uniform_type,)*
        }

        impl $crate::gl::part::Part for $name {
            fn describe<'a>(&'a self, to: &mut $crate::gl::part::Description<'_, 'a>) {
                const { assert!($code.is_ascii(), "some drivers take nothing but ASCII, even in comments") };
                to.code(stringify!($name), $code);
                $(to.feature(stringify!($feature), self.$feature);)*
                $($crate::gl::part::Uniform::give(
                    &self.$uniform,
                    concat!("u_", stringify!($uniform)),
                    $crate::gl::part::Rate::$rate,
                    to,
                );)*
            }
        }
    };
}
pub(crate) use part;
