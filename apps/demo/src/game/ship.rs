//! `upland ship`.

use std::path::Path;

use upland_app::formats::check_writable;
use upland_app::prelude::*;
use upland_app::{WORLD_FOLDER, WORLD_PACK};
use upland_ship::{Archive, Options, Project};

use super::{ICON, MANIFEST, world_of};
use crate::arguments::Ship;
use crate::options::{warn, wrong_call};
use crate::{files, say};

/// How the names of the project's own files start, if they are meant for players.
const NOTES: [&str; 5] = ["README", "LICENSE", "LICENCE", "COPYING", "CREDITS"];

pub(crate) fn run(ship: &Ship) -> Outcome {
    // All that can be wrong is tried before the build, which takes minutes.
    if let Some(output) = &ship.output {
        if !output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) {
            wrong_call(&format!("{} must end in .zip", output.display()));
        }
        check_writable(output, &[])?;
    }
    let folder = &ship.folder;
    let world = world_of(folder).ok_or_else(|| {
        let needs = format!("it needs a {MANIFEST} and a {WORLD_FOLDER}/world.toml, as `upland new --game` makes");
        format!("{} is not a game's folder: {needs}", folder.display())
    })?;
    let world = World::open(world, &Overrides::default())?;
    warn(&world);
    let icon = Some(folder.join(ICON)).filter(|path| path.exists());
    let mut options = Options::default();
    options.target = ship.target.clone();
    options.profile = Some(ship.profile.clone());
    options.icon = icon.clone();
    let project = Project::open(folder, options)?;

    let mut archive = Archive::new(project.archive_name());
    archive.add_text("THIRD-PARTY.txt", credits(&world) + &project.third_party_licences()?);
    icon.into_iter().for_each(|path| archive.add_file(ICON, path));
    notes(folder)?.into_iter().for_each(|name| archive.add_file(&name, folder.join(&name)));
    archive.add_program(project.build()?);

    let shipped = project.target_folder().join("ship");
    let failed = |error: std::io::Error| format!("{}: {error}", shipped.display());
    std::fs::create_dir_all(&shipped).map_err(failed)?;
    let scratch = tempfile::tempdir_in(&shipped).map_err(failed)?;
    let pack = scratch.path().join(WORLD_PACK);
    files::write_pack(&world, &pack)?;
    archive.add_file(WORLD_PACK, pack);
    let output = ship.output.clone().unwrap_or_else(|| shipped.join(project.archive_name() + ".zip"));
    archive.write(&output)?;
    say(format_args!("Wrote {}", output.display()));
    Ok(())
}

/// Whose surveys and maps the world shows.
fn credits(world: &World) -> String {
    world.credits().iter().map(|credit| format!("== The world's data: {credit}\n\n")).collect()
}

fn notes(folder: &Path) -> Outcome<Vec<String>> {
    let names = folder.read_dir()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let is_note = |name: &String| NOTES.iter().any(|start| name.to_uppercase().starts_with(start));
    let mut names: Vec<String> = names.filter(is_note).filter(|name| folder.join(name).is_file()).collect();
    names.sort();
    Ok(names)
}
