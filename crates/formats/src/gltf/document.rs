//! A glTF file's JSON. The `gltf` crate reads most of it. What that crate drops or wrongly refuses is dealt with here
//! first: names, channels with no node, and the extensions that it does not know.

use ::gltf::{Document, Glb, Gltf};
use serde::Deserialize;
use serde_json::{Value, json};

use super::damaged;
use crate::Error;

const WEBP: &str = "EXT_texture_webp";

pub(super) const SUPPORTED: [&str; 7] = [
    "KHR_texture_transform",
    "KHR_materials_unlit",
    "KHR_materials_emissive_strength",
    "KHR_mesh_quantization",
    super::meshopt::NAMES[0],
    super::meshopt::NAMES[1],
    WEBP,
];

pub(super) struct Parsed {
    /// Without its skins and animations.
    pub(super) document: Document,
    pub(super) blob: Option<Vec<u8>>,
    pub(super) rigging: Rigging,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Rigging {
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skins: Vec<Skin>,
    pub(super) animations: Vec<Animation>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) skin: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    /// Blender and three.js put `targetNames` here.
    #[serde(default)]
    pub(super) extras: Value,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<usize>,
    pub(super) inverse_bind_matrices: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Animation {
    pub(super) name: Option<String>,
    pub(super) channels: Vec<Channel>,
    pub(super) samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
pub(super) struct Channel {
    pub(super) sampler: usize,
    pub(super) target: Target,
}

#[derive(Deserialize)]
pub(super) struct Target {
    pub(super) node: Option<usize>,
    pub(super) path: Property,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// An extension's.
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
pub(super) struct Sampler {
    pub(super) input: usize,
    pub(super) output: usize,
    #[serde(default)]
    pub(super) interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    Step,
    #[default]
    Linear,
    CubicSpline,
}

pub(super) fn parse(bytes: &[u8]) -> Result<Parsed, Error> {
    let (text, blob) = if bytes.starts_with(b"glTF") {
        // The parser trusts a GLB's stated length to cover its header.
        if bytes.get(8..12).is_none_or(|length| length[1..] == [0; 3] && length[0] < 20) {
            return Err(damaged("it is too short"));
        }
        let Glb { json, bin, .. } = Glb::from_slice(bytes).map_err(damaged)?;
        (json, bin.map(|bin| bin.into_owned()))
    } else if bytes.starts_with(b"Kaydara FBX") || bytes.starts_with(b"; FBX") {
        return Err(Error::Unsupported {
            what: "an FBX file".into(),
            remedy: "import it into Blender and export it as glTF, or convert it with FBX2glTF",
        });
    } else {
        (bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes).into(), None)
    };
    let mut root: Value = serde_json::from_slice(&text).map_err(damaged)?;
    let required = root["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    required.filter(|name| !SUPPORTED.contains(name)).try_for_each(|name| Err(unsupported(name)))?;
    let rigging = Rigging::deserialize(&root).map_err(damaged)?;
    simplify(&mut root)?;
    let plain = Gltf::from_slice_without_validation(root.to_string().as_bytes()).map_err(damaged)?.document.into_json();
    // Validation itself looks these up unchecked.
    let mut attributes = plain.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|own| own.attributes.values());
    if attributes.any(|at| at.value() >= plain.accessors.len()) {
        return Err(damaged("a mesh names an accessor that is not there"));
    }
    Ok(Parsed { document: Document::from_json(plain).map_err(damaged)?, blob, rigging })
}

fn unsupported(extension: &str) -> Error {
    let remedy = match extension {
        "KHR_draco_mesh_compression" => "decompress it, as with `gltf-transform copy in.glb out.glb`",
        "KHR_texture_basisu" => "convert its textures, as with `gltf-transform ktxdecompress in.glb out.glb`",
        "KHR_materials_pbrSpecularGlossiness" => "convert it, as with `gltf-transform metalrough in.glb out.glb`",
        _ => "import it into Blender, and export it without that",
    };
    Error::Unsupported { what: format!("a model that requires the extension {}", extension.escape_debug()), remedy }
}

/// Leaves what the `gltf` crate takes.
fn simplify(root: &mut Value) -> Result<(), Error> {
    let tables = root.as_object_mut().ok_or_else(|| damaged("it is not a JSON object"))?;
    ["animations", "skins", "extensionsRequired"].into_iter().for_each(|key| drop(tables.remove(key)));
    let mut for_each_in = |list: &str, change: &dyn Fn(&mut serde_json::Map<String, Value>)| {
        let entries = tables.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        entries.filter_map(Value::as_object_mut).for_each(change);
    };
    for_each_in("nodes", &|node| drop(node.remove("skin")));
    for_each_in("scenes", &|scene| _ = scene.entry("nodes").or_insert(json!([])));
    for_each_in("textures", &|texture| {
        if let Some(source) = texture.get("extensions").map(|extensions| extensions[WEBP]["source"].clone()) {
            texture.entry("source").or_insert(source);
        }
    });
    Ok(())
}
