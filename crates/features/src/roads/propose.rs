//! A road between two places that keeps its slope.
//!
//! A* over positions and headings with a ring of long moves, after Galin, Peytavie, Maréchal and Guérin, "Procedural
//! Generation of Roads" (Eurographics 2010). A move that is too steep is not forbidden but costs earthworks, so
//! there is always an answer, and switchbacks appear where they are cheaper than digging. It proposes no tunnels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::check::within;
use crate::ground::GroundReader;
use crate::{Error, Fault, Features, Road};

/// Squares from one end to the other, unless that makes them smaller than the road needs to turn in.
const SQUARES_ACROSS: f64 = 120.0;

/// The search keeps within this many squares of the box round the ends.
const DETOUR: i32 = 70;

/// The moves of one quarter turn, in order. The other three quarters are these, turned.
const QUARTER: [[i32; 2]; 8] = [[1, 0], [4, 1], [2, 1], [3, 2], [1, 1], [2, 3], [1, 2], [1, 4]];
const HEADINGS: usize = 4 * QUARTER.len();

/// The most headings that one move turns by: about 70 degrees.
const SHARPEST_TURN: usize = 6;

/// A move uses this share of the slope, which leaves some for the corners that the curve will cut.
const SLOPE_SHARE: f64 = 0.85;

/// Metres of road that each of these is worth: a metre climbed too steeply, a metre of bridge, a metre of
/// bump or dip along a move, and a metre across ground that rises 1 in 1. A turn costs squares, by its own square.
const STEEP_COST: f64 = 120.0;
const BRIDGE_COST: f64 = 6.0;
const BUMP_COST: f64 = 4.0;
const SIDEHILL_COST: f64 = 0.7;
const TURN_COST: f64 = 0.07;

/// Leaning this much on the distance left makes the search far smaller, for a road that is a little dearer.
const GREED: f64 = 1.25;

type Square = [i32; 2];

fn step(heading: usize) -> Square {
    (0..heading / QUARTER.len()).fold(QUARTER[heading % QUARTER.len()], |[x, z], _| [-z, x])
}

#[derive(Clone, Copy)]
struct Spot {
    /// Of the ground, or of the water over it.
    height: f64,
    steepness: f64,
    is_wet: bool,
}

struct Land<'a> {
    features: &'a Features,
    ground: GroundReader<'a>,
    origin: DVec2,
    /// Metres along a square.
    size: f64,
    /// By half squares.
    spots: FxHashMap<Square, Spot>,
}

impl Land<'_> {
    fn position(&self, square: Square) -> DVec2 {
        self.origin + DVec2::from(square.map(f64::from)) * self.size
    }

    /// Midway between two squares.
    fn spot(&mut self, a: Square, b: Square) -> Result<Spot, Error> {
        let key = [a[0] + b[0], a[1] + b[1]];
        if let Some(&spot) = self.spots.get(&key) {
            return Ok(spot);
        }
        let point = self.position(a).midpoint(self.position(b));
        let ground = self.ground.height(point)?;
        let east = self.ground.height(point + DVec2::X * self.size / 2.0)? - ground;
        let south = self.ground.height(point + DVec2::Y * self.size / 2.0)? - ground;
        let water = self.features.water_over(point.into()).filter(|water| water.level > ground - 1.0);
        let spot = Spot {
            height: water.map_or(ground, |water| water.level.max(ground)),
            steepness: DVec2::new(east, south).length() * 2.0 / self.size,
            is_wet: water.is_some(),
        };
        self.spots.insert(key, spot);
        Ok(spot)
    }

    fn cost(&mut self, from: Square, to: Square, grade: f64) -> Result<f64, Error> {
        let [start, middle, end] = [self.spot(from, from)?, self.spot(from, to)?, self.spot(to, to)?];
        let length = self.position(from).distance(self.position(to));
        let too_steep = ((end.height - start.height).abs() - grade * length).max(0.0);
        let bump = (middle.height - start.height.midpoint(end.height)).abs();
        let wet_share = f64::from(u8::from(middle.is_wet) + u8::from(end.is_wet)) / 2.0;
        Ok(length * (1.0 + SIDEHILL_COST * middle.steepness + BRIDGE_COST * wet_share)
            + STEEP_COST * too_steep
            + BUMP_COST * bump)
    }
}

/// A road like `road` from one `[x, z]` to another, which keeps near the ground within its `max_slope`: round
/// hills and lakes, and up hillsides by switchbacks. Only its points differ from `road`'s. It is not added.
///
/// # Errors
///
/// If an end is off the map, the ends are one point, `road` has a setting out of range, or a tile cannot be loaded.
pub fn propose_road(features: &Features, from: [f64; 2], to: [f64; 2], road: &Road) -> Result<Road, Error> {
    let layout = features.site.ground.layout();
    if let Some(end) = [from, to].into_iter().find(|&[x, z]| !layout.contains(x, z)) {
        return Err(Fault::OutOfRange { key: "points", expected: "on the map", value: format!("{end:?}") }.into());
    }
    let straight = Road { points: vec![from, to], ..road.clone() };
    crate::Feature::from(straight.clone()).check()?;
    let distance = DVec2::from(from).distance(to.into());
    within("points", distance, 0.0..=100_000.0, "at most 100,000 m apart")?;

    let size = (distance / SQUARES_ACROSS).max(road.width + 3.0).max(6.0);
    let ground = GroundReader::with_spacing(&features.site.ground, size / 2.0);
    let mut land = Land { features, ground, origin: from.into(), size, spots: FxHashMap::default() };
    let goal: Square = [0, 1].map(|axis| ((to[axis] - from[axis]) / size) as i32);
    let grade = libm::tan(road.max_slope.to_radians()) * SLOPE_SHARE;
    let Some(squares) = search(&mut land, goal, grade)? else { return Ok(straight) };

    // A point that lies in line with both neighbours adds nothing.
    let is_turn = |three: &&[Square]| {
        let [a, b, c] = [0, 1, 2].map(|at| DVec2::from(three[at].map(f64::from)));
        (b - a).perp_dot(c - b) != 0.0
    };
    let turns = squares.windows(3).filter(is_turn).map(|three| land.position(three[1]));
    let turns = turns.map(|point| ((point * 10.0).round() / 10.0).into());
    Ok(Road { points: [from].into_iter().chain(turns).chain([to]).collect(), ..straight })
}

/// The squares from the origin to `goal`. `None` if the map is too small to turn in.
fn search(land: &mut Land, goal: Square, grade: f64) -> Result<Option<Vec<Square>>, Error> {
    type State = (Square, usize);
    let layout = land.features.site.ground.layout();
    let goal_height = land.spot(goal, goal)?.height;
    let millimetres = |metres: f64| (metres * 1000.0) as u64;
    // The cost of reaching each state, and the state before it.
    let mut reached = FxHashMap::<State, (u64, Option<State>)>::default();
    let mut open = BinaryHeap::new();
    for heading in 0..HEADINGS {
        reached.insert(([0; 2], heading), (0, None));
        open.push(Reverse((0, 0, ([0; 2], heading))));
    }
    while let Some(Reverse((_, so_far, state @ (square, heading)))) = open.pop() {
        if square == goal {
            let mut squares: Vec<Square> =
                std::iter::successors(Some(state), |state| reached[state].1).map(|(square, _)| square).collect();
            squares.reverse();
            return Ok(Some(squares));
        }
        if so_far > reached[&state].0 {
            continue;
        }
        for choice in 0..=2 * SHARPEST_TURN {
            let next_heading = (heading + HEADINGS + choice - SHARPEST_TURN) % HEADINGS;
            let next = [0, 1].map(|axis| square[axis] + step(next_heading)[axis]);
            let position = land.position(next);
            let is_near =
                (0..2).all(|axis| (goal[axis].min(0) - DETOUR..=goal[axis].max(0) + DETOUR).contains(&next[axis]));
            if !is_near || !layout.contains(position.x, position.y) {
                continue;
            }
            let turn = choice.abs_diff(SHARPEST_TURN).pow(2) as f64;
            let cost = so_far + millimetres(land.cost(square, next, grade)? + TURN_COST * turn * land.size);
            if reached.get(&(next, next_heading)).is_none_or(|&(known, _)| cost < known) {
                reached.insert((next, next_heading), (cost, Some(state)));
                let climb = (land.spot(next, next)?.height - goal_height).abs() / grade;
                let left = position.distance(land.position(goal)).max(climb);
                open.push(Reverse((cost + millimetres(left * GREED), cost, (next, next_heading))));
            }
        }
    }
    Ok(None)
}
