//! A new world folder to start from.

use std::fmt::Write;
use std::path::Path;

use upland_formats::{HeightFormat, write_atomically, write_heights};

use crate::generation::natural::Climate;
use crate::settings::{Foliage, Water};
use crate::world::SETTINGS_FILE;
use crate::{Error, generate};

const HEIGHTMAP: &str = "height.png";

/// Makes `folder` if need be, and in it a [generated](generate) heightmap and a commented
/// `world.toml`. It refuses to replace either.
pub fn create_folder(folder: impl AsRef<Path>, seed: u32, samples: u32) -> Result<(), Error> {
    let folder = folder.as_ref();
    let [settings, heightmap] = [SETTINGS_FILE, HEIGHTMAP].map(|name| folder.join(name));
    if let Some(taken) = [&settings, &heightmap].into_iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::Exists.in_file(taken));
    }
    let island = generate(seed, samples)?;
    let cell = island.layout().cell_size()[0];
    std::fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
    let span = write_atomically(&heightmap, &[], |out| write_heights(&island.into(), HeightFormat::Png, out))?;
    let text = describe(seed, cell, span);
    // Half a world would only block the next try.
    write_atomically(&settings, &[], |out| Ok(out.write_all(text.as_bytes())?))
        .inspect_err(|_: &Error| _ = std::fs::remove_file(&heightmap))
}

fn describe(seed: u32, cell: f64, [lowest, highest]: [f32; 2]) -> String {
    let mut text = include_str!("template.toml")
        .replace("{seed}", &seed.to_string())
        .replace("{cell_size}", &format!("{cell:?}"))
        .replace("{height_range}", &format!("[{lowest:?}, {highest:?}]"));
    let table = |foliage: &Foliage| toml::to_string(foliage).unwrap_or_default();
    let defaults = table(&Foliage::default());
    for foliage in Climate::new([lowest, highest], false, Some(&Water::default())).foliage() {
        text += "\n[[foliage]]\n";
        // Writing to a string cannot fail.
        table(&foliage)
            .lines()
            .filter(|line| !defaults.lines().any(|default| default == *line))
            .for_each(|line| _ = writeln!(text, "{line}"));
    }
    text
}
