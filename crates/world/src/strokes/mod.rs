//! What has been sculpted, painted and planted by hand, in sparse tiles.
//!
//! `samples` is one channel of one tile, `shape` lays heights and holes over the survey, `cover` reads paint and
//! foliage for the rules that they override, and `stored` is the files.

pub(crate) mod cover;
mod samples;
mod shape;
pub(crate) mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rpds::RedBlackTreeMapSync;
use upland_heightfield::{Area, Layout, TILE_CELLS};

use crate::Error;
use samples::{SIDE, Samples};
pub use stored::StrokeFile;

/// Bytes of all strokes together. That is 32,000 tiles of one channel.
const MAX_BYTES: usize = 2 << 30;

/// Metres within which a plant counts as the one that was removed.
const SAME_PLANT: f64 = 0.005;

/// One kind of value that [`Strokes`] hold for each sample. Where it is 0, the world is as its rules make it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Channel {
    /// Metres added to the refined survey, up to 100,000 either way.
    Height,
    /// For the cell to the sample's south-east: 1 cuts a hole, and −1 fills one that the survey has.
    Holes,
    /// The share of the ground, from 0 to 1, that the layer of this name covers. The rest is left to the rules.
    Layer(String),
    /// For the foliage of this name: from −1, where it is cleared, to 1, where it has its full density.
    Foliage(String),
}

impl Channel {
    /// A value within its range. NaN gives 0.
    fn limited(&self, value: f32) -> f32 {
        match self {
            _ if value.is_nan() => 0.0,
            Self::Height => value.clamp(-1e5, 1e5),
            Self::Layer(_) => value.clamp(0.0, 1.0),
            Self::Holes | Self::Foliage(_) => value.clamp(-1.0, 1.0),
        }
    }
}

/// A tile's place, as `[z, x]` so that tiles sort row by row.
type Place = [u32; 2];

/// It is never empty, and none of its channels is all zeroes.
#[derive(Default)]
struct StrokeTile {
    channels: BTreeMap<Channel, Arc<Samples>>,
    removed_plants: Vec<[f64; 2]>,
    file: OnceLock<StrokeFile>,
}

impl StrokeTile {
    fn bytes(&self) -> usize {
        self.channels.len() * SIDE * SIDE * size_of::<f32>() + size_of_val(&self.removed_plants[..])
    }
}

/// Heights, holes, paint and foliage made by hand, on the samples of a world's ground. Only tiles that have been
/// touched take room.
///
/// It is a value: a clone costs next to nothing, shares its tiles, and does not see later changes.
///
/// ```
/// use upland_heightfield::{Heightfield, Layout};
/// use upland_world::{Channel, World};
///
/// let plain = Heightfield::from_fn(Layout::new(257, 257, [1.0; 2])?, |_, _| 10.0)?;
/// let world = World::natural(plain.into(), None)?;
/// let mut strokes = world.strokes();
/// strokes.write(&Channel::Height, [40, 40], [2, 2], &[3.0; 4]);
/// world.set_strokes(strokes)?;
/// assert_eq!(world.terrain().height_at(40.5, 40.5)?, Some(13.0));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Strokes {
    layout: Layout,
    tiles: RedBlackTreeMapSync<Place, Arc<StrokeTile>>,
    bytes: usize,
}

impl Strokes {
    /// None yet.
    pub fn new(layout: Layout) -> Self {
        Self { layout, tiles: RedBlackTreeMapSync::default(), bytes: 0 }
    }

    /// The samples that they lie on.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    /// A channel's values for `size` samples along `[x, z]` from the column and row `first`, row by row. They are 0
    /// off the map.
    pub fn read(&self, channel: &Channel, first: [u32; 2], size: [u32; 2]) -> Vec<f32> {
        let mut values = vec![0.0; size[0] as usize * size[1] as usize];
        for (place, spans) in self.overlaps(first, size) {
            let Some(samples) = self.samples(place, channel) else { continue };
            for (own, given) in rows(place, &spans, first, size) {
                values[given].copy_from_slice(&samples.values()[own]);
            }
        }
        values
    }

    /// Sets the values that [`read`](Self::read) gives, each kept within its channel's range.
    ///
    /// # Panics
    ///
    /// Unless there is one value for each sample.
    pub fn write(&mut self, channel: &Channel, first: [u32; 2], size: [u32; 2], values: &[f32]) {
        assert_eq!(values.len(), size[0] as usize * size[1] as usize, "one value for each sample");
        let zeroes = vec![0.0; SIDE * SIDE];
        for (place, spans) in self.overlaps(first, size) {
            let old = self.samples(place, channel).map_or(&zeroes[..], |samples| samples.values());
            let mut new = old.to_vec();
            for (own, given) in rows(place, &spans, first, size) {
                new[own].iter_mut().zip(&values[given]).for_each(|(new, &value)| *new = channel.limited(value));
            }
            if new != old {
                self.change(place, |tile| match new == zeroes {
                    true => _ = tile.channels.remove(channel),
                    false => _ = tile.channels.insert(channel.clone(), Arc::new(Samples::new(new))),
                });
            }
        }
    }

    /// Takes away the plant that stands at `[x, z]`.
    pub fn remove_plant(&mut self, at: [f64; 2]) {
        if let Some(key) = self.layout.tile_at(0, at[0], at[1]).filter(|_| !self.has_removed_plant(at)) {
            self.change([key.z, key.x], |tile| tile.removed_plants.push(at));
        }
    }

    /// Brings back the removed plants in `area` for which `is_wanted`.
    pub fn restore_plants(&mut self, area: Area, is_wanted: impl Fn([f64; 2]) -> bool) {
        let is_back = |at: &[f64; 2]| area.contains(at[0], at[1]) && is_wanted(*at);
        let touched = self.tiles_in(area).filter(|(_, tile)| tile.removed_plants.iter().any(is_back));
        for place in touched.map(|(place, _)| place).collect::<Vec<_>>() {
            self.change(place, |tile| tile.removed_plants.retain(|at| !is_back(at)));
        }
    }

    /// Moves what one channel holds to another, as when a layer gets a new name.
    pub fn rename(&mut self, from: &Channel, to: &Channel) {
        for (&place, _) in self.tiles.clone().iter().filter(|(_, tile)| tile.channels.contains_key(from)) {
            self.change(place, |tile| {
                let samples = tile.channels.remove(from);
                tile.channels.extend(samples.map(|samples| (to.clone(), samples)));
            });
        }
    }

    /// The ground in which these may differ from `other`, which has the same layout: one area to a tile. Tiles that
    /// the two share are not read.
    pub fn differences(&self, other: &Self) -> Vec<Area> {
        let area = |place| self.area_of(place);
        self.differing(other).map(area).collect()
    }

    /// Bytes that these hold and do not share with `other`.
    pub fn bytes_apart_from(&self, other: &Self) -> usize {
        self.differing(other).filter_map(|place| self.tiles.get(&place)).map(|tile| tile.bytes()).sum()
    }

    /// The same strokes, as near as can be, on other samples. They keep their places in metres.
    ///
    /// # Errors
    ///
    /// If they would take over 2 GiB.
    pub fn resampled(&self, layout: Layout) -> Result<Self, Error> {
        if layout == self.layout {
            return Ok(self.clone());
        }
        let [old, new] = [self.layout, layout].map(|layout| layout.cell_size());
        require_room((self.bytes as f64 * (old[0] / new[0]) * (old[1] / new[1])) as usize)?;
        let mut wanted = BTreeSet::new();
        let mut resampled = Self::new(layout);
        for (&place, tile) in &self.tiles {
            tile.removed_plants.iter().for_each(|&at| resampled.remove_plant(at));
            for key in layout.tiles_in(0, self.area_of(place)) {
                wanted.extend(tile.channels.keys().map(|channel| ([key.x, key.z], channel)));
            }
        }
        for (tile, channel) in wanted {
            let first = tile.map(|at| at * TILE_CELLS);
            let value = |at: usize| {
                let offset = [at % SIDE, at / SIDE];
                self.value_at(channel, [0, 1].map(|axis| (f64::from(first[axis]) + offset[axis] as f64) * new[axis]))
            };
            resampled.write(channel, first, [SIDE as u32; 2], &(0..SIDE * SIDE).map(value).collect::<Vec<_>>());
            resampled.check_size()?;
        }
        Ok(resampled)
    }

    pub(crate) fn check_size(&self) -> Result<(), Error> {
        require_room(self.bytes)
    }

    /// Blended between samples, and 0 off the map.
    pub(crate) fn value_at(&self, channel: &Channel, [x, z]: [f64; 2]) -> f32 {
        let Some(key) = self.layout.tile_at(0, x, z) else { return 0.0 };
        let Some(samples) = self.samples([key.z, key.x], channel) else { return 0.0 };
        let [cell_x, cell_z] = self.layout.cell_size();
        samples.blended([x / cell_x - f64::from(key.x * TILE_CELLS), z / cell_z - f64::from(key.z * TILE_CELLS)])
    }

    pub(crate) fn has_removed_plant(&self, [x, z]: [f64; 2]) -> bool {
        let tile = self.layout.tile_at(0, x, z).and_then(|key| self.tiles.get(&[key.z, key.x]));
        let is_here = |at: &[f64; 2]| (at[0] - x).abs() < SAME_PLANT && (at[1] - z).abs() < SAME_PLANT;
        tile.is_some_and(|tile| tile.removed_plants.iter().any(is_here))
    }

    fn samples(&self, place: Place, channel: &Channel) -> Option<&Arc<Samples>> {
        self.tiles.get(&place)?.channels.get(channel)
    }

    fn area_of(&self, [z, x]: Place) -> Area {
        let cell = self.layout.cell_size();
        let corner = |tile: [u32; 2]| [0, 1].map(|axis| f64::from(tile[axis] * TILE_CELLS) * cell[axis]);
        Area { min: corner([x, z]), max: corner([x + 1, z + 1]) }
    }

    fn tiles_in(&self, area: Area) -> impl Iterator<Item = (Place, &Arc<StrokeTile>)> {
        let [first, last] = [area.min, area.max].map(|[x, z]| {
            let [x, z] = self.layout.clamp(x, z);
            self.layout.tile_at(0, x, z).map_or([0; 2], |key| [key.z, key.x])
        });
        let band = self.tiles.range(first..=last.max(first));
        band.filter(move |(place, _)| (first[1]..=last[1]).contains(&place[1])).map(|(place, tile)| (*place, tile))
    }

    fn differing<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Place> {
        let changed = self
            .tiles
            .iter()
            .filter(|(place, tile)| other.tiles.get(*place).is_none_or(|theirs| !Arc::ptr_eq(tile, theirs)));
        let gone = other.tiles.iter().filter(|(place, _)| !self.tiles.contains_key(*place));
        changed.chain(gone).map(|(place, _)| *place)
    }

    /// Each tile that holds any of these samples, with the map's columns and rows that it holds of them.
    fn overlaps(&self, first: [u32; 2], size: [u32; 2]) -> Vec<(Place, [Range<u32>; 2])> {
        let [columns, rows] = [0, 1].map(|axis| {
            let end = first[axis].saturating_add(size[axis]).min(self.layout.cells()[axis] + 1);
            let tiles = first[axis].saturating_sub(1) / TILE_CELLS
                ..end.div_ceil(TILE_CELLS).min(self.layout.tile_counts(0)[axis]);
            let span = |tile: u32| first[axis].max(tile * TILE_CELLS)..end.min(tile * TILE_CELLS + SIDE as u32);
            tiles.map(|tile| (tile, span(tile))).filter(|(_, span)| !span.is_empty()).collect::<Vec<_>>()
        });
        let pairs = rows.iter().flat_map(|row| columns.iter().map(move |column| (column.clone(), row.clone())));
        pairs.map(|((x, columns), (z, rows))| ([z, x], [columns, rows])).collect()
    }

    fn change(&mut self, place: Place, change: impl FnOnce(&mut StrokeTile)) {
        let mut tile = StrokeTile::default();
        if let Some(old) = self.tiles.get(&place) {
            self.bytes -= old.bytes();
            tile.channels = old.channels.clone();
            tile.removed_plants = old.removed_plants.clone();
        }
        change(&mut tile);
        self.bytes += tile.bytes();
        match tile.bytes() {
            0 => _ = self.tiles.remove_mut(&place),
            _ => self.tiles.insert_mut(place, Arc::new(tile)),
        }
    }
}

/// For each row of `spans`, where it lies among a tile's samples, and among those of a rectangle.
fn rows(
    [z, x]: Place,
    [columns, rows]: &[Range<u32>; 2],
    first: [u32; 2],
    size: [u32; 2],
) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
    rows.clone().map(move |row| {
        let own = (row - z * TILE_CELLS) as usize * SIDE + (columns.start - x * TILE_CELLS) as usize;
        let given = (row - first[1]) as usize * size[0] as usize + (columns.start - first[0]) as usize;
        (own..own + columns.len(), given..given + columns.len())
    })
}

fn require_room(bytes: usize) -> Result<(), Error> {
    (bytes <= MAX_BYTES).then_some(()).ok_or_else(|| Error::Setting {
        name: "the size of a world's strokes",
        expected: "at most 2 GiB, for which a lower refine may do",
        value: format!("{} MiB", bytes >> 20),
    })
}

impl std::fmt::Debug for Strokes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Strokes").field("tiles", &self.tiles.size()).finish_non_exhaustive()
    }
}
