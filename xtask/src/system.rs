//! The system packages that Upland needs.

use std::io::IsTerminal;
use std::process::Command;

use anyhow::{Result, ensure};

use crate::commands::{output, run};

/// What is needed, and Debian's packages for it.
#[derive(Debug)]
pub struct Need(&'static str, &'static [&'static str]);

/// For drawing.
pub const OPENGL: Need = Need("OpenGL 3.3 with EGL", &["libegl1", "libgl1", "libgl1-mesa-dri"]);
/// For opening a window.
pub const WINDOWS: Need = Need(
    "the X11 and Wayland client libraries",
    &[
        "libwayland-client0",
        "libwayland-egl1",
        "libx11-xcb1",
        "libxkbcommon-x11-0",
        "libxcursor1",
        "libxi6",
        "libxrandr2",
    ],
);
/// For the window's tests.
pub const TESTING: Need =
    Need("Xvfb, xdotool, setxkbmap and Python", &["python3", "xvfb", "xauth", "xdotool", "x11-xkb-utils", "xkb-data"]);
/// For the `gamepad` feature.
pub const GAMEPADS: Need = Need("libudev and pkg-config", &["libudev-dev", "pkg-config"]);
/// For the `sound` feature.
pub const SOUND: Need = Need("ALSA's headers and pkg-config", &["libasound2-dev", "pkg-config"]);
/// For building Windows programs.
pub const MINGW: Need = Need("MinGW's compiler", &["gcc-mingw-w64-x86-64-win32"]);
/// For running them.
pub const WINE: Need = Need("Wine", &["wine", "wine64"]);
/// For the programs that benchmarks compare with.
pub const PEERS: Need = Need(
    "a C++ compiler, Irrlicht, GDAL and Python",
    &["g++", "libirrlicht-dev", "libpng-dev", "libgl-dev", "libx11-dev", "gdal-bin", "python3-venv", "python3-dev"],
);

/// Installs what is missing: directly as root, or else through sudo after asking. Where there is no
/// apt, it only says what is needed.
pub fn require(needs: &[Need]) -> Result<()> {
    if output(Command::new("apt-get").arg("--version")).is_err() {
        if cfg!(target_os = "linux") {
            eprintln!(
                "If this fails, install {} with your package manager.",
                needs.iter().map(|need| need.0).collect::<Vec<_>>().join("; ")
            );
        }
        return Ok(());
    }
    let is_installed = |package: &&str| {
        output(Command::new("dpkg-query").args(["-Wf", "${db:Status-Status}\n", package]))
            .is_ok_and(|text| text.lines().any(|line| line == "installed"))
    };
    let missing: Vec<&str> =
        needs.iter().flat_map(|need| need.1).copied().filter(|package| !is_installed(package)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    eprintln!("These system packages are missing: {}", missing.join(" "));
    let is_root = output(Command::new("id").arg("-u"))?.trim() == "0";
    if !is_root {
        let mut answer = String::new();
        if std::io::stdin().is_terminal() {
            eprint!("Install them with sudo? [y/N] ");
            std::io::stdin().read_line(&mut answer)?;
        }
        ensure!(
            answer.trim().to_lowercase().starts_with('y'),
            "install them with `sudo apt-get install {}`",
            missing.join(" ")
        );
    }
    let apt = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args((!is_root).then_some("env")).args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["install", "-y", "--no-install-recommends"]).args(missing))
}

/// Whether the `sound` feature can be built here.
pub fn has_sound() -> bool {
    !cfg!(target_os = "linux") || output(Command::new("pkg-config").args(["--exists", "alsa"])).is_ok()
}
