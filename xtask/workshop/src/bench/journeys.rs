//! The default look in motion, streamed as the window draws it; and a town of props.

use std::f64::consts::FRAC_PI_4;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use nalgebra::{Matrix4, Vector3};
use upland_formats::{write_atomically, write_glb};
use upland_mesh::{Geometry, Model, Part};
use upland_world::{Noise, Overrides, World};

use super::frames::Irrlicht;
use super::{Bench, best, figures};
use crate::commands::output;
use crate::root;

const SECONDS: f64 = 20.0;
const ROUNDS: usize = 3;
const PROPS: i64 = 10_000;

/// Eastwards across the middle of a map, looking from side to side.
pub(super) struct Journey {
    name: &'static str,
    world: PathBuf,
    /// Metres a second.
    speed: f64,
    /// Metres over the ground.
    height: f64,
    /// Degrees.
    pitch: f64,
    seconds: f64,
}

impl Journey {
    fn on_foot(name: &'static str, world: PathBuf) -> Self {
        Self { name, world, speed: 8.0, height: 1.8, pitch: 0.0, seconds: SECONDS }
    }

    /// A few steps, looking round.
    pub(super) fn stroll(name: &'static str, world: PathBuf) -> Self {
        Self { speed: 1.0, seconds: 5.0, ..Self::on_foot(name, world) }
    }

    fn write_path(&self, path: &Path) -> Result<()> {
        let world = World::open(&self.world, &Overrides::default())?;
        let [width, depth] = world.terrain().layout().extent();
        let mut poses = String::new();
        for share in (0..=80).map(|step| f64::from(step) / 80.0) {
            let x = width * 0.4 + share * self.speed * self.seconds;
            let z = depth * 0.55;
            let y = f64::from(world.terrain().height_at(x, z)?.unwrap_or(0.0)) + self.height;
            writeln!(poses, "{x},{y},{z},{},{}", -90.0 + 50.0 * (share * 12.0).sin(), self.pitch)?;
        }
        Ok(std::fs::write(path, poses)?)
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let survey = bench.folder.join("survey.upland");
    let mut packing = bench.upland("pack", &bench.scene(1025, 0)?.join("height.png"));
    output(packing.args(["--cell-size", "30", "--height-range", "300,3300", "--refine", "16", "-o"]).arg(&survey))?;
    let journeys = [
        Journey::on_foot("Running on the island", root().join("assets")),
        Journey {
            name: "Driving over a refined survey",
            world: survey.clone(),
            speed: 25.0,
            height: 2.5,
            pitch: 0.0,
            seconds: SECONDS,
        },
        Journey { name: "Flying over it", world: survey, speed: 100.0, height: 150.0, pitch: -15.0, seconds: SECONDS },
    ];
    let irrlicht = Irrlicht::in_wood(bench)?;
    let mut theirs = Vec::new();
    let frames = measure(bench, &journeys, || irrlicht.time().map(|run| theirs.push(run)))?;
    let theirs = best(&theirs, "frame_ms_median");
    println!("Irrlicht's plain wood: {theirs:.1} ms");
    journeys
        .iter()
        .zip(frames)
        .for_each(|(journey, ours)| println!("{:32}{:.2} times as fast", journey.name, theirs / ours));
    Ok(())
}

/// The same run with and without the houses, which stand 40 m apart on the whole.
pub(super) fn props(bench: &Bench) -> Result<()> {
    let heightmap = bench.scene(1025, 0)?.join("height.png");
    let house = house()?;
    write_atomically(bench.folder.join("house.glb"), &[], |out| write_glb(&house, out))?;
    let mut text = format!("[terrain]\nheightmap = {heightmap:?}\ncell_size = 4\nheight_range = [0, 200]\n");
    let [bare, town] = ["bare.toml", "town.toml"].map(|name| bench.folder.join(name));
    std::fs::write(&bare, &text)?;
    for [x, z, turn, _] in (0..PROPS).map(|at| Noise::new(1).draws([at, 0])) {
        writeln!(
            text,
            "[[props]]\nmodel = 'house.glb'\nposition = [{}, {}]\nyaw = {}",
            x * 4096.0,
            z * 4096.0,
            turn * 360.0
        )?;
    }
    std::fs::write(&town, text)?;
    let in_the_air = |name, world: &PathBuf| Journey {
        name,
        world: world.clone(),
        speed: 25.0,
        height: 100.0,
        pitch: -15.0,
        seconds: SECONDS,
    };
    let journeys = [
        Journey::on_foot("On foot, bare", bare.clone()),
        Journey::on_foot("On foot, with props", town.clone()),
        in_the_air("In the air, bare", &bare),
        in_the_air("In the air, with props", &town),
    ];
    let frames = measure(bench, &journeys, || Ok(()))?;
    let triangles: usize = house.parts.iter().map(|part| part.geometry.triangles().len()).sum();
    let [on_foot, in_the_air] = [frames[1] / frames[0], frames[3] / frames[2]];
    println!(
        "{PROPS} houses of {triangles} triangles take {on_foot:.2} times the bare frame on foot, and {in_the_air:.2} in the air"
    );
    Ok(())
}

/// Prints each journey's figures, and returns its median frame. `between` is called after each.
pub(super) fn measure(
    bench: &Bench,
    journeys: &[Journey],
    mut between: impl FnMut() -> Result<()>,
) -> Result<Vec<f64>> {
    let path = bench.folder.join("journey.csv");
    let mut frames = Vec::new();
    println!("{:32}{:>8}{:>14}{:>10}{:>8}", "", "ms", "p99 / median", "complete", "MiB");
    for journey in journeys {
        journey.write_path(&path)?;
        let mut command = bench.upland("bench", &journey.world);
        command.arg("--path").arg(&path).args(["--json", "--fly", &journey.speed.to_string()]);
        let runs = (0..ROUNDS).map(|_| figures(&mut command)).collect::<Result<Vec<_>>>()?;
        let [frame, worst, memory] = ["frame_ms_median", "frame_ms_p99", "peak_rss_mb"].map(|key| best(&runs, key));
        let complete = 100.0 * runs.iter().filter_map(|run| run["complete_share"].as_f64()).fold(0.0, f64::max);
        println!("{:32}{frame:8.1}{:14.1}{complete:9.0}%{memory:8.0}", journey.name, worst / frame);
        frames.push(frame);
        between()?;
    }
    Ok(frames)
}

/// A timbered house 8 m long, each of whose beams and rows of tiles is a box.
fn house() -> Result<Model> {
    const PLASTER: [u8; 4] = [215, 200, 170, 255];
    const TIMBER: [u8; 4] = [95, 60, 35, 255];
    const TILE: [u8; 4] = [150, 65, 45, 255];
    let mut vertices = Vec::new();
    let mut triangles = Vec::new();
    let mut add = |size: [f32; 3], middle: [f32; 3], roll: f64, color| {
        let place = Matrix4::new_rotation(Vector3::x() * roll as f32).append_translation(&middle.into());
        let block = Geometry::cuboid(size).transformed(&place)?;
        triangles.extend(block.triangles().iter().map(|corners| corners.map(|at| at + vertices.len() as u32)));
        vertices.extend(block.vertices().iter().map(|vertex| vertex.with_color(color)));
        anyhow::Ok(())
    };
    add([8.0, 6.0, 6.0], [0.0, 2.0, 0.0], 0.0, PLASTER)?;
    add([7.9, 4.2, 4.2], [0.0, 5.0, 0.0], FRAC_PI_4, PLASTER)?;
    for side in [-1.0, 1.0] {
        for along in (0..9).map(|post| post as f32 - 4.0) {
            add([0.2, 5.0, 0.2], [along, 2.5, 3.0 * side], 0.0, TIMBER)?;
            add([0.2, 5.0, 0.2], [4.0 * side, 2.5, along * 0.75], 0.0, TIMBER)?;
            for down in (0..10).map(|row| row as f32 * 0.35) {
                add(
                    [0.98, 0.08, 0.6],
                    [along, 8.0 - down, (0.15 + down) * side],
                    FRAC_PI_4 * 0.9 * f64::from(side),
                    TILE,
                )?;
            }
        }
    }
    Ok(Model::new(vec![Part::new(Geometry::new(vertices, triangles)?)]))
}
