//! Cutting back buildings that stand out into a road.
//!
//! A map gives a road's middle line and seldom its width, so the usual width takes in the corners of houses along a
//! narrow street. Those would stop a car. A building that a road goes through or into is left as it is.

use glam::DVec2;
use rustc_hash::FxHashMap;
use upland_features::{Building, Feature};

use crate::geometry::{Region, to_points};

/// Metres. A narrower way is a path, which may squeeze past.
const NARROWEST: f64 = 2.5;

/// Metres by which a building may stand on a road.
const TOLERANCE: f64 = 0.4;

/// The share of a building's area that must be left.
const LEAST_SHARE: f64 = 0.6;

const MOST_CUTS: usize = 6;

/// Metres across a square of the index.
const SQUARE: f64 = 64.0;

#[derive(Clone, Copy)]
struct Segment {
    ends: [DVec2; 2],
    half_width: f64,
    /// Whether its road stops at each.
    stops: [bool; 2],
}

/// The edge of a road, where a building is deepest in it.
struct Kerb {
    point: DVec2,
    /// Away from the road.
    normal: DVec2,
    depth: f64,
}

pub(super) struct Streets(FxHashMap<[i32; 2], Vec<Segment>>);

fn squares(min: DVec2, max: DVec2) -> impl Iterator<Item = [i32; 2]> {
    let [first, last] = [min, max].map(|corner| (corner / SQUARE).floor().as_ivec2());
    (first.y..=last.y).flat_map(move |z| (first.x..=last.x).map(move |x| [x, z]))
}

impl Streets {
    pub(super) fn new<'a>(features: impl Iterator<Item = &'a Feature>) -> Self {
        let mut index = FxHashMap::<_, Vec<_>>::default();
        for feature in features {
            let Feature::Road(road) = feature else { continue };
            let half_width = road.width / 2.0;
            let is_street = road.width >= NARROWEST && !road.tunnel && !road.bridge;
            for (at, pair) in road.points.windows(2).enumerate().filter(|_| is_street) {
                let ends = [DVec2::from(pair[0]), DVec2::from(pair[1])];
                let segment = Segment { ends, half_width, stops: [at == 0, at + 2 == road.points.len()] };
                // A long one is indexed in pieces, so as to cost by its length and not by its bounds' area.
                let pieces = (ends[0].distance(ends[1]) / SQUARE).ceil().max(1.0);
                for piece in (0..pieces as u32).map(f64::from) {
                    let [from, to] = [piece, piece + 1.0].map(|at| ends[0].lerp(ends[1], at / pieces));
                    for square in squares(from.min(to) - half_width, from.max(to) + half_width) {
                        index.entry(square).or_default().push(segment);
                    }
                }
            }
        }
        Self(index)
    }

    pub(super) fn set_back(&self, building: &mut Building) {
        let mut outline: Vec<DVec2> = building.outline.iter().map(|&corner| corner.into()).collect();
        let [min, max] = [DVec2::min, DVec2::max].map(|pick| outline.iter().copied().reduce(pick).unwrap_or_default());
        let reaches = |segment: &&Segment| {
            let [from, to] = segment.ends;
            (from.min(to) - segment.half_width).cmplt(max).all() && (from.max(to) + segment.half_width).cmpgt(min).all()
        };
        let near: Vec<&Segment> =
            squares(min, max).filter_map(|square| self.0.get(&square)).flatten().filter(reaches).collect();
        if near.is_empty() {
            return;
        }
        let whole = Region::new(outline.clone(), Vec::new());
        let middle = whole.middle();
        for _ in 0..MOST_CUTS {
            let kerbs = near.iter().filter_map(|segment| segment.kerb(&outline, middle));
            let Some(kerb) = kerbs.filter(|kerb| kerb.depth > TOLERANCE).max_by(|a, b| a.depth.total_cmp(&b.depth))
            else {
                return;
            };
            let rest = Region::new(kerb.beyond(&outline), Vec::new());
            let mut cut = building.clone();
            cut.outline = to_points(&rest.outline);
            cut.outline.dedup();
            if rest.area() < LEAST_SHARE * whole.area() || Feature::from(cut.clone()).check().is_err() {
                return;
            }
            *building = cut;
            outline = rest.outline;
        }
    }
}

fn edges(outline: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    outline.iter().zip(outline.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

/// From 0 to 1 along a segment, the place that is nearest to a point.
fn share_along([from, to]: [DVec2; 2], point: DVec2) -> f64 {
    ((point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

impl Segment {
    /// On the side of a building's `middle`. `None` if the building is off it, or only at the end of the road.
    fn kerb(&self, outline: &[DVec2], middle: DVec2) -> Option<Kerb> {
        let [from, to] = self.ends;
        let aside = (to - from).perp().try_normalize()?;
        let normal = aside * aside.dot(middle - from).signum();
        let beside_ends = edges(outline).flat_map(|edge| {
            let ends = (0..2).filter(|&end| !self.stops[end]);
            ends.map(move |end| (edge[0].lerp(edge[1], share_along(edge, self.ends[end])), self.ends[end]))
        });
        let corners = outline.iter().map(|&corner| (corner, share_along(self.ends, corner)));
        let corners = corners.filter(|&(_, share)| share > 0.0 && share < 1.0);
        let pairs = corners.map(|(corner, share)| (corner, from.lerp(to, share))).chain(beside_ends);
        let on_road = pairs.filter(|(wall, foot)| wall.distance(*foot) < self.half_width);
        let kerbs = on_road.map(|(wall, foot)| {
            let normal = (wall - foot).try_normalize().filter(|own| own.dot(middle - foot) > 0.0).unwrap_or(normal);
            Kerb { point: foot + normal * self.half_width, normal, depth: self.half_width - normal.dot(wall - foot) }
        });
        kerbs.max_by(|a, b| a.depth.total_cmp(&b.depth))
    }
}

impl Kerb {
    /// The part of an outline that is off the road, by Sutherland and Hodgman's clipping.
    fn beyond(&self, outline: &[DVec2]) -> Vec<DVec2> {
        let mut kept = Vec::new();
        for [from, to] in edges(outline) {
            let [near, far] = [from, to].map(|corner| self.normal.dot(corner - self.point));
            kept.extend((near >= 0.0).then_some(from));
            kept.extend((near * far < 0.0).then(|| from.lerp(to, near / (near - far))));
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use upland_features::Road;

    use super::*;

    #[test]
    fn a_corner_on_a_road_is_cut_off_and_a_passage_or_a_garage_is_left() {
        let roads =
            [Road::through([[0.0, 0.0], [100.0, 0.0]]).into(), Road::through([[50.0, 80.0], [50.0, 40.0]]).into()];
        let streets = Streets::new(roads.iter());
        let after = |outline: [[f64; 2]; 4]| {
            let mut building = Building::default();
            building.outline = outline.into();
            streets.set_back(&mut building);
            building.outline
        };
        let diamond = after([[20.0, 1.0], [26.0, 7.0], [20.0, 13.0], [14.0, 7.0]]);
        assert!(diamond.len() == 5 && diamond.contains(&[22.0, 3.0]) && diamond.contains(&[18.0, 3.0]), "{diamond:?}");
        let passage = [[20.0, -8.0], [30.0, -8.0], [30.0, 9.0], [20.0, 9.0]];
        let garage = [[44.0, 30.0], [56.0, 30.0], [56.0, 40.0], [44.0, 40.0]];
        for outline in [passage, garage] {
            assert_eq!(after(outline), outline);
        }
    }
}
