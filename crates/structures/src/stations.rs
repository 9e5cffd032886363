//! Leaving out the stations of a road or a river that would not show.

use glam::DVec3;
use upland_features::Station;

use crate::ground::at_height;

/// How far a simplified line may stray, as a share of the finest thing shown.
const TOLERANCE: f64 = 0.15;

/// The numbers of the stations that keep a line's shape, both ends among them, by Douglas and Peucker's algorithm.
/// `finest` is the metres across the least thing worth showing.
pub(crate) fn telling(stations: &[Station], finest: f64) -> Vec<usize> {
    let points = stations.iter().map(|station| at_height(station.position.into(), station.height));
    simplified(&Vec::from_iter(points), finest)
}

/// The same for any line of two points or more.
pub(crate) fn simplified(points: &[DVec3], finest: f64) -> Vec<usize> {
    let mut kept = vec![0];
    let mut ends = vec![points.len() - 1];
    while let Some(&end) = ends.last() {
        let start = kept[kept.len() - 1];
        let chord = points[end] - points[start];
        let stray = |at: &usize| {
            let offset = points[*at] - points[start];
            offset.distance(chord * (offset.dot(chord) / chord.length_squared().max(1e-12)).clamp(0.0, 1.0))
        };
        match (start + 1..end).max_by(|a, b| stray(a).total_cmp(&stray(b))) {
            Some(farthest) if stray(&farthest) > TOLERANCE * finest => ends.push(farthest),
            _ => kept.extend(ends.pop()),
        }
    }
    kept
}
