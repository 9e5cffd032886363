//! A new world folder to start from.

use std::fmt::Write;
use std::path::Path;

use upland_formats::{HeightFormat, write_atomically, write_heights};

use crate::generation::natural::Climate;
use crate::generation::valley::valley;
use crate::settings::{Foliage, Water};
use crate::world::SETTINGS_FILE;
use crate::{Error, generate};

const HEIGHTMAP: &str = "height.png";

/// A world to start from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Template {
    /// A wild [island](generate), with 4 m between samples.
    #[default]
    Island,
    /// A valley 2 km across, with roads, bridges, a river, a lake and a hamlet. It suits 1025 samples or more.
    Valley,
}

/// Makes `folder` if need be, and in it a [generated](generate) heightmap and a commented
/// `world.toml`. It refuses to replace either.
pub fn create_folder(folder: impl AsRef<Path>, seed: u32, samples: u32) -> Result<(), Error> {
    create_folder_from(folder, Template::Island, seed, samples)
}

/// As [`create_folder`], for any template.
pub fn create_folder_from(folder: impl AsRef<Path>, template: Template, seed: u32, samples: u32) -> Result<(), Error> {
    let folder = folder.as_ref();
    let [settings, heightmap] = [SETTINGS_FILE, HEIGHTMAP].map(|name| folder.join(name));
    if let Some(taken) = [&settings, &heightmap].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::Exists.in_file(taken));
    }
    let ground = match template {
        Template::Island => generate(seed, samples)?,
        Template::Valley => valley(seed, samples)?,
    };
    let cell = ground.layout().cell_size()[0];
    std::fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
    let span = write_atomically(&heightmap, &[], |out| write_heights(&ground.into(), HeightFormat::Png, out))?;
    let text = describe(template, seed, cell, span);
    // Half a world would only block the next try.
    write_atomically(&settings, &[], |out| Ok(out.write_all(text.as_bytes())?))
        .inspect_err(|_: &Error| _ = std::fs::remove_file(&heightmap))
}

fn describe(template: Template, seed: u32, cell: f64, [lowest, highest]: [f32; 2]) -> String {
    let (text, sea) = match template {
        Template::Island => (include_str!("template.toml"), Some(Water::default())),
        Template::Valley => (include_str!("valley.toml"), None),
    };
    let mut text = text
        .replace("{seed}", &seed.to_string())
        .replace("{cell_size}", &format!("{cell:?}"))
        .replace("{height_range}", &format!("[{lowest:?}, {highest:?}]"));
    let table = |foliage: &Foliage| toml::to_string(foliage).unwrap_or_default();
    let defaults = table(&Foliage::default());
    for foliage in Climate::new([lowest, highest], false, sea.as_ref()).foliage() {
        text += "\n[[foliage]]\n";
        // Writing to a string cannot fail.
        table(&foliage)
            .lines()
            .filter(|line| !defaults.lines().any(|default| default == *line))
            .for_each(|line| _ = writeln!(text, "{line}"));
    }
    text
}
