//! Hand-made paint and foliage, read for the rules that they override.

use upland_heightfield::Area;

use super::{Channel, Strokes};
use crate::Sampling;

/// One channel, where it is known to hold something.
pub(crate) struct Stroked<'a> {
    strokes: &'a Strokes,
    channel: Channel,
}

impl Strokes {
    /// `None` if the channel is 0 throughout `area`.
    pub(crate) fn channel_in(&self, channel: Channel, area: Area) -> Option<Stroked<'_>> {
        let is_there = self.tiles_in(area).any(|(_, tile)| tile.channels.contains_key(&channel));
        is_there.then_some(Stroked { strokes: self, channel })
    }

    pub(crate) fn has_removed_plants_in(&self, area: Area) -> bool {
        self.tiles_in(area).any(|(_, tile)| !tile.removed_plants.is_empty())
    }
}

impl Stroked<'_> {
    pub(crate) fn at(&self, point: [f64; 2]) -> f32 {
        self.strokes.value_at(&self.channel, point)
    }

    /// The number and value of each point of a grid at which it is not 0.
    pub(crate) fn over(&self, sampling: &Sampling) -> impl Iterator<Item = (usize, f32)> {
        sampling.points().map(|point| self.at(point)).enumerate().filter(|(_, value)| *value != 0.0)
    }
}
