//! Uniforms that reach a fragment shader by way of its vertex shader.
//!
//! llvmpipe gathers each component of a fragment shader's uniforms anew for every eight pixels, at
//! about eight cycles each. A flat input costs one. The linker drops those that are not used.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::gl::programs::Stages;

const FLOAT_TYPES: [&str; 6] = ["float", "vec2", "vec3", "vec4", "mat3", "mat4"];

/// The type and names on a line such as `uniform vec3 u_a, u_b;`, if they hold floats and are the engine's own.
fn declared(line: &str) -> Option<impl Iterator<Item = (&str, &str)>> {
    let (kind, names) = line.trim_start().strip_prefix("uniform ")?.split_once(';')?.0.split_once(' ')?;
    let is_relayed = FLOAT_TYPES.contains(&kind) && names.starts_with("u_") && !names.contains('[');
    is_relayed.then(|| names.split(", ").map(move |name| (kind, name)))
}

/// With those lines left blank, so that the others keep their numbers.
fn without_declarations(text: &str) -> String {
    text.lines().flat_map(|line| [if declared(line).is_some() { "" } else { line }, "\n"]).collect()
}

pub(super) fn relayed(Stages { vertex, fragment }: &Stages) -> Stages {
    let uniforms: BTreeSet<_> = vertex.lines().filter_map(declared).flatten().collect();
    let [mut outputs, mut copies, mut inputs] = [const { String::new() }; 3];
    // Writing to a string cannot fail.
    for (kind, name) in uniforms {
        _ = writeln!(outputs, "uniform {kind} {name};\nflat out {kind} relayed_{name};");
        // Mesa would turn a plain copy back into a uniform.
        _ = writeln!(copies, "relayed_{name} = {name} * u_one;");
        _ = writeln!(inputs, "flat in {kind} relayed_{name};\n#define {name} relayed_{name}");
    }
    let own_vertex = without_declarations(vertex);
    Stages {
        vertex: format!(
            "uniform float u_one = 1.0;\n{outputs}#define main own_main\n{own_vertex}#undef main\n\
             void main() {{\n{copies}own_main();\n}}"
        ),
        fragment: format!("{inputs}{}", without_declarations(fragment)),
    }
}
