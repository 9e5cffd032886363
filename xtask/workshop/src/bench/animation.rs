//! Posing beside ozz-animation-rs, and the same frames with and without a crowd of animals.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use upland_world::Noise;

use super::journeys::{Journey, measure};
use super::{Bench, figures, peer};
use crate::commands::{self, cargo};
use crate::root;

const ANIMALS: i64 = 200;

/// Metres.
const REACH: f64 = 145.0;
const LENGTH: f64 = 1.4;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let manifest = peer("ozz/Cargo.toml");
    let folder = bench.folder.join("ozz");
    let source = folder.join("source");
    copy_ozz(&manifest, &source)?;
    let mut posing = cargo("run --release --quiet --manifest-path");
    posing.arg(manifest).arg("--target-dir").arg(folder);
    posing.arg("--config").arg(format!("patch.crates-io.ozz-animation-rs.path={source:?}"));
    commands::run(posing.env("RUSTC_BOOTSTRAP", "1"))?;
    crowd(bench)
}

/// ozz-animation-rs uses Rust's unstable SIMD, one of whose methods has since been renamed. The copy has the new name.
fn copy_ozz(manifest: &Path, copy: &Path) -> Result<()> {
    let metadata = figures(cargo("metadata --format-version=1 --manifest-path").arg(manifest))?;
    let ozz = metadata["packages"].as_array().into_iter().flatten().find(|own| own["name"] == "ozz-animation-rs");
    let original = Path::new(ozz.and_then(|ozz| ozz["manifest_path"].as_str()).context("ozz was not fetched")?);
    std::fs::create_dir_all(copy.join("src"))?;
    std::fs::copy(original, copy.join("Cargo.toml"))?;
    for entry in original.with_file_name("src").read_dir()? {
        let entry = entry?;
        let text = std::fs::read_to_string(entry.path())?.replace(".to_int()", ".to_simd()");
        std::fs::write(copy.join("src").join(entry.file_name()), text)?;
    }
    Ok(())
}

/// `UPLAND_ANIMAL` may name another model than the built-in deer. Its last clip is played.
fn crowd(bench: &Bench) -> Result<()> {
    let path = std::env::var_os("UPLAND_ANIMAL").map_or(root().join("assets/art/deer.glb"), PathBuf::from);
    let path = std::path::absolute(path)?;
    let model = upland_formats::open_model(&path)?;
    let clip = model.to_rig().clips().len().checked_sub(1).context("the animal has no clips")?;
    let scale = LENGTH / (2.0 * model.bounds().context("the animal is empty")?.half_size().z);
    let heightmap = bench.scene(1025, 0)?.join("height.png");
    let bare = format!("[terrain]\nheightmap = {heightmap:?}\ncell_size = 4\nheight_range = [0, 60]\n");
    // A journey sets off eastwards from here.
    let start = [0.4, 0.55].map(|share| share * 4096.0);
    let mut journeys = Vec::new();
    for (name, spread) in
        [("With no animals", None), ("With 200 all round", Some(TAU)), ("With all 200 in front", Some(1.0))]
    {
        let mut text = bare.clone();
        for (number, spread) in (0..ANIMALS).filter_map(|number| Some((number, spread?))) {
            let [turn, out, yaw, offset] = Noise::new(4).draws([number, 0]).map(f64::from);
            let (south, east) = ((turn - 0.5) * spread).sin_cos();
            let position = [start[0] + east * REACH * out.sqrt(), start[1] + south * REACH * out.sqrt()];
            writeln!(
                text,
                "[[props]]\nmodel = {path:?}\nposition = {position:?}\nyaw = {}\nscale = {scale}",
                360.0 * yaw
            )?;
            writeln!(text, "solid = false\nanimation = {clip}\nanimation_offset = {offset}")?;
        }
        let world = bench.folder.join(format!("animals-{}.toml", journeys.len()));
        std::fs::write(&world, text)?;
        journeys.push(Journey::stroll(name, world));
    }
    let frames = measure(bench, &journeys, || Ok(()))?;
    let triangles: usize = model.parts.iter().map(|part| part.geometry.triangles().len()).sum();
    let [all_round, in_front] = [frames[1] / frames[0], frames[2] / frames[0]];
    println!(
        "{ANIMALS} animals of {triangles} triangles take {all_round:.2} times the bare frame all round, and {in_front:.2} in front"
    );
    Ok(())
}
