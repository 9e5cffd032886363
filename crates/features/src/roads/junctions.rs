//! One height wherever roads meet.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::alone::Alone;
use super::grade;
use crate::FeatureId;
use crate::geometry::smoothstep;
use crate::network::{Course, Graph, Network, smooth};
use crate::pieces::ById;

/// Metres over which a road regains its full slope on leaving a level junction, and the share that it starts with.
const EASING: f64 = 9.0;
const FIRST_SHARE: f64 = 0.35;

/// A road is bent towards a junction over at least this many metres, and otherwise at about this rise per metre.
const SHORTEST_BEND: f64 = 20.0;
const BEND_SLOPE: f64 = 0.04;

/// To keep within its bounds on cut and fill, a road may be this many times too steep on the way to a junction. Past
/// that the bounds give way, since a step would stop a car.
const STEEPENING: f64 = 2.0;

const SMOOTHING_PASSES: u32 = 4;

/// The stations of one road that are tied to others.
#[derive(PartialEq)]
pub(super) struct Joints {
    joints: Vec<Joint>,
    pub(super) round_ends: [bool; 2],
}

#[derive(Clone, Copy, PartialEq)]
struct Joint {
    station: usize,
    /// Whether the road is level here, rather than just carrying on as another.
    is_level: bool,
    /// The height that the road would have alone, and the least that keeps all of it out of the water.
    wanted: f64,
    floor: f64,
    /// The heights that its bounds on cut and fill allow.
    band: [f64; 2],
    /// The most that it may climb or fall on the way to the next.
    rise: f64,
}

impl Joints {
    pub(super) fn find(network: &Network, id: FeatureId, alone: &Alone) -> Self {
        let own = network.ties(id).iter().map(|tie| (tie.own, tie));
        let others = network.neighbours(id).flat_map(|other| network.ties(other));
        let mut is_level = BTreeMap::<usize, bool>::new();
        for (station, tie) in own.chain(others.filter(|tie| tie.other == id).map(|tie| (tie.theirs, tie))) {
            *is_level.entry(station).or_default() |= !tie.carries_on;
        }
        let joint = |(station, is_level)| {
            let wanted = alone.heights[station];
            Joint { station, is_level, wanted, floor: 0.0, band: alone.band(station), rise: 0.0 }
        };
        let mut found = Self { joints: is_level.into_iter().map(joint).collect(), round_ends: network.round_ends(id) };

        let rises = found.rises(network.course(id).expect("every road has a course"), alone);
        let floors = grade::raised(alone.floors.clone(), &rises);
        for at in 0..found.joints.len() {
            let station = found.joints[at].station;
            let next = found.joints.get(at + 1).map_or(station, |next| next.station);
            found.joints[at].floor = floors[station];
            found.joints[at].rise = rises[station..next].iter().sum();
        }
        found
    }

    /// The most that the road may climb or fall from each station to the next.
    fn rises(&self, course: &Course, alone: &Alone) -> Vec<f64> {
        let mut nearness = vec![f64::NEG_INFINITY; course.points.len()];
        self.joints.iter().filter(|joint| joint.is_level).for_each(|joint| nearness[joint.station] = 0.0);
        let nearness = grade::raised(nearness, &course.steps);
        let share = |at: usize| (FIRST_SHARE - nearness[at].max(nearness[at + 1]) / EASING).min(1.0);
        let mut rises: Vec<f64> = alone.rises.iter().enumerate().map(|(at, rise)| rise * share(at)).collect();
        if alone.has_bounded_earthworks() {
            grade::allow(&mut rises, &alone.heights);
        }
        rises
    }

    /// The road's heights, once each joint has the height in `pins`.
    pub(super) fn bend(&self, course: &Course, alone: &Alone, pins: &[f64]) -> Vec<f64> {
        if pins.is_empty() {
            return alone.heights.clone();
        }
        let mut pinned = vec![None; course.points.len()];
        self.joints.iter().zip(pins).for_each(|(joint, &pin)| pinned[joint.station] = Some(pin));
        let anchors: Vec<usize> =
            (0..=course.last()).filter(|&at| at == 0 || at == course.last() || pinned[at].is_some()).collect();
        let shift = |at: usize| pinned[at].map_or(0.0, |pin| pin - alone.heights[at]);

        let mut wanted = alone.heights.clone();
        wanted[0] += shift(0);
        for pair in anchors.windows(2) {
            let length: f64 = course.steps[pair[0]..pair[1]].iter().sum();
            let faded = |shift: f64, metres: f64| {
                shift * smoothstep(1.0 - metres / (shift.abs() / BEND_SLOPE).max(SHORTEST_BEND).min(length))
            };
            let mut travelled = 0.0;
            for (wanted, step) in wanted[pair[0] + 1..=pair[1]].iter_mut().zip(&course.steps[pair[0]..]) {
                travelled += step;
                *wanted += faded(shift(pair[0]), travelled) + faded(shift(pair[1]), length - travelled);
            }
        }
        let mut rises = self.rises(course, alone);
        let steepest: Vec<f64> = rises.iter().map(|rise| rise * STEEPENING).collect();
        // Bounds on cut and fill may have held two junctions farther apart in height than the slope allows.
        for (joints, pins) in self.joints.windows(2).zip(pins.windows(2)) {
            let excess = ((pins[1] - pins[0]).abs() / joints[0].rise).max(1.0);
            rises[joints[0].station..joints[1].station].iter_mut().for_each(|rise| *rise *= excess);
        }
        let is_pinned = |at: usize| pinned[at].is_some();
        let mut heights = grade::fitted(&wanted, &rises, &pinned);
        smooth(&mut heights, &course.steps, SMOOTHING_PASSES, is_pinned);
        if alone.has_bounded_earthworks() {
            let [floors, ceilings] = grade::within_reach(&pinned, &steepest);
            let band = |at: usize| alone.band(at).map(|bound| bound.max(floors[at]).min(ceilings[at]));
            grade::confine(&mut heights, &course.steps, band, is_pinned);
            grade::allow(&mut rises, &heights);
        }
        grade::lift(&mut heights, alone.floors.clone(), &rises);
        heights
    }
}

/// The heights of the joints of each of `ids`, which are in order and meet no road outside that list.
pub(super) fn solve(network: &Network, joints: &ById<Arc<Joints>>, ids: &[FeatureId]) -> Vec<(FeatureId, Vec<f64>)> {
    let roads: Vec<&[Joint]> = ids.iter().map(|id| &joints[id].joints[..]).collect();
    let mut firsts = vec![0];
    roads.iter().for_each(|road| firsts.push(firsts[firsts.len() - 1] + road.len()));
    let count = firsts[roads.len()];
    let number = |road: usize, station| firsts[road] + roads[road].partition_point(|joint| joint.station < station);

    let mut junctions = DisjointSets((0..count).collect());
    for (road, &id) in ids.iter().enumerate() {
        for tie in network.ties(id) {
            junctions.unite(number(road, tie.own), number(ids.partition_point(|&id| id < tie.other), tie.theirs));
        }
    }

    // Only the joint that stands for each junction has its values and edges.
    let mut graph = Graph::new(count);
    let mut steepest = Graph::new(count);
    let mut lowest = vec![f64::INFINITY; count];
    let mut highest = vec![f64::NEG_INFINITY; count];
    let mut floors = vec![f64::NEG_INFINITY; count];
    let mut bands = vec![[f64::NEG_INFINITY, f64::INFINITY]; count];
    for (road, &first) in roads.iter().zip(&firsts) {
        for (at, joint) in road.iter().enumerate() {
            let junction = junctions.find(first + at);
            lowest[junction] = lowest[junction].min(joint.wanted);
            highest[junction] = highest[junction].max(joint.wanted);
            floors[junction] = floors[junction].max(joint.floor);
            bands[junction] = [bands[junction][0].max(joint.band[0]), bands[junction][1].min(joint.band[1])];
            if at + 1 < road.len() {
                let next = junctions.find(first + at + 1);
                graph.limit(junction, next, joint.rise);
                graph.limit(next, junction, joint.rise);
                steepest.limit(junction, next, joint.rise * STEEPENING);
                steepest.limit(next, junction, joint.rise * STEEPENING);
            }
        }
    }
    let wanted: Vec<f64> = lowest.iter().zip(&highest).map(|(low, &high)| low.midpoint(high)).collect();
    let all_fill = graph.raised(&wanted);
    let all_cut = graph.lowered(wanted);
    let all_dry = graph.raised(&floors);
    let bounded = |junction: usize| {
        let height = all_cut[junction].midpoint(all_fill[junction]).max(all_dry[junction]);
        let [lowest, highest] = bands[junction];
        if lowest <= highest { height.clamp(lowest, highest) } else { lowest.midpoint(highest) }
    };
    let bounded: Vec<f64> = (0..count).map(bounded).collect();
    let highest = steepest.raised(&bounded);
    let lowest = steepest.lowered(bounded);
    let floors = steepest.raised(&floors);
    let mut height = |joint: usize| {
        let junction = junctions.find(joint);
        lowest[junction].midpoint(highest[junction]).max(floors[junction])
    };
    ids.iter()
        .zip(firsts.windows(2))
        .map(|(&id, range)| (id, (range[0]..range[1]).map(&mut height).collect()))
        .collect()
}

/// Union-find with path halving. Each entry is its parent.
struct DisjointSets(Vec<usize>);

impl DisjointSets {
    fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    fn unite(&mut self, a: usize, b: usize) {
        let [a, b] = [a, b].map(|member| self.find(member));
        self.0[a.max(b)] = a.min(b);
    }
}
