//! Bridges: stone arches with parapets for a road, and timber with rails for a path.

use glam::{DVec2, DVec3, Vec3Swizzles};
use upland_features::{Features, Station, Stretch, Support};
use upland_heightfield::{Area, Error};

use crate::builder::{Builder, Detail, Material};
use crate::finish::{Finish, shaded};
use crate::ground::{GroundReader, at_height};
use crate::random::draw_at;
use crate::rows::add_fence;
use crate::stations;

const STONE: Material = Material { finish: Finish::Masonry, color: [190, 182, 168] };
const COPING: Material = Material::plain([168, 163, 152]);
const PLANKS: Material = Material::plain([106, 90, 72]);

/// Metres. A narrower road has a timber bridge.
const NARROWEST_STONE: f64 = 2.8;

/// Metres between piers, as near as a whole number of arches allows.
const ARCH_SPAN: f64 = 15.0;

/// Metres: of an arch's rise at most, of the deck over its crown, and of a pier along the road.
const TALLEST_ARCH: f64 = 2.2;
const CROWN: f64 = 0.4;
const PIER: f64 = 1.3;

/// Metres.
const PARAPET_WIDTH: f64 = 0.35;
const PARAPET_HEIGHT: f64 = 0.85;

/// Metres by which planks lie over the ground at their ends, so that the two do not flicker.
const PLANK_LIFT: f64 = 0.04;

/// Metres from one board of a timber deck to the next.
const BOARD: f64 = 0.24;

/// A straight piece of a bridge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Deck {
    /// Of its middle, as `[x, z]`.
    pub ends: [[f64; 2]; 2],
    /// Metres from there to each parapet.
    pub half_width: f64,
}

/// The pieces of a stretch of road that are a bridge, as routes see them.
pub fn decks(road: &Stretch) -> impl Iterator<Item = Deck> {
    let decked = road.stations().windows(2).filter(|pair| pair.iter().all(is_decked));
    decked.map(|pair| Deck { ends: [pair[0].position, pair[1].position], half_width: road.width() / 2.0 })
}

pub(crate) fn is_decked(station: &Station) -> bool {
    matches!(station.support, Support::Abutment | Support::Span)
}

/// Whether its deck shows, rather than being paved.
pub(crate) fn is_timber(road: &Stretch) -> bool {
    road.width() < NARROWEST_STONE
}

/// The point by which a stretch belongs to a section.
pub(crate) fn anchor(stretch: &Stretch) -> DVec2 {
    stretch.stations()[stretch.stations().len() / 2].position.into()
}

/// A cross-section of a bridge.
#[derive(Clone, Copy)]
struct Rib {
    /// On the middle of the deck.
    point: DVec3,
    /// Level, and of unit length.
    side: DVec3,
    /// Metres along the whole road.
    travelled: f64,
}

impl Rib {
    fn lerp(self, other: Self, share: f64) -> Self {
        Self {
            point: self.point.lerp(other.point, share),
            side: self.side.lerp(other.side, share),
            travelled: self.travelled + (other.travelled - self.travelled) * share,
        }
    }

    /// Between two offsets to the side, and two heights over the deck.
    fn rectangle(self, [left, right]: [f64; 2], [bottom, top]: [f64; 2]) -> [DVec3; 4] {
        [(left, bottom), (right, bottom), (right, top), (left, top)]
            .map(|(across, up)| self.point + self.side * across + DVec3::Y * up)
    }
}

/// The part of one bridge that has nothing under it, in metres along the road.
struct Arches {
    start: f64,
    span: f64,
    count: f64,
}

impl Arches {
    /// Metres from the deck down to the underside.
    fn depth(&self, travelled: f64) -> f64 {
        let along = ((travelled - self.start) / self.span).clamp(0.0, self.count);
        let from_crown = 2.0 * along.fract() - 1.0;
        CROWN + TALLEST_ARCH.min(0.25 * self.span) * (1.0 - (1.0 - from_crown * from_crown).sqrt())
    }

    /// Where each pier stands, those of the two banks included.
    fn piers(&self) -> impl Iterator<Item = f64> {
        (0..=self.count as u32).map(|at| self.start + f64::from(at) * self.span)
    }
}

pub(crate) fn add(
    builder: &mut Builder,
    road: &Stretch,
    features: &Features,
    ground: &mut GroundReader,
) -> Result<(), Error> {
    // A bridge may be longer than a stretch, and its arches are spaced over all of it.
    let all: Vec<&Station> = features.stations(road.id()).collect();
    let own = road.stations();
    let Some(first) = all.windows(2).position(|pair| *pair[0] == own[0] && *pair[1] == own[1]) else { return Ok(()) };
    let mut travelled = 0.0;
    let mut ribs = Vec::with_capacity(all.len());
    for (at, station) in all.iter().enumerate() {
        travelled += DVec2::from(station.position).distance(all[at.saturating_sub(1)].position.into());
        let side = at_height(DVec2::from(station.direction).perp(), 0.0);
        ribs.push(Rib { point: at_height(station.position.into(), station.height), side, travelled });
    }

    let mut start = 0;
    for bridge in all.chunk_by(|a, b| is_decked(a) && is_decked(b)) {
        let whole = start..start + bridge.len();
        start = whole.end;
        let part = whole.start.max(first)..whole.end.min(first + own.len());
        if part.len() < 2 {
            continue;
        }
        let mut open = whole.clone().filter(|&at| all[at].support == Support::Span);
        let from = open.next().unwrap_or(whole.start);
        let to = open.next_back().unwrap_or(from);
        let [from, to] =
            [from.saturating_sub(1).max(whole.start), (to + 1).min(whole.end - 1)].map(|at| ribs[at].travelled);
        let count = ((to - from) / ARCH_SPAN).round().max(1.0);
        let arches = Arches { start: from, span: (to - from).max(0.01) / count, count };
        Bridge { road, features, ribs: &ribs[part], arches }.add(builder, ground)?;
    }
    Ok(())
}

/// One stretch's part of one bridge.
struct Bridge<'a> {
    road: &'a Stretch,
    features: &'a Features,
    ribs: &'a [Rib],
    arches: Arches,
}

impl Bridge<'_> {
    fn add(&self, builder: &mut Builder, ground: &mut GroundReader) -> Result<(), Error> {
        let half_width = self.road.width() / 2.0;
        let is_timber = is_timber(self.road);
        let outer = half_width + if is_timber { 0.15 } else { PARAPET_WIDTH };
        if builder.finest > PARAPET_HEIGHT {
            self.add_distant(builder, outer);
            return if PIER > builder.finest / 2.0 && !is_timber {
                self.add_piers(builder, outer, ground)
            } else {
                Ok(())
            };
        }
        if is_timber {
            let planks = self.ribs.iter().map(|rib| rib.rectangle([-outer, outer], [-0.25, PLANK_LIFT]));
            builder.loft(PLANKS, &Vec::from_iter(planks));
            if builder.detail == Detail::Near {
                self.add_boards(builder, outer);
            }
        } else {
            let pieces = if builder.detail == Detail::Middle { 1 } else { 3 };
            let between = |pair: &[Rib]| {
                let [from, to] = [pair[0], pair[1]];
                (1..=pieces).map(move |at| from.lerp(to, f64::from(at) / f64::from(pieces)))
            };
            let ribs = [self.ribs[0]].into_iter().chain(self.ribs.windows(2).flat_map(between));
            let vault = ribs.map(|rib| rib.rectangle([-outer, outer], [-self.arches.depth(rib.travelled), 0.0]));
            builder.loft(STONE, &Vec::from_iter(vault));
        }
        for sign in [-1.0, 1.0] {
            // A parapet leaves a gap where another road joins.
            let is_open = |rib: &Rib| self.other_road_at(rib.point + rib.side * sign * outer, |drop| drop.abs() < 1.0);
            for run in self.ribs.split(is_open).filter(|run| run.len() > 1) {
                add_parapet(builder, run, [half_width, outer].map(|across| across * sign), is_timber);
            }
        }
        self.add_piers(builder, outer, ground)
    }

    /// One beam, as deep as the arches are on the whole.
    fn add_distant(&self, builder: &mut Builder, outer: f64) {
        let (material, depth) = if is_timber(self.road) { (PLANKS, 0.4) } else { (STONE, CROWN + PARAPET_HEIGHT) };
        let kept = stations::simplified(&Vec::from_iter(self.ribs.iter().map(|rib| rib.point)), builder.finest);
        let ribs = kept.into_iter().map(|at| self.ribs[at].rectangle([-outer, outer], [-depth, 0.0]));
        builder.loft(material, &Vec::from_iter(ribs));
    }

    fn add_boards(&self, builder: &mut Builder, outer: f64) {
        for pair in self.ribs.windows(2) {
            let count = ((pair[1].travelled - pair[0].travelled) / BOARD).ceil();
            for at in (0..count as u32).map(f64::from) {
                let edges = [0.05, 0.95].map(|share| pair[0].lerp(pair[1], (at + share) / count));
                let shade = 1.0 + 0.3 * draw_at(edges[0].point.xz(), 6);
                let [[.., a, b], [.., d, c]] =
                    edges.map(|rib| rib.rectangle([-outer, outer], [0.0, PLANK_LIFT + 0.01]));
                builder.face(Material::plain(shaded(PLANKS.color, shade)), &[a, b, c, d], DVec3::Y);
            }
        }
    }

    /// Whether another road passes a point, at a depth under it that `counts`.
    fn other_road_at(&self, point: DVec3, counts: impl Fn(f64) -> bool) -> bool {
        let place = point.xz().to_array();
        self.features.roads_in(Area::around(point.x, point.z, 0.0)).into_iter().any(|other| {
            other.id() != self.road.id()
                && other.distance_outside(place) < -0.01
                && other.height_beside(place).is_some_and(|height| counts(point.y - height))
        })
    }

    fn add_piers(&self, builder: &mut Builder, outer: f64, ground: &mut GroundReader) -> Result<(), Error> {
        for travelled in self.arches.piers() {
            let holds = |pair: &&[Rib]| (pair[0].travelled..pair[1].travelled).contains(&travelled);
            let Some(&[from, to]) = self.ribs.windows(2).find(holds) else { continue };
            let rib = from.lerp(to, (travelled - from.travelled) / (to.travelled - from.travelled));
            if self.other_road_at(rib.point, |drop| drop > 1.0) {
                continue;
            }
            let [left, right] = [-outer, outer].map(|across| ground.height((rib.point + rib.side * across).xz()));
            let foot = rib.point.with_y(left?.min(right?).min(rib.point.y) - 2.0);
            let ends = [foot, rib.point - DVec3::Y * 0.2];
            let ahead = rib.side.cross(DVec3::Y);
            if is_timber(self.road) {
                for offset in [-1.0, 1.0].map(|sign| rib.side * sign * (outer - 0.12)) {
                    builder.beam(PLANKS, ends.map(|end| end + offset), rib.side * 0.1, ahead * 0.1);
                }
            } else {
                builder.beam(STONE, ends, rib.side * (outer + 0.15), ahead * PIER / 2.0);
            }
        }
        Ok(())
    }
}

fn add_parapet(builder: &mut Builder, ribs: &[Rib], [inner, outer]: [f64; 2], is_timber: bool) {
    let middle = inner.midpoint(outer);
    if is_timber {
        return add_fence(builder, &Vec::from_iter(ribs.iter().map(|rib| rib.point + rib.side * middle)), 1.05);
    }
    let course = |across, heights| Vec::from_iter(ribs.iter().map(|rib| rib.rectangle(across, heights)));
    builder.loft(STONE, &course([inner, outer], [0.0, PARAPET_HEIGHT]));
    if builder.detail == Detail::Near {
        let across = [-0.65, 0.65].map(|share| middle + share * PARAPET_WIDTH);
        builder.loft(COPING, &course(across, [PARAPET_HEIGHT, PARAPET_HEIGHT + 0.1]));
    }
}
