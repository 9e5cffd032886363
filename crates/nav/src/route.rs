//! A way across the map, and following it.

use nalgebra::Vector2;

/// Metres ahead of its place on the route at which a follower aims.
const LOOK_AHEAD: f64 = 0.7;

/// Metres from the end at which it has arrived.
const ARRIVAL: f64 = 0.4;

/// Straight legs over open ground, and how far along them a follower is.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    points: Vec<[f64; 2]>,
    leg: usize,
}

impl Route {
    pub(crate) fn new(points: Vec<[f64; 2]>) -> Self {
        Self { points, leg: 0 }
    }

    /// The `[x, z]` of its start, each turn, and its end.
    pub fn points(&self) -> &[[f64; 2]] {
        &self.points
    }

    /// Metres, on the map.
    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|leg| (Vector2::from(leg[1]) - Vector2::from(leg[0])).norm()).sum()
    }

    /// The `[x, z]` direction in which one at `position` should go, or `None` once it has arrived.
    /// Call it every step. A position that is not finite is told to stand still.
    pub fn steer(&mut self, position: [f64; 2]) -> Option<[f64; 2]> {
        if !position.iter().all(|at| at.is_finite()) {
            return Some([0.0; 2]);
        }
        let position = Vector2::from(position);
        loop {
            let [from, to] = [self.leg, self.leg + 1].map(|at| Vector2::from(self.points[at]));
            let (way, is_last) =
                ((to - from).try_normalize(1e-9).unwrap_or_default(), self.leg + 2 == self.points.len());
            let left = (to - position).dot(&way);
            if (to - position).norm() > ARRIVAL && (left > 0.0 || is_last) {
                return Some((to - way * (left - LOOK_AHEAD).clamp(0.0, (to - from).norm()) - position).into());
            }
            if is_last {
                return None;
            }
            self.leg += 1;
        }
    }
}
