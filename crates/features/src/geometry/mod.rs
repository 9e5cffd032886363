//! Plane geometry: curves, outlines, grids of points, and finding things by area. Vectors are `[x, z]`.

mod curve;
mod lattice;
mod polygon;
mod quadtree;

use glam::DVec2;
use upland_heightfield::Area;

pub(crate) use curve::{Curve, CurvePoint};
pub(crate) use lattice::Lattice;
pub use polygon::Polygon;
pub(crate) use quadtree::Quadtree;

/// Metres. Points nearer than this are one point.
const SAME_POINT: f64 = 0.01;

/// The points without repeats, and whether the last one came back to the first and was left out for that.
pub(crate) fn distinct(points: &[[f64; 2]]) -> (Vec<DVec2>, bool) {
    let mut points: Vec<DVec2> = points.iter().map(|&point| point.into()).collect();
    points.dedup_by(|next, kept| next.distance(*kept) < SAME_POINT);
    let is_closed = points.len() > 3 && points[0].distance(points[points.len() - 1]) < SAME_POINT;
    points.truncate(points.len() - usize::from(is_closed));
    (points, is_closed)
}

/// With no points, an area that touches nothing.
pub(crate) fn bounds_of(points: impl IntoIterator<Item = DVec2>) -> Area {
    let nothing = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    let (min, max) = points.into_iter().fold(nothing, |(min, max), point| (min.min(point), max.max(point)));
    Area { min: min.into(), max: max.into() }
}

pub(crate) fn union(a: Area, b: Area) -> Area {
    Area { min: DVec2::from(a.min).min(b.min.into()).into(), max: DVec2::from(a.max).max(b.max.into()).into() }
}

#[inline]
pub(crate) fn distance_to_segment(point: DVec2, [from, to]: [DVec2; 2]) -> f64 {
    let along = to - from;
    let share = ((point - from).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    point.distance(from + along * share)
}

#[inline]
pub(crate) fn lerp(from: f64, to: f64, share: f64) -> f64 {
    from + (to - from) * share
}

/// From 0 at or under 0 to 1 at or over 1, level at both.
#[inline]
pub(crate) fn smoothstep(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
