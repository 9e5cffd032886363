//! Edits to the ground, saved apart from the world. `docs/formats.md` specifies the file.

use std::io::{self, Write};
use std::path::Path;

use upland_formats::{Source, write_atomically};
use upland_heightfield::{History, Layout, Region};

use crate::chunk::{self, HEADER_LENGTH};
use crate::{Error, Journal, World};

const SIGNATURE: &[u8; 8] = b"UPLANDED";
const VERSION: u32 = 1;

/// Bytes of the largest region that a terrain takes.
pub(crate) const MAX_REGION: u64 = 16 + (5 << 24);

fn describe(layout: Layout) -> Vec<u8> {
    [
        [layout.columns(), layout.rows()].map(u32::to_le_bytes).concat(),
        layout.cell_size().map(f64::to_le_bytes).concat(),
    ]
    .concat()
}

/// The header, and the chunk that says how many edits follow.
fn encode_head(layout: Layout, count: usize) -> Result<Vec<u8>, Error> {
    let summary = [describe(layout), (count as u32).to_le_bytes().to_vec()].concat();
    Ok([chunk::header(SIGNATURE, VERSION), chunk::encode(0, &summary)?].concat())
}

pub(crate) fn encode_region(label: u64, region: &Region) -> Result<Vec<u8>, Error> {
    let heights = region.heights().iter().map(|height| height.to_bits());
    let numbers = [region.first(), region.size()].concat().into_iter().chain(heights);
    let holes = region.holes().iter().map(|&hole| u8::from(hole));
    chunk::encode(label, &numbers.flat_map(u32::to_le_bytes).chain(holes).collect::<Vec<u8>>())
}

pub(crate) fn decode_region(bytes: &[u8]) -> Result<Region, Error> {
    let (head, rest) = bytes.split_first_chunk::<16>().ok_or(Error::Damaged("an edit is too short"))?;
    let [column, row, columns, rows] = [0, 1, 2, 3].map(|at| u32::from_le_bytes(head.as_chunks().0[at]));
    let (heights, holes) = rest.split_at(rest.len() / 5 * 4);
    let heights = heights.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    Ok(Region::new([column, row], [columns, rows], heights, holes.iter().map(|&hole| hole != 0).collect())?)
}

fn write<'a>(
    layout: Layout,
    regions: impl ExactSizeIterator<Item = &'a Region>,
    out: &mut dyn Write,
) -> Result<(), Error> {
    out.write_all(&encode_head(layout, regions.len())?)?;
    (1..).zip(regions).try_for_each(|(label, region)| Ok(out.write_all(&encode_region(label, region)?)?))
}

impl World {
    /// Writes the edits that are in force. To keep them on disk as they are made, use an [`EditsJournal`].
    pub fn save_edits(&self, history: &History, path: impl AsRef<Path>) -> Result<(), Error> {
        write_atomically(path, self.inputs(), |out| write(self.terrain().layout(), history.regions(), out))
    }

    /// Makes saved edits again, exactly, and adds them to `history`. A file that a crash left gives all
    /// but a torn last change.
    ///
    /// # Errors
    ///
    /// If the file is damaged, newer, or for another map. The ground is then as it was.
    pub fn load_edits(&self, path: impl AsRef<Path>, history: &mut History) -> Result<(), Error> {
        let source = Source::open(path.as_ref())?;
        load(self, &source, history).map(drop).map_err(|error| error.in_file(path))
    }
}

/// What reading a file found.
struct Loaded {
    /// The label and position that another chunk would have.
    next_label: u64,
    end: u64,
    /// Whether anything follows the edits that its first chunk counts.
    has_journal: bool,
}

/// On an error the ground is as it was.
fn load(world: &World, source: &Source, history: &mut History) -> Result<Loaded, Error> {
    let before = history.regions().len();
    replay(world, source, history).or_else(|error| undo_to(before, world, history).and(Err(error)))
}

fn undo_to(count: usize, world: &World, history: &mut History) -> Result<(), Error> {
    while history.regions().len() > count && history.undo(world.terrain())? {}
    Ok(())
}

fn replay(world: &World, source: &Source, history: &mut History) -> Result<Loaded, Error> {
    chunk::check_header(source, SIGNATURE, "edit format", VERSION)?;
    let (summary, mut position) = chunk::decode(source, HEADER_LENGTH, 0, 28)?;
    let count = summary
        .strip_prefix(&describe(world.terrain().layout())[..])
        .and_then(|rest| rest.first_chunk())
        .ok_or(Error::OtherMap)?;
    let count = u64::from(u32::from_le_bytes(*count));
    let before = history.regions().len();
    for label in 1..=count {
        let bytes;
        (bytes, position) = chunk::decode(source, position, label, MAX_REGION)?;
        history.apply_region(world.terrain(), decode_region(&bytes)?)?;
    }
    let mut loaded = Loaded { next_label: count + 1, end: position, has_journal: position < source.length() };
    while let Some((bytes, end)) = decode_appended(source, loaded.end, loaded.next_label)? {
        match bytes[..].try_into() {
            Ok(kept) => undo_to(before + u32::from_le_bytes(kept) as usize, world, history)?,
            Err(_) => history.apply_region(world.terrain(), decode_region(&bytes)?)?,
        }
        loaded.next_label += 1;
        loaded.end = end;
    }
    Ok(loaded)
}

/// `None` at the end, and for a torn write. A bad chunk with a good one after it is damage instead.
fn decode_appended(source: &Source, position: u64, label: u64) -> Result<Option<(Vec<u8>, u64)>, Error> {
    let is_followed = || {
        let length = chunk::read(source, position, 4).ok().and_then(|bytes| bytes.try_into().ok());
        length.map(u32::from_le_bytes).is_some_and(|length| {
            chunk::decode(source, position + 8 + u64::from(length), label + 1, MAX_REGION).is_ok()
        })
    };
    match chunk::decode(source, position, label, MAX_REGION) {
        Err(Error::Damaged(_)) if !is_followed() => Ok(None),
        decoded => decoded.map(Some),
    }
}

/// An edits file that follows a [`History`] as it changes, so that a crash loses no work.
///
/// Each edit and undo is appended to a [`Journal`], at a cost that does not depend on how many came
/// before. [`World::load_edits`] reads the file at any stage.
#[derive(Debug)]
pub struct EditsJournal {
    journal: Journal,
    layout: Layout,
    next_label: u64,
    /// The edits of the history that the file holds. Earlier ones were made before it was opened.
    held: std::ops::Range<usize>,
    was_recovered: bool,
}

impl EditsJournal {
    /// Locks the file, or makes it, and adds its edits to `history`. Those already in `history` stay out of it.
    ///
    /// # Errors
    ///
    /// Those of [`Journal::open`] and [`World::load_edits`]. The file and the ground are then as they were.
    pub fn open(path: impl AsRef<Path>, world: &World, history: &mut History) -> Result<Self, Error> {
        let (journal, contents) = Journal::open(&path, world.inputs())?;
        let layout = world.terrain().layout();
        let first = history.regions().len();
        let mut edits = Self { journal, layout, next_label: 1, held: first..first, was_recovered: false };
        // A crash may have torn the very first write.
        let head = encode_head(layout, 0)?;
        if contents.len() < head.len() && head.starts_with(&contents) {
            edits.begin_afresh();
            return Ok(edits);
        }
        let loaded = load(world, &Source::from_bytes(&contents), history).map_err(|error| error.in_file(path))?;
        edits.journal.truncate(loaded.end);
        edits.next_label = loaded.next_label;
        edits.held.end = history.regions().len();
        edits.was_recovered = loaded.has_journal;
        Ok(edits)
    }

    /// Whether the file had been left by a program that did not close it.
    pub fn was_recovered(&self) -> bool {
        self.was_recovered
    }

    /// Follows `history`, whose oldest `unchanged` edits have stayed in force since the last call.
    /// `world` may have been swapped for another, and for one of another size if there were no edits.
    pub fn update(&mut self, world: &World, history: &History, unchanged: usize) {
        if unchanged < self.held.end {
            self.held = self.held.start.min(unchanged)..unchanged;
            let kept = self.held.len() as u32;
            self.append(move |label| chunk::encode(label, &kept.to_le_bytes()));
        }
        if self.layout != world.terrain().layout() {
            self.layout = world.terrain().layout();
            self.held.end = self.held.start;
            self.begin_afresh();
        }
        if history.regions().len() > self.held.end {
            for region in history.regions().skip(self.held.end) {
                let region = region.clone();
                self.append(move |label| encode_region(label, &region));
                self.held.end += 1;
            }
        }
    }

    /// As [`Journal::check`].
    pub fn check(&self) -> Result<(), Error> {
        self.journal.check()
    }

    /// Leaves a file of just the edits in force, as [`World::save_edits`] writes. `history` must be
    /// as it was at the last [`update`](Self::update).
    pub fn close(self, history: &History) -> Result<(), Error> {
        self.journal.close(|out| write(self.layout, history.regions().skip(self.held.start), out))
    }

    fn begin_afresh(&mut self) {
        let layout = self.layout;
        self.journal.truncate(0);
        self.next_label = 0;
        self.append(move |_| encode_head(layout, 0));
    }

    fn append(&mut self, encode: impl FnOnce(u64) -> Result<Vec<u8>, Error> + Send + 'static) {
        let label = self.next_label;
        self.journal.append(move || encode(label).map_err(io::Error::other));
        self.next_label += 1;
    }
}
