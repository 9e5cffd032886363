//! `upland ship`, on a project that takes a moment to build.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Output};

use upland_app::prelude::*;

use crate::upland;

fn write(folder: &Path, files: &[(&str, &str)]) -> Outcome {
    for (name, text) in files {
        std::fs::create_dir_all(folder.join(name).with_file_name(""))?;
        std::fs::write(folder.join(name), text)?;
    }
    Ok(())
}

/// A game in `Mon été`. Its program uses the crate `used`, and only its tests use `unused`.
fn project() -> Outcome<tempfile::TempDir> {
    let folder = tempfile::tempdir()?;
    for name in ["used", "unused"] {
        let manifest = format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2024'\nlicense = 'Zlib'");
        let licence = format!("Terms of {name}");
        write(&folder.path().join(name), &[("Cargo.toml", &manifest), ("src/lib.rs", ""), ("LICENSE", &licence)])?;
    }
    let manifest = "[package]\nname = 'tiny'\nversion = '0.3.0'\nedition = '2024'\n[workspace]\n\
        [dependencies]\nused.path = '../used'\n[dev-dependencies]\nunused.path = '../unused'";
    let files = [
        ("Cargo.toml", manifest),
        ("src/main.rs", "fn main() { print!(\"played\") }"),
        ("README.md", "How to play"),
        ("notes.txt", "Not for players"),
        ("world/world.toml", "terrain.heightmap = 'flat.csv'"),
        ("world/flat.csv", "7,7\n7,7\n"),
    ];
    write(&folder.path().join("Mon été"), &files)?;
    std::fs::copy(crate::in_project("apps/demo/starter/icon.png"), folder.path().join("Mon été/icon.png"))?;
    Ok(folder)
}

fn ship(folder: &Path, arguments: &[&str]) -> Outcome<Output> {
    let mut command = upland();
    command.arg("ship").args(arguments).args(["--profile", "dev"]).current_dir(folder);
    Ok(command.env("CARGO_TARGET_DIR", "built").output()?)
}

#[test]
fn an_archive_has_the_program_its_pack_and_the_licences_of_what_is_in_it() -> Outcome {
    use std::env::consts::{ARCH, EXE_SUFFIX, OS};
    let folder = project()?;
    // A link, as git leaves it on Windows.
    write(folder.path(), &[("used/NOTICE", "../NOTICE"), ("NOTICE", "Shared terms")])?;
    let output = ship(folder.path(), &["Mon été"])?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let name = format!("tiny-0.3.0-{OS}-{ARCH}");
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path().join(format!("built/ship/{name}.zip")))?)?;
    let mut licences = String::new();
    zip.by_name(&format!("{name}/THIRD-PARTY.txt"))?.read_to_string(&mut licences)?;
    assert!(licences.contains("used 1.0.0: Zlib") && licences.contains("Terms of used"), "{licences}");
    assert!(licences.contains("Shared terms"), "{licences}");
    assert!(!licences.contains("unused") && !licences.contains("tiny"), "{licences}");

    zip.extract(folder.path())?;
    let unpacked = folder.path().join(name);
    assert!(zip.len() == 5 && unpacked.join("icon.png").exists() && unpacked.join("README.md").exists());
    assert_eq!(Command::new(unpacked.join(format!("tiny{EXE_SUFFIX}"))).output()?.stdout, b"played");
    let world = World::open(unpacked.join(upland_app::WORLD_PACK), &Overrides::default())?;
    assert_eq!(world.terrain().height_at(0.5, 0.5)?, Some(7.0));
    Ok(())
}

#[test]
fn a_failure_says_why_and_leaves_the_last_archive() -> Outcome {
    let folder = project()?;
    write(folder.path(), &[("last.zip", "good"), ("Mon été/src/main.rs", "fn main() { oops }")])?;
    for (arguments, reason) in [
        (&["used", "-o", "last.zip"][..], "not a game's folder"),
        (&["Mon été", "-o", "last.zip"], "oops"),
        (&["Mon été", "-o", "last.zip", "--target", "abacus"], "abacus"),
        (&["Mon été", "-o", "Mon été/Cargo.toml"], "must end in .zip"),
        (&["Mon été", "-o", "nowhere/a.zip"], "nowhere"),
    ] {
        let output = ship(folder.path(), arguments)?;
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(1 | 2)) && message.contains(reason), "{message}");
        assert_eq!(std::fs::read(folder.path().join("last.zip"))?, b"good");
    }
    Ok(())
}
