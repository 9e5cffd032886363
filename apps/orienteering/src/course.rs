//! A chain of flags, each with a proven route from the last.

use upland_app::heightfield::Area;
use upland_app::nav::Route;
use upland_app::prelude::*;
use upland_app::world::Noise;

/// Metres in a straight line from one flag to the next, on a map with room for it.
const LEG: f64 = 230.0;

/// Places tried for each flag. Later tries are nearer, and less choosy.
const TRIES: i64 = 60;

/// A route may be this many times the straight line.
const LONGEST_DETOUR: f64 = 2.5;

pub(crate) struct Course {
    pub(crate) start: [f64; 2],
    pub(crate) flags: Vec<[f64; 2]>,
    /// To each flag from the one before.
    pub(crate) routes: Vec<Route>,
}

pub(crate) fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl Course {
    pub(crate) fn plan(world: &World, seed: u32, flags: u32) -> Outcome<Self> {
        let (mut navigator, noise, start) = (upland_app::sim::navigator(world), Noise::new(seed), world.start()?);
        let [width, depth] = world.terrain().layout().extent();
        let leg = LEG.min(width.max(depth) / 3.5);
        let start = navigator
            .open_ground_near([start.x, start.z], 500.0)?
            .ok_or("the map has no ground to walk on near its start")?;
        let mut course = Self { start, flags: Vec::new(), routes: Vec::new() };
        for flag in 0..i64::from(flags) {
            let from = course.flags.last().copied().unwrap_or(start);
            for attempt in 0..=TRIES {
                if attempt == TRIES {
                    return Err(
                        "no course fits: the map is too steep or too wet, so try another seed, or a lower height range"
                            .into(),
                    );
                }
                let ([turn, length, ..], patience) =
                    (noise.draws([flag, attempt]).map(f64::from), 1.0 - attempt as f64 / TRIES as f64);
                let (reach, (sine, cosine)) =
                    (leg * (0.6 + 0.7 * length) * (0.1 + 0.9 * patience), (turn * std::f64::consts::TAU).sin_cos());
                let Some(to) =
                    navigator.open_ground_near([from[0] + sine * reach, from[1] + cosine * reach], reach / 5.0)?
                else {
                    continue;
                };
                if course.points().any(|earlier| distance(earlier, to) < reach * 0.7 * patience) {
                    continue;
                }
                if let Some(route) =
                    navigator.route(from, to)?.filter(|route| route.length() < LONGEST_DETOUR * reach + 10.0)
                {
                    course.flags.push(to);
                    course.routes.push(route);
                    break;
                }
            }
        }
        Ok(course)
    }

    /// The start, and then the flags.
    pub(crate) fn points(&self) -> impl Iterator<Item = [f64; 2]> {
        std::iter::once(self.start).chain(self.flags.iter().copied())
    }

    /// The square that holds every route, with a margin.
    pub(crate) fn area(&self) -> Area {
        let along = |axis: usize| self.routes.iter().flat_map(Route::points).map(move |point| point[axis]);
        let [low, high] = [f64::min, f64::max].map(|pick| [0, 1].map(|axis| along(axis).fold(f64::NAN, pick)));
        Area::around(
            low[0].midpoint(high[0]),
            low[1].midpoint(high[1]),
            (high[0] - low[0]).max(high[1] - low[1]) * 0.65,
        )
    }
}
