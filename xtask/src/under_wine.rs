//! `cargo xtask windows`.

use std::ffi::OsString;
use std::process::Command;

use anyhow::{Result, ensure};
use xtask::commands::{cargo, output, run, target};
use xtask::windows::{self, TARGET, on_own_display};

const WALK: &str = "seconds,forward,right,yaw_deg,run,jump\n2,1,0,-74,1,0\n";

/// Runs a command where cargo builds for Windows and Wine runs the result. With none, tries the programs there.
pub(crate) fn run_or_check(command: &[OsString], profile: &str) -> Result<()> {
    let environment = windows::wine()?;
    if let [program, arguments @ ..] = command {
        return run(Command::new(program).args(arguments).envs(environment));
    }
    let mut build = cargo("build -p upland-demo -p upland-rally --target");
    run(build.args([TARGET, "--profile", profile]))?;
    let programs = target().join(TARGET).join(if profile == "dev" { "debug" } else { profile });

    // Windows has its own ways with spaces and accents.
    let folder = target().join("windows-check").join("Vallée d'été");
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    std::fs::create_dir_all(&folder)?;
    std::fs::write(folder.join("walk.csv"), WALK)?;
    let wine = |program: &str, arguments: &[&str]| {
        println!("{program} {}", arguments.join(" "));
        let mut command = on_own_display("wine");
        command.arg(programs.join(program)).args(arguments).current_dir(&folder);
        // Wine reads names in the locale's encoding.
        output(command.envs(environment.clone()).env("LC_ALL", "C.UTF-8"))
    };
    wine("upland.exe", &["new", "mon jeu à moi", "--game", "--engine", "https://example.invalid/upland"])?;
    let world = "mon jeu à moi/world";
    wine("upland.exe", &["pack", world, "-o", "été.upland"])?;
    let from_folder = wine("upland.exe", &["replay", world, "walk.csv"])?;
    let from_pack = wine("upland.exe", &["replay", "été.upland", "walk.csv"])?;
    ensure!(from_folder == from_pack && from_pack.lines().count() > 100, "the pack replays differently");
    wine("upland.exe", &["shot", "été.upland", "-o", "view.png", "--size", "640x360"])?;
    wine("upland-rally.exe", &["--autopilot"])?;
    println!("All ran under Wine. Its picture is {}", folder.join("view.png").display());
    Ok(())
}
