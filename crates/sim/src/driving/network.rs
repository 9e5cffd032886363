//! A way through a world's roads, found by a depth-first search that takes its turnings at random.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use nalgebra::Vector2;
use rstar::RTree;
use rstar::primitives::GeomWithData;
use upland_heightfield::{Area, Layout};
use upland_world::Noise;
use upland_world::features::{Feature, FeatureId, Features, Road, Station, Stretch};

use super::line::{Section, room_at};

/// Degrees. Anything that may be steeper is a footpath.
const STEEPEST: f64 = 20.0;

/// Metres beyond a road's edge, and above or below it, within which another road's station is on it.
const JOINING_GAP: f64 = 1.6;
const JOINING_STEP: f64 = 1.5;

/// Round a junction, the way turns by no more than the angle with this cosine within so many metres.
const SHARPEST_TURN: f64 = -0.2;
const TURN_LENGTH: f64 = 14.0;

/// Metres from the map's edge that a way keeps.
const EDGE_MARGIN: f64 = 8.0;

/// Metres. A building that is nearer than this to the middle of a road stands across it.
const LEAST_ROOM: f64 = 1.3;

/// Metres over a road at which another's deck can be driven neither onto nor under.
const LOW_BRIDGE: Range<f64> = 0.25..3.5;

/// Starts that are tried. The later half are at the ends of roads, from where the longest ways lead.
const STARTS: i64 = 200;

/// The chance of trying a turning before the road ahead.
const TURNING_CHANCE: f32 = 0.2;

/// A station, and the way along its road.
#[derive(Clone, Copy)]
struct Place {
    road: FeatureId,
    station: usize,
    /// 1 or −1.
    step: isize,
}

struct Visit {
    place: Place,
    direction: Vector2<f64>,
    /// Metres from the start, and what that was at the last junction.
    distance: f64,
    junction: f64,
    /// Where it may go next. The last is tried first.
    exits: Vec<Place>,
}

struct Link<'a> {
    road: &'a Road,
    stations: Vec<&'a Station>,
    /// Each station at which it meets a road, with that road and its station. They are found when first needed.
    junctions: Option<Vec<(usize, FeatureId, usize)>>,
}

pub(super) struct RoadNetwork<'a> {
    features: &'a Features,
    layout: Layout,
    links: BTreeMap<FeatureId, Link<'a>>,
}

impl<'a> RoadNetwork<'a> {
    pub(super) fn new(features: &'a Features, layout: Layout, least_width: f64) -> Self {
        let links = features.iter().filter_map(|(id, feature)| match feature {
            Feature::Road(road) if road.width >= least_width && !road.tunnel && road.max_slope <= STEEPEST => {
                Some((id, Link { road, stations: features.stations(id).collect(), junctions: None }))
            }
            _ => None,
        });
        Self { features, layout, links: links.collect() }
    }

    /// The first way of `most` metres that is found, or else the longest, if that has `least`.
    pub(super) fn wander(&mut self, seed: u32, least: f64, most: f64) -> Option<Vec<Section>> {
        let noise = Noise::new(seed);
        let stations: usize = self.links.values().map(|link| link.stations.len()).sum();
        let mut best = (least, None);
        for attempt in 0..STARTS {
            let [which, way, ..] = noise.draws([attempt, -1]);
            let mut number = (f64::from(which) * stations as f64) as usize;
            let (&road, link) = self
                .links
                .iter()
                .find(|(_, link)| number.checked_sub(link.stations.len()).inspect(|&left| number = left).is_none())?;
            let step = if way < 0.5 { 1 } else { -1 };
            let end = if step > 0 { 0 } else { link.stations.len() - 1 };
            let mut start = Place { road, station: if attempt < STARTS / 2 { number } else { end }, step };
            while let Some(next) = self.next(start).filter(|_| !self.is_open(start)) {
                start = next;
            }
            let (length, places) = self.search(start, noise.variant(attempt as u32), most);
            if length >= best.0 {
                best = (length, Some(places));
            }
            if length >= most {
                break;
            }
        }
        let section = |place: Place| Section::of(self.links[&place.road].road, self.station(place));
        Some(best.1?.into_iter().map(section).collect())
    }

    /// The first way of `metres`, or else the longest that was met, with its length.
    fn search(&mut self, start: Place, noise: Noise, metres: f64) -> (f64, Vec<Place>) {
        let mut seen = HashSet::from([(start.road, start.station)]);
        let mut longest = (0.0, Vec::new());
        let exits = self.exits(start, noise);
        let direction = self.direction(start);
        let mut way = vec![Visit { place: start, direction, distance: 0.0, junction: f64::NEG_INFINITY, exits }];
        while let Some(last) = way.last_mut() {
            let (from, before, junction) = (last.place, last.distance, last.junction);
            let Some(place) = last.exits.pop().filter(|_| before < metres) else {
                if before > longest.0 {
                    longest = (before, way.iter().map(|visit| visit.place).collect());
                }
                if before >= metres {
                    break;
                }
                way.pop();
                continue;
            };
            let step = Vector2::from(self.station(place).position) - Vector2::from(self.station(from).position);
            let distance = before + step.norm();
            let junction = if place.road == from.road { junction } else { distance };
            let direction = self.direction(place);
            let mut recent = way.iter().rev().take_while(|visit| visit.distance > distance - TURN_LENGTH);
            let is_too_sharp = distance - junction < TURN_LENGTH
                && recent.any(|visit| visit.direction.dot(&direction) < SHARPEST_TURN);
            let is_ahead = step.dot(&(direction + self.direction(from))) > 0.0;
            if is_ahead && !is_too_sharp && self.is_open(place) && seen.insert((place.road, place.station)) {
                way.push(Visit { place, direction, distance, junction, exits: self.exits(place, noise) });
            }
        }
        longest
    }

    fn station(&self, place: Place) -> &'a Station {
        self.links[&place.road].stations[place.station]
    }

    fn direction(&self, place: Place) -> Vector2<f64> {
        Vector2::from(self.station(place).direction) * place.step as f64
    }

    fn is_open(&self, place: Place) -> bool {
        let [x, z] = self.station(place).position;
        let is_in_the_way = |other: &&Stretch| {
            let rise = || other.height_beside([x, z]).map(|height| height - self.station(place).height);
            other.id() != place.road
                && other.has_bridge()
                && other.distance_outside([x, z]) < LEAST_ROOM
                && rise().is_some_and(|rise| LOW_BRIDGE.contains(&rise))
        };
        self.layout.area().grown(-EDGE_MARGIN).contains(x, z)
            && room_at(self.features, [x, z], LEAST_ROOM) >= LEAST_ROOM
            && !self.features.roads_in(Area::around(x, z, 0.0)).iter().any(is_in_the_way)
    }

    fn next(&self, place: Place) -> Option<Place> {
        let station = place.station.checked_add_signed(place.step)?;
        (station < self.links[&place.road].stations.len()).then_some(Place { station, ..place })
    }

    fn exits(&mut self, place: Place, noise: Noise) -> Vec<Place> {
        if self.links[&place.road].junctions.is_none() {
            let junctions = self.find_junctions(place.road);
            self.links.entry(place.road).and_modify(|link| link.junctions = Some(junctions));
        }
        let junctions = self.links[&place.road].junctions.as_deref().unwrap_or_default();
        let here = junctions[junctions.partition_point(|junction| junction.0 < place.station)..].iter();
        let turnings = here.take_while(|junction| junction.0 == place.station);
        let mut exits: Vec<Place> = turnings
            .flat_map(|&(_, road, station)| [1, -1].map(|step| self.next(Place { road, station, step })))
            .flatten()
            .collect();
        let [turn, which, ..] = noise.draws([place.road.number() as i64, place.station as i64]);
        let first = (which * exits.len() as f32) as usize % exits.len().max(1);
        exits.rotate_left(first);
        if let Some(ahead) = self.next(place) {
            exits.insert(if turn < TURNING_CHANCE { 0 } else { exits.len() }, ahead);
        }
        exits
    }

    /// In order along it. Each is where its middle comes nearest to the other road's.
    fn find_junctions(&self, id: FeatureId) -> Vec<(usize, FeatureId, usize)> {
        let link = &self.links[&id];
        let last = link.stations.len() - 1;
        let mut junctions = Vec::new();
        if link.stations[0].position == link.stations[last].position {
            junctions.extend([(0, id, last), (last, id, 0)]);
        }
        for other_id in self.features.joined_to(id).filter(|&other| other != id) {
            let Some(other) = self.links.get(&other_id) else { continue };
            let numbered =
                other.stations.iter().enumerate().map(|(at, station)| GeomWithData::new(station.position, at));
            let index = RTree::bulk_load(numbered.collect());
            let reach = link.road.width.max(other.road.width) / 2.0 + JOINING_GAP;
            let nearest = |station: &&Station| {
                let near = index.locate_within_distance(station.position, reach * reach).map(|found| found.data);
                let level = near.filter(|&at| (other.stations[at].height - station.height).abs() < JOINING_STEP);
                let gap =
                    |at: usize| (Vector2::from(other.stations[at].position) - Vector2::from(station.position)).norm();
                level.map(|at| (gap(at), at)).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
            };
            let gaps: Vec<Option<(f64, usize)>> = link.stations.iter().map(nearest).collect();
            let mut at = 0;
            for run in gaps.chunk_by(|a, b| a.is_some() == b.is_some()) {
                let closest = run.iter().flatten().enumerate().min_by(|a, b| a.1.0.total_cmp(&b.1.0));
                junctions.extend(closest.map(|(offset, &(_, theirs))| (at + offset, other_id, theirs)));
                at += run.len();
            }
        }
        junctions.sort_unstable();
        junctions
    }
}
