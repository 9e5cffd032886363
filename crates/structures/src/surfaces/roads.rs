//! Paving: a ribbon along each road's curve. Its vertices say where they are on the road, so that a shader can draw
//! edges and lines that are crisp however coarse the ground is.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use upland_features::{Features, Paving, Station, Stretch, Way};
use upland_heightfield::{Area, Error};

use super::Sheet;
use crate::bridges::{is_decked, is_timber};
use crate::ground::{GroundReader, at_height};
use crate::plane::clipped;
use crate::stations;

/// Metres from one dash of a centre line to the next, as near as a whole number to each stretch allows.
const DASH_PERIOD: f64 = 9.0;

/// Metres that the ribbon reaches beyond the paving, for a soft or a ragged edge.
const VERGE: f64 = 0.3;

/// Metres. Cells larger than this cannot take a road's shape, so its ribbon takes theirs at every distance.
const COARSE_CELL: f64 = 3.6;

/// Metres. Where nothing finer than this shows, lines do not either, and one quad spans a road.
const LINES_SHOW: f64 = 0.75;

/// Metres from a junction beyond which [`RoadVertex::clearance`] is not measured.
const MAX_CLEARANCE: f64 = 4.0;

/// The way out from the middle of a round end, as ahead and to the side.
const HALF_CIRCLE: [[f64; 2]; 7] =
    [[0.0, 1.0], [0.5, 0.866], [0.866, 0.5], [1.0, 0.0], [0.866, -0.5], [0.5, -0.866], [0.0, -1.0]];

/// A corner of a road's ribbon. All its values are linear between corners.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoadVertex {
    /// Metres from the section's origin. The ribbon is within [`TOLERANCE`](Self::TOLERANCE) of near ground.
    pub position: [f32; 3],
    /// Of unit length.
    pub normal: [f32; 3],
    /// Metres from the middle of the road, negative to the left.
    pub across: f32,
    /// Metres from the middle to the edge of the paving.
    pub half_width: f32,
    /// Grows by 1 from each dash of a centre line to the next.
    pub along: f32,
    /// Metres from the nearest junction, from −4 to 4. Lines and ruts belong only where it is over 0.
    pub clearance: f32,
    /// Whether the road has painted lines.
    pub has_markings: bool,
}

impl RoadVertex {
    /// Metres by which near ground may stand over a ribbon.
    pub const TOLERANCE: f32 = 0.025;
}

#[derive(Clone, Copy)]
struct Corner {
    point: DVec3,
    normal: DVec3,
    across: f64,
    along: f64,
    clearance: f64,
}

impl Corner {
    fn lerp(self, other: Self, share: f64) -> Self {
        let mix = |from: f64, to: f64| from + (to - from) * share;
        Self {
            point: self.point.lerp(other.point, share),
            normal: self.normal.lerp(other.normal, share),
            across: mix(self.across, other.across),
            along: mix(self.along, other.along),
            clearance: mix(self.clearance, other.clearance),
        }
    }
}

pub(crate) struct Paver<'a> {
    features: &'a Features,
    ground: GroundReader,
    origin: DVec3,
    finest: f64,
    /// Whether ribbons take their heights from the ground, which may have been dug, rather than from the stations.
    follows_ground: bool,
    sheets: BTreeMap<Paving, Sheet<RoadVertex>>,
}

impl<'a> Paver<'a> {
    pub(crate) fn new(features: &'a Features, ground: GroundReader, origin: DVec3, finest: f64) -> Self {
        let cell = ground.layout().spacing(0);
        let follows_ground = cell > COARSE_CELL || ground.spacing().max_element() <= cell.max(0.6) && finest < 0.3;
        Self { features, ground, origin, finest, follows_ground, sheets: BTreeMap::new() }
    }

    pub(crate) fn into_sheets(mut self) -> BTreeMap<Paving, Sheet<RoadVertex>> {
        self.sheets.retain(|_, sheet| !sheet.is_empty());
        self.sheets
    }

    pub(crate) fn add(&mut self, road: &Stretch) -> Result<(), Error> {
        let all = road.stations();
        let is_near = self.finest < LINES_SHOW;
        let others = if is_near { self.others_near(road) } else { Vec::new() };
        // Junctions and decks begin at any station, and the ground has bends of its own.
        let needs_all = is_near && (self.follows_ground || !others.is_empty() || road.has_bridge());
        let kept: Vec<&Station> = match needs_all {
            true => all.iter().collect(),
            false => stations::telling(all, self.finest).into_iter().map(|at| &all[at]).collect(),
        };
        let step = |pair: &[&Station]| DVec2::from(pair[0].position).distance(pair[1].position.into());
        let length: f64 = kept.windows(2).map(step).sum();
        let dashes_per_metre = (length / DASH_PERIOD).round() / length.max(1e-6);

        // Each has the left edge, the middle and the right edge.
        let mut sections: Vec<[Corner; 3]> = Vec::new();
        let mut travelled = 0.0;
        for (at, station) in kept.iter().enumerate() {
            let round = &kept[at.saturating_sub(1)..kept.len().min(at + 2)];
            let grade =
                (round[round.len() - 1].height - round[0].height) / round.windows(2).map(step).sum::<f64>().max(1e-6);
            travelled += if at > 0 { step(round) } else { 0.0 };
            let direction = DVec2::from(station.direction);
            let normal = at_height(-direction * grade, 1.0).normalize();
            let mut corner = |sign: f64| -> Result<Corner, Error> {
                let across = sign * (road.width() / 2.0 + VERGE);
                let point = self.rest(DVec2::from(station.position) + direction.perp() * across, station)?;
                let clearance = clearance(&others, point.xz(), station.height);
                Ok(Corner { point, normal, across, along: travelled * dashes_per_metre, clearance })
            };
            sections.push([corner(-1.0)?, corner(0.0)?, corner(1.0)?]);
        }

        for (pair, stations) in sections.windows(2).zip(kept.windows(2)) {
            let is_on_deck = stations.iter().all(|station| is_decked(station));
            if is_on_deck && is_timber(road) {
                continue;
            }
            for &[left, right] in if is_near { &[[0, 1], [1, 2]][..] } else { &[[0, 2]] } {
                self.lay(road, &[pair[0][left], pair[0][right], pair[1][right], pair[1][left]], is_on_deck)?;
            }
        }
        for (is_round, (at, sign)) in road.round_ends().into_iter().zip([(0, -1.0), (kept.len() - 1, 1.0)]) {
            if is_round && !is_decked(kept[at]) && road.width() > 4.0 * self.finest {
                self.add_round_end(road, kept[at], sections[at][1], sign)?;
            }
        }
        Ok(())
    }

    /// `sign` is 1 at the end of a road, and −1 at its start.
    fn add_round_end(&mut self, road: &Stretch, station: &Station, middle: Corner, sign: f64) -> Result<(), Error> {
        let middle = Corner { clearance: -MAX_CLEARANCE, ..middle };
        let across = road.width() / 2.0 + VERGE;
        let mut rim = Vec::new();
        for outwards in HALF_CIRCLE {
            let offset = (DVec2::from(station.direction) * sign).rotate(outwards.into()) * across;
            rim.push(Corner { point: self.rest(middle.point.xz() + offset, station)?, across, ..middle });
        }
        rim.windows(2).try_for_each(|pair| self.lay(road, &[middle, pair[0], pair[1]], false))
    }

    /// Where the ribbon lies, at a point beside a station.
    fn rest(&mut self, point: DVec2, station: &Station) -> Result<DVec3, Error> {
        if self.follows_ground && !is_decked(station) {
            self.ground.point(point)
        } else {
            Ok(at_height(point, station.height))
        }
    }

    /// The stretches that may cut its lines: those that are paved as well or better, and do not just carry on from it.
    fn others_near(&self, road: &Stretch) -> Vec<&'a Stretch> {
        let ends = |stretch: &Stretch| [stretch.stations()[0], stretch.stations()[stretch.stations().len() - 1]];
        let carries_on = |other: &Stretch| {
            ends(road).iter().any(|own| {
                ends(other).iter().any(|theirs| {
                    own.position == theirs.position
                        && DVec2::from(own.direction).dot(theirs.direction.into()).abs() > 0.9
                })
            })
        };
        let middles = road.stations().iter().map(|station| DVec2::from(station.position));
        let [min, max] = middles.fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        let mut others = self.features.roads_in(Area { min: min.into(), max: max.into() }.grown(road.width() / 2.0));
        others.retain(|other| paving(other) >= paving(road) && !other.is_tunnel() && !carries_on(other));
        others
    }

    /// Adds a convex polygon. Where the ground under it is not flat enough, it is cut along the ground's own triangles.
    fn lay(&mut self, road: &Stretch, polygon: &[Corner], is_on_deck: bool) -> Result<(), Error> {
        let extent = DVec2::from(self.ground.layout().extent());
        let polygon = cropped(polygon, DVec2::ZERO, extent);
        if self.follows_ground && !is_on_deck && polygon.len() > 2 {
            let mut pieces = self.cut_by_cells(&polygon);
            let mut worst = 0.0f64;
            for corner in pieces.iter_mut().flatten() {
                let height = self.ground.height(corner.point.xz())?;
                worst = worst.max((height - corner.point.y).abs());
                corner.point.y = height;
            }
            if worst > f64::from(RoadVertex::TOLERANCE).max((self.finest - 0.25) / 2.0) {
                pieces.iter().for_each(|piece| self.push(road, piece));
                return Ok(());
            }
        }
        self.push(road, &polygon);
        Ok(())
    }

    fn cut_by_cells(&self, polygon: &[Corner]) -> Vec<Vec<Corner>> {
        let spacing = self.ground.spacing();
        let in_cells = polygon.iter().map(|corner| corner.point.xz() / spacing);
        let [min, max] = in_cells.fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)]);
        let mut pieces = Vec::new();
        for row in min.y as u32..=max.y as u32 {
            for column in min.x as u32..=max.x as u32 {
                let first = DVec2::new(column.into(), row.into()) * spacing;
                let within = cropped(polygon, first, first + spacing);
                let past_diagonal = |corner: Corner| ((corner.point.xz() - first) / spacing).element_sum() - 1.0;
                let halves =
                    [-1.0, 1.0].map(|sign| clipped(&within, |corner| sign * past_diagonal(corner), Corner::lerp));
                pieces.extend(halves.into_iter().filter(|half| half.len() > 2));
            }
        }
        pieces
    }

    fn push(&mut self, road: &Stretch, polygon: &[Corner]) {
        let has_markings = matches!(road.way(), Way::Road { surface: Paving::Asphalt, markings: true, .. });
        let sheet = self.sheets.entry(paving(road)).or_default();
        let first = sheet.vertices.len() as u32;
        sheet.vertices.extend(polygon.iter().map(|corner| RoadVertex {
            position: (corner.point - self.origin).as_vec3().into(),
            normal: corner.normal.as_vec3().into(),
            across: corner.across as f32,
            half_width: road.width() as f32 / 2.0,
            along: corner.along as f32,
            clearance: corner.clearance as f32,
            has_markings,
        }));
        for at in 2..polygon.len() {
            let [a, b, c] = [0, at - 1, at].map(|corner| polygon[corner].point.xz());
            let [second, third] = if (b - a).perp_dot(c - a) < 0.0 { [at - 1, at] } else { [at, at - 1] };
            sheet.triangles.push([first, first + second as u32, first + third as u32]);
        }
    }
}

fn paving(road: &Stretch) -> Paving {
    if let Way::Road { surface, .. } = road.way() { surface } else { Paving::Dirt }
}

/// Metres outside the nearest of the roads that pass a point at about this height.
fn clearance(others: &[&Stretch], point: DVec2, height: f64) -> f64 {
    let outside = others.iter().filter_map(|other| {
        // The round end of a side road reaches across the road that it joins, whose far line goes on unbroken.
        let stations = other.stations();
        let [first, last] = [stations[0], stations[stations.len() - 1]];
        let past = |end: Station| (point - DVec2::from(end.position)).dot(end.direction.into());
        let [starts, stops] = other.round_ends();
        let is_beyond = starts && past(first) < 0.5 || stops && past(last) > -0.5;
        let is_level = other.height_beside(point.into()).is_some_and(|theirs| (theirs - height).abs() < 1.5);
        (is_level && !is_beyond).then(|| other.distance_outside(point.into()))
    });
    outside.fold(MAX_CLEARANCE, f64::min).max(-MAX_CLEARANCE)
}

/// The part of a convex polygon within a rectangle of the map.
fn cropped(polygon: &[Corner], min: DVec2, max: DVec2) -> Vec<Corner> {
    let mut part = polygon.to_vec();
    for (axis, sign, limit) in [(0, 1.0, min.x), (0, -1.0, max.x), (1, 1.0, min.y), (1, -1.0, max.y)] {
        let depth = |corner: Corner| sign * (corner.point.xz()[axis] - limit);
        if part.iter().any(|&corner| depth(corner) < 0.0) {
            part = clipped(&part, depth, Corner::lerp);
        }
    }
    part
}
