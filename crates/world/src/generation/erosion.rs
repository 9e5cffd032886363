//! Rivers that cut valleys, and slopes that slump.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Noise;

/// A square of heights in metres, in which whatever is under 0 is sea.
pub(crate) struct Land {
    pub(crate) side: usize,
    pub(crate) cell: f32,
    pub(crate) heights: Vec<f32>,
}

impl Land {
    fn neighbours(&self, at: usize) -> impl Iterator<Item = (usize, f32)> + use<> {
        let (side, column, row) = (self.side, at % self.side, at / self.side);
        [(-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1)].into_iter().filter_map(
            move |(east, south)| {
                let (column, row) = (column.checked_add_signed(east)?, row.checked_add_signed(south)?);
                (column < side && row < side)
                    .then_some((row * side + column, if east * south == 0 { 1.0 } else { std::f32::consts::SQRT_2 }))
            },
        )
    }

    /// Every land sample, lowest first as a flood from the sea would reach them, with where it
    /// drains and how many cells away that is. Chance keeps streams from running dead straight.
    fn drainage(&self, noise: Noise) -> Vec<(usize, usize, f32)> {
        let mut is_reached: Vec<bool> = self.heights.iter().map(|&height| height <= 0.0).collect();
        let coast = (0..is_reached.len())
            .filter(|&at| is_reached[at] && self.neighbours(at).any(|(next, _)| !is_reached[next]));
        // The bits of floats over 0 sort as the floats do.
        let mut flood: BinaryHeap<_> = coast.map(|at| Reverse((0, at, at, 1))).collect();
        let mut order = Vec::new();
        while let Some(Reverse((level, at, from, distance))) = flood.pop() {
            let mut outlet = (0.0, from, f32::from_bits(distance));
            for (next, distance) in self.neighbours(at) {
                let fall = (self.heights[at] - self.heights[next]) / distance
                    * (0.6 + noise.draws([at as i64, next as i64])[0]);
                if !is_reached[next] {
                    is_reached[next] = true;
                    flood.push(Reverse((self.heights[next].to_bits().max(level + 1), next, at, distance.to_bits())));
                } else if fall > outlet.0 && self.heights[at].to_bits() == level {
                    outlet = (fall, next, distance);
                }
            }
            order.extend((at != from).then_some((at, outlet.1, outlet.2)));
        }
        order
    }

    /// Lowers each sample towards the one it drains to, faster the more ground drains through it.
    /// Hollows silt up.
    pub(crate) fn cut_valleys(&mut self, strength: f32, noise: Noise) {
        let (order, mut catchment) = (self.drainage(noise), vec![1.0f32; self.heights.len()]);
        order.iter().rev().for_each(|&(at, outlet, _)| catchment[outlet] += catchment[at]);
        for (at, outlet, distance) in order {
            // Even a great river keeps a slight fall.
            let (pull, floor) = (
                strength * catchment[at].sqrt() / distance,
                self.heights[outlet].max(0.0) + 0.03 * self.cell * distance,
            );
            self.heights[at] = (self.heights[at] + pull * floor) / (1.0 + pull);
        }
    }

    /// Moves ground downhill: by `creep` of every difference, and faster where it is steeper than `repose`.
    pub(crate) fn slump(&mut self, creep: f32, repose: f32) {
        let moved = (0..self.heights.len()).map(|at| {
            let flow = self.neighbours(at).map(|(next, distance)| {
                let (rise, limit) = (self.heights[next] - self.heights[at], repose * self.cell * distance);
                (creep * rise + 0.06 * (rise - rise.clamp(-limit, limit))) / distance
            });
            self.heights[at] + flow.sum::<f32>()
        });
        self.heights = moved.collect();
    }

    /// The height at a point from 0 to 1 each way, on a smooth curve through the samples.
    pub(crate) fn at(&self, u: f64, v: f64) -> f32 {
        let [x, z] = [u, v].map(|share| (share.clamp(0.0, 1.0) * (self.side - 1) as f64) as f32);
        let around = |at: f32| [-1, 0, 1, 2].map(|step| (at as usize).saturating_add_signed(step).min(self.side - 1));
        let curve = |[a, b, c, d]: [f32; 4], t: f32| {
            b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
        };
        curve(
            around(z).map(|row| curve(around(x).map(|column| self.heights[row * self.side + column]), x.fract())),
            z.fract(),
        )
    }
}
