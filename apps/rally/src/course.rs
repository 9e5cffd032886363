//! The stage: its line, where it is timed, and the calls for its bends.

use std::f64::consts::TAU;

use upland_app::heightfield::Area;
use upland_app::nalgebra::Vector2;
use upland_app::prelude::*;
use upland_app::sim::{DrivingLine, Waypoint};
use upland_app::world::Noise;
use upland_app::world::features::{Operation, Paving, Road, propose_road};

/// Metres of the line before the start, and after the finish.
pub(crate) const START: f64 = 8.0;
const RUN_OFF: f64 = 50.0;

/// Metres of a whole line.
const SHORTEST: f64 = START + 2000.0 + RUN_OFF + 40.0;
const LONGEST: f64 = 3200.0;

/// Metres. A stage takes no narrower road.
const NARROWEST: f64 = 3.0;

/// Metres between the points that a new road is laid through, on a map with room for that.
const LEG: f64 = 450.0;

/// A bend has a radius under this many metres, and turns by more than so many degrees.
const WIDEST_BEND: f64 = 140.0;
const SLIGHTEST_BEND: f64 = 20.0;

pub(crate) struct Course {
    pub(crate) line: DrivingLine,
    /// Metres along the line to each split. The last is the finish.
    pub(crate) splits: [f64; 3],
    pub(crate) bends: Vec<Bend>,
}

pub(crate) struct Bend {
    /// Metres along the line.
    pub(crate) from: f64,
    pub(crate) to: f64,
    /// Radians to the right.
    pub(crate) turn: f64,
    /// As a co-driver has it: from 1, the tightest, to 6.
    pub(crate) grade: usize,
}

impl Bend {
    fn of(waypoints: &[Waypoint]) -> Option<Self> {
        let turn: f64 =
            waypoints.windows(2).map(|pair| pair[0].curvature * (pair[1].distance - pair[0].distance)).sum();
        let radius = waypoints.iter().map(|waypoint| waypoint.curvature.abs().recip()).fold(f64::INFINITY, f64::min);
        let grade = 1 + [13.0, 22.0, 35.0, 55.0, 85.0].iter().filter(|&&limit| radius > limit).count();
        let bend = Self { from: waypoints.first()?.distance, to: waypoints.last()?.distance, turn, grade };
        (radius < WIDEST_BEND && turn.abs().to_degrees() > SLIGHTEST_BEND).then_some(bend)
    }

    pub(crate) fn call(&self) -> String {
        let side = if self.turn > 0.0 { "Right" } else { "Left" };
        match self.turn.abs().to_degrees() {
            135.0.. if self.grade <= 2 => format!("{side} hairpin"),
            100.0.. => format!("{side} {} long", self.grade),
            _ => format!("{side} {}", self.grade),
        }
    }
}

impl Course {
    /// On the world's roads, or else on one that it adds to the world.
    pub(crate) fn plan(world: &World, seed: u32) -> Outcome<Self> {
        let line = match DrivingLine::over_roads(world, seed, NARROWEST, SHORTEST..=LONGEST)? {
            Some(line) => line,
            None => DrivingLine::along_road(world, world.apply(Operation::add(lay_road(world, seed)?))?.ids()[0])?,
        };
        let side = |waypoint: &Waypoint| (waypoint.curvature * WIDEST_BEND).clamp(-1.0, 1.0) as i32;
        let bends = line.waypoints().chunk_by(|a, b| side(a) == side(b)).filter_map(Bend::of).collect();
        let splits = [1.0, 2.0, 3.0].map(|third| START + (line.length() - START - RUN_OFF) * third / 3.0);
        Ok(Self { line, splits, bends })
    }

    pub(crate) fn finish(&self) -> f64 {
        self.splits[2]
    }

    /// The square that holds it, with a margin.
    pub(crate) fn area(&self) -> Area {
        let points = || self.line.waypoints().iter().map(|waypoint| waypoint.position);
        let low = points().fold(self.line.at(0.0).position, |low, point| low.inf(&point));
        let high = points().fold(low, |high, point| high.sup(&point));
        Area::around(low.x.midpoint(high.x), low.z.midpoint(high.z), (high - low).xz().max() * 0.6)
    }
}

/// Leg by leg over dry and gentle ground. Where it runs into a corner, it takes a leg back.
fn lay_road(world: &World, seed: u32) -> Outcome<Road> {
    let layout = world.terrain().layout();
    let leg = LEG.min(layout.extent()[0].min(layout.extent()[1]) / 4.0);
    let mut road = Road::default();
    road.surface = Paving::Gravel;
    road.width = 7.0;
    road.max_slope = 9.0;
    let start = world.start()?;
    let mut legs: Vec<Vec<Vector2<f64>>> = Vec::new();
    for attempt in 0..2000 {
        let from = legs.last().map_or(Vector2::new(start.x, start.z), |leg| leg[leg.len() - 1]);
        let heading = legs.last().map(|leg| (from - leg[leg.len() - 2]).normalize());
        let is_ahead = |to: Vector2<f64>| heading.is_none_or(|heading| (to - from).normalize().dot(&heading) > 0.3);
        let [turn, reach, retreat, _] = Noise::new(seed).draws([attempt, 0]).map(f64::from);
        let to = from + Vector2::new((turn * TAU).sin(), (turn * TAU).cos()) * leg * (0.5 + 0.5 * reach);
        let [here, there] = [from, to].map(|point| world.terrain().height_at(point.x, point.y));
        // Later tries put up with more of a climb.
        let most = (0.09 + attempt as f64 / 4000.0) * (to - from).norm();
        let is_gentle = here?.zip(there?).is_some_and(|(here, there)| f64::from(there - here).abs() < most);
        let is_inside = layout.area().grown(-leg / 4.0).contains(to.x, to.y);
        if is_ahead(to) && is_gentle && is_inside && world.water_at(to.x, to.y)?.is_none() {
            let points = propose_road(&world.features(), from.into(), to.into(), &road)?.points;
            legs.extend(is_ahead(points[1].into()).then(|| points.into_iter().map(Vector2::from).collect()));
        } else if retreat < 0.04 {
            legs.pop();
        }
        if legs.iter().flat_map(|leg| leg.windows(2)).map(|pair| (pair[1] - pair[0]).norm()).sum::<f64>()
            > SHORTEST * 1.1
        {
            road.points = legs.concat().into_iter().map(Into::into).collect();
            road.points.dedup();
            return Ok(road);
        }
    }
    Err("no stage fits: the map has no road of 2 km, and is too small, steep or wet to lay one".into())
}
