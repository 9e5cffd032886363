//! Running other programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{root, system};

/// Where cargo builds.
pub fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or(root().join("target"), |folder| root().join(folder))
}

/// Cargo in the workspace, with these words as its first arguments.
pub fn cargo(words: &str) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // Build scripts that watch these would rebuild whenever cargo is run from outside xtask.
    for (name, _) in std::env::vars_os().filter(|(name, _)| {
        ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start))
    }) {
        command.env_remove(name);
    }
    command.current_dir(root()).args(words.split(' '));
    command
}

/// Builds the `upland` program, with sound if this machine can, and returns its path.
pub fn build_upland() -> Result<PathBuf> {
    run(cargo("build --release -p upland-demo").args(system::has_sound().then_some("--features=sound")))?;
    Ok(target().join("release").join(format!("upland{}", std::env::consts::EXE_SUFFIX)))
}

/// The `upland` program, freshly built.
pub fn upland() -> Result<Command> {
    build_upland().map(Command::new)
}

fn name(command: &Command) -> String {
    let words = std::iter::once(command.get_program()).chain(command.get_args().take(2));
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

/// Runs it, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run `{}`", name(command)))?;
    ensure!(status.success(), "`{}` failed", name(command));
    Ok(())
}

/// What it prints.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run `{}`", name(command)))?;
    ensure!(output.status.success(), "`{}` failed: {}", name(command), String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
