//! The level of each river's water.
//!
//! A river is first fitted alone: just under its banks, never climbing, and at the level of any lake or sea that it
//! passes through. Where rivers meet, the higher is then lowered to the other, with all that is downstream of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use upland_heightfield::{Area, Error};

use super::{COARSEST_CELL, Pool, Shore};
use crate::features::Site;
use crate::network::{Course, Graph, Network, STATION_SPACING, smooth};
use crate::pieces::{ById, Pieces};
use crate::stretch::Profile;
use crate::{FeatureId, River, Stretch, Support, Way};

/// Metres by which water lies under the lower of its banks.
const INCISION: f64 = 0.45;

/// Metres by which water may be held up over a dip, to spare cutting through the rise after it.
const MAX_FILL: f64 = 1.0;

/// How much faster, as fall per metre, a river may run to come down to one that it joins.
const RAPIDS: f64 = 0.05;

const SMOOTHING_PASSES: u32 = 8;

#[derive(Clone)]
pub(crate) struct Rivers {
    pub(crate) network: Network,
    alone: ById<Arc<Alone>>,
    joined: ById<Arc<Joined>>,
    pub(crate) stretches: Pieces<Stretch>,
}

/// A river as it would be with no other.
struct Alone {
    bed: Bed,
    levels: Vec<f64>,
    /// The lowest that its bound on cutting lets each level be.
    floors: Vec<f64>,
    supports: Vec<Support>,
}

/// A river's settings, apart from its course.
#[derive(Clone, Copy)]
struct Bed {
    depth: f64,
    /// It may be infinite.
    max_cut: f64,
}

/// What its stretches were last made from.
#[derive(PartialEq)]
struct Joined {
    levels: Vec<f64>,
    round_ends: [bool; 2],
}

impl Rivers {
    pub(crate) fn new(width: f64) -> Self {
        Self {
            network: Network::new(width),
            alone: ById::default(),
            joined: ById::default(),
            stretches: Pieces::new(width),
        }
    }

    /// Follows the rivers in `changed`, and lakes that have changed within `touched`. Adds to that what changes in turn.
    pub(crate) fn update(
        &mut self,
        site: &Site,
        lakes: &Pieces<Pool>,
        changed: &[(FeatureId, Option<&River>)],
        touched: &mut Vec<Area>,
    ) -> Result<(), crate::Error> {
        let mut beds: BTreeMap<FeatureId, Bed> =
            self.network.near(touched, bank_margin(site)).into_iter().map(|id| (id, self.alone[&id].bed)).collect();
        // A narrower bed could pass between samples, and leave the river dry.
        let least_half_width = 0.9 * site.ground.layout().spacing(0).min(COARSEST_CELL);
        let mut courses = Vec::new();
        for &(id, river) in changed {
            let bed = |river: &River| Bed { depth: river.depth, max_cut: river.max_cut.unwrap_or(f64::INFINITY) };
            beds.remove(&id);
            beds.extend(river.map(|river| (id, bed(river))));
            if river.is_none() {
                self.alone.remove_mut(&id);
                self.joined.remove_mut(&id);
                self.stretches.set(id, None, touched);
            }
            let half_width = |river: &River| (river.width / 2.0).max(least_half_width);
            courses.push((id, river.map(|river| Course::new(&river.points, half_width(river), false))));
        }
        let mut stale = self.network.set(courses)?;

        let fit = |(&id, &bed): (&FeatureId, &Bed)| Ok((id, Alone::fit(site, lakes, self.course(id), bed)?));
        for (id, alone) in beds.par_iter().map(fit).collect::<Result<Vec<_>, Error>>()? {
            self.alone.insert_mut(id, Arc::new(alone));
            self.joined.remove_mut(&id);
            stale.insert(id);
        }

        let mut joined = self.join(stale);
        joined.retain(|(id, joined)| self.joined.get(id).is_none_or(|old| **old != *joined));
        let stretches = joined.par_iter().map(|(id, joined)| {
            let alone = &self.alone[id];
            let profile = Profile {
                id: *id,
                way: Way::River { depth: alone.bed.depth },
                course: self.course(*id),
                margin: Shore::on(site.ground.layout()).crest,
                heights: &joined.levels,
                supports: &alone.supports,
                round_ends: joined.round_ends,
            };
            profile.stretches(&mut site.reader())
        });
        for (stretches, (id, joined)) in stretches.collect::<Result<Vec<_>, Error>>()?.into_iter().zip(joined) {
            self.stretches.set(id, stretches, touched);
            self.joined.insert_mut(id, Arc::new(joined));
        }
        Ok(())
    }

    fn course(&self, id: FeatureId) -> &Course {
        self.network.course(id).expect("every river has a course")
    }

    /// The levels of these rivers, and of all that they are joined to.
    fn join(&self, stale: BTreeSet<FeatureId>) -> Vec<(FeatureId, Joined)> {
        let ids = self.network.connected(stale);
        let mut levels: Vec<f64> = Vec::new();
        let mut firsts = BTreeMap::new();
        for id in &ids {
            firsts.insert(*id, levels.len());
            levels.extend(&self.alone[id].levels);
        }
        let mut graph = Graph::new(levels.len());
        for (&id, &first) in &firsts {
            for (upper, step) in (first..).zip(&self.course(id).steps) {
                graph.limit(upper, upper + 1, (levels[upper + 1] - levels[upper]).max(0.0));
                graph.limit(upper + 1, upper, (levels[upper] - levels[upper + 1]).max(0.0) + RAPIDS * step);
            }
            for tie in self.network.ties(id) {
                let [own, theirs] = [first + tie.own, firsts[&tie.other] + tie.theirs];
                graph.limit(own, theirs, 0.0);
                graph.limit(theirs, own, 0.0);
            }
        }
        let levels = graph.lowered(levels);
        let joined = |(id, first): (FeatureId, usize)| {
            let levels = levels[first..].iter().zip(&self.alone[&id].floors).map(|(level, &floor)| level.max(floor));
            let levels = levels.collect();
            (id, Joined { levels, round_ends: self.network.round_ends(id) })
        };
        firsts.into_iter().map(joined).collect()
    }
}

impl Alone {
    fn fit(site: &Site, lakes: &Pieces<Pool>, course: &Course, bed: Bed) -> Result<Self, Error> {
        let mut ground = site.reader();
        let mut wanted = Vec::with_capacity(course.points.len());
        let mut standing = Vec::with_capacity(course.points.len());
        for point in &course.points {
            let middle = ground.height(point.position)?;
            let side = point.direction.perp() * course.half_width;
            let lowest = middle.min(ground.height(point.position + side)?).min(ground.height(point.position - side)?);
            let mut level = site.sea_level.filter(|&sea| middle < sea);
            lakes.by_area.visit(Area::around(point.position.x, point.position.y, 0.0), |lake| {
                if lake.is_wet(point.position, middle) {
                    level = Some(level.map_or(lake.level(), |level| level.max(lake.level())));
                }
            });
            wanted.push(level.unwrap_or(lowest - INCISION));
            standing.push(level);
        }

        // Upstream of standing water, a river is at least as high. It never runs under the sea.
        let sea = site.sea_level.unwrap_or(f64::NEG_INFINITY);
        let mut floor = sea;
        for (wanted, level) in wanted.iter_mut().zip(&standing).rev() {
            floor = floor.max(level.unwrap_or(floor)).min((*wanted + bed.max_cut).max(sea));
            *wanted = level.unwrap_or(wanted.max(floor));
        }
        let mut highest_ahead = wanted.clone();
        (1..wanted.len()).rev().for_each(|at| highest_ahead[at - 1] = highest_ahead[at - 1].max(highest_ahead[at]));
        let mut lowest_behind = f64::INFINITY;
        let mut ceiling = f64::INFINITY;
        let mut levels = Vec::with_capacity(wanted.len());
        for at in 0..wanted.len() {
            let deepest = wanted[at] - bed.max_cut;
            lowest_behind = lowest_behind.clamp(deepest, wanted[at]);
            let held = lowest_behind.midpoint(highest_ahead[at]).min(lowest_behind + MAX_FILL);
            ceiling = ceiling.min(standing[at].unwrap_or(held)).max(deepest);
            levels.push(ceiling);
        }
        smooth(&mut levels, &course.steps, SMOOTHING_PASSES, |at| standing[at].is_some());
        keep_under_lake_banks(&mut levels, site, lakes, course);
        let supports = standing.iter().map(|level| if level.is_some() { Support::Span } else { Support::Ground });
        let floors = wanted.iter().zip(&levels).map(|(wanted, &level)| (wanted - bed.max_cut).min(level)).collect();
        Ok(Self { bed, levels, floors, supports: supports.collect() })
    }
}

/// Metres beyond its water within which a river depends on its banks, up to the next station.
fn bank_margin(site: &Site) -> f64 {
    Shore::on(site.ground.layout()).crest + STATION_SPACING
}

/// A dug lake cuts away whatever is over its bank, so a river must come down before it gets there.
fn keep_under_lake_banks(levels: &mut [f64], site: &Site, lakes: &Pieces<Pool>, course: &Course) {
    let reach = course.half_width + bank_margin(site);
    // The station before: its old level, and its new.
    let mut before = [levels[0]; 2];
    for (level, point) in levels.iter_mut().zip(&course.points) {
        let mut ceiling = if *level > before[0] { *level - (before[0] - before[1]) } else { before[1] };
        lakes.by_area.visit(Area::around(point.position.x, point.position.y, reach), |lake| {
            ceiling = ceiling.min(lake.lowest_bank(point.position, reach));
        });
        before = [*level, level.min(ceiling)];
        *level = before[1];
    }
}
