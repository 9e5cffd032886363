//! `upland new --game`.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::Command;

use upland_app::WORLD_FOLDER;
use upland_app::sim::Outcome;
use upland_app::world::{Template, create_folder_from};

use super::engine::Engine;
use super::{ICON, MANIFEST};
use crate::arguments::New;
use crate::progress::Progress;
use crate::say;

/// The files that are copied as they are. The workspace's tests build and play them.
const FILES: [(&str, &[u8]); 6] = [
    ("src/main.rs", include_bytes!("../../starter/src/main.rs")),
    ("src/rules.rs", include_bytes!("../../starter/src/rules.rs")),
    ("src/view.rs", include_bytes!("../../starter/src/view.rs")),
    (ICON, include_bytes!("../../starter/icon.png")),
    (".cargo/config.toml", include_bytes!("../../starter/config.toml")),
    (".gitignore", b"/target\n"),
];

/// Names that cargo, the game's own dependencies or Windows have a use for. So has any that starts with `upland`.
const TAKEN: &str = "build deps examples incremental serde tempfile test aux con nul prn";

pub(crate) fn create(new: &New) -> Outcome {
    let folder = &new.folder;
    let failed = |error: std::io::Error| format!("{}: {error}", folder.display());
    let engine = Engine::find(new.engine.as_deref())?;
    let existed = match fs::read_dir(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => false,
        listing => {
            if listing.map_err(failed)?.any(|entry| !entry.is_ok_and(|entry| entry.file_name() == ".git")) {
                return Err(format!("{} is not empty: a game needs a folder of its own", folder.display()).into());
            }
            true
        }
    };
    fs::create_dir_all(folder).map_err(failed)?;
    let has_sound = can_build_sound();
    Progress::during("Generating", |_| fill(new, &engine, has_sound)).map_err(|error| {
        // Half a project would only block the next try. None of these was there before.
        [".cargo", "src", WORLD_FOLDER].iter().for_each(|name| _ = fs::remove_dir_all(folder.join(name)));
        [ICON, ".gitignore", "Cargo.lock", MANIFEST].iter().for_each(|name| _ = fs::remove_file(folder.join(name)));
        if !existed {
            _ = fs::remove_dir(folder);
        }
        format!("{} was not made: {error}", folder.display())
    })?;
    if !has_sound {
        say(format_args!("warning: ALSA's headers are missing, so the game is silent. {MANIFEST} says what it needs"));
    }
    say(format_args!(
        "Made {}. In that folder, `cargo run` plays it and `upland edit` edits its level",
        folder.display()
    ));
    Ok(())
}

fn fill(new: &New, engine: &Engine, has_sound: bool) -> Outcome {
    let folder = &new.folder;
    let name = package_name(&folder.canonicalize()?);
    let manifest = manifest(&name, &engine.dependency()?, has_sound);
    let world = folder.join(WORLD_FOLDER);
    create_folder_from(&world, Template::Valley, new.seed as u32, new.size)?;
    let mut settings = fs::File::options().append(true).open(world.join("world.toml"))?;
    settings.write_all(include_bytes!("../../starter/beacons.toml"))?;
    [".cargo", "src"].iter().try_for_each(|name| fs::create_dir(folder.join(name)))?;
    FILES.iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?;
    engine.lock_file().map_or(Ok(()), |bytes| fs::write(folder.join("Cargo.lock"), bytes))?;
    Ok(fs::write(folder.join(MANIFEST), manifest)?)
}

fn manifest(name: &str, engine: &toml::Value, has_sound: bool) -> String {
    include_str!("../../starter/Cargo.toml.in")
        .replace("{features}", if has_sound { r#"["sound"]"# } else { "[]" })
        .replace("{name}", &toml::Value::from(name).to_string())
        // It is last, since a path may have any of the others in it.
        .replace("{engine}", &engine.to_string())
}

/// The words of a folder's name, as cargo allows them.
fn package_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let name: String = name.chars().map(without_accent).take(60).collect();
    let words = name.split(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let is_port = matches!(name.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    let is_taken = is_port || name.starts_with("upland") || TAKEN.split(' ').any(|taken| taken == name);
    match name.chars().next() {
        None => "game".into(),
        Some(first) if is_taken || !first.is_ascii_alphabetic() => format!("game-{name}"),
        Some(_) => name,
    }
}

fn without_accent(character: char) -> char {
    let mut pairs = "àáâãäåçèéêëìíîïñòóôõöøùúûüýÿß".chars().zip("aaaaaaceeeeiiiinoooooouuuuyys".chars());
    pairs.find(|&(accented, _)| accented == character).map_or(character, |(_, plain)| plain)
}

/// A first `cargo run` should not fail for want of a system package.
fn can_build_sound() -> bool {
    !cfg!(target_os = "linux")
        || Command::new("pkg-config").args(["--exists", "alsa"]).status().is_ok_and(|status| status.success())
}
