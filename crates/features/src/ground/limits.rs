//! The floor and ceiling that pieces set, and the banks that widen them.

use glam::DVec2;
use upland_heightfield::{Area, Error};

use super::{GroundReader, LANES, Lanes, LimitGrid, packed, splat};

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
const SHOULDER_ROUNDING: f32 = 0.8;
const TOE_ROUNDING: f64 = 1.2;

/// A retaining wall is this many times as steep as a bank.
const WALL: f32 = 4.5;

/// The slope from a level part to the old ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bank<T = f64> {
    /// Rise per metre.
    pub(crate) slope: T,
    /// Metres from the level part at which the old ground is sure to be untouched.
    pub(crate) reach: T,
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

    #[inline]
    pub(crate) fn in_lanes(self) -> Bank<Lanes> {
        Bank { slope: splat(self.slope), reach: splat(self.reach) }
    }
}

impl Bank<Lanes> {
    /// Metres that the ground may have risen or fallen, `out` metres from the level part.
    #[inline]
    pub(crate) fn rise(self, out: Lanes) -> Lanes {
        let out = out.fast_max(Lanes::ZERO);
        let within = out.fast_min(self.reach);
        self.sharp_rise(out) * (within / (within + SHOULDER_ROUNDING))
    }

    /// The same with no rounded shoulder, which would blur a shoreline.
    #[inline]
    pub(crate) fn sharp_rise(self, out: Lanes) -> Lanes {
        let share = out / self.reach;
        let room = 1.0 - (share * share) * (share * share);
        room.simd_gt(Lanes::ZERO).select(self.slope * out / room, Lanes::INFINITY)
    }
}

/// The heights between which the ground must lie, at one point in each lane.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    floor: Lanes,
    ceiling: Lanes,
    /// The same with retaining walls for banks. They decide where two level parts are too close for banks.
    wall_floor: Lanes,
    wall_ceiling: Lanes,
}

impl Limits {
    pub(crate) const NONE: Self = Self {
        floor: Lanes::NEG_INFINITY,
        ceiling: Lanes::INFINITY,
        wall_floor: Lanes::NEG_INFINITY,
        wall_ceiling: Lanes::INFINITY,
    };

    /// Whether any lane has a floor or a ceiling.
    #[inline]
    pub(crate) fn bind(&self) -> bool {
        (self.floor.simd_gt(Lanes::NEG_INFINITY) | self.ceiling.simd_lt(Lanes::INFINITY)).any()
    }

    /// Keeps the ground under `height` plus a bank's `rise`.
    #[inline]
    pub(crate) fn cut(&mut self, height: Lanes, rise: Lanes) {
        self.ceiling = self.ceiling.fast_min(height + rise);
        self.wall_ceiling = self.wall_ceiling.fast_min(height + rise * WALL);
    }

    /// Keeps the ground over `height` less a bank's `rise`.
    #[inline]
    pub(crate) fn fill(&mut self, height: Lanes, rise: Lanes) {
        self.floor = self.floor.fast_max(height - rise);
        self.wall_floor = self.wall_floor.fast_max(height - rise * WALL);
    }

    /// Cuts a bed, and raises its bank. Every cut wins over every bank, so waters that meet stay open to each other.
    #[inline]
    pub(crate) fn dig(&mut self, floor: Lanes, ceiling: Lanes) {
        self.floor = self.floor.fast_max(floor);
        self.ceiling = self.ceiling.fast_min(ceiling);
        self.wall_ceiling = self.ceiling;
    }

    /// Turns a bank into a retaining wall wherever it would be higher than the ceiling of `other`.
    #[inline]
    pub(crate) fn retain_under(&mut self, other: &Self) {
        self.floor = self.floor.fast_min(other.ceiling.fast_max(self.wall_floor));
    }

    /// The new height. It never falls as `ground` rises, and never rises faster.
    #[inline]
    pub(crate) fn apply(&self, ground: Lanes) -> Lanes {
        let Self { floor, ceiling, wall_floor, wall_ceiling } = *self;
        let between_banks = ((floor + ceiling) * 0.5).fast_max(wall_floor).fast_min(wall_ceiling);
        let contested = wall_floor.simd_gt(wall_ceiling).select((wall_floor + wall_ceiling) * 0.5, between_banks);

        let rounding = ((ceiling - floor) * 0.5).fast_min(splat(TOE_ROUNDING));
        // Quilez's quadratic smooth minimum, which is exact for values more than `rounding` apart.
        let blend = |gap: Lanes| {
            let overlap = (rounding - gap.abs()).fast_max(Lanes::ZERO);
            overlap * overlap / (4.0 * rounding)
        };
        let held = ground.fast_max(floor).fast_min(ceiling) + (blend(ground - floor) - blend(ceiling - ground));
        floor.simd_ge(ceiling).select(contested, held)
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

    /// Takes in some points of the ground, and their limits.
    #[inline]
    pub(crate) fn note(&mut self, ground: Lanes, limits: &Limits) {
        *self = self.max(Self {
            cut: (ground - limits.ceiling).fast_reduce_max().into(),
            fill: (limits.floor - ground).fast_reduce_max().into(),
            lowest: limits.ceiling.fast_reduce_min().into(),
            highest: limits.floor.fast_reduce_max().into(),
        });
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

    /// Measured all over `bounds`. `limits` is given some points, and by how many metres to widen the level part
    /// so that none of it is missed between points.
    pub(crate) fn over(
        ground: &mut GroundReader,
        bounds: Area,
        limits: impl Fn([DVec2; LANES], f64) -> Limits,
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
        let xs = packed(&Vec::from_iter(xs));
        for points in zs.flat_map(|z| xs.iter().map(move |xs| xs.map(|x| DVec2::new(x, z)))) {
            displacement.note(ground.heights(points)?, &limits(points, widening));
        }
        Ok(displacement.finish(ground))
    }
}

/// A piece that shapes the ground.
pub(crate) trait Earthwork {
    /// Narrows the limits of the points that it reaches.
    fn limit(&self, grid: &mut LimitGrid);

    /// `None` if it moves no ground after all.
    fn displacement(&self) -> Option<Displacement>;
}
