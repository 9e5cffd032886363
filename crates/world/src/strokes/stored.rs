//! Strokes as files: one to a tile, and an index. `docs/formats.md` specifies them.
//!
//! Each file is named for its contents and never rewritten. So a save adds only the tiles that have changed, and takes
//! effect all at once, when `world.toml` names the new index.

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use upland_formats::Source;
use upland_heightfield::{Layout, TileKey};

use super::samples::{SIDE, Samples};
use super::{Channel, Place, StrokeTile, Strokes};
use crate::stored::files::Files;
use crate::{Error, chunk};

const SIGNATURE: &[u8; 8] = b"UPLANDST";
const VERSION: u32 = 1;

/// Bytes of one tile, unpacked.
pub(crate) const MAX_TILE: u64 = 32 << 20;

const COUNT: usize = SIDE * SIDE;

/// One of the files that hold [`Strokes`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StrokeFile {
    /// Without a folder. Another content has another name.
    pub name: String,
    /// Its contents.
    pub bytes: Arc<[u8]>,
}

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    samples: [u32; 2],
    cell_size: [f64; 2],
    tiles: Vec<String>,
}

impl StrokeFile {
    fn new(stem: &str, extension: &str, bytes: Vec<u8>) -> Self {
        Self { name: format!("{stem}-{:08x}.{extension}", crc32fast::hash(&bytes)), bytes: bytes.into() }
    }

    /// Whether a file of strokes could have this name.
    pub fn is_name(name: &str) -> bool {
        let is_sum = |sum: &str| sum.len() == 8 && sum.bytes().all(|digit| digit.is_ascii_hexdigit());
        let index = name.strip_prefix("index-").and_then(|rest| rest.strip_suffix(".toml"));
        let tile = place_of(name).and(name.split_once('-')).and_then(|(_, rest)| rest.strip_suffix(".tile"));
        index.or(tile).is_some_and(is_sum)
    }
}

impl Strokes {
    /// The files that hold them, which belong in one folder. The last is the index, which `world.toml` names as
    /// `strokes`. There are none if they are empty. A tile is encoded only once.
    pub fn files(&self) -> Result<Vec<StrokeFile>, Error> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let file = |(&place, tile): (&Place, &Arc<StrokeTile>)| file_of(place, tile);
        let tiles: Vec<_> = self.tiles.iter().collect();
        let mut files = tiles.into_par_iter().map(file).collect::<Result<Vec<_>, Error>>()?;
        let index = Index {
            format: VERSION,
            samples: [self.layout.columns(), self.layout.rows()],
            cell_size: self.layout.cell_size(),
            tiles: files.iter().map(|file| file.name.clone()).collect(),
        };
        let text = toml::to_string_pretty(&index).map_err(std::io::Error::other)?;
        files.push(StrokeFile::new("index", "toml", text.into_bytes()));
        Ok(files)
    }

    /// The tiles that these do not share with `other`, and the places of those that only `other` has.
    pub(crate) fn changes_from(&self, other: &Self) -> Result<(Vec<StrokeFile>, Vec<Place>), Error> {
        let (changed, erased): (Vec<Place>, _) =
            self.differing(other).partition(|place| self.tiles.contains_key(place));
        let files = changed.into_par_iter().map(|place| file_of(place, &self.tiles[&place]));
        Ok((files.collect::<Result<_, _>>()?, erased))
    }

    pub(crate) fn erase_tile(&mut self, place: Place) {
        self.change(place, |tile| *tile = StrokeTile::default());
    }

    pub(crate) fn put_tile(&mut self, file: StrokeFile) -> Result<(), Error> {
        let place = self.place_named(&file.name).ok_or(Error::Damaged("it lists a wrong name"))?;
        let decoded = decode(place, file)?;
        self.change(place, |tile| *tile = decoded);
        self.check_size()
    }

    fn place_named(&self, name: &str) -> Option<Place> {
        place_of(name).filter(|&[z, x]| StrokeFile::is_name(name) && self.layout.has_tile(TileKey { level: 0, x, z }))
    }

    /// Of the heights and holes, however they are stored.
    pub(crate) fn checksum(&self) -> u32 {
        let mut hasher = crc32fast::Hasher::new();
        for (&place, tile) in &self.tiles {
            for samples in [Channel::Height, Channel::Holes].iter().filter_map(|channel| tile.channels.get(channel)) {
                hasher.update(&label(place).to_le_bytes());
                hasher.update(&samples.values().iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
            }
        }
        hasher.finalize()
    }

    /// Reads the index of this name and its tiles, and resamples them if they were made on other samples.
    pub(crate) fn load(name: &str, layout: Layout, files: &mut Files) -> Result<Self, Error> {
        let read_index = |bytes: &[u8]| {
            let index: Index = toml::from_slice(bytes).map_err(|_| Error::Damaged("it is no index of strokes"))?;
            Error::require_known("stroke format", index.format, VERSION)?;
            Ok((Self::new(Layout::new(index.samples[0], index.samples[1], index.cell_size)?), index.tiles))
        };
        let (mut strokes, tiles) =
            read_index(&files.bytes(name)?).map_err(|error: Error| error.in_file(files.path(name)))?;
        let folder = name.rfind('/').map_or("", |end| &name[..=end]);
        for tile in tiles {
            let place = strokes.place_named(&tile);
            let place = place.ok_or_else(|| Error::Damaged("it lists a wrong name").in_file(files.path(name)))?;
            let path = format!("{folder}{tile}");
            let file = StrokeFile { name: tile, bytes: files.bytes(&path)? };
            let decoded = decode(place, file).map_err(|error| error.in_file(files.path(&path)))?;
            strokes.change(place, |tile| *tile = decoded);
            strokes.check_size()?;
        }
        strokes.resampled(layout)
    }
}

fn place_of(name: &str) -> Option<Place> {
    let (x, z) = name.split_once('-')?.0.split_once('_')?;
    Some([z.parse().ok()?, x.parse().ok()?])
}

fn label([z, x]: Place) -> u64 {
    u64::from(z) << 32 | u64::from(x)
}

fn file_of(place: Place, tile: &StrokeTile) -> Result<StrokeFile, Error> {
    match tile.file.get() {
        Some(file) => Ok(file.clone()),
        None => encode(place, tile).map(|file| tile.file.get_or_init(|| file).clone()),
    }
}

fn encode(place: Place, tile: &StrokeTile) -> Result<StrokeFile, Error> {
    let mut bytes = (tile.channels.len() as u32).to_le_bytes().to_vec();
    for (channel, samples) in &tile.channels {
        let (kind, name) = match channel {
            Channel::Height => (0, ""),
            Channel::Holes => (1, ""),
            Channel::Layer(name) => (2, name.as_str()),
            Channel::Foliage(name) => (3, name.as_str()),
        };
        bytes.push(kind);
        bytes.extend((name.len() as u32).to_le_bytes());
        bytes.extend(name.as_bytes());
        // Like bytes together compress far better.
        (0..4).for_each(|byte| bytes.extend(samples.values().iter().map(|value| value.to_le_bytes()[byte])));
    }
    bytes.extend(tile.removed_plants.as_flattened().iter().flat_map(|at| at.to_le_bytes()));
    let contents = [chunk::header(SIGNATURE, VERSION), chunk::encode(label(place), &bytes)?].concat();
    Ok(StrokeFile::new(&format!("{}_{}", place[1], place[0]), "tile", contents))
}

fn decode(place: Place, file: StrokeFile) -> Result<StrokeTile, Error> {
    let source = Source::from_bytes(&file.bytes);
    chunk::check_header(&source, SIGNATURE, "stroke format", VERSION)?;
    let (bytes, _) = chunk::decode(&source, chunk::HEADER_LENGTH, label(place), MAX_TILE)?;
    let tile = parse(&bytes).ok_or(Error::Damaged("its channels cannot be read"))?;
    Ok(StrokeTile { file: file.clone().into(), ..tile })
}

fn parse(mut bytes: &[u8]) -> Option<StrokeTile> {
    let number = |bytes: &mut &[u8]| Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize);
    let mut tile = StrokeTile::default();
    for _ in 0..number(&mut bytes)? {
        let kind = *bytes.split_off_first()?;
        let length = number(&mut bytes)?;
        let name = String::from_utf8(bytes.split_off(..length)?.to_vec()).ok()?;
        let channel = match kind {
            0 => Channel::Height,
            1 => Channel::Holes,
            2 => Channel::Layer(name),
            3 => Channel::Foliage(name),
            _ => return None,
        };
        let planes = bytes.split_off(..4 * COUNT)?;
        let value = |at: usize| channel.limited(f32::from_le_bytes([0, 1, 2, 3].map(|byte| planes[byte * COUNT + at])));
        let samples = Samples::new((0..COUNT).map(value).collect());
        tile.channels.insert(channel, Arc::new(samples));
    }
    let (numbers, rest) = bytes.as_chunks::<8>();
    let (points, odd) = numbers.as_chunks::<2>();
    tile.removed_plants = points.iter().map(|point| point.map(f64::from_le_bytes)).collect();
    (rest.is_empty() && odd.is_empty()).then_some(tile)
}
