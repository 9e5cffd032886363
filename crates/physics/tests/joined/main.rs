//! Joints, compound shapes, collision groups, and walkers among bodies.

mod joints;
mod shapes;
mod walkers;

use nalgebra::Point3;
use upland_heightfield::{Heightfield, Layout};
use upland_physics::*;

const TICK: f64 = 1.0 / 60.0;
const EAST: f64 = -std::f64::consts::FRAC_PI_2;

/// Level ground at 0 m, 400 cells across.
fn plain(cell: f64) -> Physics {
    Physics::new(Heightfield::from_fn(Layout::new(401, 401, [cell; 2]).unwrap(), |_, _| 0.0).unwrap().into())
}

fn run(physics: &mut Physics, ticks: usize) -> Vec<Event> {
    (0..ticks).flat_map(|_| physics.step(TICK).map(|()| physics.events().to_vec()).unwrap()).collect()
}

fn cuboid(size: [f64; 3], at: [f64; 3]) -> Body {
    Body::new(Shape::cuboid(size).unwrap(), at.into())
}

fn place(physics: &Physics, id: BodyId) -> Point3<f64> {
    physics.body(id).unwrap().position()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}
