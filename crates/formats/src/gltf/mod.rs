//! Reading glTF and GLB models. `document` parses the JSON, `meshopt` and `accessor` give the numbers that it points
//! to, and `mesh`, `material`, `skeleton` and `animation` make a model of them.

mod accessor;
mod animation;
mod document;
mod material;
mod mesh;
mod meshopt;
mod skeleton;

use std::cell::Cell;
use std::collections::HashMap;
use std::sync::Arc;

use ::gltf::Document;
use base64::Engine;
use nalgebra::Matrix4;
use upland_model::{BoneMatrices, Image, Model, Part, Rig, RigPart, SkeletonPose};

use self::document::{Parsed, SUPPORTED};
use self::skeleton::Bones;
use crate::{Error, Format, read_file, read_texture};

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

/// Reads a glTF or GLB file from the disk, with the files beside it that it names. See [`read_model`].
///
/// # Errors
///
/// If one of them cannot be read. The error names it.
pub fn open_model(path: impl AsRef<std::path::Path>) -> Result<Model, Error> {
    let path = path.as_ref();
    let folder = path.parent().unwrap_or(path);
    let read = read_model(&read_file(path)?, &mut |part| read_file(folder.join(part.replace('\\', "/"))));
    read.map(|file| file.model).map_err(|error| error.in_file(path))
}

/// Reads the default scene of a glTF or GLB file. The model's parts stand at rest, with their hierarchy and texture
/// transforms applied, and its [rig](Model::rig) has the nodes, skins, morph targets and clips. `fetch` gives the
/// bytes of a file that it names, relative to itself.
///
/// # Errors
///
/// Those of `fetch`; or the file is damaged, or requires an extension that is not supported.
pub fn read_model(bytes: &[u8], fetch: &mut dyn FnMut(&str) -> Result<Vec<u8>, Error>) -> Result<ModelFile, Error> {
    let Parsed { document, mut blob, rigging } = document::parse(bytes)?;
    let mut buffers = Vec::new();
    for buffer in document.buffers() {
        buffers.push(match buffer.source() {
            _ if meshopt::is_fallback(&buffer) => Vec::new(),
            ::gltf::buffer::Source::Bin => blob.take().ok_or_else(|| damaged("its binary part is missing"))?,
            ::gltf::buffer::Source::Uri(uri) => resolve(uri, fetch)?,
        });
    }
    let mut reader = Reader {
        document: &document,
        decoded_views: meshopt::decode_views(&document, &buffers)?,
        buffers,
        numbers_read: Cell::new(0),
        images: HashMap::new(),
        fetch,
    };
    let bones = Bones::read(&reader, &rigging)?;
    let clips = animation::clips(&reader, &rigging, &bones)?;
    let scene = document.default_scene().or(document.scenes().next());
    if scene.is_none() && clips.is_empty() {
        return Err(damaged("it has no scene"));
    }
    let (parts, rig_parts) = reader.parts(scene.iter().flat_map(|scene| scene.nodes()), &bones)?;
    let mut rig = Rig::new(bones.skeleton, rig_parts).map_err(damaged)?;
    clips.into_iter().for_each(|clip| rig.add_clip(clip));
    let mut model = Model::new(parts);
    model.rig = Some(Arc::new(rig));
    let ignored = document.extensions_used().filter(|name| !SUPPORTED.contains(name));
    Ok(ModelFile { model, ignored_extensions: ignored.map(String::from).collect() })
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
    /// Those that were compressed, by number.
    decoded_views: HashMap<usize, Vec<u8>>,
    numbers_read: Cell<usize>,
    images: HashMap<usize, Arc<Image>>,
    fetch: &'a mut dyn FnMut(&str) -> Result<Vec<u8>, Error>,
}

impl<'a> Reader<'a> {
    fn view(&self, view: &::gltf::buffer::View) -> Result<&[u8], Error> {
        if let Some(bytes) = self.decoded_views.get(&view.index()) {
            return Ok(bytes);
        }
        let bytes = self.buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
        bytes.ok_or_else(|| damaged("a buffer is too short"))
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

    /// Each part at and under `roots`: as it stands at rest, and on its bone.
    ///
    /// Colliders are made of the first, so recorded walks depend on their order and on this arithmetic.
    fn parts(
        &mut self,
        roots: impl Iterator<Item = ::gltf::Node<'a>>,
        bones: &Bones,
    ) -> Result<(Vec<Part>, Vec<RigPart>), Error> {
        let rest = BoneMatrices::of(&SkeletonPose::new(&bones.skeleton));
        let mut pending: Vec<_> = roots.map(|node| (node, Matrix4::identity())).collect();
        let mut parts = Vec::new();
        let mut rig_parts = Vec::new();
        let mut known = HashMap::new();
        let mut visits = 0;
        let mut corners = 0;
        while let Some((node, above)) = pending.pop() {
            let matrix = above * Matrix4::from(node.transform().matrix());
            let bone = bones.of_node[node.index()];
            let skin = bones.skin_of_node[node.index()].as_ref();
            for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
                let key = (node.mesh().map(|mesh| mesh.index()), primitive.index(), skin.map(Arc::as_ptr));
                let found = match known.get(&key) {
                    Some(found) => Option::clone(found),
                    None => self.part(&primitive, bone, skin)?,
                };
                known.insert(key, found.clone());
                let Some(mut rig_part) = found else { continue };
                rig_part.bone = bone;
                let mut part = rig_part.part.clone();
                corners += part.geometry.vertices().len() + part.geometry.triangles().len();
                if corners > MAX_CORNERS {
                    return Err(Error::Unsupported {
                        what: "a model of over 30 million vertices and triangles".into(),
                        remedy: "simplify it",
                    });
                }
                if rig_part.deformer.is_some() {
                    part.geometry = Arc::new(rig_part.posed(&rest).map_err(damaged)?);
                } else if matrix != Matrix4::identity() {
                    part.geometry = Arc::new(part.geometry.transformed(&matrix).map_err(damaged)?);
                }
                parts.push(part);
                rig_parts.push(rig_part);
            }
            pending.extend(node.children().map(|child| (child, matrix)));
            visits += 1;
            if visits > self.document.nodes().len() {
                return Err(damaged("its scene lists a node twice"));
            }
        }
        Ok((parts, rig_parts))
    }
}
