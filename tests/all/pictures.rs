//! Small pictures of small worlds, for the tests that look at them.

use std::path::Path;

use upland_app::formats::{write_atomically, write_png};
use upland_app::mesh::{Image, Loading};
use upland_app::prelude::*;
use upland_app::scene::Daylight;
use upland_app::world::Settings;
use upland_app::{Pose, Studio, offscreen_renderer};

pub(crate) fn studio(world: &World, pose: Pose) -> Outcome<Studio> {
    let mut studio = Studio::new(offscreen_renderer()?, world)?;
    studio.renderer.resize([320, 180])?;
    studio.set_pose(pose)?;
    Ok(studio)
}

pub(crate) fn picture(studio: &mut Studio) -> Outcome<Image> {
    studio.draw(Loading::Wait)?;
    Ok(studio.renderer.read_picture()?)
}

/// The terrain is 0, and its forests follow.
pub(crate) fn world_node(studio: &mut Studio, which: usize) -> Outcome<&mut Node> {
    let id = studio.scene.children(studio.scene.children(studio.scene.root())?[0])?[which];
    Ok(studio.scene.node_mut(id)?)
}

pub(crate) fn save_png(path: impl AsRef<Path>, image: &Image) -> Outcome {
    Ok(write_atomically(path, &[], |out| write_png(image, out))?)
}

/// Out of 255.
pub(crate) fn difference(a: &Image, b: &Image) -> f64 {
    let parts = a.pixels().as_flattened().iter().zip(b.pixels().as_flattened());
    parts.map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / (3 * a.pixels().len()) as f64
}

/// A plain at 10 m, with a wall of a mountain 2 km east of its middle.
pub(crate) fn valley(text: &str) -> Outcome<World> {
    let ground = Heightfield::from_fn(Layout::new(1025, 257, [8.0; 2])?, |x, _| {
        10.0 + (900.0 - (x as f32 - 800.0).abs() * 18.0).max(0.0)
    })?;
    Ok(World::new(ground.into(), Settings::from_toml(format!("[view]\nquality = 'low'\n{text}").as_bytes())?)?)
}

pub(crate) fn from_middle(height: f64, yaw_degrees: f64, pitch_degrees: f64) -> Pose {
    Pose::new([4096.0, height, 1024.0], yaw_degrees.to_radians(), pitch_degrees.to_radians())
}

/// 512 m of ground, whose height is a function of metres from its middle. It is all of one grey from afar.
pub(crate) fn grey_world(height: impl Fn(f32, f32) -> f32 + Sync, text: &str) -> Outcome<World> {
    let folder = tempfile::tempdir()?;
    let grey = folder.path().join("grey.png");
    save_png(&grey, &Image::from_fn(2, 2, |_, _| [150, 150, 150, 255]))?;
    let ground = Heightfield::from_fn(Layout::new(257, 257, [2.0; 2])?, |x, z| {
        height(x as f32 * 2.0 - 256.0, z as f32 * 2.0 - 256.0)
    })?;
    let text = format!("[terrain]\ncolor_map = '{}'\n[view]\nquality = 'low'\nclouds = 0\n{text}", grey.display());
    Ok(World::new(ground.into(), Settings::from_toml(text.as_bytes())?)?)
}

/// With east to the right.
pub(crate) fn looking_down(east: f64, height: f64) -> Pose {
    Pose::new([256.0 + east, height, 256.0], 0.0, -90f64.to_radians())
}

pub(crate) fn brightness(picture: &Image) -> f32 {
    picture.resized(1, 1).sample([0.5; 2])[1]
}

pub(crate) fn daylight(studio: &mut Studio) -> &mut Daylight {
    studio.scene.daylight.as_mut().unwrap()
}
