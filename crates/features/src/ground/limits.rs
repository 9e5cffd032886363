//! The floor and ceiling that pieces set, and the banks that widen them.

use glam::DVec2;
use upland_heightfield::{Area, Error};

use super::GroundReader;
use crate::geometry::Lattice;

/// Rise per metre of a bank on gentle ground: 30 degrees.
const GENTLE_BANK: f64 = 0.58;

/// A bank is this much steeper than the hill that it must meet, as rise per metre, but no more than the steepest.
const BANK_EXCESS: f64 = 0.3;
const STEEPEST_BANK: f64 = 2.0;

/// Metres. No bank of a road or a river reaches farther.
const MAX_REACH: f64 = 60.0;

/// Metres beyond a level part at which the hill's slope is judged.
const LOOKOUT: f64 = 8.0;

/// Metres over which the shoulder of a bank, and its toe, are rounded.
const SHOULDER_ROUNDING: f64 = 0.8;
const TOE_ROUNDING: f64 = 1.2;

/// A retaining wall is this many times as steep as a bank.
const WALL: f64 = 4.5;

/// The slope from a level part to the old ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bank {
    /// Rise per metre.
    pub(crate) slope: f64,
    /// Metres from the level part at which the old ground is sure to be untouched.
    pub(crate) reach: f64,
}

impl Bank {
    pub(crate) const LEAST: Self = Self { slope: GENTLE_BANK, reach: 4.0 };

    /// The bank that leads `outwards` from the edge of a level part at `height` to the ground.
    pub(crate) fn fit(ground: &mut GroundReader, edge: DVec2, outwards: DVec2, height: f64) -> Result<Self, Error> {
        let near = ground.height(edge)? - height;
        let far = ground.height(edge + outwards * LOOKOUT)? - height;
        // How fast the ground draws away from the level part.
        let hill = ((far.abs() - near.abs()) / LOOKOUT).max(0.0);
        let slope = (hill + BANK_EXCESS).clamp(GENTLE_BANK, STEEPEST_BANK);
        let meeting = (near.abs() + 1.0) / (slope - hill).max(BANK_EXCESS);
        Ok(Self { slope, reach: (Self::LEAST.reach + 1.4 * meeting).min(MAX_REACH) })
    }

    /// A bank that would serve for either.
    pub(crate) fn max(self, other: Self) -> Self {
        Self { slope: self.slope.max(other.slope), reach: self.reach.max(other.reach) }
    }

    /// Metres that the ground may have risen or fallen, `out` metres from the level part.
    #[inline]
    pub(crate) fn rise(self, out: f64) -> f64 {
        let out = out.max(0.0);
        self.sharp_rise(out) * out.min(self.reach) / (out.min(self.reach) + SHOULDER_ROUNDING)
    }

    /// The same with no rounded shoulder, which would blur a shoreline.
    #[inline]
    pub(crate) fn sharp_rise(self, out: f64) -> f64 {
        let share = out / self.reach;
        let room = 1.0 - (share * share) * (share * share);
        if room > 0.0 { self.slope * out / room } else { f64::INFINITY }
    }
}

/// The heights between which one point of the ground must lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) floor: f64,
    pub(crate) ceiling: f64,
    /// The same with retaining walls for banks. They decide where two level parts are too close for banks.
    wall_floor: f64,
    wall_ceiling: f64,
}

impl Limits {
    pub(crate) const NONE: Self = Self {
        floor: f64::NEG_INFINITY,
        ceiling: f64::INFINITY,
        wall_floor: f64::NEG_INFINITY,
        wall_ceiling: f64::INFINITY,
    };

    /// Keeps the ground under `height` plus a bank's `rise`.
    #[inline]
    pub(crate) fn cut(&mut self, height: f64, rise: f64) {
        self.ceiling = self.ceiling.min(height + rise);
        self.wall_ceiling = self.wall_ceiling.min(height + rise * WALL);
    }

    /// Keeps the ground over `height` less a bank's `rise`.
    #[inline]
    pub(crate) fn fill(&mut self, height: f64, rise: f64) {
        self.floor = self.floor.max(height - rise);
        self.wall_floor = self.wall_floor.max(height - rise * WALL);
    }

    /// Cuts a bed, and raises its bank. Every cut wins over every bank, so waters that meet stay open to each other.
    #[inline]
    pub(crate) fn dig(&mut self, floor: f64, ceiling: f64) {
        self.floor = self.floor.max(floor);
        self.ceiling = self.ceiling.min(ceiling);
        self.wall_ceiling = self.ceiling;
    }

    /// Turns a bank into a retaining wall wherever it would be higher than `ceiling`.
    #[inline]
    pub(crate) fn retain_under(&mut self, ceiling: f64) {
        self.floor = self.floor.min(ceiling.max(self.wall_floor));
    }

    /// The new height. It never falls as `ground` rises, and never rises faster.
    #[inline]
    pub(crate) fn apply(&self, ground: f64) -> f64 {
        if self.floor >= self.ceiling {
            return match self.wall_floor > self.wall_ceiling {
                true => self.wall_floor.midpoint(self.wall_ceiling),
                false => self.floor.midpoint(self.ceiling).clamp(self.wall_floor, self.wall_ceiling),
            };
        }
        let rounding = ((self.ceiling - self.floor) / 2.0).min(TOE_ROUNDING);
        // Quilez's quadratic smooth minimum, which is exact for values more than `rounding` apart.
        let blend = |gap: f64| {
            let overlap = (rounding - gap.abs()).max(0.0);
            overlap * overlap / (4.0 * rounding)
        };
        ground.clamp(self.floor, self.ceiling) - blend(self.ceiling - ground) + blend(ground - self.floor)
    }
}

/// The most that a piece moves the finest ground, so that a coarse tile can bound its error without visiting it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Displacement {
    /// Metres down.
    pub(crate) cut: f64,
    /// Metres up.
    pub(crate) fill: f64,
    /// It cuts to no lower than this height.
    pub(crate) lowest: f64,
    /// It fills to no higher than this.
    pub(crate) highest: f64,
}

impl Displacement {
    pub(crate) const NONE: Self = Self { cut: 0.0, fill: 0.0, lowest: f64::INFINITY, highest: f64::NEG_INFINITY };

    /// Takes in one point of the ground, and its limits.
    #[inline]
    pub(crate) fn note(&mut self, ground: f64, limits: &Limits) {
        self.cut = self.cut.max(ground - limits.ceiling);
        self.fill = self.fill.max(limits.floor - ground);
        self.lowest = self.lowest.min(limits.ceiling);
        self.highest = self.highest.max(limits.floor);
    }

    /// Widened for what lay between the points, and for how far they were from the finest level.
    pub(crate) fn finish(self, ground: &mut GroundReader) -> Self {
        let slack = ground.take_error() + TOE_ROUNDING / 4.0;
        Self {
            cut: 1.2 * self.cut + slack,
            fill: 1.2 * self.fill + slack,
            lowest: self.lowest - TOE_ROUNDING,
            highest: self.highest + TOE_ROUNDING,
        }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            cut: self.cut.max(other.cut),
            fill: self.fill.max(other.fill),
            lowest: self.lowest.min(other.lowest),
            highest: self.highest.max(other.highest),
        }
    }

    /// Measured all over `bounds`. `limits` is given a point, and by how many metres to widen the level part
    /// so that none of it is missed between points.
    pub(crate) fn over(
        ground: &mut GroundReader,
        bounds: Area,
        limits: impl Fn(DVec2, f64) -> Limits,
    ) -> Result<Self, Error> {
        let spacing = ground.spacing();
        let [xs, zs] = [0, 1].map(|axis| {
            // Far off the map, or on its coarsest level, the count must be bounded here.
            let step = spacing[axis].max((bounds.max[axis] - bounds.min[axis]) / 500.0);
            let range = (bounds.min[axis] / step).floor() as i64..=(bounds.max[axis] / step).ceil() as i64;
            range.map(move |at| at as f64 * step)
        });
        let widening = DVec2::from(spacing).length();
        let mut displacement = Self::NONE;
        for point in zs.flat_map(|z| xs.clone().map(move |x| DVec2::new(x, z))) {
            displacement.note(ground.height(point)?, &limits(point, widening));
        }
        Ok(displacement.finish(ground))
    }
}

/// A piece that shapes the ground.
pub(crate) trait Earthwork {
    /// Narrows the limits of the points that it reaches.
    fn limit(&self, lattice: Lattice, limits: &mut [Limits]);

    /// `None` if it moves no ground after all.
    fn displacement(&self) -> Option<Displacement>;
}
