//! Frames, load time and memory, beside tuned Irrlicht.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use super::{Bench, best, figures, peer};
use crate::commands;
use crate::gallery::{self, View};

/// Samples a side, trees, every how many poses are timed, and Irrlicht's fastest settings there.
const SCENES: [(u32, u32, usize, &str); 3] = [
    (1025, 0, 5, "--lod 200 --block 33 --tile 256 --tree-cell 128"),
    (1025, 20_000, 5, "--lod 200 --block 33 --tile 256 --tree-cell 128"),
    (4097, 200_000, 10, "--lod 300 --block 65 --tile 256 --tree-cell 256"),
];

const ROUNDS: usize = 3;

fn compile(bench: &Bench, name: &str, flags: &str) -> Result<PathBuf> {
    let program = bench.folder.join(name);
    commands::run(
        Command::new("g++")
            .args(["-O2", "-std=c++17"])
            .arg(peer(name).with_extension("cpp"))
            .arg("-o")
            .arg(&program)
            .args(flags.split(' ')),
    )?;
    Ok(program)
}

fn on_display(program: &Path) -> Command {
    let mut command = Command::new("xvfb-run");
    command.args(["-a", "-s", "-screen 0 1280x720x24"]).arg(program);
    command
}

fn build_irrlicht(bench: &Bench) -> Result<PathBuf> {
    compile(bench, "irrlicht_peer", "-lGL -isystem /usr/include/irrlicht -lIrrlicht -lpng")
}

fn time_irrlicht(program: &Path, scene: &Path, step: usize, tuning: &str) -> Result<Value> {
    figures(on_display(program).arg(scene).args(tuning.split(' ')).args(["--step", &step.to_string()]))
}

/// Irrlicht in its plain 1025 x 1025 wood, which is what the rich look is set beside.
pub(super) struct Irrlicht {
    program: PathBuf,
    scene: PathBuf,
}

impl Irrlicht {
    pub(super) fn in_wood(bench: &Bench) -> Result<Self> {
        let (side, trees, ..) = SCENES[1];
        Ok(Self { program: build_irrlicht(bench)?, scene: bench.scene(side, trees)? })
    }

    pub(super) fn time(&self) -> Result<Value> {
        let (.., step, tuning) = SCENES[1];
        time_irrlicht(&self.program, &self.scene, step, tuning)
    }
}

/// The gallery's views in the rich look, beside Irrlicht's plain wood.
pub(super) fn gallery(bench: &Bench) -> Result<()> {
    let views = gallery::views()?;
    let irrlicht = Irrlicht::in_wood(bench)?;
    let path = bench.folder.join("pose.csv");
    let time = |view: &View, is_cold: bool| {
        std::fs::write(&path, format!("{}\n", view.pose).repeat(9))?;
        let mut command = Command::new(&bench.upland);
        command.env("MESA_SHADER_CACHE_DISABLE", is_cold.to_string());
        figures(command.args(["bench", "--json", "--hour", &view.hour, "--path"]).arg(&path))
    };
    let (mut theirs, mut ours) = (Vec::new(), vec![Vec::new(); views.len()]);
    for _ in 0..ROUNDS {
        theirs.push(irrlicht.time()?);
        views.iter().zip(&mut ours).try_for_each(|(view, runs)| time(view, false).map(|run| runs.push(run)))?;
    }
    let theirs = best(&theirs, "frame_ms_median");
    println!("Irrlicht: {theirs:.1} ms\n{:10}{:>8}{:>8}{:>10}{:>18}", "", "ms", "ratio", "load_s", "no shader cache");
    for (view, runs) in views.iter().zip(&ours) {
        let [frame, load, cold] =
            [best(runs, "frame_ms_median"), best(runs, "load_s"), best(&[time(view, true)?], "load_s")];
        println!("{:10}{frame:8.1}{:8.2}{load:10.2}{cold:18.2}", view.name, theirs / frame);
    }
    Ok(())
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let irrlicht = build_irrlicht(bench)?;
    println!(
        "The rasteriser's floor: {:.1} ms",
        best(&[figures(&mut on_display(&compile(bench, "floor", "-lGL -lX11")?))?], "frame_ms_median")
    );
    for (side, trees, step, tuning) in SCENES {
        let scene = bench.scene(side, trees)?;
        let (path, poses) = (std::fs::read_to_string(scene.join("path.csv"))?, scene.join("poses.csv"));
        std::fs::write(&poses, path.lines().skip(1).step_by(step).collect::<Vec<_>>().join("\n"))?;
        let ours = |look: &str, driver: &str| {
            figures(
                bench
                    .upland("bench", &scene)
                    .arg("--path")
                    .arg(&poses)
                    .args(["--json", "--look", look])
                    .envs([("GALLIUM_NOOP", driver), ("GALLIUM_THREAD", "0")]),
            )
        };
        let [mut theirs, mut plain, mut rich, mut idle] = [const { Vec::new() }; 4];
        for _ in 0..ROUNDS {
            theirs.push(time_irrlicht(&irrlicht, &scene, step, tuning)?);
            plain.push(ours("plain", "false")?);
            rich.push(ours("rich", "false")?);
            // Mesa's do-nothing driver leaves only our own work, and that of its API.
            idle.push(ours("plain", "true")?);
        }
        println!(
            "\n{side} x {side}, {trees} trees\n{:18}{:>10}{:>10}{:>8}{:>10}",
            "", "Irrlicht", "plain", "ratio", "rich"
        );
        for key in ["frame_ms_median", "frame_ms_p99", "load_s", "peak_rss_mb"] {
            let [theirs, plain, rich] = [&theirs, &plain, &rich].map(|runs| best(runs, key));
            println!("{key:18}{theirs:10.2}{plain:10.2}{:8.1}{rich:10.2}", theirs / plain);
        }
        let [triangles, calls, most, select] =
            ["triangles_median", "draw_calls_median", "draw_calls_max", "select_ms_median"]
                .map(|key| best(&plain, key));
        println!(
            "{triangles} triangles; {calls} draw calls, at most {most}; {select:.2} ms selecting; {:.2} ms a frame with no rasteriser",
            best(&idle, "frame_ms_median")
        );
    }
    Ok(())
}
