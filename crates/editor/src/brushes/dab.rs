//! The samples under one touch of a brush.

use upland_app::heightfield::{Area, Region, Terrain};
use upland_app::world::{Channel, Strokes};

use super::Filter;
use crate::Error;

/// Degrees and metres over which a filter's limits fade.
const SLOPE_FADE: f32 = 2.0;
const HEIGHT_FADE: f32 = 0.5;

/// A rectangle of samples. All its lists go row by row.
pub(super) struct Dab {
    survey: Region,
    pub(super) cell: [f64; 2],
    pub(super) size: [usize; 2],
    /// The survey with its strokes, in metres.
    pub(super) heights: Vec<f32>,
    /// How much the brush acts on each, from 0 to 1.
    pub(super) weights: Vec<f32>,
}

impl Dab {
    /// `weight` is given each sample's `[x, z]`.
    pub(super) fn new(
        survey: &Terrain,
        strokes: &Strokes,
        area: Area,
        filter: Filter,
        weight: impl Fn([f64; 2]) -> f32,
    ) -> Result<Self, Error> {
        let region = survey.region(area)?;
        let mut heights = strokes.read(&Channel::Height, region.first(), region.size());
        heights.iter_mut().zip(region.heights()).for_each(|(height, surveyed)| *height += surveyed);
        let size = region.size().map(|side| side as usize);
        let mut dab = Self { survey: region, cell: survey.layout().cell_size(), size, heights, weights: Vec::new() };
        let weights = (0..dab.heights.len()).map(|at| match weight(dab.position(at)) {
            0.0 => 0.0,
            weight => weight * dab.passes(at, filter),
        });
        dab.weights = weights.collect();
        Ok(dab)
    }

    /// The `[x, z]` of a sample.
    #[inline]
    pub(super) fn position(&self, at: usize) -> [f64; 2] {
        let offset = [at % self.size[0], at / self.size[0]];
        [0, 1].map(|axis| (f64::from(self.survey.first()[axis]) + offset[axis] as f64) * self.cell[axis])
    }

    /// The sample some columns and rows from another, if it is inside.
    #[inline]
    pub(super) fn neighbour(&self, at: usize, [east, south]: [isize; 2]) -> Option<usize> {
        let column = (at % self.size[0]).checked_add_signed(east).filter(|&column| column < self.size[0])?;
        let row = (at / self.size[0]).checked_add_signed(south).filter(|&row| row < self.size[1])?;
        Some(row * self.size[0] + column)
    }

    pub(super) fn is_hole_in_survey(&self, at: usize) -> bool {
        self.survey.holes()[at]
    }

    /// Changes a channel wherever the brush acts. `change` is given the sample, its value and its weight.
    pub(super) fn update(&self, strokes: &mut Strokes, channel: &Channel, change: impl Fn(usize, f32, f32) -> f32) {
        let mut values = strokes.read(channel, self.survey.first(), self.survey.size());
        for (at, (value, &weight)) in values.iter_mut().zip(&self.weights).enumerate() {
            if weight > 0.0 {
                *value = change(at, *value, weight);
            }
        }
        strokes.write(channel, self.survey.first(), self.survey.size(), &values);
    }

    /// Moves each height towards its `target` by `rate` times its weight.
    pub(super) fn pull(&self, strokes: &mut Strokes, rate: f32, target: impl Fn(usize) -> f32) {
        self.update(strokes, &Channel::Height, |at, lift, weight| {
            lift + (target(at) - self.heights[at]) * (weight * rate).min(1.0)
        });
    }

    fn passes(&self, at: usize, filter: Filter) -> f32 {
        let within = |value: f32, [least, most]: [f32; 2], fade: f32| {
            ((value - least).min(most - value) / fade + 1.0).clamp(0.0, 1.0)
        };
        filter.slope.map_or(1.0, |limits| within(self.degrees(at), limits, SLOPE_FADE))
            * filter.height.map_or(1.0, |limits| within(self.heights[at], limits, HEIGHT_FADE))
    }

    fn degrees(&self, at: usize) -> f32 {
        let [east, south] = [(0, [1, 0]), (1, [0, 1])].map(|(axis, step): (usize, [isize; 2])| {
            let ends = [self.neighbour(at, step), self.neighbour(at, step.map(|part| -part))];
            let run = ends.iter().flatten().count().max(1) as f32 * self.cell[axis] as f32;
            (self.heights[ends[0].unwrap_or(at)] - self.heights[ends[1].unwrap_or(at)]) / run
        });
        east.hypot(south).atan().to_degrees()
    }
}
