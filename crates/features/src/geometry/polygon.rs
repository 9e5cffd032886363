//! Outlines.

use std::ops::RangeInclusive;

use glam::DVec2;
use upland_heightfield::Area;

use super::{bounds_of, distance_to_segment, distinct};

/// An outline with more edges than this is divided into strips, with about this many in each.
const EDGES_PER_STRIP: usize = 8;
const MAX_STRIPS: usize = 512;

/// An outline of straight edges, perhaps with holes. A query reads only the edges near its own z.
#[derive(Clone, Debug, PartialEq)]
pub struct Polygon {
    /// The outer ring's first.
    edges: Vec<[DVec2; 2]>,
    outer_edges: usize,
    bounds: Area,
    /// The edges that reach into each of several equal strips from north to south. Small outlines have none.
    strips: Vec<Vec<u32>>,
}

impl Polygon {
    pub(crate) fn new(outline: &[[f64; 2]], holes: &[Vec<[f64; 2]>]) -> Self {
        let ring = |points: &[[f64; 2]]| {
            let (points, _) = distinct(points);
            (0..points.len()).map(move |at| [points[at], points[(at + 1) % points.len()]])
        };
        let mut edges: Vec<[DVec2; 2]> = ring(outline).collect();
        let outer_edges = edges.len();
        edges.extend(holes.iter().flat_map(|hole| ring(hole)));
        let bounds = bounds_of(edges.iter().map(|edge| edge[0]));
        let count = if edges.len() > 2 * EDGES_PER_STRIP { (edges.len() / EDGES_PER_STRIP).min(MAX_STRIPS) } else { 0 };
        let mut polygon = Self { edges, outer_edges, bounds, strips: vec![Vec::new(); count] };
        for at in 0..if count > 0 { polygon.edges.len() } else { 0 } {
            let [from, to] = polygon.edges[at];
            for strip in polygon.strips_between(from.y.min(to.y), from.y.max(to.y)) {
                polygon.strips[strip].push(at as u32);
            }
        }
        polygon
    }

    fn strips_between(&self, north: f64, south: f64) -> RangeInclusive<usize> {
        let per_metre = self.strips.len() as f64 / (self.bounds.max[1] - self.bounds.min[1]);
        let strip = |z: f64| (((z - self.bounds.min[1]) * per_metre) as usize).min(self.strips.len() - 1);
        strip(north)..=strip(south)
    }

    /// Visits at least the edges that reach between two z's: once each if those are equal, else perhaps more often.
    #[inline]
    fn visit_edges(&self, north: f64, south: f64, mut visit: impl FnMut([DVec2; 2])) {
        if self.strips.is_empty() {
            return self.edges.iter().copied().for_each(visit);
        }
        for strip in &self.strips[self.strips_between(north, south)] {
            strip.iter().for_each(|&at| visit(self.edges[at as usize]));
        }
    }

    /// The rectangle round it.
    pub fn bounds(&self) -> Area {
        self.bounds
    }

    /// The corners of its outer ring, with no repeats, clockwise on the map.
    pub fn corners(&self) -> Vec<[f64; 2]> {
        let mut corners: Vec<[f64; 2]> = self.edges[..self.outer_edges].iter().map(|edge| edge[0].into()).collect();
        if self.signed_area() < 0.0 {
            corners.reverse();
        }
        corners
    }

    fn signed_area(&self) -> f64 {
        let origin = DVec2::from(self.bounds.min);
        self.edges[..self.outer_edges].iter().map(|&[from, to]| (from - origin).perp_dot(to - origin)).sum::<f64>()
            / 2.0
    }

    /// Square metres within its outer ring.
    pub fn area(&self) -> f64 {
        self.signed_area().abs()
    }

    /// Whether the point is inside, and not in a hole.
    pub fn contains(&self, [x, z]: [f64; 2]) -> bool {
        let mut is_inside = false;
        self.visit_edges(z, z, |[from, to]| {
            is_inside ^= (from.y > z) != (to.y > z) && x < from.x + (z - from.y) / (to.y - from.y) * (to.x - from.x);
        });
        is_inside
    }

    /// Metres from the point to the nearest edge, negative inside, and never more than `reach` either way.
    pub fn signed_distance(&self, point: [f64; 2], reach: f64) -> f64 {
        let [x, z] = point;
        let mut nearest = reach;
        self.visit_edges(z - reach, z + reach, |edge| {
            if x + nearest > edge[0].x.min(edge[1].x) && x - nearest < edge[0].x.max(edge[1].x) {
                nearest = nearest.min(distance_to_segment(point.into(), edge));
            }
        });
        if self.contains(point) { -nearest } else { nearest }
    }

    /// Every corner, and points between them about `step` metres apart, but no more than 20,000 of those.
    pub(crate) fn perimeter(&self, step: f64) -> impl Iterator<Item = DVec2> {
        let length: f64 = self.edges.iter().map(|edge| edge[0].distance(edge[1])).sum();
        let step = step.max(length / 20_000.0);
        self.edges.iter().flat_map(move |&[from, to]| {
            let count = (from.distance(to) / step).ceil();
            (0..count as usize).map(move |at| from.lerp(to, at as f64 / count))
        })
    }

    /// A point at which two edges cross, if any do. Edges may touch.
    pub(crate) fn crossing(&self) -> Option<DVec2> {
        self.edges.iter().find_map(|&[a, b]| {
            let mut found = None;
            self.visit_edges(a.y.min(b.y), a.y.max(b.y), |[c, d]| {
                let sides = [(d - c).perp_dot(a - c), (d - c).perp_dot(b - c)];
                if sides[0] * sides[1] < 0.0 && (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0 {
                    found = Some(a.lerp(b, sides[0] / (sides[0] - sides[1])));
                }
            });
            found
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn strips_change_no_answer(radii in prop::collection::vec(5.0..50.0f64, 3..200), x in -60.0..60.0f64, z in -60.0..60.0f64) {
            let turn = std::f64::consts::TAU / radii.len() as f64;
            let star: Vec<[f64; 2]> = (0..).zip(&radii).map(|(at, radius)| (DVec2::from_angle(f64::from(at) * turn) * *radius).into()).collect();
            let divided = Polygon::new(&star, &[]);
            let whole = Polygon { strips: Vec::new(), ..divided.clone() };
            prop_assert_eq!(divided.signed_distance([x, z], 12.0), whole.signed_distance([x, z], 12.0));
            prop_assert!(divided.crossing().is_none() && divided.contains([0.0; 2]));
        }
    }
}
