//! The walker, bodies, triggers and casts.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use upland_heightfield::{Edit, Heightfield, History, Layout, Placement, Procedural, Ray, Terrain};
use upland_physics::*;

const TICK: f64 = 1.0 / 60.0;
const EAST: f64 = -FRAC_PI_2;

fn ground(cell: f64, height: impl Fn(f64, f64) -> f64) -> Physics {
    let layout = Layout::new(400, 400, [cell; 2]).unwrap();
    Physics::new(
        Heightfield::from_fn(layout, |x, z| height(f64::from(x) * cell, f64::from(z) * cell) as f32).unwrap().into(),
    )
}

fn ramp(degrees: f64) -> Physics {
    ground(1.0, |x, _| (x - 20.0).max(0.0) * degrees.to_radians().tan())
}

/// The feet at each tick.
fn walk(physics: &mut Physics, start: [f64; 2], controls: Controls, ticks: usize) -> Vec<Point3<f64>> {
    let id = physics.add_walker(start, WalkerSettings::default()).unwrap();
    physics.walker_mut(id).unwrap().controls = controls;
    (0..ticks).map(|_| physics.step(TICK).map(|()| physics.walker(id).unwrap().position()).unwrap()).collect()
}

fn run(physics: &mut Physics, ticks: usize) -> Vec<Event> {
    (0..ticks).flat_map(|_| physics.step(TICK).map(|()| physics.events().to_vec()).unwrap()).collect()
}

fn ball(physics: &mut Physics, radius: f64, at: [f64; 3], velocity: [f64; 3]) -> BodyId {
    physics.add_body(Body::new(Shape::ball(radius).unwrap(), at.into()).moving(velocity.into())).unwrap()
}

fn highest(feet: &[Point3<f64>]) -> f64 {
    feet.iter().map(|feet| feet.y).fold(f64::MIN, f64::max)
}

#[test]
fn the_stride_is_even_near_the_origin_and_200_km_out() {
    for start in [50.0, 200_000.0] {
        let feet = walk(&mut ground(700.0, |_, _| 500.0), [start; 2], Controls::ahead(-2.0).running(), 600);
        assert!(
            feet[30..]
                .windows(2)
                .all(|pair| ((pair[1] - pair[0]).norm() - 8.0 * TICK).abs() < 1e-9 && pair[1].y == 500.0)
        );
    }
}

#[test]
fn it_jumps_a_metre_climbs_43_degrees_and_cannot_hop_up_47() {
    let mut hop = Controls::ahead(EAST).running();
    hop.jump = true;
    assert!((highest(&walk(&mut ramp(0.0), [15.0, 200.0], hop, 100)) - 1.0).abs() < 0.01);
    assert!(highest(&walk(&mut ramp(43.0), [15.0, 200.0], Controls::ahead(EAST), 600)) > 20.0);
    assert!([47.0, 80.0].iter().all(|&degrees| highest(&walk(&mut ramp(degrees), [15.0, 200.0], hop, 900)) < 1.2));
    assert!(walk(&mut ramp(55.0), [40.0, 200.0], Controls::ahead(EAST), 400)[399].y < 0.01, "it slides off");
}

#[test]
fn the_body_keeps_its_radius_from_a_cliff() {
    let nearest =
        walk(&mut ground(0.1, |x, _| if x > 20.05 { 9.0 } else { 0.0 }), [15.0, 20.0], Controls::ahead(EAST), 200)[199]
            .x;
    assert!((19.65..19.72).contains(&nearest), "{nearest}");
}

#[test]
fn it_steps_over_a_kerb_but_not_a_wall() {
    let end = |rise: f64| {
        walk(&mut ground(0.1, |x, _| if x > 20.05 { rise } else { 0.0 }), [18.0, 20.0], Controls::ahead(EAST), 90)[89].x
    };
    assert!(end(0.35) > 23.0 && end(0.6) < 20.1);
}

#[test]
fn it_slides_round_a_trunk_and_stays_on_the_map() {
    let mut physics = ramp(0.0);
    physics.add_obstacles(
        Arc::new(vec![Placement::new(Point3::new(384.0, 0.0, 64.0), 12.0)]),
        Obstacle::Trunk { radius: 0.025 },
    );
    let feet = walk(&mut physics, [375.0, 64.1], Controls::ahead(EAST).running(), 400);
    assert!(feet.iter().all(|feet| (feet.x - 384.0).hypot(feet.z - 64.0) > 0.595));
    assert_eq!(feet[399].x, 398.7);
}

#[test]
fn it_comes_up_from_underground_and_swims_in_deep_water() {
    let mut physics = ramp(10.0);
    let id = physics.add_walker([0.0; 2], WalkerSettings::default()).unwrap();
    physics.walker_mut(id).unwrap().teleport(Point3::new(10.0, -300.0, 10.0)).unwrap();
    run(&mut physics, 1);
    assert!(physics.walker(id).unwrap().is_grounded() && physics.walker(id).unwrap().position().y == 0.0);
    physics.water_level = Some(5.0);
    let feet = walk(&mut physics, [10.0, 10.0], Controls::ahead(EAST), 1500);
    assert!(physics.walker(id).unwrap().is_swimming() && (feet[400].y - 3.65).abs() < 1e-9 && feet[1499].y > 6.0);
    assert!(((feet[401] - feet[400]).norm() - 2.0 * TICK).abs() < 1e-6);
}

#[test]
fn it_climbs_stairs_stands_on_a_mesh_and_sets_off_a_trigger() {
    let mut physics = ramp(0.0);
    for step in 1..=4 {
        physics
            .add_fixture(
                Shape::cuboid([1.0, 0.4 * f64::from(step), 4.0]).unwrap(),
                Isometry3::translation(20.0 + f64::from(step), 0.0, 50.0),
            )
            .unwrap();
    }
    let deck =
        Shape::mesh(&[[0.0, 0.0, -2.0], [0.0, 0.0, 2.0], [30.0, 0.0, 0.0]].map(Point3::from), &[[0, 1, 2]]).unwrap();
    physics.add_fixture(deck, Isometry3::translation(24.4, 1.0, 50.0)).unwrap();
    let trigger = physics.add_trigger(Shape::ball(1.0).unwrap(), Isometry3::translation(33.0, 2.0, 50.0)).unwrap();
    assert!(
        (walk(&mut physics, [18.0, 50.0], Controls::ahead(EAST), 160)[159] - Point3::new(28.5, 1.0, 50.0)).xy().norm()
            < 0.3
    );
    let visitor = Thing::Walker(physics.walkers().next().unwrap().0);
    assert_eq!(run(&mut physics, 120), [Event::Entered { trigger, visitor }, Event::Left { trigger, visitor }]);
}

#[test]
fn a_hole_swallows_a_ball_and_a_walker_who_is_then_put_back() {
    let mut physics = ramp(0.0);
    History::default().apply(physics.terrain(), &Edit::OpenHole { centre: [64.0, 64.0], radius: 4.0 }).unwrap();
    let dropped = ball(&mut physics, 0.3, [64.0, 2.0, 64.0], [0.0; 3]);
    let feet = walk(&mut physics, [55.0, 64.0], Controls::ahead(EAST), 500);
    let fallen = feet.iter().position(|feet| feet.y < -50.0).unwrap();
    assert!(feet[fallen..].iter().any(|feet| feet.y == 0.0) && physics.body(dropped).unwrap().position().y < -50.0);
}

#[test]
fn balls_200_km_apart_come_to_rest_alike_and_follow_an_edit() {
    let mut physics = ground(600.0, |_, _| 3000.0);
    let balls = [600.0, 200_400.0].map(|at| ball(&mut physics, 0.25, [at, 3003.0, at], [0.0; 3]));
    let events = run(&mut physics, 300);
    let gap = |physics: &Physics, id| physics.body(id).unwrap().position().y - 3000.25;
    assert!(balls.iter().all(|&body| {
        gap(&physics, body).abs() < 0.003
            && events
                .iter()
                .any(|event| matches!(*event, Event::Touched { body: own, other: Thing::Ground, .. } if own == body))
    }));
    assert!((gap(&physics, balls[0]) - gap(&physics, balls[1])).abs() < 1e-4 && run(&mut physics, 100).is_empty());
    History::default()
        .apply(physics.terrain(), &Edit::Flatten { centre: [600.0; 2], radius: 2000.0, height: 3010.0 })
        .unwrap();
    run(&mut physics, 100);
    assert!((gap(&physics, balls[0]) - 10.0).abs() < 0.003);
}

#[test]
fn a_ball_rolls_over_seams_with_no_kick() {
    let mut physics = ramp(0.0);
    let mut body =
        Body::new(Shape::ball(0.5).unwrap(), Point3::new(100.0, 0.5, 110.0)).moving(Vector3::new(8.0, 0.0, 3.0));
    (body.spin, body.spin_damping) = (Vector3::new(6.0, 0.0, -16.0), 0.0);
    let id = physics.add_body(body).unwrap();
    run(&mut physics, 60);
    for _ in 0..600 {
        // Spin makes the solver sag by a few millimetres anywhere. An edge would slow the ball, or lift it.
        let before = physics.body(id).unwrap().clone();
        run(&mut physics, 1);
        let body = physics.body(id).unwrap();
        assert!(
            (body.velocity - before.velocity).xz().norm() < 0.01 && (0.49..0.501).contains(&body.position().y),
            "{before:?} to {body:?}"
        );
    }
    assert!(physics.body(id).unwrap().position().x > 180.0);
}

#[test]
fn a_small_ball_at_200_metres_a_second_stays_above_the_ground() {
    let mut physics = ground(2.0, |x, z| (x / 9.0).sin() * 4.0 + (z / 13.0).cos() * 5.0);
    let aims = (0..30).map(f64::from).map(|at| Vector3::new(at.sin(), -0.1 - at / 10.0, at.cos()).normalize() * 200.0);
    let balls: Vec<BodyId> = (0..)
        .zip(aims)
        .map(|(at, aim)| ball(&mut physics, 0.03, [380.0 + f64::from(at), 15.0, 400.0], aim.into()))
        .collect();
    for _ in 0..90 {
        run(&mut physics, 1);
        let places = balls.iter().map(|&id| physics.body(id).unwrap().position());
        assert!(places.into_iter().all(|at| at.y > physics.terrain().ground_at(at.x, at.z).unwrap().unwrap().height));
    }
}

#[test]
fn boxes_capsules_and_hulls_settle_and_a_walker_pushes_them() {
    let mut physics = ramp(0.0);
    let pyramid = [[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5], [0.0, 0.0, 0.5], [0.0, 0.8, 0.0]].map(Point3::from);
    let shapes = [Shape::cuboid([1.0; 3]), Shape::capsule(0.5, 1.0), Shape::hull(&pyramid)];
    let ids: Vec<BodyId> = (0..)
        .zip(shapes)
        .map(|(at, shape)| {
            physics.add_body(Body::new(shape.unwrap(), Point3::new(50.0, 2.0, 50.0 + f64::from(at) * 5.0))).unwrap()
        })
        .collect();
    run(&mut physics, 240);
    assert!(
        ids.iter()
            .zip([0.5, 0.5, 0.0])
            .all(|(&id, height)| (physics.body(id).unwrap().position().y - height).abs() < 0.01)
    );
    walk(&mut physics, [48.0, 50.0], Controls::ahead(EAST), 60);
    assert!(physics.body(ids[0]).unwrap().position().x > 51.0);
}

#[test]
fn casts_say_what_they_met() {
    let mut physics = ramp(0.0);
    physics.add_obstacles(
        Arc::new(vec![Placement::new(Point3::new(150.0, 0.0, 50.0), 20.0)]),
        Obstacle::Trunk { radius: 0.025 },
    );
    let body = Thing::Body(ball(&mut physics, 1.0, [50.0, 3.0, 90.0], [0.0; 3]));
    for (way, thing, distance) in
        [(Vector3::x(), Thing::Obstacle, 99.5), (Vector3::z(), body, 39.0), (-Vector3::y(), Thing::Ground, 3.0)]
    {
        let (ray, probe) = (Ray::new(Point3::new(50.0, 3.0, 50.0), way), Shape::ball(0.25).unwrap());
        let hits =
            [physics.cast_ray(&ray, |_| true), physics.cast_shape(&probe, UnitQuaternion::identity(), &ray, |_| true)];
        for (hit, short) in hits.map(|hit| hit.unwrap().unwrap()).into_iter().zip([0.0, 0.25]) {
            assert!(
                hit.thing == thing && (hit.distance - distance + short).abs() < 0.002 && hit.normal.dot(&way) < -0.99,
                "{hit:?}"
            );
        }
    }
}

#[test]
fn ticks_can_wait_for_slow_ground_and_broken_ground_is_an_error() {
    let is_stuck = Arc::new(AtomicBool::new(true));
    let gate = Arc::clone(&is_stuck);
    let height = move |x: f64, _| {
        while x > 5000.0 && gate.load(Ordering::Relaxed) {
            std::thread::yield_now();
        }
        if x > 9000.0 { f32::NAN } else { 7.0 }
    };
    let terrain = Terrain::new(Procedural::new(Layout::new(10_001, 200, [1.0; 2]).unwrap(), height, |_| 0.0));
    terrain.set_budget(0);
    let mut physics = Physics::new(terrain);
    physics.set_budget(0);
    let id = physics.add_walker([10.0; 2], WalkerSettings::default()).unwrap();
    physics.walker_mut(id).unwrap().teleport(Point3::new(6000.0, 0.0, 50.0)).unwrap();
    assert!(!physics.is_ready().unwrap());
    is_stuck.store(false, Ordering::Relaxed);
    while !physics.is_ready().unwrap() {
        std::thread::yield_now();
    }
    run(&mut physics, 5);
    assert_eq!(physics.walker(id).unwrap().position().y, 7.0);
    physics.walker_mut(id).unwrap().teleport(Point3::new(9500.0, 7.0, 50.0)).unwrap();
    assert!(physics.step(TICK).is_err() && physics.walker(id).unwrap().position().y == 7.0);
}

#[test]
fn absurd_numbers_are_refused_or_ignored() {
    let mut physics = ramp(10.0);
    for bad in [f64::NAN, f64::INFINITY, -1e300] {
        assert!(
            Shape::ball(bad).is_err()
                && physics.step(bad).is_err()
                && physics.add_walker([bad, 0.0], WalkerSettings::default()).is_err()
        );
        assert!(physics.add_body(Body::new(Shape::ball(1.0).unwrap(), Point3::new(0.0, bad, 0.0))).is_err());
        assert_eq!(
            physics.cast_ray(&Ray::new(Point3::new(bad, 5.0, 5.0), Vector3::new(0.0, bad, 0.0)), |_| true).unwrap(),
            None
        );
        assert!(walk(&mut physics, [5.0; 2], Controls::ahead(bad), 5)[4].iter().all(|at| at.is_finite()));
    }
    assert!(
        Shape::hull(&[Point3::origin(); 5]).is_err()
            && Shape::mesh(&[], &[]).is_err()
            && Shape::mesh(&[], &[[0, 1, 2]]).is_err()
    );
}

#[test]
fn a_body_can_be_struck_and_a_change_that_could_not_be_stepped_is_refused() {
    let plain = Procedural::new(Layout::new(100_000, 100_000, [0.5; 2]).unwrap(), |_, _| 0.0, |_| 0.0);
    let mut physics = Physics::new(Terrain::new(plain));
    let ball = physics.add_body(Body::new(Shape::ball(0.5).unwrap(), Point3::new(50.0, 9.0, 50.0))).unwrap();
    physics.change_body(ball, |body| body.velocity.x = 6.0).unwrap();
    assert!(physics.change_body(ball, |body| body.velocity.y = f64::NAN).is_err());
    assert!(physics.change_body(ball, |body| body.shape = Shape::ball(1000.0).unwrap()).is_err());
    (0..30).for_each(|_| physics.step(TICK).unwrap());
    assert!((physics.body(ball).unwrap().position().x - 53.0).abs() < 0.2);
}
