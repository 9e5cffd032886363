//! Uniforms that reach a fragment shader by way of its vertex shader.
//!
//! llvmpipe gathers each component of a fragment shader's uniforms anew for every eight pixels, at
//! about eight cycles each. A flat input costs one. The linker drops those that are not used.

use std::collections::BTreeSet;
use std::fmt::Write;

const FLOAT_TYPES: [&str; 6] = ["float", "vec2", "vec3", "vec4", "mat3", "mat4"];

/// The type and names on a line such as `uniform vec3 a, b;`, if they hold floats.
fn declared(line: &str) -> Option<impl Iterator<Item = (&str, &str)>> {
    let (kind, names) = line.strip_prefix("uniform ")?.split_once(';')?.0.split_once(' ')?;
    FLOAT_TYPES.contains(&kind).then(|| names.split(", ").map(move |name| (kind, name)))
}

/// The vertex and fragment sources, after their `#version` line, rewritten to relay.
pub(crate) fn relayed(sources: &[String; 2]) -> [String; 2] {
    let [own, passed]: [BTreeSet<_>; 2] =
        sources.each_ref().map(|source| source.lines().filter_map(declared).flatten().collect());
    let [vertex, fragment] = sources
        .each_ref()
        .map(|source| source.lines().filter(|line| declared(line).is_none()).collect::<Vec<_>>().join("\n"));
    let [mut outputs, mut copies, mut inputs] = [const { String::new() }; 3];
    // Writing to a string cannot fail.
    for (kind, name) in own.union(&passed) {
        _ = writeln!(outputs, "uniform {kind} {name};");
    }
    for (kind, name) in &passed {
        _ = writeln!(outputs, "flat out {kind} relayed_{name};");
        // Mesa would turn a plain copy back into a uniform.
        _ = writeln!(copies, "relayed_{name} = {name} * u_one;");
        _ = writeln!(inputs, "flat in {kind} relayed_{name};\n#define {name} relayed_{name}");
    }
    let vertex = vertex.replacen("void main() {", &format!("void main() {{\n{copies}"), 1);
    [format!("uniform float u_one = 1.0;\n{outputs}{vertex}"), format!("{inputs}{fragment}")]
}
