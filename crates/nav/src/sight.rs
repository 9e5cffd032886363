//! Whether the ground hides one point from another.

use nalgebra::Point3;
use upland_heightfield::{Error, Ray, Terrain};

/// Metres at each end that do not count, so that a point on the ground does not hide itself.
const SLACK: f64 = 0.01;

/// Whether the straight line between two points clears the terrain. It is exact, and sees through holes.
/// Nothing hides a point that is not finite.
pub fn in_sight(terrain: &Terrain, from: Point3<f64>, to: Point3<f64>) -> Result<bool, Error> {
    let Some(way) = (to - from).try_normalize(2.0 * SLACK) else { return Ok(true) };
    Ok(terrain.cast_ray(&Ray::between(from + way * SLACK, to - way * SLACK))?.is_none())
}
