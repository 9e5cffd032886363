//! Lines and regions in the world's metres.

mod lines;
mod region;

pub(crate) use lines::{along, clip_line, length, simplified, with_tight_corners};
pub(crate) use region::Region;

use glam::DVec2;

/// To the centimetre, so that the last digits of a projection, which differ between platforms, seldom matter.
pub(crate) fn rounded(point: DVec2) -> DVec2 {
    (point * 100.0).round() / 100.0
}

/// As features hold them.
pub(crate) fn to_points(points: &[DVec2]) -> Vec<[f64; 2]> {
    points.iter().map(|&point| rounded(point).into()).collect()
}

pub(crate) fn distance_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
