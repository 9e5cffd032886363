//! The floor and the ceiling that a stretch sets on the ground, segment by segment.

use glam::{DVec2, Vec2};
use upland_heightfield::Error;

use super::{Stretch, Way};
use crate::geometry::bounds_of;
use crate::ground::{Bank, Displacement, Earthwork, GroundReader, LANES, Lanes, LimitGrid, Limits, lanes, splat};
use crate::water::Shore;

/// Rise per metre at which a segment's limits part beyond its ends. It is steeper than any road, so each
/// segment decides its own ground, and it ends an embankment abruptly at a bridge.
const END_SLOPE: f64 = 2.0;

/// Metres between the points of a bank at which its displacement is measured, or half the ground's spacing if that is more.
const MEASURING_STEP: f64 = 3.0;

/// Metres past its ends within which a segment sets limits, given how far its bank reaches.
#[inline]
fn end_reach(bank_reach: Lanes) -> Lanes {
    2.0 + bank_reach * 0.25
}

/// Where some points are, measured from a segment.
struct Feet {
    /// From 0 at its first station to 1 at its second.
    share: Lanes,
    /// Metres from the middle line.
    across: Lanes,
    /// Metres past the nearer of their cross-sections; 0 between them.
    beyond: Lanes,
}

/// What lies between two stations. Each pair is for those two.
struct Segment<'a> {
    stretch: &'a Stretch,
    /// Points are measured from here, so that `f32` is enough anywhere on a map.
    start: DVec2,
    chord: Vec2,
    directions: [Vec2; 2],
    heights: [f32; 2],
    bank_slopes: [f32; 2],
    bank_reaches: [f32; 2],
    round_ends: [bool; 2],
    is_filled: bool,
}

#[inline]
fn lerp([from, to]: [f32; 2], share: Lanes) -> Lanes {
    from + (to - from) * share
}

impl<'a> Segment<'a> {
    #[inline]
    fn new(stretch: &'a Stretch, number: usize) -> Self {
        let ends = [&stretch.stations[number], &stretch.stations[number + 1]];
        let start = DVec2::from(ends[0].position);
        Self {
            stretch,
            start,
            chord: (DVec2::from(ends[1].position) - start).as_vec2(),
            directions: ends.map(|end| DVec2::from(end.direction).as_vec2()),
            heights: ends.map(|end| end.height as f32),
            bank_slopes: ends.map(|end| end.bank.slope as f32),
            bank_reaches: ends.map(|end| end.bank.reach as f32),
            round_ends: stretch.round_ends_of(number),
            is_filled: stretch.is_filled(number),
        }
    }

    /// As [`Stretch::foot`], but past its ends too. `None` if all the points are `farthest` metres past them.
    #[inline]
    fn feet(&self, xs: [f64; LANES], z: f64, farthest: Lanes) -> Option<Feet> {
        let x = lanes(xs.map(|x| x - self.start.x));
        let z = (z - self.start.y) as f32;
        let [leaving, arriving] = self.directions;
        let past_start = x * leaving.x + z * leaving.y;
        let short_of_end = (self.chord.x - x) * arriving.x + (self.chord.y - z) * arriving.y;
        let is_before =
            past_start.simd_lt(Lanes::ZERO) & (short_of_end.simd_ge(Lanes::ZERO) | past_start.simd_gt(short_of_end));
        let [past_first, past_second] = [(past_start, 0), (short_of_end, 1)]
            .map(|(within, end)| if self.round_ends[end] { Lanes::ZERO } else { (-within).fast_max(Lanes::ZERO) });
        let beyond = is_before.select(past_first, past_second);
        if beyond.simd_lt(farthest).none() {
            return None;
        }

        let between = past_start / (past_start + short_of_end).fast_max(Lanes::splat(f32::MIN_POSITIVE));
        let share = is_before.select(Lanes::ZERO, short_of_end.simd_lt(Lanes::ZERO).select(Lanes::ONE, between));
        let [east, south] = [x - share * self.chord.x, z - share * self.chord.y];
        let across = (east * east + south * south - beyond * beyond).fast_max(Lanes::ZERO).sqrt();
        Some(Feet { share, across, beyond })
    }

    #[inline]
    fn limit(&self, Feet { share, across, beyond }: Feet, limits: &mut Limits) {
        let Stretch { half_width, margin, way, .. } = *self.stretch;
        let bank = Bank { slope: lerp(self.bank_slopes, share), reach: lerp(self.bank_reaches, share) };
        // Past its ends a segment's reach narrows, so that all of it lies within a circle round each station.
        let end = Bank { slope: splat(END_SLOPE), reach: end_reach(bank.reach) };
        let out = across - splat(half_width + margin);
        let whole = splat(half_width + margin) + bank.reach;
        let room = 1.0 - beyond * beyond / (whole * whole - across * across);
        let is_reached = beyond.simd_lt(end.reach) & out.simd_lt(bank.reach) & room.simd_gt(Lanes::ZERO);
        if is_reached.none() {
            return;
        }
        let past_end = is_reached.select(end.sharp_rise(beyond) / room, Lanes::INFINITY);
        let height = lerp(self.heights, share);
        match way {
            Way::Road { .. } => {
                let rise = bank.rise(out) + past_end;
                limits.cut(height, rise);
                if self.is_filled {
                    limits.fill(height, rise);
                }
            }
            Way::River { depth } => {
                let to_edge = across / splat(half_width);
                let bed = splat(depth) * (to_edge * to_edge - 1.0);
                let shore = Shore::with_crest(margin).limits(across - splat(half_width), bank);
                let [floor, ceiling] = shore.map(|shore| height + to_edge.simd_lt(Lanes::ONE).select(bed, shore));
                limits.dig(if self.is_filled { floor - past_end } else { Lanes::NEG_INFINITY }, ceiling + past_end);
            }
        }
    }
}

impl Stretch {
    /// Along each cross-section, and round each round end.
    pub(super) fn measure(&self, ground: &mut GroundReader) -> Result<Displacement, Error> {
        let mut displacement = Displacement::NONE;
        let last = self.stations.len() - 1;
        let level = self.half_width + self.margin;
        let step = MEASURING_STEP.max(DVec2::from(ground.spacing()).max_element() / 2.0);
        let stride = level / (level / step).ceil();
        let mut measured = DVec2::INFINITY;
        for (at, station) in self.stations.iter().enumerate() {
            // A station is passed over if the next is still within a step of the last that was measured.
            if self.stations.get(at + 1).is_some_and(|next| measured.distance(next.position.into()) <= step) {
                continue;
            }
            measured = station.position.into();
            let ahead = DVec2::from(station.direction);
            let is_round = self.round_ends[0] && at == 0 || self.round_ends[1] && at == last;
            let slant = (ahead + ahead.perp()).normalize();
            let rays = [ahead.perp(), -ahead.perp(), ahead, -ahead, slant, -slant, slant.perp(), -slant.perp()];
            for first in (0..((level + station.bank.reach) / stride).ceil() as usize).step_by(LANES) {
                let across: [f64; LANES] = std::array::from_fn(|lane| (first + lane) as f64 * stride);
                let mut limits = Limits::NONE;
                for (segment, share) in [(at.wrapping_sub(1), Lanes::ONE), (at, Lanes::ZERO)] {
                    if segment < last {
                        let feet = Feet { share, across: lanes(across), beyond: Lanes::ZERO };
                        Segment::new(self, segment).limit(feet, &mut limits);
                    }
                }
                for ray in &rays[..if is_round { 8 } else { 2 }] {
                    displacement.note(ground.heights(across.map(|across| measured + ray * across))?, &limits);
                }
            }
        }
        Ok(displacement.finish(ground))
    }
}

impl Earthwork for Stretch {
    fn limit(&self, grid: &mut LimitGrid) {
        for (number, pair) in self.stations.windows(2).enumerate() {
            let bank_reach = pair[0].bank.reach.max(pair[1].bank.reach);
            let bounds = bounds_of(pair.iter().map(|station| station.position.into()));
            let bounds = bounds.grown(self.half_width + self.margin + bank_reach);
            if grid.misses(bounds) {
                continue;
            }
            let farthest = end_reach(splat(bank_reach));
            let segment = Segment::new(self, number);
            grid.narrow(bounds, |xs, z, limits| {
                if let Some(feet) = segment.feet(xs, z, farthest) {
                    segment.limit(feet, limits);
                }
            });
        }
    }

    fn displacement(&self) -> Option<Displacement> {
        (!self.is_tunnel()).then_some(self.displacement)
    }
}
