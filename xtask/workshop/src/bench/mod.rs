//! Every figure in docs/performance.md, each beside its peer in one run.

mod animation;
mod crates;
mod editing;
mod frames;
mod journeys;
mod places;
mod reading;
mod streaming;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value;

use crate::commands::{self, build_upland, cargo, output, target};
use crate::{root, system};

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Suite {
    /// Running, driving and flying in the default look, beside Irrlicht
    Journeys,
    /// The same frames with and without 10,000 houses
    Props,
    /// Posing beside ozz-animation-rs, and the same frames with and without 200 animals
    Animation,
    /// Frames, load time and memory in the plain look, beside Irrlicht
    Frames,
    /// The views of the built-in world in the rich look, beside Irrlicht
    Gallery,
    /// The crates on their own, beside rapier, pymartini and pydelatin
    Crates,
    /// Reading each family of files, beside gdal_translate
    Reading,
    /// Packing a 32 km map, and flying across it
    Streaming,
    /// Moving a road, and a country of 1,000 km of roads and 100,000 buildings
    Features,
    /// A survey with a map of towns, beside the bare survey
    Places,
    /// The editor's frames while a brush is dragged, beside those at rest
    Editing,
    /// Updating 10,000 particles, and the frame with and without each effect
    Particles,
    /// A car beside rapier's, a hundred with drivers, and a rally's frame beside a plain drive's
    Vehicles,
    /// Ten hours of game time at the wheel, at random
    Joyride,
    /// A hundred walkers for an hour of game time
    Soak,
    /// Half an hour of random editing, and then 500 editors that are killed at work
    EditorSoak,
}

pub(crate) fn run(suites: &[Suite]) -> Result<()> {
    system::require(&[system::OPENGL, system::TESTING, system::PEERS])?;
    let bench = Bench::new()?;
    for suite in if suites.is_empty() { Suite::value_variants() } else { suites } {
        match suite {
            Suite::Journeys => journeys::run(&bench)?,
            Suite::Props => journeys::props(&bench)?,
            Suite::Animation => animation::run(&bench)?,
            Suite::Frames => frames::run(&bench)?,
            Suite::Gallery => frames::gallery(&bench)?,
            Suite::Crates => crates::run(&bench)?,
            Suite::Reading => reading::run(&bench)?,
            Suite::Streaming => streaming::run(&bench)?,
            Suite::Features => commands::run(&mut cargo("bench -p upland-tests --bench features"))?,
            Suite::Vehicles => commands::run(&mut cargo("bench -p upland-tests --bench vehicles"))?,
            Suite::Joyride => commands::run(&mut cargo("bench -p upland-tests --bench vehicles -- joyride"))?,
            Suite::Places => places::run(&bench)?,
            Suite::Editing => editing::run(&bench)?,
            Suite::Particles => commands::run(&mut cargo("bench -p upland-tests --bench particles"))?,
            Suite::Soak => commands::run(soak("walkers").arg(root().join("assets")))?,
            Suite::EditorSoak => {
                commands::run(&mut soak("editing 30 1"))?;
                commands::run(&mut soak("kills 500 1"))?;
            }
        }
    }
    Ok(())
}

fn soak(arguments: &str) -> Command {
    cargo(&format!("run --release -p upland-tests --bin soak -- {arguments}"))
}

/// The program, and a folder for peers and scenes that lasts between runs.
struct Bench {
    upland: PathBuf,
    folder: PathBuf,
}

impl Bench {
    fn new() -> Result<Self> {
        let bench = Self { upland: build_upland()?, folder: target().join("bench") };
        std::fs::create_dir_all(&bench.folder)?;
        if output(bench.python().args(["-c", "import numpy, PIL, pydelatin, pymartini"])).is_err() {
            commands::run(Command::new("python3").args(["-m", "venv"]).arg(bench.folder.join("venv")))?;
            commands::run(bench.python().args([
                "-m",
                "pip",
                "install",
                "-q",
                "numpy",
                "pillow",
                "pydelatin",
                "pymartini",
            ]))?;
        }
        Ok(bench)
    }

    fn python(&self) -> Command {
        Command::new(self.folder.join("venv/bin/python"))
    }

    fn upland(&self, command: &str, world: &Path) -> Command {
        let mut upland = Command::new(&self.upland);
        upland.arg(command).arg(world);
        upland
    }

    /// A folder with a heightmap, textures, trees, a camera path, and a `world.toml` for them.
    fn scene(&self, side: u32, trees: u32) -> Result<PathBuf> {
        let scene = self.folder.join(format!("{side}-{trees}"));
        if !scene.join("world.toml").exists() {
            commands::run(
                self.python()
                    .arg(peer("make_scene.py"))
                    .args([side, trees].map(|number| number.to_string()))
                    .arg(&scene),
            )?;
            let ground = "[terrain]\nheightmap = 'height.png'\ncell_size = 2\nheight_range = [0, 400]\n[[terrain.layers]]\ntexture = 'ground.png'\n[view]\nlook = 'plain'\n";
            let forest = if trees > 0 { "[[foliage]]\ntexture = 'tree.png'\npositions = 'trees.csv'\n" } else { "" };
            std::fs::write(scene.join("world.toml"), [ground, forest].concat())?;
        }
        Ok(scene)
    }
}

fn peer(name: &str) -> PathBuf {
    root().join("tests/peers").join(name)
}

/// The JSON object that it prints, after anything else.
fn figures(command: &mut Command) -> Result<Value> {
    let text = output(command)?;
    serde_json::from_str(&text[text.find('{').unwrap_or(0)..]).with_context(|| format!("it printed {text}"))
}

/// The least of a figure over several runs: other work on the machine can only add to it.
fn best(runs: &[Value], key: &str) -> f64 {
    runs.iter().filter_map(|run| run[key].as_f64()).fold(f64::NAN, f64::min)
}
