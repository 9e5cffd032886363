//! Whole-program and cross-crate tests.

// Elsewhere, drawing needs the main thread, which no test has.
#[cfg(target_os = "linux")]
mod animation;
#[cfg(target_os = "linux")]
mod appearance;
mod autosave;
mod characters;
mod climates;
mod commands;
#[cfg(target_os = "linux")]
mod drivers;
mod driving;
#[cfg(target_os = "linux")]
mod editor;
#[cfg(target_os = "linux")]
mod effects;
#[cfg(target_os = "linux")]
mod installed;
#[cfg(target_os = "linux")]
mod instancing;
#[cfg(target_os = "linux")]
mod land;
mod layering;
#[cfg(target_os = "linux")]
mod levels;
#[cfg(target_os = "linux")]
mod lighting;
#[cfg(target_os = "linux")]
mod looks;
#[cfg(target_os = "linux")]
mod materials;
mod new_game;
#[cfg(target_os = "linux")]
mod one_surface;
#[cfg(target_os = "linux")]
mod particles;
#[cfg(target_os = "linux")]
mod pictures;
mod playing;
#[cfg(target_os = "linux")]
mod props;
mod shipping;
#[cfg(target_os = "linux")]
mod skies;
#[cfg(target_os = "linux")]
mod sound;
mod stored;
mod stored_levels;
mod towns;
#[cfg(target_os = "linux")]
mod waters;
#[cfg(target_os = "linux")]
mod window;

use std::path::{Path, PathBuf};
use std::process::Command;

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The program, with no display.
fn upland() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_upland-under-test"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command
}
