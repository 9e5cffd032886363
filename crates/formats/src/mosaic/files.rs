//! The files of a folder that may be tiles.

use std::path::{Path, PathBuf};

use crate::detect::extension;
use crate::sidecars::{Listing, Sidecars};
use crate::{Error, Source, decode_text};

/// Levels of folders below the one that was named. Downloads often have one or two for each tile.
const MAX_DEPTH: usize = 3;

/// Entries in all the folders together.
const MAX_ENTRIES: usize = 300_000;

/// What a file's extension suggests.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Survey,
    /// An image, or bare samples.
    Picture,
    /// Text that may be points, or only a list of the other files.
    Table,
}

pub(super) struct Candidate {
    pub(super) path: PathBuf,
    /// From the folder, in lower case, with `/` between folders and without its extension.
    pub(super) name: String,
    pub(super) kind: Kind,
    pub(super) sidecars: Sidecars,
}

/// Those in the folder itself, or if it has no survey or picture, those in the folders below it. They are sorted.
pub(super) fn find(folder: &Path) -> Result<Vec<Candidate>, Error> {
    let mut found = Vec::new();
    let mut level = vec![folder.to_path_buf()];
    let mut entries = 0;
    for _ in 0..=MAX_DEPTH {
        for parent in std::mem::take(&mut level) {
            let listing = Listing::beside(&parent.join("tile"));
            for entry in std::fs::read_dir(&parent).map_err(|error| Error::from(error).in_file(&parent))? {
                let entry = entry?;
                entries += 1;
                if entries > MAX_ENTRIES {
                    let what = format!("a folder of over {MAX_ENTRIES} files");
                    return Err(Error::Unsupported { what, remedy: "join its tiles first, as with `gdalwarp`" });
                }
                if entry.file_name().as_encoded_bytes().starts_with(b".") {
                    continue;
                }
                // A link to a folder is not followed, since it may lead in a circle.
                if entry.file_type()?.is_dir() {
                    level.push(entry.path());
                } else {
                    found.extend(candidate(entry.path(), folder, &listing));
                }
            }
        }
        if found.iter().any(|file| file.kind != Kind::Table) {
            break;
        }
    }
    found.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(found)
}

fn candidate(path: PathBuf, folder: &Path, listing: &Listing) -> Option<Candidate> {
    let sidecars = Sidecars::of(&path, listing);
    let kind = match &*extension(&path) {
        "hgt" | "zip" | "tif" | "tiff" | "asc" | "xyz" | "bil" | "bip" | "bsq" | "flt" => Kind::Survey,
        "dem" | "img" | "dat" | "bin" if sidecars.header.is_some() => Kind::Survey,
        "txt" | "grd" | "dem" if is_esri_grid(&path) => Kind::Survey,
        "png" | "jpg" | "jpeg" | "bmp" | "tga" | "pgm" | "webp" | "exr" => Kind::Picture,
        "raw" | "r8" | "r16" | "r32" | "f32" => Kind::Picture,
        "txt" | "csv" => Kind::Table,
        _ => return None,
    };
    let name = path.strip_prefix(folder).ok()?.with_extension("").to_string_lossy().to_lowercase().replace('\\', "/");
    Some(Candidate { path, name, kind, sidecars })
}

fn is_esri_grid(path: &Path) -> bool {
    let head = Source::open(path).ok().and_then(|source| source.read_range(0, source.length().min(64)).ok());
    head.is_some_and(|head| decode_text(&head).trim_start().to_lowercase().starts_with("ncols"))
}
