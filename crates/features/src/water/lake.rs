//! Still water: in a basin that is there already, or in a bed that is dug for it.

use glam::DVec2;
use upland_heightfield::{Area, Terrain};

use super::basin::Basin;
use super::{FREEBOARD, Shore};
use crate::geometry::Curve;
use crate::ground::{Bank, Displacement, Earthwork, GroundReader, Lanes, LimitGrid, Limits, lanes, splat};
use crate::pads::{bank_round, heights_round, width_of};
use crate::pieces::Piece;
use crate::{Error, Fault, FeatureId, Lake, Polygon};

/// A dug bed reaches its depth this many times as far from the shore, if the lake is wide enough.
const SHELF: f64 = 5.0;

/// Rise per metre of the dam under the water, where the old ground is deeper than the bed.
const DAM_SLOPE: f64 = 0.7;

/// A lake, fitted to the ground.
#[derive(Debug, PartialEq)]
pub struct Pool {
    id: FeatureId,
    level: f64,
    bed: Bed,
}

#[derive(Debug, PartialEq)]
enum Bed {
    Natural(Basin),
    Dug(Dug),
}

#[derive(Debug, PartialEq)]
struct Dug {
    polygon: Polygon,
    depth: f64,
    /// Metres from the shore at which the bed has that depth.
    shelf: f64,
    shore: Shore,
    bank: Bank,
    displacement: Displacement,
}

impl Pool {
    pub(crate) fn new(id: FeatureId, lake: &Lake, terrain: &Terrain) -> Result<Self, Error> {
        let Some([x, z]) = lake.position else { return Self::dig(id, lake, terrain) };
        let ground = terrain.ground_at(x, z)?.ok_or(Fault::LakeOffMap)?.height;
        let level = lake.level.unwrap_or(ground + lake.depth);
        if ground >= level {
            return Err(Fault::LakeDry { ground }.into());
        }
        Ok(Self { id, level, bed: Bed::Natural(Basin::fill(terrain, DVec2::new(x, z), level)?) })
    }

    fn dig(id: FeatureId, lake: &Lake, terrain: &Terrain) -> Result<Self, Error> {
        let shoreline = |points: &Vec<[f64; 2]>| if lake.smooth { rounded(points) } else { points.clone() };
        let polygon = Polygon::new(&shoreline(&lake.outline), &Vec::from_iter(lake.islands.iter().map(shoreline)));
        let shore = Shore::on(terrain.layout());
        let mut ground = GroundReader::across(terrain, width_of(&polygon));
        let lowest = heights_round(&polygon, &mut ground)?.into_iter().fold(f64::INFINITY, f64::min);
        let level = lake.level.unwrap_or(lowest - FREEBOARD);
        let bank = bank_round(&polygon, &mut ground, shore.crest, level)?;
        let shelf = (lake.depth * SHELF).min(polygon.area().sqrt() / 3.0);
        let mut dug = Dug { polygon, depth: lake.depth, shelf, shore, bank, displacement: Displacement::NONE };
        dug.displacement = Displacement::over(&mut ground, dug.bounds(), |points, widening| {
            let mut limits = Limits::NONE;
            let out = points.map(|point| dug.distance(point, widening));
            // Whichever is the worst within the widening: the deepest cut, and the crest.
            let crest = out.map(|out| out.clamp(0.0, shore.crest).clamp(out - widening, out + widening));
            let floor = dug.limits(lanes(crest))[0].fast_max(dug.limits(lanes(out))[0]);
            let [_, ceiling] = dug.limits(lanes(out) - splat(widening));
            limits.dig(splat(level + FREEBOARD) + floor, splat(level) + ceiling);
            limits
        })?;
        Ok(Self { id, level, bed: Bed::Dug(dug) })
    }

    /// Which feature it is.
    pub fn id(&self) -> FeatureId {
        self.id
    }

    /// The height of its surface, in metres.
    pub fn level(&self) -> f64 {
        self.level
    }

    /// It has no water outside this.
    pub fn extent(&self) -> Area {
        match &self.bed {
            Bed::Natural(basin) => basin.bounds,
            Bed::Dug(dug) => dug.polygon.bounds().grown(dug.shore.wet_margin()),
        }
    }

    /// Whether its surface is over a point. It goes on a little way under its banks.
    pub fn covers(&self, point: [f64; 2]) -> bool {
        match &self.bed {
            Bed::Natural(basin) => basin.covers(point.into()),
            Bed::Dug(dug) => dug.polygon.signed_distance(point, dug.shore.crest) <= dug.shore.wet_margin(),
        }
    }

    /// The lowest that its dug bank may be within `metres` of a point. It is infinite where it cuts nothing.
    pub(crate) fn lowest_bank(&self, point: DVec2, metres: f64) -> f64 {
        let Bed::Dug(dug) = &self.bed else { return f64::INFINITY };
        let [_, ceiling] = dug.limits(splat((dug.distance(point, metres) - metres).max(0.0)));
        self.level + f64::from(ceiling.as_array()[0])
    }

    /// Whether it has water at a point whose unshaped ground is at `ground`.
    pub(crate) fn is_wet(&self, point: DVec2, ground: f64) -> bool {
        match &self.bed {
            Bed::Natural(basin) => ground < self.level && basin.covers(point),
            Bed::Dug(dug) => dug.polygon.contains(point.into()),
        }
    }
}

/// An outline that curves through these points, with a corner wherever it has turned a few degrees.
fn rounded(outline: &[[f64; 2]]) -> Vec<[f64; 2]> {
    /// Of all its spans together, before those that turns add.
    const PIECES: f64 = 64.0;
    let closed = [outline, &outline[..1]].concat();
    let length: f64 = closed.windows(2).map(|pair| DVec2::from(pair[0]).distance(pair[1].into())).sum();
    let spans = Curve::through(&closed, true).spans;
    spans.iter().flat_map(|span| span.sample(length / PIECES)).map(|point| point.position.into()).collect()
}

impl Dug {
    fn bounds(&self) -> Area {
        self.polygon.bounds().grown(self.shore.crest + self.bank.reach)
    }

    /// Metres outside the waterline, as far as that can matter and `more`.
    fn distance(&self, point: DVec2, more: f64) -> f64 {
        self.polygon.signed_distance(point.into(), (self.shore.crest + self.bank.reach).max(self.shelf) + 1.0 + more)
    }

    /// The floor and the ceiling, measured from the level.
    fn limits(&self, out: Lanes) -> [Lanes; 2] {
        let [shore_floor, shore_ceiling] = self.shore.limits(out, self.bank.in_lanes());
        let short_of_depth = (1.0 + out / splat(self.shelf)).fast_max(Lanes::ZERO);
        let bed = splat(self.depth) * (short_of_depth * short_of_depth - 1.0);
        let dam = -Bank { slope: DAM_SLOPE, ..self.bank }.in_lanes().sharp_rise(-out);
        let is_wet = out.simd_lt(Lanes::ZERO);
        [is_wet.select(dam, shore_floor), is_wet.select(bed, shore_ceiling)]
    }
}

impl Piece for Pool {
    fn bounds(&self) -> Area {
        match &self.bed {
            Bed::Natural(basin) => basin.bounds,
            Bed::Dug(dug) => dug.bounds(),
        }
    }
}

impl Earthwork for Pool {
    fn limit(&self, grid: &mut LimitGrid) {
        let Bed::Dug(dug) = &self.bed else { return };
        grid.narrow(dug.bounds(), |xs, z, limits| {
            let [floor, ceiling] = dug.limits(lanes(xs.map(|x| dug.distance(DVec2::new(x, z), 0.0))));
            limits.dig(splat(self.level) + floor, splat(self.level) + ceiling);
        });
    }

    fn displacement(&self) -> Option<Displacement> {
        if let Bed::Dug(dug) = &self.bed { Some(dug.displacement) } else { None }
    }
}
