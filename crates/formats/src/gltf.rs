//! Reading glTF and GLB models.

mod material;

use std::collections::HashMap;
use std::sync::Arc;

use ::gltf::accessor::{DataType, Dimensions};
use ::gltf::mesh::{Mode, Semantic};
use ::gltf::{Accessor, Document, Gltf, Primitive};
use base64::Engine;
use nalgebra::{Matrix4, Vector3};
use upland_model::{Geometry, Image, Model, Part, Vertex};

use self::material::Coordinates;
use crate::srgb::encode_srgb;
use crate::{Error, Format, read_texture};

const SUPPORTED: [&str; 3] = ["KHR_texture_transform", "KHR_materials_unlit", "KHR_materials_emissive_strength"];

/// In the whole model, counting each use of a mesh.
const MAX_CORNERS: usize = 30_000_000;

fn damaged(cause: impl ToString) -> Error {
    Error::damaged(Format::Gltf, cause)
}

/// What a glTF or GLB file holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ModelFile {
    /// Its default scene.
    pub model: Model,
    /// The extensions that it uses and that were ignored.
    pub ignored_extensions: Vec<String>,
}

/// Reads the default scene of a glTF or GLB file as one rigid model, with its hierarchy and texture
/// transforms applied. `fetch` gives the bytes of a file that it names, relative to itself.
///
/// # Errors
///
/// Those of `fetch`; or the file is damaged, or requires an extension that is not supported.
pub fn read_model(bytes: &[u8], fetch: &mut dyn FnMut(&str) -> Result<Vec<u8>, Error>) -> Result<ModelFile, Error> {
    // The parser trusts a GLB's stated length to cover its header.
    if bytes.starts_with(b"glTF") && bytes.get(8..12).is_none_or(|length| length[1..] == [0; 3] && length[0] < 20) {
        return Err(damaged("it is too short"));
    }
    let Gltf { document, mut blob } =
        Gltf::from_slice_without_validation(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes)).map_err(damaged)?;
    if let Some(name) = document.extensions_required().find(|name| !SUPPORTED.contains(name)) {
        return Err(Error::Unsupported {
            what: format!("a model that requires the extension {name}"),
            remedy: "export it without that",
        });
    }
    let json = document.into_json();
    // Validation itself looks these up unchecked.
    if json
        .meshes
        .iter()
        .flat_map(|mesh| &mesh.primitives)
        .flat_map(|primitive| primitive.attributes.values())
        .any(|at| at.value() >= json.accessors.len())
    {
        return Err(damaged("a mesh names an accessor that is not there"));
    }
    let document = Document::from_json(json).map_err(damaged)?;
    let mut buffers = Vec::new();
    for buffer in document.buffers() {
        buffers.push(match buffer.source() {
            ::gltf::buffer::Source::Bin => blob.take().ok_or_else(|| damaged("its binary part is missing"))?,
            ::gltf::buffer::Source::Uri(uri) => resolve(uri, fetch)?,
        });
    }
    let mut reader = Reader { document: &document, buffers, images: HashMap::new(), fetch };
    let scene = document.default_scene().or(document.scenes().next()).ok_or_else(|| damaged("it has no scene"))?;
    let mut pending: Vec<_> = scene.nodes().map(|node| (node, Matrix4::identity())).collect();
    let (mut parts, mut visits, mut corners) = (Vec::new(), 0, 0);
    while let Some((node, above)) = pending.pop() {
        let matrix = above * Matrix4::from(node.transform().matrix());
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            parts.extend(
                reader
                    .part(&primitive, &matrix)?
                    .inspect(|part| corners += part.geometry.vertices().len() + part.geometry.triangles().len()),
            );
        }
        pending.extend(node.children().map(|child| (child, matrix)));
        visits += 1;
        if visits > document.nodes().len() {
            return Err(damaged("its nodes do not form a tree"));
        }
        if corners > MAX_CORNERS {
            return Err(Error::Unsupported {
                what: "a model of over 30 million vertices and triangles".into(),
                remedy: "simplify it",
            });
        }
    }
    let ignored = document.extensions_used().filter(|name| !SUPPORTED.contains(name));
    Ok(ModelFile { model: Model::new(parts), ignored_extensions: ignored.map(String::from).collect() })
}

fn resolve(uri: &str, fetch: &mut dyn FnMut(&str) -> Result<Vec<u8>, Error>) -> Result<Vec<u8>, Error> {
    match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).map_err(damaged),
        None => fetch(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

struct Reader<'a> {
    document: &'a Document,
    buffers: Vec<Vec<u8>>,
    images: HashMap<usize, Arc<Image>>,
    fetch: &'a mut dyn FnMut(&str) -> Result<Vec<u8>, Error>,
}

impl Reader<'_> {
    fn view(&self, view: &::gltf::buffer::View) -> Result<&[u8], Error> {
        let bytes = self.buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| damaged("a buffer is too short"))
    }

    /// The library panics on accessors of the wrong type or size.
    fn check(&self, accessor: Option<Accessor>, kinds: &[DataType], shapes: &[Dimensions]) -> Result<(), Error> {
        let Some(accessor) = accessor else { return Ok(()) };
        let (Some(view), None) = (accessor.view(), accessor.sparse()) else {
            return Err(Error::Unsupported {
                what: "a model with sparse accessors".into(),
                remedy: "export it without them",
            });
        };
        let stride = view.stride().unwrap_or(accessor.size());
        let end = accessor
            .count()
            .checked_sub(1)
            .and_then(|last| last.checked_mul(stride)?.checked_add(accessor.size())?.checked_add(accessor.offset()));
        let fits =
            stride >= accessor.size() && end.is_some_and(|end| self.view(&view).is_ok_and(|bytes| end <= bytes.len()));
        let is_right = fits && kinds.contains(&accessor.data_type()) && shapes.contains(&accessor.dimensions());
        is_right.then_some(()).ok_or_else(|| damaged(format!("accessor {} does not fit its data", accessor.index())))
    }

    fn image(&mut self, index: usize) -> Result<Arc<Image>, Error> {
        if let Some(image) = self.images.get(&index) {
            return Ok(Arc::clone(image));
        }
        let source = &self.document.as_json().images[index];
        let image = Arc::new(
            match (source.buffer_view.and_then(|view| self.document.views().nth(view.value())), &source.uri) {
                (Some(view), _) => read_texture(self.view(&view)?)?,
                (None, Some(uri)) => read_texture(&resolve(uri, self.fetch)?)?,
                (None, None) => return Err(damaged("an image has no data")),
            },
        );
        self.images.insert(index, Arc::clone(&image));
        Ok(image)
    }

    /// `None` for points and lines.
    fn part(&mut self, primitive: &Primitive, matrix: &Matrix4<f32>) -> Result<Option<Part>, Error> {
        let material = primitive.material();
        let coordinates = Coordinates::of(&material);
        let Some(geometry) = self.geometry(primitive, &coordinates)? else { return Ok(None) };
        let mut part = Part::new(geometry.transformed(matrix).map_err(damaged)?);
        self.apply_material(&material, &coordinates, &mut part)?;
        Ok(Some(part))
    }

    fn geometry(&self, primitive: &Primitive, coordinates: &Coordinates) -> Result<Option<Geometry>, Error> {
        let surface = primitive.material().pbr_metallic_roughness();
        let scaled = [DataType::U8, DataType::U16, DataType::F32];
        self.check(primitive.get(&Semantic::Positions), &[DataType::F32], &[Dimensions::Vec3])?;
        self.check(primitive.get(&Semantic::Normals), &[DataType::F32], &[Dimensions::Vec3])?;
        for set in [coordinates.first_set].into_iter().chain(coordinates.second_set) {
            self.check(primitive.get(&Semantic::TexCoords(set)), &scaled, &[Dimensions::Vec2])?;
        }
        self.check(primitive.get(&Semantic::Colors(0)), &scaled, &[Dimensions::Vec3, Dimensions::Vec4])?;
        self.check(primitive.indices(), &[DataType::U8, DataType::U16, DataType::U32], &[Dimensions::Scalar])?;

        let reader = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(Vec::as_slice));
        let mut vertices: Vec<Vertex> = reader.read_positions().into_iter().flatten().map(Vertex::new).collect();
        let mut colors = reader.read_colors(0).into_iter().flat_map(|colors| colors.into_rgba_f32());
        for vertex in &mut vertices {
            let (own, base) = (colors.next().unwrap_or([1.0; 4]), surface.base_color_factor());
            // glTF's colours are linear; ours are as a picture stores them.
            let [red, green, blue, alpha] = [0, 1, 2, 3].map(|at| own[at] * base[at]);
            vertex.color =
                [encode_srgb(red), encode_srgb(green), encode_srgb(blue), alpha].map(|part| (part * 255.0 + 0.5) as u8);
        }
        let uvs = |set: u32| reader.read_tex_coords(set).into_iter().flat_map(|uvs| uvs.into_f32());
        for (vertex, uv) in vertices.iter_mut().zip(uvs(coordinates.first_set)) {
            vertex.uv = coordinates.first_transform.transform_point(&uv.into()).into();
        }
        let second_uvs = coordinates.second_set.into_iter().flat_map(uvs).collect();
        let order: Vec<u32> = reader
            .read_indices()
            .map_or_else(|| (0..vertices.len() as u32).collect(), |indices| indices.into_u32().collect());
        let triangles = match primitive.mode() {
            Mode::Triangles => order.as_chunks().0.to_vec(),
            Mode::TriangleStrip => {
                order.windows(3).enumerate().map(|(at, run)| [run[at % 2], run[1 - at % 2], run[2]]).collect()
            }
            Mode::TriangleFan => order.windows(2).skip(1).map(|pair| [order[0], pair[0], pair[1]]).collect(),
            _ => return Ok(None),
        };
        vertices
            .iter_mut()
            .zip(reader.read_normals().into_iter().flatten())
            .for_each(|(vertex, normal)| vertex.normal = normal);
        let geometry = Geometry::new(vertices, triangles).map_err(damaged)?.with_second_uvs(second_uvs);
        if reader.read_normals().is_some() { Ok(Some(geometry)) } else { faceted(&geometry).map(Some) }
    }
}

/// glTF asks for flat faces where a mesh has no normals.
fn faceted(geometry: &Geometry) -> Result<Geometry, Error> {
    let face = |corners: &[u32; 3]| {
        let corners = corners.map(|at| geometry.vertices()[at as usize]);
        let [a, b, c] = corners.map(|corner| Vector3::from(corner.position));
        corners.map(|corner| corner.with_normal((b - a).cross(&(c - a)).into()))
    };
    let triangles = (0..geometry.triangles().len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    let second_uvs =
        geometry.triangles().as_flattened().iter().filter_map(|&at| geometry.second_uvs().get(at as usize));
    let faces = Geometry::new(geometry.triangles().iter().flat_map(face).collect(), triangles.collect());
    Ok(faces.map_err(damaged)?.with_second_uvs(second_uvs.copied().collect()))
}
