//! The tasks that use the engine. They are a program of their own so that `cargo xtask` itself builds in seconds.

mod art;
mod bench;
mod dist;
mod gallery;
mod semver;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use xtask::{commands, root, system};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Makes the built-in world and art.
    Assets {
        /// Where to put them.
        #[arg(default_value_os_t = root().join("assets"))]
        folder: PathBuf,
    },
    /// Makes an archive of the program, its assets and licences, under `target/dist`.
    Dist {
        /// Builds it for Windows, with MinGW.
        #[arg(long)]
        windows: bool,
        /// Cargo's profile.
        #[arg(long, default_value = "release")]
        profile: String,
    },
    /// Measures every figure in docs/performance.md, beside its peer.
    Bench {
        /// Which to run; all if none is named.
        suites: Vec<bench::Suite>,
    },
    /// Renders the fixed views of the built-in world to `target/gallery`.
    Gallery {
        /// Further worlds, each seen from its start.
        worlds: Vec<PathBuf>,
    },
    /// Checks that no public API has broken since a git revision.
    Semver {
        /// A commit or tag.
        revision: String,
    },
}

fn main() -> ExitCode {
    xtask::report(match Task::parse() {
        Task::Assets { folder } => art::make(&folder),
        Task::Dist { windows, profile } => dist::make(windows, profile),
        Task::Bench { suites } => bench::run(&suites),
        Task::Gallery { worlds } => gallery::render(&worlds),
        Task::Semver { revision } => semver::check(&revision),
    })
}
