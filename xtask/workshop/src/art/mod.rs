//! Makes everything under `assets/`, from seeds alone.

mod canvas;
mod car;
mod classic;
mod creatures;
mod exotic;
mod ground;
mod leaves;
mod mesh;
mod patterns;
mod plants;
mod sounds;
mod trees;

use std::path::Path;

use anyhow::Result;
use image::ImageEncoder;
use rayon::prelude::*;
use upland_formats::{write_atomically, write_glb, write_png, write_rigged_glb};
use upland_mesh::{Image, Model, Rig};

/// The built-in world's seed and samples a side.
const SEED: u32 = 7;
const SAMPLES: u32 = 1025;

/// At the edge of a wood, with the mountain ahead.
const START: &str = "start = [1900, 3500]\nyaw = 0";

/// A file's name, and what makes it.
type Recipe<T> = (&'static str, fn() -> T);

pub(crate) fn make(folder: &Path) -> Result<()> {
    let art = folder.join("art");
    std::fs::create_dir_all(&art)?;
    let rigs: [Recipe<Result<Rig>>; _] = [("hiker", creatures::hiker), ("deer", creatures::deer), ("car", car::car)];
    rigs.par_iter().try_for_each(|(name, build)| {
        write_atomically(art.join(name).with_extension("glb"), &[], |out| anyhow::Ok(write_rigged_glb(&build()?, out)?))
    })?;
    let grounds: [Recipe<canvas::Canvas>; _] = [
        ("grass", ground::grass),
        ("heath", ground::heath),
        ("forest-floor", ground::forest_floor),
        ("dirt", ground::dirt),
        ("sand", ground::sand),
        ("scree", ground::scree),
        ("rock", ground::rock),
        ("snow", ground::snow),
    ];
    grounds
        .par_iter()
        .try_for_each(|(name, paint)| save_jpeg(&art.join(name).with_extension("jpg"), &paint().to_image()))?;
    let save_model = |name: &str, model: &Model| {
        write_atomically(art.join(name).with_extension("glb"), &[], |out| anyhow::Ok(write_glb(model, out)?))
    };
    let trees: [Recipe<Result<plants::Species>>; _] = [
        ("spruce", plants::spruce),
        ("pine", plants::pine),
        ("oak", plants::oak),
        ("birch", plants::birch),
        ("kapok", plants::kapok),
        ("palm", exotic::palm),
        ("cactus", exotic::cactus),
    ];
    trees.par_iter().try_for_each(|(name, grow)| {
        let species = grow()?;
        save_model(name, &species.first)?;
        save_model(&format!("{name}-shapes"), &species.others)
    })?;
    let models: [Recipe<Result<Model>>; _] = [
        ("bush", plants::bush),
        ("boulder", plants::boulder),
        ("tuft", plants::tuft),
        ("flowers", plants::flowers),
        ("fern", exotic::fern),
        ("log", plants::log),
        ("stones", plants::stones),
    ];
    models.par_iter().try_for_each(|(name, build)| save_model(name, &build()?))?;
    let pictures: [Recipe<Image>; _] = [
        ("noise", ground::noise),
        ("crags", patterns::crags),
        ("crowns", patterns::crowns),
        ("blades", || leaves::meadow().to_image()),
        ("twigs", || leaves::twigs().to_image()),
    ];
    pictures.par_iter().try_for_each(|(name, paint)| save_png(&art.join(name).with_extension("png"), &paint()))?;
    sounds::make(&folder.join("sounds"))?;
    classic::make(&folder.join("classic"))?;

    let scratch = tempfile::tempdir()?;
    upland_world::create_folder(scratch.path(), SEED, SAMPLES)?;
    save(&folder.join("height.png"), &std::fs::read(scratch.path().join("height.png"))?)?;
    let settings = std::fs::read_to_string(scratch.path().join("world.toml"))?;
    let lines = settings.lines().map(|line| if line.starts_with("# start =") { START } else { line });
    save(&folder.join("world.toml"), (lines.collect::<Vec<_>>().join("\n") + "\n").as_bytes())
}

pub(crate) fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, &[], |out| Ok(out.write_all(bytes)?))
}

fn save_png(path: &Path, image: &Image) -> Result<()> {
    Ok(write_atomically(path, &[], |out| write_png(image, out))?)
}

fn save_jpeg(path: &Path, image: &Image) -> Result<()> {
    let bytes: Vec<u8> = image.pixels().iter().flat_map(|pixel| &pixel[..3]).copied().collect();
    write_atomically(path, &[], |out| {
        Ok(image::codecs::jpeg::JpegEncoder::new_with_quality(out, 90).write_image(
            &bytes,
            image.width(),
            image.height(),
            image::ExtendedColorType::Rgb8,
        )?)
    })
}
