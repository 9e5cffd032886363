//! An archive that runs wherever it is unpacked.

use std::io::{Cursor, Write};

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;

use crate::commands::{build_upland, target};
use crate::{art, root, system};

/// Files, and folders whose files all go in. The built-in art is inside the program.
const CONTENTS: [&str; 9] = [
    "README.md",
    "LICENSE-MIT",
    "LICENSE-APACHE",
    "assets/world.toml",
    "assets/height.png",
    "assets/classic",
    "crates/world/climates",
    "docs",
    "docs/images",
];

pub(crate) fn make() -> Result<()> {
    system::require(&[system::SOUND])?;
    anyhow::ensure!(system::has_sound(), "the program would be silent: install ALSA's headers and pkg-config");
    let name = format!("upland-{}-{}-{}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |path: &str, bytes: &[u8], mode: u32| -> Result<()> {
        archive.start_file(format!("{name}/{path}"), SimpleFileOptions::default().unix_permissions(mode))?;
        Ok(archive.write_all(bytes)?)
    };
    add(&format!("upland{}", std::env::consts::EXE_SUFFIX), &std::fs::read(build_upland()?)?, 0o755)?;
    add("THIRD-PARTY.txt", third_party_licences()?.as_bytes(), 0o644)?;
    for entry in CONTENTS {
        let mut paths = vec![entry.to_owned()];
        if let Ok(listing) = std::fs::read_dir(root().join(entry)) {
            paths = listing
                .flatten()
                .filter(|file| file.path().is_file())
                .map(|file| format!("{entry}/{}", file.file_name().display()))
                .collect();
            paths.sort();
        }
        paths.iter().try_for_each(|path| add(path, &std::fs::read(root().join(path)).context(path.clone())?, 0o644))?;
    }
    let path = target().join("dist").join(format!("{name}.zip"));
    std::fs::create_dir_all(target().join("dist"))?;
    art::save(&path, &archive.finish()?.into_inner())?;
    println!("{}", path.display());
    Ok(())
}

/// Each crate in the program, with the licence files that it comes with.
fn third_party_licences() -> Result<String> {
    use crate::commands::{cargo, output};
    let used = output(&mut cargo("tree -p upland-demo --features sound -e normal --prefix none"))?;
    let metadata: serde_json::Value =
        serde_json::from_str(&output(&mut cargo("metadata --all-features --format-version 1"))?)?;
    let (mut text, mut seen) = (String::new(), std::collections::HashSet::new());
    for package in metadata["packages"].as_array().into_iter().flatten().filter(|package| !package["source"].is_null())
    {
        let [name, version, licence, manifest] =
            ["name", "version", "license", "manifest_path"].map(|key| package[key].as_str().unwrap_or_default());
        if !used.lines().any(|line| line.starts_with(&format!("{name} v{version}"))) {
            continue;
        }
        text += &format!("== {name} {version}: {licence}\n");
        let folder = std::path::Path::new(manifest).with_file_name("");
        let mut files: Vec<_> = [folder.join("fonts"), folder]
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten()
            .map(|file| file.path())
            .collect();
        files.sort();
        let is_licence = |path: &&std::path::PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
            ["LICENSE", "LICENCE", "COPYING", "OFL", "UFL"].iter().any(|word| name.contains(word))
        };
        // Most crates share one text of the Apache licence, which need appear only once.
        text.extend(
            files
                .iter()
                .filter(is_licence)
                .flat_map(std::fs::read_to_string)
                .filter(|licence| seen.insert(licence.clone()))
                .map(|licence| format!("\n{licence}\n")),
        );
    }
    Ok(text)
}
