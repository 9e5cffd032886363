//! The icon that Windows shows for a program's file.
//!
//! It is two resources in a `.res` file: a PNG, and a group that lists it. Windows documents their layouts as
//! `RESOURCEHEADER`, `NEWHEADER` and `RESDIR`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use upland_formats::{read_texture, write_png};

use crate::Error;
use crate::project::output;

/// Pixels. It is the largest that an icon may be, and Windows makes the smaller sizes from it.
const SIDE: u32 = 256;

const RT_ICON: u16 = 3;
const RT_GROUP_ICON: u16 = 14;

/// The number of both resources.
const ID: u16 = 1;

/// Writes into `folder` a file that the linker for `target` takes, and returns its path.
pub(crate) fn for_linker(picture: &Path, target: &str, folder: &Path) -> Result<PathBuf, Error> {
    let bytes = std::fs::read(picture).map_err(Error::in_file(picture))?;
    let image = read_texture(&bytes).map_err(|error| error.in_file(picture))?;
    let mut png = Vec::new();
    write_png(&image.resized(SIDE, SIDE), &mut png)?;
    // Cargo links again only if an argument has changed, so the name follows the picture.
    let mut hasher = DefaultHasher::new();
    png.hash(&mut hasher);
    let name = format!("{:016x}", hasher.finish());
    let path = folder.join(format!("{name}.res"));
    std::fs::create_dir_all(folder).map_err(Error::in_file(folder))?;
    std::fs::write(&path, resources(&png)).map_err(Error::in_file(&path))?;
    if target.ends_with("msvc") {
        return Ok(path);
    }
    // MinGW's linker takes only objects.
    let processor = target.split('-').next().unwrap_or_default();
    let windres = if cfg!(windows) { "windres".into() } else { format!("{processor}-w64-mingw32-windres") };
    let object = format!("{name}-{processor}.o");
    output(Command::new(windres).args(["--output-format=coff", &format!("{name}.res"), &object]).current_dir(folder))?;
    Ok(folder.join(object))
}

fn resources(png: &[u8]) -> Vec<u8> {
    let mut group = Vec::new();
    // Reserved, the type for icons, and how many there are.
    group.extend([0u16, 1, 1].map(u16::to_le_bytes).as_flattened());
    // Width and height, for which 0 means 256; no palette; and reserved.
    group.extend([0u8; 4]);
    // Planes, and bits to a pixel.
    group.extend([1u16, 32].map(u16::to_le_bytes).as_flattened());
    group.extend((png.len() as u32).to_le_bytes());
    group.extend(ID.to_le_bytes());
    // An empty resource comes first, to mark the format.
    [resource(0, 0, &[]), resource(RT_ICON, ID, png), resource(RT_GROUP_ICON, ID, &group)].concat()
}

fn resource(kind: u16, id: u16, data: &[u8]) -> Vec<u8> {
    const HEADER_LENGTH: u32 = 32;
    /// Says that a number follows, and not a name.
    const NUMBER: u16 = 0xffff;
    let mut bytes = [data.len() as u32, HEADER_LENGTH].map(u32::to_le_bytes).concat();
    bytes.extend([NUMBER, kind, NUMBER, id].map(u16::to_le_bytes).as_flattened());
    // Its versions, flags and language are all 0.
    bytes.resize(HEADER_LENGTH as usize, 0);
    bytes.extend(data);
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}
