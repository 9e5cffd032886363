//! A folder of tiles as one map. Only one tile is in memory at a time.
//!
//! `files` finds the files that may be tiles, and `layers` tells heights from what comes with them. Then
//! `placed` lays tiles out by their map positions, or `numbered` by their names, and `paste` joins them.

mod files;
mod layers;
mod numbered;
mod paste;
mod placed;
mod tile;

use std::path::{Path, PathBuf};

use files::Kind;
use tile::Tile;

use crate::grid::decoded::Decoded;
use crate::{Assumption, Error, Options};

pub(crate) struct Mosaic {
    pub(crate) decoded: Decoded,
    /// The tiles and their sidecars.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) left_out: Vec<PathBuf>,
}

pub(crate) fn read(folder: &Path, options: &Options) -> Result<Mosaic, Error> {
    let candidates = files::find(folder)?;
    let common = layers::CommonWords::of(&candidates);
    let mut heights: Vec<Tile> = Vec::new();
    let mut others = Vec::new();
    // Previews and lists come with surveys, and archives with what was unpacked from them, so each kind
    // of file is opened only if those before it gave no tile with a position.
    for kind in [Kind::Survey, Kind::Picture, Kind::Table] {
        let mut failed_archive = None;
        for candidate in candidates.iter().filter(|candidate| candidate.kind == kind) {
            match (Tile::open(candidate, options), common.other_layer(candidate)) {
                (Ok(tile), None) => heights.push(tile),
                (Ok(tile), Some(layer)) => others.push((layer, tile)),
                (Err(error), None) if tile::is_other_archive(&error) => failed_archive = Some(error),
                (Err(error), None) => return Err(error),
                (Err(_), Some(_)) => {}
            }
        }
        if let Some(error) = failed_archive.filter(|_| heights.is_empty()) {
            return Err(error);
        }
        if heights.iter().any(Tile::is_placed) || kind == Kind::Picture && !heights.is_empty() {
            break;
        }
    }
    let plan = if heights.iter().chain(others.iter().map(|(_, tile)| tile)).any(Tile::is_placed) {
        heights.retain(|tile| tile.is_placed() || tile.file.kind == Kind::Survey);
        placed::plan(layers::without_other_layers(heights, others, &common))?
    } else {
        numbered::plan(heights, &common, options)?
    };
    let (mut decoded, files) = paste::paste(plan, options)?;
    let used: std::collections::HashSet<&PathBuf> = files.iter().collect();
    let left_out: Vec<PathBuf> =
        candidates.iter().map(|file| &file.path).filter(|path| !used.contains(path)).cloned().collect();
    decoded.assumptions.extend((!left_out.is_empty()).then_some(Assumption::FilesLeftOut(left_out.len())));
    Ok(Mosaic { decoded, files, left_out })
}
