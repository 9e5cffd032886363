//! Tiles that go where the numbers in their names say, as terrain programs export them.
//!
//! Programs disagree on which number is the column, on whether rows count up or down, and on whether edges
//! repeat. So `names` lists the arrangements that the names allow, and `seams` finds the one whose edges meet.

mod names;
mod seams;

use std::collections::BTreeMap;

use names::{Name, Places};
use seams::{Edges, Fit};

use super::layers::CommonWords;
use super::tile::{Piece, Plan, Tile, no_tiles};
use crate::{Assumption, Error, Options, Warning};

const RENAME: &str = "keep one set in the folder, named like height_x0_y0.png";

/// How many times more sloping ground must meet at its seams for a less usual arrangement to be chosen. Level sea
/// meets level sea in any arrangement.
const CONVINCING: f64 = 1.1;

pub(super) fn plan<'a>(tiles: Vec<Tile<'a>>, common: &CommonWords, options: &Options) -> Result<Plan<'a>, Error> {
    let (names, tiles): (Vec<Name>, Vec<Tile>) = one_set(tiles, common)?.into_iter().unzip();
    let unclear = |problem: &str| Error::Tiling(format!("{problem}, as in {}", tiles[0].file.path.display()), RENAME);
    let mut arrangements = names::arrangements(&names).map_err(unclear)?;
    arrangements.retain(|places| (0..2).all(|axis| lengths(&tiles, places, axis).is_some()));
    if arrangements.is_empty() {
        return Err(unclear("their sizes differ within a row or a column"));
    }
    let read_edges = |tile: &Tile| Edges::of(&tile.read(options)?.0.raster);
    let edges: Vec<Edges> = tiles.iter().map(read_edges).collect::<Result<_, _>>()?;

    let fits = arrangements.iter().map(|places| (places, Fit::of(&edges, places)));
    let is_better =
        |new: &Fit, old: &Fit| new.meets && (!old.meets || new.evidence as f64 > CONVINCING * old.evidence as f64);
    let best = fits.reduce(|old, new| if is_better(&new.1, &old.1) { new } else { old });
    let (places, fit) = best.ok_or_else(no_tiles)?;

    let [columns, rows] = [0, 1].map(|axis| starts(&lengths(&tiles, places, axis).unwrap_or_default(), fit.overlap));
    let pieces = tiles.into_iter().zip(places).map(|(tile, [column, row])| Piece {
        tile,
        first: [columns[column], rows[row]],
        is_upside_down: false,
    });
    let pieces: Vec<Piece> = pieces.collect();
    let end = |axis: usize| pieces.iter().map(|piece| piece.first[axis] + u64::from(piece.tile.size[axis])).max();
    Ok(Plan {
        size: [0, 1].map(|axis| end(axis).unwrap_or(0)),
        pieces,
        placing: None,
        assumptions: vec![Assumption::TileOverlap(fit.overlap)],
        warnings: (!fit.meets).then_some(Warning::Seams).into_iter().collect(),
    })
}

/// The files whose names differ only in their numbers. Of several such sets, the one that is named for heights.
fn one_set<'a>(tiles: Vec<Tile<'a>>, common: &CommonWords) -> Result<Vec<(Name, Tile<'a>)>, Error> {
    let mut sets: BTreeMap<_, Vec<(Name, Tile)>> = BTreeMap::new();
    for tile in tiles {
        let name = Name::parse(&tile.file.name);
        let extension = crate::detect::extension(&tile.file.path);
        sets.entry((name.texts.clone(), extension)).or_default().push((name, tile));
    }
    let mut sets: Vec<_> = sets.into_values().filter(|set| set.len() > 1).collect();
    if sets.iter().any(|set| common.names_heights(set[0].1.file)) {
        sets.retain(|set| common.names_heights(set[0].1.file));
    }
    if let [first, second, ..] = &sets[..] {
        let [first, second] = [first, second].map(|set| set[0].1.file.path.display());
        return Err(Error::Tiling(format!("{first} and {second} are of different sets"), RENAME));
    }
    sets.pop().ok_or_else(no_tiles)
}

/// The samples across each column of tiles, or down each row. `None` if the tiles in one disagree.
fn lengths(tiles: &[Tile], places: &Places, axis: usize) -> Option<BTreeMap<u32, u32>> {
    let mut lengths = BTreeMap::new();
    let agrees =
        |(tile, place): (&Tile, &[u32; 2])| *lengths.entry(place[axis]).or_insert(tile.size[axis]) == tile.size[axis];
    tiles.iter().zip(places).all(agrees).then_some(lengths)
}

/// The first sample of each column or row of tiles. One that is missing altogether is as long as that before it.
fn starts(lengths: &BTreeMap<u32, u32>, overlap: u32) -> BTreeMap<u32, u64> {
    let mut starts = BTreeMap::new();
    let mut start = 0;
    let mut places = lengths.iter().peekable();
    while let Some((&place, &length)) = places.next() {
        starts.insert(place, start);
        let count = places.peek().map_or(0, |(next, _)| **next - place);
        start += u64::from(count) * u64::from(length.saturating_sub(overlap));
    }
    starts
}
