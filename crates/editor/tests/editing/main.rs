//! Documents and brushes, with no window.

mod brushes;
mod files;
mod history;
mod text;

use std::fs;
use std::path::Path;

use tempfile::TempDir;
use upland_app::formats::{HeightFormat, write_heights};
use upland_app::prelude::*;
use upland_editor::{Brush, Document, Drafts, Effect, Stroke};

const SETTINGS: &str = "[terrain]\nheightmap = \"height.r32\"\ncell_size = 1\n";

/// A folder with these settings, and a map of three tiles by three whose last are narrow.
fn folder_with(settings: &str, height: fn(f32, f32) -> f32) -> Outcome<TempDir> {
    let folder = tempfile::tempdir()?;
    let ground = Heightfield::from_fn(Layout::new(301, 301, [1.0; 2])?, |x, z| height(x as f32, z as f32))?;
    write_heights(&ground.into(), HeightFormat::R32, &mut fs::File::create(folder.path().join("height.r32"))?)?;
    fs::write(folder.path().join("world.toml"), settings)?;
    Ok(folder)
}

fn level(_: f32, _: f32) -> f32 {
    100.0
}

fn hills(x: f32, z: f32) -> f32 {
    100.0 + 8.0 * (x / 31.0).sin() * (z / 23.0).cos() + x / 10.0
}

fn open(path: impl AsRef<Path>) -> Outcome<Document> {
    let drafts = Drafts::in_folder(path.as_ref().with_file_name("drafts"));
    Ok(Document::open(path, &Overrides::default(), &drafts)?)
}

fn stroke(document: &mut Document, effect: Effect, brush: Brush, path: &[[f64; 2]]) -> Outcome {
    let mut stroke = Stroke::new(document, effect, brush);
    path.iter().try_for_each(|&point| stroke.move_to(point))?;
    Ok(stroke.finish(document)?)
}

fn raise(document: &mut Document, at: [f64; 2]) -> Outcome {
    stroke(document, Effect::Raise, Brush::default(), &[at])
}

fn heights(world: &World) -> Outcome<Vec<f32>> {
    Ok(world.terrain().region(world.terrain().layout().area())?.heights().to_vec())
}

fn height(document: &Document, [x, z]: [f64; 2]) -> f32 {
    document.world().terrain().height_at(x, z).unwrap().expect("ground")
}
