//! Runs, tests, benchmarks and packages Upland.

mod under_wine;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser};
use xtask::commands::{self, cargo, run, upland};
use xtask::{root, system};

/// Upland's chores. Each installs the system packages that it needs, on Debian and its kin.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Walks in a world. With no display, renders a view of it to a PNG.
    Run {
        /// Passed to `upland`.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Checks formatting, lints and documentation, and runs every test.
    Test,
    /// Makes the built-in world and art.
    Assets(Forwarded),
    /// Packs a world into one file; with no arguments, `assets/` into `target/assets.upland`.
    Pack {
        /// Passed to `upland pack`.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Makes an archive of the program, its assets and licences, under `target/dist`.
    Dist(Forwarded),
    /// Builds the programs for Windows, and tries them under Wine.
    Windows {
        /// Cargo's profile.
        #[arg(long, default_value = "release")]
        profile: String,
        /// A command to run instead, for which `cargo --target x86_64-pc-windows-gnu` and `wine` are set up.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<OsString>,
    },
    /// Measures every figure in docs/performance.md, beside its peer.
    Bench(Forwarded),
    /// Renders the fixed views of the built-in world to `target/gallery`.
    Gallery(Forwarded),
    /// Checks that no public API has broken since a git revision.
    Semver(Forwarded),
}

/// The arguments of a task that the workshop does, which also answers `--help`.
#[derive(Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

fn main() -> ExitCode {
    xtask::report(match Task::parse() {
        Task::Run { arguments } => walk(&arguments),
        Task::Test => test(),
        Task::Assets(rest) => workshop("assets", &rest),
        Task::Pack { arguments } => pack(arguments),
        Task::Dist(rest) => workshop("dist", &rest),
        Task::Windows { profile, command } => under_wine::run_or_check(&command, &profile),
        Task::Bench(rest) => workshop("bench", &rest),
        Task::Gallery(rest) => workshop("gallery", &rest),
        Task::Semver(rest) => workshop("semver", &rest),
    })
}

fn workshop(task: &str, rest: &Forwarded) -> Result<()> {
    // The arguments may be paths from where the user stands.
    let mut workshop = cargo("run --quiet --package xtask-workshop --");
    run(workshop.arg(task).args(&rest.arguments).current_dir(std::env::current_dir()?))
}

fn walk(arguments: &[OsString]) -> Result<()> {
    system::require(&[system::OPENGL, system::WINDOWS, system::SOUND])?;
    let has_display = !cfg!(target_os = "linux")
        || ["DISPLAY", "WAYLAND_DISPLAY"]
            .iter()
            .any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()));
    let commands =
        ["info", "probe", "shot", "replay", "bench", "pack", "export", "new", "ship", "help", "--help", "-h"];
    if has_display || arguments.first().is_some_and(|first| commands.iter().any(|command| first == command)) {
        return run(upland()?.args(arguments));
    }
    let picture = commands::target().join("view.png");
    run(upland()?.arg("shot").args(arguments).arg("-o").arg(&picture))?;
    println!("There is no display, so a view was rendered to {}", picture.display());
    Ok(())
}

fn test() -> Result<()> {
    system::require(&[system::OPENGL, system::WINDOWS, system::TESTING, system::GAMEPADS, system::SOUND])?;
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("check --workspace --locked"))?;
    run(&mut cargo("clippy --workspace --all-targets --all-features -- -D warnings"))?;
    run(&mut cargo("clippy -p upland-formats --no-default-features -- -D warnings"))?;
    run(&mut cargo("clippy -p upland-sim --no-default-features -- -D warnings"))?;
    run(cargo("doc --workspace --no-deps").env("RUSTDOCFLAGS", "-D warnings"))?;
    run(&mut cargo("test --workspace --features sound"))?;
    // The picture tests again, as a GPU would draw them.
    let pictures = "animation:: appearance:: effects:: instancing:: land:: lighting:: looks:: materials:: one_surface:: particles:: props:: skies:: waters::";
    let again =
        format!("test --workspace --features sound --test all -- {pictures} --skip suiting_a_software_rasteriser");
    run(cargo(&again).env("UPLAND_GPU_PATH", "1"))
}

fn pack(mut arguments: Vec<OsString>) -> Result<()> {
    if arguments.is_empty() {
        arguments = vec![root().join("assets").into(), "-o".into(), commands::target().join("assets.upland").into()];
    }
    run(upland()?.arg("pack").args(arguments))
}
