//! Writing models as GLB and meshes as OBJ.

mod rig;

use std::collections::BTreeSet;
use std::io::Write;
use std::sync::Arc;

use ::gltf::texture::{MagFilter, MinFilter, WrappingMode};
use nalgebra::Matrix3;
use serde_json::{Value, json};
use upland_model::{Filter, Geometry, Model, Opacity, Part, Pbr, TextureMap, Wrap};

pub use self::rig::write_rigged_glb;
use crate::srgb::decode_srgb;
use crate::{Error, write_png};

/// glTF's numbers for these, which are OpenGL's.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

/// Writes a mesh with its normals and texture coordinates.
pub fn write_obj(geometry: &Geometry, out: &mut dyn Write) -> Result<(), Error> {
    for vertex in geometry.vertices() {
        let ([x, y, z], [u, v], [east, up, south]) = (vertex.position, vertex.uv, vertex.normal);
        // OBJ's textures start at the bottom.
        writeln!(out, "v {x} {y} {z}\nvt {u} {}\nvn {east:.4} {up:.4} {south:.4}", 1.0 - v)?;
    }
    for [a, b, c] in geometry.triangles().iter().map(|corners| corners.map(|at| u64::from(at) + 1)) {
        writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?;
    }
    Ok(())
}

/// Writes a model at rest as one GLB file of up to 4 GiB, with its textures inside.
pub fn write_glb(model: &Model, out: &mut dyn Write) -> Result<(), Error> {
    write_credited_glb(model, "", out)
}

/// As [`write_glb`], with a `credit` that is not empty as its copyright.
pub fn write_credited_glb(model: &Model, credit: &str, out: &mut dyn Write) -> Result<(), Error> {
    let mut file = Glb::default();
    let primitives =
        model.parts.iter().filter(|part| !part.geometry.triangles().is_empty()).map(|part| file.primitive(part));
    let primitives = primitives.collect::<Result<Vec<_>, _>>()?;
    if primitives.is_empty() {
        return Err(std::io::Error::other("the model has no triangles to write").into());
    }
    let root = json!({
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": primitives }],
    });
    file.write(root, credit, out)
}

#[derive(Default)]
struct Glb {
    binary: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
    materials: Vec<Value>,
    images: Vec<Value>,
    samplers: Vec<Value>,
    textures: Vec<Value>,
    extensions: BTreeSet<&'static str>,
}

/// Returns the new entry's index.
fn push(list: &mut Vec<Value>, entry: Value) -> usize {
    list.push(entry);
    list.len() - 1
}

impl Glb {
    /// `root` has the scene, to which all that has been gathered is added.
    fn write(self, mut root: Value, credit: &str, out: &mut dyn Write) -> Result<(), Error> {
        root["asset"] = json!({ "version": "2.0", "generator": "Upland" });
        root["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        if !credit.is_empty() {
            root["asset"]["copyright"] = credit.into();
        }
        let Glb { binary, views, accessors, materials, images, samplers, textures, extensions } = self;
        let lists = [
            ("bufferViews", views),
            ("accessors", accessors),
            ("materials", materials),
            ("images", images),
            ("samplers", samplers),
            ("textures", textures),
            ("extensionsUsed", extensions.into_iter().map(Value::from).collect()),
        ];
        lists.into_iter().filter(|(_, list)| !list.is_empty()).for_each(|(name, list)| root[name] = list.into());
        let mut text = root.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let length = u32::try_from(28 + text.len() + binary.len())
            .map_err(|_| std::io::Error::other("the model is over GLB's 4 GiB: allow a larger error"))?;
        let head = [*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes(), (text.len() as u32).to_le_bytes(), *b"JSON"];
        let parts: [&[u8]; 5] = [head.as_flattened(), &text, &(binary.len() as u32).to_le_bytes(), b"BIN\0", &binary];
        Ok(parts.into_iter().try_for_each(|part| out.write_all(part))?)
    }

    fn view(&mut self, bytes: impl Iterator<Item = u8>) -> usize {
        let start = self.binary.len();
        self.binary.extend(bytes);
        let view = json!({ "buffer": 0, "byteOffset": start, "byteLength": self.binary.len() - start });
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        push(&mut self.views, view)
    }

    fn accessor(
        &mut self,
        target: u32,
        (component, shape): (u32, &str),
        count: usize,
        bytes: impl Iterator<Item = u8>,
    ) -> usize {
        let view = self.view(bytes);
        self.views[view]["target"] = target.into();
        push(
            &mut self.accessors,
            json!({ "bufferView": view, "componentType": component, "type": shape, "count": count }),
        )
    }

    fn primitive(&mut self, part: &Part) -> Result<Value, Error> {
        let (all, triangles) = (part.geometry.vertices(), part.geometry.triangles().as_flattened());
        let positions = self.accessor(
            VERTICES,
            (FLOAT, "VEC3"),
            all.len(),
            all.iter().flat_map(|vertex| vertex.position).flat_map(f32::to_le_bytes),
        );
        if let Some(bounds) = part.geometry.bounds() {
            self.accessors[positions]["min"] = bounds.min.coords.as_slice().into();
            self.accessors[positions]["max"] = bounds.max.coords.as_slice().into();
        }
        let mut attributes = json!({
            "POSITION": positions,
            "NORMAL": self.accessor(VERTICES, (FLOAT, "VEC3"), all.len(), all.iter().flat_map(|vertex| vertex.normal).flat_map(f32::to_le_bytes)),
            "TEXCOORD_0": self.accessor(VERTICES, (FLOAT, "VEC2"), all.len(), all.iter().flat_map(|vertex| vertex.uv).flat_map(f32::to_le_bytes)),
        });
        if let second_uvs @ [_, ..] = part.geometry.second_uvs() {
            let bytes = second_uvs.as_flattened().iter().flat_map(|at| at.to_le_bytes());
            attributes["TEXCOORD_1"] = self.accessor(VERTICES, (FLOAT, "VEC2"), all.len(), bytes).into();
        }
        if all.iter().any(|vertex| vertex.color != [255; 4]) {
            let linear = |color: [u8; 4]| {
                let [red, green, blue, alpha] = color.map(|part| f32::from(part) / 255.0);
                [decode_srgb(red), decode_srgb(green), decode_srgb(blue), alpha]
                    .map(|part| (part * 65535.0 + 0.5) as u16)
            };
            let colors = self.accessor(
                VERTICES,
                (UNSIGNED_SHORT, "VEC4"),
                all.len(),
                all.iter().flat_map(|vertex| linear(vertex.color)).flat_map(u16::to_le_bytes),
            );
            (self.accessors[colors]["normalized"], attributes["COLOR_0"]) = (true.into(), colors.into());
        }
        let indices = self.accessor(
            INDICES,
            (UNSIGNED_INT, "SCALAR"),
            triangles.len(),
            triangles.iter().flat_map(|index| index.to_le_bytes()),
        );
        Ok(json!({ "attributes": attributes, "indices": indices, "material": self.material(part)? }))
    }

    fn material(&mut self, part: &Part) -> Result<usize, Error> {
        let mut material =
            json!({ "pbrMetallicRoughness": { "metallicFactor": 0.0 }, "doubleSided": part.double_sided });
        match part.opacity {
            Opacity::Mask(threshold) => {
                (material["alphaMode"], material["alphaCutoff"]) = ("MASK".into(), threshold.into())
            }
            Opacity::Blend => material["alphaMode"] = "BLEND".into(),
            _ => {}
        }
        if part.unlit {
            self.extend(&mut material, "KHR_materials_unlit", json!({}));
        }
        if let Some(image) = &part.texture {
            let mut map = TextureMap::new(Arc::clone(image));
            map.wrap = part.wrap;
            map.filter = part.filter;
            map.mipmaps = part.mipmaps;
            material["pbrMetallicRoughness"]["baseColorTexture"] = self.texture(&map)?;
        }
        if let Some(pbr) = &part.pbr {
            self.add_pbr(&mut material, pbr)?;
        }
        Ok(push(&mut self.materials, material))
    }

    fn add_pbr(&mut self, material: &mut Value, pbr: &Pbr) -> Result<(), Error> {
        material["pbrMetallicRoughness"]["metallicFactor"] = pbr.metallic.into();
        material["pbrMetallicRoughness"]["roughnessFactor"] = pbr.roughness.into();
        if let Some(map) = &pbr.metallic_roughness_map {
            material["pbrMetallicRoughness"]["metallicRoughnessTexture"] = self.texture(map)?;
        }
        if let Some(map) = &pbr.normal_map {
            material["normalTexture"] = self.texture(map)?;
            material["normalTexture"]["scale"] = pbr.normal_scale.into();
        }
        if let Some(map) = &pbr.occlusion_map {
            material["occlusionTexture"] = self.texture(map)?;
            material["occlusionTexture"]["strength"] = pbr.occlusion_strength.into();
        }
        if let Some(map) = &pbr.emissive_map {
            material["emissiveTexture"] = self.texture(map)?;
        }
        let strength = pbr.emissive.into_iter().fold(1.0, f32::max);
        material["emissiveFactor"] = pbr.emissive.map(|part| part / strength).into();
        if strength > 1.0 {
            self.extend(material, "KHR_materials_emissive_strength", json!({ "emissiveStrength": strength }));
        }
        Ok(())
    }

    /// A material's reference to it. glTF cannot hold a shear in its transform.
    fn texture(&mut self, map: &TextureMap) -> Result<Value, Error> {
        let mut png = Vec::new();
        write_png(&map.image, &mut png)?;
        let view = self.view(png.into_iter());
        let source = push(&mut self.images, json!({ "bufferView": view, "mimeType": "image/png" }));
        let sampler = push(&mut self.samplers, sampler(map));
        let texture = push(&mut self.textures, json!({ "source": source, "sampler": sampler }));
        let mut reference = json!({ "index": texture, "texCoord": u8::from(map.uses_second_uvs) });
        if map.transform != Matrix3::identity() {
            let along_u = map.transform.column(0).xy();
            let scale = [along_u.norm(), map.transform.determinant() / along_u.norm().max(f32::MIN_POSITIVE)];
            let offset = [map.transform.m13, map.transform.m23];
            let transform = json!({ "offset": offset, "rotation": -along_u.y.atan2(along_u.x), "scale": scale });
            self.extend(&mut reference, "KHR_texture_transform", transform);
        }
        Ok(reference)
    }

    fn extend(&mut self, object: &mut Value, extension: &'static str, contents: Value) {
        object["extensions"][extension] = contents;
        self.extensions.insert(extension);
    }
}

fn sampler(map: &TextureMap) -> Value {
    let [s, t] = map.wrap.map(|wrap| match wrap {
        Wrap::Clamp => WrappingMode::ClampToEdge,
        Wrap::Mirror => WrappingMode::MirroredRepeat,
        _ => WrappingMode::Repeat,
    });
    let magnified = if map.filter == Filter::Nearest { MagFilter::Nearest } else { MagFilter::Linear };
    let minified = match (map.filter, map.mipmaps) {
        (Filter::Nearest, None) => MinFilter::Nearest,
        (Filter::Nearest, Some(Filter::Nearest)) => MinFilter::NearestMipmapNearest,
        (Filter::Nearest, Some(Filter::Linear)) => MinFilter::NearestMipmapLinear,
        (Filter::Linear, None) => MinFilter::Linear,
        (Filter::Linear, Some(Filter::Nearest)) => MinFilter::LinearMipmapNearest,
        (Filter::Linear, Some(Filter::Linear)) => MinFilter::LinearMipmapLinear,
    };
    json!({ "wrapS": s, "wrapT": t, "magFilter": magnified, "minFilter": minified })
}
