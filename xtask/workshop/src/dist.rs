//! An archive that runs wherever it is unpacked.

use anyhow::Result;
use upland_ship::{Archive, Options, Project};
use xtask::windows;

use crate::commands::target;
use crate::{root, system};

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

pub(crate) fn make(is_for_windows: bool, profile: String) -> Result<()> {
    let mut options = Options::default();
    options.features = vec!["sound".into()];
    options.profile = Some(profile);
    if is_for_windows && !cfg!(windows) {
        options.target = Some(windows::TARGET.into());
        windows::install_compiler()?;
    } else {
        system::require(&[system::SOUND])?;
        anyhow::ensure!(system::has_sound(), "the program would be silent: install ALSA's headers and pkg-config");
    }
    let project = Project::open(root().join("apps/demo"), options)?;
    let mut archive = Archive::new(project.archive_name());
    archive.add_program(project.build()?);
    archive.add_text("THIRD-PARTY.txt", project.third_party_licences()?);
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
        paths.iter().for_each(|path| archive.add_file(path, root().join(path)));
    }
    let path = target().join("dist").join(project.archive_name() + ".zip");
    std::fs::create_dir_all(target().join("dist"))?;
    archive.write(&path)?;
    println!("{}", path.display());
    Ok(())
}
