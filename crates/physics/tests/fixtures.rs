//! No fixture holds a walker for good, and meshes of many sizes share their triangles.
//!
//! The symptom: walking uphill under a house that juts out of a slope lifted the head into its floor.

use std::f64::consts::{FRAC_PI_4, PI, TAU};

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use upland_heightfield::{Heightfield, Layout, Ray};
use upland_physics::*;

const TICK: f64 = 1.0 / 60.0;
const MIDDLE: f64 = 64.0;

/// Rising to the north, and at 0 m in the middle.
fn slope(degrees: f64) -> Physics {
    let height = |_, row: u32| ((MIDDLE - f64::from(row) * 4.0) * degrees.to_radians().tan()) as f32;
    Physics::new(Heightfield::from_fn(Layout::new(33, 33, [4.0; 2]).unwrap(), height).unwrap().into())
}

/// A closed box, 1 m high, whose base and top are squares of these widths. Its faces look outwards.
fn frustum(base: f32, top: f32) -> (Vec<Point3<f32>>, Vec<[u32; 3]>) {
    let ring = |y, width: f32| {
        [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]]
            .map(|[x, z]| Point3::new(x * width / 2.0, y, z * width / 2.0))
    };
    let quads = [[3, 2, 1, 0], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
    let triangles = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    ([ring(0.0, base), ring(1.0, top)].concat(), triangles.collect())
}

fn house(base: f32, top: f32, scale: f32) -> Shape {
    let (points, triangles) = frustum(base, top);
    Shape::mesh(&points.iter().map(|point| point * scale).collect::<Vec<_>>(), &triangles).unwrap()
}

fn place(physics: &mut Physics, shape: Shape, [east, up, south]: [f64; 3], yaw: f64) {
    let pose = Isometry3::new(Vector3::new(MIDDLE + east, up, MIDDLE + south), Vector3::y() * yaw);
    physics.add_fixture(shape, pose).unwrap();
}

fn walker_at(physics: &mut Physics, [east, south]: [f64; 2]) -> WalkerId {
    physics.add_walker([MIDDLE + east, MIDDLE + south], WalkerSettings::default()).unwrap()
}

/// Where the feet end, from the middle of the map.
fn walk(physics: &mut Physics, walker: WalkerId, controls: Controls, seconds: f64) -> Vector3<f64> {
    physics.walker_mut(walker).unwrap().controls = controls;
    (0..(seconds / TICK).round() as u32).for_each(|_| physics.step(TICK).unwrap());
    physics.walker(walker).unwrap().position() - Point3::new(MIDDLE, 0.0, MIDDLE)
}

fn bearings(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |at| 0.1 + TAU * f64::from(at) / f64::from(count))
}

#[test]
fn a_floor_overhead_stops_a_walker_who_comes_uphill_and_lets_it_go_back() {
    for degrees in [25.0, 33.0, 40.0] {
        for yaw in [-0.3, 0.0, 0.2] {
            let mut physics = slope(degrees);
            place(&mut physics, house(1.0, 1.0, 12.0), [0.0; 3], 0.0);
            let walker = walker_at(&mut physics, [0.0, 9.0]);
            let stopped = walk(&mut physics, walker, Controls::ahead(yaw), 2.5);
            assert!((-1.9..-1.8).contains(&stopped.y), "{degrees} degrees: the feet are at {stopped}");
            assert!(walk(&mut physics, walker, Controls::ahead(PI), 1.0).z > stopped.z + 2.5);
        }
    }
}

#[test]
fn no_walk_at_houses_funnels_pyramids_or_the_corners_between_them_ends_wedged() {
    for (base, top) in [(1.0, 1.0), (0.2, 1.5), (1.5, 0.1)] {
        for degrees in [0.0, 25.0, 40.0] {
            for bearing in bearings(12) {
                let mut physics = slope(degrees);
                place(&mut physics, house(base, top, 7.0), [-3.0, 0.0, 0.0], 0.2);
                place(&mut physics, house(base, top, 6.0), [3.5, 0.5, 1.0], -0.1);
                let walker = walker_at(&mut physics, [11.0 * bearing.sin(), 11.0 * bearing.cos()]);
                let end = walk(&mut physics, walker, Controls::ahead(bearing), 4.0);
                let leaves = [4.0, 3.0, 5.0, 2.0, 6.0].into_iter().any(|eighths| {
                    let away = Controls::ahead(bearing + eighths * FRAC_PI_4);
                    (walk(&mut physics, walker, away, 1.0) - end).norm() > 2.0
                });
                assert!(leaves, "{base} to {top} wide, on {degrees} degrees, from {bearing}: stuck at {end}");
            }
        }
    }
}

#[test]
fn a_walker_leaves_a_house_that_it_starts_in_or_that_is_put_round_it_and_cannot_go_back_in() {
    for is_there_first in [true, false] {
        for bearing in bearings(8) {
            let mut physics = slope(0.0);
            let walker = walker_at(&mut physics, [1.0, -2.0]);
            if !is_there_first {
                walk(&mut physics, walker, Controls::default(), 0.5);
            }
            place(&mut physics, house(1.0, 1.0, 8.0), [0.0; 3], 0.0);
            assert!(walk(&mut physics, walker, Controls::ahead(bearing), 3.0).xz().amax() > 6.0);
            physics.walker_mut(walker).unwrap().controls = Controls::ahead(bearing + PI);
            assert!(
                (0..240).all(|_| walk(&mut physics, walker, Controls::ahead(bearing + PI), TICK).xz().amax() > 4.2)
            );
        }
    }
}

#[test]
fn a_walker_leaves_a_shaft_between_houses_that_it_fell_into() {
    for width in [0.2, 0.5, 0.9] {
        for bearing in bearings(5) {
            let mut physics = slope(0.0);
            let out = 2.0 + width / 2.0;
            for [east, south] in [[out, 0.0], [-out, 0.0], [0.0, out], [0.0, -out]] {
                place(&mut physics, house(1.0, 1.0, 4.0), [east, 0.0, south], 0.0);
            }
            let walker = walker_at(&mut physics, [0.0; 2]);
            physics.walker_mut(walker).unwrap().teleport(Point3::new(MIDDLE, 6.0, MIDDLE)).unwrap();
            walk(&mut physics, walker, Controls::default(), 2.0);
            let end = walk(&mut physics, walker, Controls::ahead(bearing), 5.0);
            assert!(end.xz().norm() > 6.0, "{width} m wide, towards {bearing}: stuck at {end}");
        }
    }
}

#[test]
fn a_room_that_faces_inwards_and_a_yard_between_houses_keep_a_walker_in() {
    let (points, triangles) = frustum(1.0, 1.0);
    let inverted: Vec<[u32; 3]> = triangles.into_iter().map(|[a, b, c]| [a, c, b]).collect();
    let mut room = slope(0.0);
    place(&mut room, Shape::mesh(&points, &inverted).unwrap().scaled(3.0).unwrap(), [0.0; 3], 0.0);
    let mut yard = slope(0.0);
    for [east, south] in [[3.5, 0.0], [-3.5, 0.0], [0.0, 3.5], [0.0, -3.5]] {
        place(&mut yard, house(1.0, 1.0, 4.0), [east, 0.0, south], 0.0);
    }
    for mut physics in [room, yard] {
        let walker = walker_at(&mut physics, [0.0; 2]);
        for bearing in bearings(8) {
            assert!(walk(&mut physics, walker, Controls::ahead(bearing).running(), 3.0).xz().amax() < 1.21);
        }
    }
}

#[test]
fn a_scaled_mesh_meets_walkers_casts_and_bodies_as_a_scaled_copy_does() {
    let results = [house(1.5, 0.6, 7.3), house(1.5, 0.6, 1.0).scaled(7.3).unwrap()].map(|shape| {
        let mut physics = slope(10.0);
        place(&mut physics, shape, [0.0; 3], 0.4);
        let ball = Shape::ball(0.3).unwrap();
        let ray = Ray::new(Point3::new(MIDDLE - 30.0, 3.0, MIDDLE), Vector3::x());
        let hits =
            [physics.cast_ray(&ray, |_| true), physics.cast_shape(&ball, UnitQuaternion::identity(), &ray, |_| true)];
        let body = physics.add_body(Body::new(ball, Point3::new(MIDDLE, 20.0, MIDDLE))).unwrap();
        let walker = walker_at(&mut physics, [-9.0, 1.0]);
        let feet = walk(&mut physics, walker, Controls::towards([1.0, 0.0]), 4.0);
        (hits.map(|hit| hit.unwrap().unwrap().point), feet, physics.body(body).unwrap().position())
    });
    // Where two triangles are met at once, either may answer.
    let [copy, shared] = results.map(|([ray, cast], feet, ball)| [ray, cast, feet.into(), ball]);
    assert!(copy.iter().zip(&shared).all(|(copy, shared)| (copy - shared).norm() < 1e-3), "{results:?}");
    let (hits, _, ball) = results[0];
    assert!(hits.iter().all(|hit| (hit.x - MIDDLE + 4.4).abs() < 0.3) && (ball.y - 7.6).abs() < 0.01, "{results:?}");
}

#[test]
fn convex_shapes_scale_too_and_absurd_scales_are_refused() {
    let pyramid = Shape::hull(&frustum(1.0, 0.5).0);
    for (shape, top) in
        [(Shape::ball(1.0), 1.0), (Shape::cuboid([1.0; 3]), 0.5), (Shape::capsule(0.5, 4.0), 2.0), (pyramid, 1.0)]
    {
        let shape = shape.unwrap();
        let mut physics = slope(0.0);
        place(&mut physics, shape.scaled(3.0).unwrap(), [0.0; 3], 0.0);
        let hit = physics.cast_ray(&Ray::new(Point3::new(MIDDLE, 20.0, MIDDLE), -Vector3::y()), |_| true);
        assert!((hit.unwrap().unwrap().point.y - 3.0 * top).abs() < 0.01, "{shape:?}");
        for bad in [0.0, -1.0, f64::NAN, 1e8] {
            assert!(shape.scaled(bad).is_err() && house(1.0, 1.0, 1.0).scaled(bad).is_err());
        }
    }
}

#[test]
fn a_ray_through_a_town_asks_only_about_the_houses_that_it_passes() {
    let mut physics = slope(0.0);
    let shape = house(1.0, 1.0, 1.0);
    for at in 0..10_000 {
        let position = [f64::from(at % 100) * 50.0, 0.0, f64::from(at / 100) * 50.0];
        place(&mut physics, shape.scaled(if at == 60 { 20.0 } else { 8.0 }).unwrap(), position, 0.0);
    }
    let asked = std::cell::Cell::new(0);
    let ray = Ray::new(Point3::new(MIDDLE, 12.0, MIDDLE + 1.0), Vector3::x());
    let hit = physics.cast_ray(&ray, |thing| {
        asked.set(asked.get() + u32::from(matches!(thing, Thing::Fixture(_))));
        matches!(thing, Thing::Fixture(_))
    });
    assert!((hit.unwrap().unwrap().distance - 2990.0).abs() < 0.01 && asked.get() < 300, "{asked:?}");
}
