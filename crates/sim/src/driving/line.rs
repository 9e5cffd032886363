//! The line that a vehicle takes along roads or a route.
//!
//! The middle of the way is sampled evenly, and then relaxed towards the least curvature that its width allows. This
//! is the minimum curvature path of Braghin, Cheli, Melzi and Sabbioni, "Race Driver Model" (Computers and
//! Structures, 2008). We find it by projected over-relaxation, and stop early, so that only corners are rounded.

use std::ops::RangeInclusive;
use std::sync::Arc;

use nalgebra::{Point3, Vector2};
use upland_heightfield::Area;
use upland_physics::{GroundMaterial, GroundMaterials};
use upland_world::World;
use upland_world::features::{Feature, FeatureId, Features, Road, Station, Support};

use super::materials::{WorldMaterials, paved_with};
use super::network::RoadNetwork;
use crate::Error;

/// Metres between waypoints, roughly.
const SPACING: f64 = 2.0;

/// Metres. No line is longer.
const LONGEST: f64 = 1e6;

const RELAXATIONS: usize = 120;
const OVER_RELAXATION: f64 = 1.6;

/// Metres that a line keeps from the edge of a road.
const EDGE_MARGIN: f64 = 1.6;

/// Metres that it keeps from a wall, if its road does.
const WALL_MARGIN: f64 = 1.6;

/// Metres that it may stray from the middle: on the ground, whose shoulders are level, and at most.
const LEAST_SLACK: f64 = 0.5;
const MOST_SLACK: f64 = 2.0;

/// Metres to each side of a line at which its roughness is measured.
const WHEEL_TRACK: f64 = 1.1;

/// Metres. Within so many waypoints of rougher ground than this, a line keeps to the middle.
const ROUGH: f64 = 0.04;
const ROUGH_REACH: usize = 4;

/// Metres along a line, each way from where a vehicle was, within which it is looked for.
const SEARCH: f64 = 12.0;

/// One point of a [`DrivingLine`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Waypoint {
    /// On the ground, or on a bridge.
    pub position: Point3<f64>,
    /// Metres from the start, on the map.
    pub distance: f64,
    /// The way ahead along `[x, z]`, of unit length.
    pub direction: [f64; 2],
    /// 1 over the radius of the bend, in metres. It is positive to the right.
    pub curvature: f64,
    /// Of the road, in metres.
    pub width: f64,
    /// The height of the worst bump or hollow under either side of a car, in metres.
    pub roughness: f64,
    /// What the ground is made of.
    pub material: GroundMaterial,
}

impl Waypoint {
    /// The way ahead, in radians left of north.
    pub fn yaw(&self) -> f64 {
        libm::atan2(-self.direction[0], -self.direction[1])
    }

    /// Metres that a point is to its right.
    pub fn offset(&self, point: Point3<f64>) -> f64 {
        (point.z - self.position.z) * self.direction[0] - (point.x - self.position.x) * self.direction[1]
    }
}

/// A smooth way for a vehicle, with a waypoint about every 2 m. Clones are cheap. It does not follow later changes
/// to its world.
#[derive(Clone, Debug, PartialEq)]
pub struct DrivingLine(Arc<[Waypoint]>);

/// A cross-section of the way that a line must keep to.
#[derive(Clone, Copy)]
pub(super) struct Section {
    middle: Vector2<f64>,
    width: f64,
    /// `None` off the road.
    material: Option<GroundMaterial>,
    /// The height of a bridge's deck, if it is on one.
    deck: Option<f64>,
}

impl Section {
    pub(super) fn of(road: &Road, station: &Station) -> Self {
        Self {
            middle: station.position.into(),
            width: road.width,
            material: Some(paved_with(road.surface)),
            deck: matches!(station.support, Support::Abutment | Support::Span).then_some(station.height),
        }
    }

    fn slack(&self) -> f64 {
        (self.width / 2.0 - EDGE_MARGIN).clamp(if self.deck.is_some() { 0.0 } else { LEAST_SLACK }, MOST_SLACK)
    }
}

impl DrivingLine {
    /// Along one road, from its first point to its last.
    ///
    /// # Errors
    ///
    /// If the feature is not a road, is a tunnel or is under 2 m long, or ground cannot be loaded.
    pub fn along_road(world: &World, id: FeatureId) -> Result<Self, Error> {
        let features = world.features();
        let Some(Feature::Road(road @ Road { tunnel: false, .. })) = features.get(id) else {
            return Err(Error::NoLine("the feature is not a road above ground"));
        };
        Self::within(world, &features.stations(id).map(|station| Section::of(road, station)).collect::<Vec<_>>())
    }

    /// From road to road, with a start and turnings that `seed` chooses. It keeps to roads that are at least
    /// `least_width` metres wide, takes no tunnel, passage through a building or low bridge, and is as near to the greater of `metres` as they allow.
    /// `None` if no way of the lesser length is found.
    ///
    /// # Errors
    ///
    /// If ground cannot be loaded.
    pub fn over_roads(
        world: &World,
        seed: u32,
        least_width: f64,
        metres: RangeInclusive<f64>,
    ) -> Result<Option<Self>, Error> {
        /// Rounding its corners shortens a line by less than this share.
        const SHORTENING: f64 = 0.03;
        let [least, most] = [*metres.start(), *metres.end()].map(|metres| metres / (1.0 - SHORTENING));
        let features = world.features();
        let sections = RoadNetwork::new(&features, world.terrain().layout(), least_width).wander(seed, least, most);
        let line = sections.map(|sections| Self::within(world, &sections)).transpose()?;
        Ok(line.filter(|line| line.length() >= *metres.start()))
    }

    /// Along straight legs between `[x, z]` points, such as those of a route, and within a way `width` metres wide.
    /// It takes any bridge that runs the same way.
    ///
    /// # Errors
    ///
    /// If a point is off the map, the legs come to under 2 m or over 1,000 km, or ground cannot be loaded.
    pub fn through(world: &World, points: &[[f64; 2]], width: f64) -> Result<Self, Error> {
        /// The cosine of the most that a bridge may differ from the way, and still be taken.
        const ALONG: f64 = 0.8;
        if !points.iter().all(|&[x, z]| world.terrain().layout().contains(x, z)) || !width.is_finite() {
            return Err(Error::NoLine("a point is off the map, or the width is not a number"));
        }
        let section = |&point: &[f64; 2]| Section { middle: point.into(), width, material: None, deck: None };
        let mut sections = resampled(&points.iter().map(section).collect::<Vec<_>>())?;
        let features = world.features();
        for at in 0..sections.len() {
            let way =
                (sections[(at + 1).min(sections.len() - 1)].middle - sections[at.saturating_sub(1)].middle).normalize();
            let point = sections[at].middle.into();
            let mut roads = features.roads_in(Area::around(sections[at].middle.x, sections[at].middle.y, 0.0));
            roads.retain(|road| {
                let is_along = |station: &Station| Vector2::from(station.direction).dot(&way).abs() > ALONG;
                road.has_bridge() && road.distance_outside(point) < 0.0 && road.stations().iter().any(is_along)
            });
            sections[at].deck = roads.first().and_then(|road| road.height_beside(point));
        }
        Self::within(world, &sections)
    }

    fn within(world: &World, sections: &[Section]) -> Result<Self, Error> {
        let sections = resampled(sections)?;
        let mut slacks = slacks(&sections, &world.features());
        let first = Self::over(world, &sections, &relaxed(&sections, &slacks))?;
        // A road's edge is rough where the ground has to suit another road close by, at another height.
        for (at, _) in first.0.iter().enumerate().filter(|(_, waypoint)| waypoint.roughness > ROUGH) {
            let near = slacks.iter_mut().take(at + ROUGH_REACH + 1).skip(at.saturating_sub(ROUGH_REACH));
            near.for_each(|slack| *slack = slack.min(LEAST_SLACK / 2.0));
        }
        Self::over(world, &sections, &relaxed(&sections, &slacks))
    }

    fn over(world: &World, sections: &[Section], points: &[Vector2<f64>]) -> Result<Self, Error> {
        let materials = WorldMaterials::new(world);
        let mut waypoints: Vec<Waypoint> = Vec::with_capacity(points.len());
        for (at, (point, section)) in points.iter().zip(sections).enumerate() {
            let [x, z] = [point.x, point.y];
            let ground = || world.terrain().ground_at(x, z).map(|ground| ground.map(|ground| ground.height));
            let height = section.deck.map_or_else(ground, |deck| Ok(Some(deck)))?;
            let height = height.or(waypoints.last().map(|last| last.position.y)).unwrap_or(0.0);
            let material = section.material.or_else(|| materials.road_at(x, z));
            let arriving = point - points[at.saturating_sub(1)];
            let leaving = points[(at + 1).min(points.len() - 1)] - point;
            let chord = arriving + leaving;
            // That of the circle through it and its neighbours.
            let curvature = 2.0 * arriving.perp(&leaving) / (arriving.norm() * leaving.norm() * chord.norm()).max(1e-9);
            waypoints.push(Waypoint {
                position: Point3::new(x, height, z),
                distance: waypoints.last().map_or(0.0, |last| last.distance + arriving.norm()),
                direction: chord.try_normalize(1e-9).unwrap_or(-Vector2::y()).into(),
                curvature,
                width: section.width,
                roughness: 0.0,
                material: material.map_or_else(|| materials.ground_at(x, z), Ok)?,
            });
        }
        for side in [-WHEEL_TRACK, WHEEL_TRACK] {
            let mut heights = Vec::with_capacity(waypoints.len());
            for (Waypoint { position, direction, .. }, section) in waypoints.iter().zip(sections) {
                let ground =
                    world.terrain().ground_at(position.x - direction[1] * side, position.z + direction[0] * side)?;
                heights.push(ground.filter(|_| section.deck.is_none()).map_or(position.y, |ground| ground.height));
            }
            for (at, three) in heights.windows(3).enumerate() {
                let [from, middle, to] = [at, at + 1, at + 2].map(|at| waypoints[at].distance);
                let even = three[0] + (three[2] - three[0]) * (middle - from) / (to - from).max(1e-9);
                waypoints[at + 1].roughness = waypoints[at + 1].roughness.max((three[1] - even).abs());
            }
        }
        Ok(Self(waypoints.into()))
    }

    /// The same line, from its end to its start.
    pub fn reversed(&self) -> Self {
        let turned = |waypoint: &Waypoint| Waypoint {
            distance: self.length() - waypoint.distance,
            direction: waypoint.direction.map(|part| -part),
            curvature: -waypoint.curvature,
            ..*waypoint
        };
        Self(self.0.iter().rev().map(turned).collect())
    }

    /// Two or more, in order.
    pub fn waypoints(&self) -> &[Waypoint] {
        &self.0
    }

    /// Metres, on the map.
    pub fn length(&self) -> f64 {
        self.0[self.0.len() - 1].distance
    }

    /// The number of the waypoint that starts the piece at a distance, and the share of that piece that lies behind.
    pub(super) fn piece(&self, distance: f64) -> (usize, f64) {
        let at = self.0.partition_point(|waypoint| waypoint.distance <= distance).clamp(1, self.0.len() - 1) - 1;
        let share = (distance - self.0[at].distance) / (self.0[at + 1].distance - self.0[at].distance);
        (at, if share > 0.0 { share.min(1.0) } else { 0.0 })
    }

    /// The point so many metres from its start, or its nearer end.
    pub fn at(&self, distance: f64) -> Waypoint {
        let (at, share) = self.piece(distance);
        let [from, to] = [self.0[at], self.0[at + 1]];
        let lerp = |from: f64, to: f64| from + (to - from) * share;
        let [x, z] = [0, 1].map(|axis| lerp(from.direction[axis], to.direction[axis]));
        let length = (x * x + z * z).sqrt();
        Waypoint {
            position: [0, 1, 2].map(|axis| lerp(from.position[axis], to.position[axis])).into(),
            distance: lerp(from.distance, to.distance),
            direction: if length > 1e-9 { [x / length, z / length] } else { from.direction },
            curvature: lerp(from.curvature, to.curvature),
            ..from
        }
    }

    /// The distance along it of the point nearest to `position`, within 12 m of the distance `before`. Called at each
    /// tick, it follows a vehicle round hairpins and through crossings, and counts no short cut.
    pub fn follow(&self, position: Point3<f64>, before: f64) -> f64 {
        self.nearest(position, self.piece(before - SEARCH).0..=self.piece(before + SEARCH).0).unwrap_or(before)
    }

    /// The distance along it of the point nearest to `position`, wherever that is.
    pub fn locate(&self, position: Point3<f64>) -> f64 {
        self.nearest(position, 0..=self.0.len() - 2).unwrap_or(0.0)
    }

    fn nearest(&self, position: Point3<f64>, pieces: RangeInclusive<usize>) -> Option<f64> {
        let [x, y, z]: [f64; 3] = position.into();
        let mut best = (f64::INFINITY, None);
        for pair in self.0[*pieces.start()..=*pieces.end() + 1].windows(2) {
            let [[from_x, from_y, from_z], [to_x, to_y, to_z]]: [[f64; 3]; 2] =
                [pair[0].position.into(), pair[1].position.into()];
            let [east, up, south] = [to_x - from_x, to_y - from_y, to_z - from_z];
            let share = (((x - from_x) * east + (z - from_z) * south) / (east * east + south * south)).clamp(0.0, 1.0);
            let gaps = [from_x + east * share - x, from_y + up * share - y, from_z + south * share - z];
            let squared = gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2];
            if squared < best.0 {
                best = (squared, Some(pair[0].distance + (pair[1].distance - pair[0].distance) * share));
            }
        }
        best.1
    }
}

/// Evenly spaced. Each is as narrow as the narrower of the two that it lies between.
fn resampled(sections: &[Section]) -> Result<Vec<Section>, Error> {
    let length: f64 = sections.windows(2).map(|pair| (pair[1].middle - pair[0].middle).norm()).sum();
    if !(SPACING..=LONGEST).contains(&length) {
        return Err(Error::NoLine("it must be from 2 m to 1,000 km long"));
    }
    let count = (length / SPACING).round();
    let mut even = Vec::new();
    let mut travelled = 0.0;
    for pair in sections.windows(2) {
        let step = (pair[1].middle - pair[0].middle).norm();
        while (even.len() as f64) < count && even.len() as f64 * length / count < travelled + step {
            let share = (even.len() as f64 * length / count - travelled) / step;
            even.push(Section {
                middle: pair[0].middle.lerp(&pair[1].middle, share),
                width: pair[0].width.min(pair[1].width),
                material: pair[usize::from(share > 0.5)].material,
                deck: pair[0].deck.zip(pair[1].deck).map(|(from, to)| from + (to - from) * share),
            });
        }
        travelled += step;
    }
    even.extend(sections.last());
    Ok(even)
}

/// Metres from a point to the nearest building, or `most` if that is less. It is negative inside one.
pub(super) fn room_at(features: &Features, [x, z]: [f64; 2], most: f64) -> f64 {
    let buildings = features.buildings_in(Area::around(x, z, most));
    buildings.iter().map(|building| building.polygon.signed_distance([x, z], most)).fold(most, f64::min)
}

/// Metres that a line may stray from the middle of each section.
fn slacks(sections: &[Section], features: &Features) -> Vec<f64> {
    // A vehicle is longer than a piece, so it must be clear of a parapet before it is on the bridge.
    let near = |at: usize| sections[at.saturating_sub(1)..sections.len().min(at + 2)].iter().map(Section::slack);
    let room = |at: usize| room_at(features, sections[at].middle.into(), MOST_SLACK + WALL_MARGIN) - WALL_MARGIN;
    (0..sections.len()).map(|at| near(at).fold(room(at).max(0.0), f64::min)).collect()
}

fn relaxed(sections: &[Section], slacks: &[f64]) -> Vec<Vector2<f64>> {
    let middles: Vec<[f64; 2]> = sections.iter().map(|section| section.middle.into()).collect();
    let mut points = middles.clone();
    for _ in 0..RELAXATIONS {
        for at in 2..points.len().saturating_sub(2) {
            let [x, z] = [0, 1].map(|axis| {
                let near = points[at - 1][axis] + points[at + 1][axis];
                let far = points[at - 2][axis] + points[at + 2][axis];
                let own = points[at][axis];
                own + ((4.0 * near - far) / 6.0 - own) * OVER_RELAXATION - middles[at][axis]
            });
            let kept = (slacks[at] / (x * x + z * z).sqrt()).min(1.0);
            points[at] = [middles[at][0] + x * kept, middles[at][1] + z * kept];
        }
    }
    points.into_iter().map(Vector2::from).collect()
}
