//! The models in a world's folder, and thumbnails of its art.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use egui::{ColorImage, Context, TextureHandle, TextureOptions};
use egui_phosphor::regular as icon;
use nalgebra::{Matrix4, Vector3};
use upland_app::formats::{read_file, read_model, read_texture};
use upland_app::mesh::{Geometry, Image, Model, Vertex};
use upland_app::world::Art;

use super::widgets::Picture;
use crate::document::drafts::name_of;
use crate::document::saving::is_model;
use crate::tools::placing::{MODELS_FOLDER, STOCK_MODELS, built_in_bytes};
use crate::{Document, Stamp};

/// Pixels along a thumbnail, enough for a screen of double scale.
const SIDE: u32 = 128;

/// How deep in the world's folder models are looked for, and how many are listed.
const DEPTH: u32 = 3;
const MOST_MODELS: usize = 500;

#[derive(Default)]
pub(crate) struct Library {
    /// `None` for art that cannot be read.
    thumbnails: HashMap<String, Option<TextureHandle>>,
    files: Option<Vec<String>>,
    /// The document's generation that these are of.
    generation: u64,
    /// The last frame in which a thumbnail was made. One a frame keeps the window alive.
    busy_frame: Option<u64>,
}

impl Library {
    pub(crate) fn forget_files(&mut self) {
        self.files = None;
    }

    /// Those in the world's folder and those that it names, as it would name them.
    pub(super) fn model_files(&mut self, document: &Document) -> Vec<String> {
        self.follow(document);
        let find = || {
            let features = document.world().features();
            let mut names = features.iter().filter_map(|(_, feature)| feature.model_file()).map(String::from).collect();
            find_models(document.folder(), Path::new(""), DEPTH, &mut names);
            STOCK_MODELS.iter().for_each(|stock| _ = names.remove(&format!("{MODELS_FOLDER}/{}.glb", stock.name)));
            names.into_iter().collect()
        };
        self.files.get_or_insert_with(find).clone()
    }

    pub(super) fn texture(&mut self, context: &Context, document: &Document, art: &Art) -> Picture {
        self.follow(document);
        self.thumbnail(context, format!("{art:?}"), icon::IMAGE, || {
            let image = read_texture(&bytes_of(document, art)?).ok()?;
            let longest = image.width().max(image.height());
            let [width, height] = [image.width(), image.height()].map(|side| (side * SIDE / longest).max(1));
            Some(image.resized(width, height))
        })
    }

    pub(super) fn model(&mut self, context: &Context, document: &Document, art: &Art) -> Picture {
        self.follow(document);
        self.thumbnail(context, format!("{art:?}"), icon::CUBE, || {
            let folder = document.folder().join(if let Art::File(name) = art { name } else { "" }).with_file_name("");
            portrait(&read_model(&bytes_of(document, art)?, &mut |part| read_file(folder.join(part))).ok()?.model)
        })
    }

    pub(super) fn stamp(&mut self, context: &Context, number: usize, stamp: &Stamp) -> Picture {
        self.thumbnail(context, format!("stamp {number}"), icon::STAMP, || {
            let height = |x: u32, y: u32| stamp.at([x, y].map(|at| f64::from(at) / f64::from(SIDE)));
            Some(Image::from_fn(SIDE, SIDE, |x, y| {
                // It is lit from the north-west.
                let grey = (70.0 + 110.0 * height(x, y) + 1300.0 * (height(x + 1, y + 1) - height(x, y))) as u8;
                [grey, grey, grey, 255]
            }))
        })
    }

    fn follow(&mut self, document: &Document) {
        if self.generation != document.generation() {
            self.generation = document.generation();
            self.files = None;
            self.thumbnails.retain(|name, _| !name.starts_with("File"));
        }
    }

    fn thumbnail(
        &mut self,
        context: &Context,
        name: String,
        icon: &'static str,
        make: impl FnOnce() -> Option<Image>,
    ) -> Picture {
        if !self.thumbnails.contains_key(&name) {
            context.request_repaint();
            if self.busy_frame.replace(context.cumulative_pass_nr()) == Some(context.cumulative_pass_nr()) {
                return Picture::Icon(icon);
            }
            let texture = make().map(|image| {
                let size = [image.width() as usize, image.height() as usize];
                context.load_texture(
                    &name,
                    ColorImage::from_rgba_unmultiplied(size, image.pixels().as_flattened()),
                    TextureOptions::LINEAR,
                )
            });
            self.thumbnails.insert(name.clone(), texture);
        }
        self.thumbnails[&name].clone().map_or(Picture::Icon(icon), Picture::Texture)
    }
}

fn bytes_of(document: &Document, art: &Art) -> Option<Vec<u8>> {
    match art {
        Art::File(name) => read_file(document.folder().join(name)).ok(),
        Art::BuiltIn(item) => Some(built_in_bytes(*item).into()),
        _ => None,
    }
}

fn find_models(root: &Path, folder: &Path, depth: u32, names: &mut BTreeSet<String>) {
    for entry in root.join(folder).read_dir().into_iter().flatten().flatten() {
        let path = folder.join(entry.file_name());
        if names.len() >= MOST_MODELS || entry.file_name().to_string_lossy().starts_with('.') {
            continue;
        }
        if is_model(&path) {
            names.insert(name_of(&path));
        } else if depth > 0 && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            find_models(root, &path, depth - 1, names);
        }
    }
}

/// A model from a little above and to one side, lit from the upper left.
fn portrait(model: &Model) -> Option<Image> {
    let turned = model
        .transformed(&(Matrix4::new_rotation(Vector3::x() * 0.35) * Matrix4::new_rotation(Vector3::y() * 0.6)))
        .ok()?;
    let bounds = turned.bounds()?;
    // A card runs from the origin up, and is at most four times as wide as it is tall.
    let lift = (bounds.half_size().x / 2.0 - 2.0 * bounds.half_size().y).max(0.0);
    let offset = Vector3::new(-bounds.centre().x, lift - bounds.min.y, 0.0).cast();
    let mut model = turned.transformed(&Matrix4::new_translation(&offset)).ok()?;
    let light = Vector3::new(-0.45, 0.7, 0.55);
    for part in &mut model.parts {
        let lit = |vertex: &Vertex| {
            let brightness = 0.62 + 0.45 * Vector3::from(vertex.normal).dot(&light).max(0.0);
            let [red, green, blue, alpha] = vertex.color;
            let [red, green, blue] = [red, green, blue].map(|part| (f32::from(part) * brightness) as u8);
            vertex.with_color([red, green, blue, alpha])
        };
        let vertices = part.geometry.vertices().iter().map(lit).collect();
        part.geometry = Geometry::new(vertices, part.geometry.triangles().to_vec()).ok()?.into();
    }
    Some(model.bake_card(SIDE))
}

impl std::fmt::Debug for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Library").field("files", &self.files).finish_non_exhaustive()
    }
}
