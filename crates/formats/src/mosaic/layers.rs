//! Telling heights from the other layers that come with them, by the words in their names.

use std::collections::{HashMap, HashSet};

use super::files::Candidate;
use super::tile::Tile;

/// Words that name some other layer.
#[rustfmt::skip]
const OTHER_LAYERS: [&str; 74] = [
    // ASTER, NASADEM and ALOS.
    "num", "att", "swb", "msk", "stk",
    // Copernicus and TanDEM-X.
    "acm", "amp", "auxfiles", "com", "cov", "edm", "flm", "hem", "lsm", "ql", "wam", "wbm",
    // ArcticDEM, REMA and GEBCO.
    "bitmask", "browse", "count", "countmt", "datamask", "mad", "matchtag", "maxdate", "mindate", "sid", "tid",
    // Quality, in anyone's words.
    "accuracy", "confidence", "density", "err", "error", "flag", "flags", "mask", "masks", "qa", "qc", "quality",
    "source", "src", "std", "stddev", "unc", "uncertainty",
    // What is made from heights.
    "aspect", "curvature", "hillshade", "hs", "intensity", "ortho", "preview", "roughness", "shade", "slope", "thumb",
    "thumbnail",
    // What terrain programs export with them.
    "albedo", "ao", "color", "colormap", "colour", "deposition", "deposits", "diffuse", "flow", "normal", "normalmap",
    "normals", "splat", "splatmap", "texture", "wear",
];

const HEIGHTS: [&str; 11] =
    ["dem", "dgm", "dsm", "dtm", "elev", "elevation", "height", "heightfield", "heightmap", "heights", "hgt"];

fn words(file: &Candidate) -> impl Iterator<Item = &str> {
    file.name.split(|letter: char| !letter.is_alphabetic())
}

/// The words that every file's name has. They name the product or the place, and so tell no layer from another.
pub(super) struct CommonWords<'a>(HashSet<&'a str>);

impl<'a> CommonWords<'a> {
    pub(super) fn of(files: &'a [Candidate]) -> Self {
        let images = files.iter().filter(|file| file.kind != super::files::Kind::Table);
        Self(images.map(|file| words(file).collect::<HashSet<_>>()).reduce(|a, b| &a & &b).unwrap_or_default())
    }

    fn first_among(&self, file: &Candidate, known: &[&'static str]) -> Option<&'static str> {
        let mut telling = words(file).filter(|word| !self.0.contains(word));
        telling.find_map(|word| known.iter().copied().find(|known| *known == word))
    }

    /// The word by which a file's name says that it holds something other than heights.
    pub(super) fn other_layer(&self, file: &Candidate) -> Option<&'static str> {
        self.first_among(file, &OTHER_LAYERS)
    }

    pub(super) fn names_heights(&self, file: &Candidate) -> bool {
        self.first_among(file, &HEIGHTS).is_some()
    }
}

/// The tiles of height, in the order of their paths. `others` have the word for another layer in their names.
pub(super) fn without_other_layers<'a>(
    mut tiles: Vec<Tile<'a>>,
    others: Vec<(&'static str, Tile<'a>)>,
    common: &CommonWords,
) -> Vec<Tile<'a>> {
    // A layer lies over heights, whereas `north_slope.tif` may lie beside them.
    let mut is_layer: HashMap<&str, bool> = HashMap::new();
    for (word, other) in &others {
        let is_layer = is_layer.entry(word).or_default();
        *is_layer =
            *is_layer || !other.is_placed() || tiles.is_empty() || tiles.iter().any(|tile| covers_middle(tile, other));
    }
    tiles.extend(others.into_iter().filter(|(word, _)| !is_layer[word]).map(|(_, tile)| tile));

    // A layer of any other name gives way to one on the same ground that is named for heights.
    let ground = |tile: &Tile| tile.metadata.placing.map(|placing| (placing.origin.map(f64::to_bits), tile.size));
    let named: HashSet<_> = tiles.iter().filter(|tile| common.names_heights(tile.file)).filter_map(ground).collect();
    tiles.retain(|tile| common.names_heights(tile.file) || ground(tile).is_none_or(|ground| !named.contains(&ground)));
    tiles.sort_by(|a, b| a.file.path.cmp(&b.file.path));
    tiles
}

fn covers_middle(tile: &Tile, other: &Tile) -> bool {
    tile.metadata.placing.zip(other.metadata.placing).is_some_and(|(own, others)| {
        let [middle, other_middle] = [own.middle(tile.size), others.middle(other.size)];
        let reach = |axis: usize| own.step[axis].abs() * f64::from(tile.size[axis]) / 2.0;
        (0..2).all(|axis| (middle[axis] - other_middle[axis]).abs() < reach(axis))
    })
}
