use nalgebra::{Isometry3, Vector3};

use super::*;

fn walker_at(physics: &mut Physics, feet: [f64; 3]) -> WalkerId {
    let id = physics.add_walker([feet[0], feet[2]], WalkerSettings::default()).unwrap();
    physics.walker_mut(id).unwrap().teleport(feet.into()).unwrap();
    id
}

fn feet(physics: &Physics, id: WalkerId) -> Point3<f64> {
    physics.walker(id).unwrap().position()
}

fn steer(physics: &mut Physics, id: WalkerId, controls: Controls, ticks: usize) -> Vec<Event> {
    physics.walker_mut(id).unwrap().controls = controls;
    run(physics, ticks)
}

fn jumping(mut controls: Controls) -> Controls {
    controls.jump = true;
    controls
}

#[test]
fn it_stands_still_on_crates_light_and_heavy_and_falls_when_they_go() {
    for kilograms in [2.0, 40.0, 600.0, 5000.0] {
        let mut physics = plain(1.0);
        let block = physics.add_body(cuboid([1.0; 3], [50.0, 0.5, 50.0]).weighing(kilograms)).unwrap();
        let walker = walker_at(&mut physics, [50.3, 1.6, 50.2]);
        let events = run(&mut physics, 300);
        assert!(
            (feet(&physics, walker) - Point3::new(50.3, 1.0, 50.2)).norm() < 0.02,
            "{kilograms} {}",
            feet(&physics, walker)
        );
        assert_eq!(physics.walker(walker).unwrap().standing_on(), Some(block));
        let is_touch = |event: &&Event| matches!(event, Event::Touched { other: Thing::Walker(_), .. });
        assert_eq!(events.iter().filter(is_touch).count(), 1);
        physics.remove(Thing::Body(block)).unwrap();
        run(&mut physics, 40);
        assert_eq!(feet(&physics, walker).y, 0.0);
    }
}

#[test]
fn it_jumps_onto_a_crate_and_walks_over_a_pallet() {
    let mut physics = plain(1.0);
    let block = physics.add_body(cuboid([1.2, 0.9, 1.2], [51.5, 0.45, 50.0])).unwrap();
    let pallet = physics.add_body(cuboid([1.2, 0.15, 1.0], [55.0, 0.075, 50.0]).weighing(25.0)).unwrap();
    let walker = walker_at(&mut physics, [49.5, 0.0, 50.0]);
    steer(&mut physics, walker, Controls::ahead(EAST), 6);
    steer(&mut physics, walker, jumping(Controls::ahead(EAST)), 1);
    let mut stood_on = Vec::new();
    for _ in 0..120 {
        steer(&mut physics, walker, Controls::ahead(EAST), 1);
        stood_on.extend(physics.walker(walker).unwrap().standing_on());
    }
    stood_on.dedup();
    assert_eq!(stood_on, [block, pallet]);
    assert_near(place(&physics, block).x, 51.5, 0.03);
    assert_near(place(&physics, pallet).x, 55.0, 0.03);
}

#[test]
fn it_keeps_its_place_on_a_platform_that_travels_rises_and_turns() {
    for (cell, start) in [(4.0, 100.0), (700.0, 200_000.0)] {
        let mut physics = plain(cell);
        let platform = physics.add_body(cuboid([6.0, 0.4, 6.0], [start, 20.0, start]).kinematic()).unwrap();
        let walker = walker_at(&mut physics, [start + 2.0, 20.2, start + 1.0]);
        run(&mut physics, 2);
        for tick in 1..=1800 {
            let time = f64::from(tick) * TICK;
            let to = Vector3::new(start + 25.0 * time, 20.0 + 8.0 * time.sin(), start);
            physics.move_body(platform, Isometry3::new(to, Vector3::y() * time), TICK).unwrap();
            physics.step(TICK).unwrap();
            assert!(physics.walker(walker).unwrap().is_grounded());
        }
        let on_board = physics.body(platform).unwrap().pose.inverse_transform_point(&feet(&physics, walker));
        assert!((on_board - Point3::new(2.0, 0.2, 1.0)).norm() < 0.001, "{on_board}");
        assert_near(place(&physics, platform).x, start + 750.0, 1e-6);
    }
}

#[test]
fn on_a_train_it_walks_at_its_own_speed_and_a_jump_lands_where_it_began() {
    let mut physics = plain(4.0);
    let train = physics.add_body(cuboid([20.0, 1.0, 3.0], [100.0, 1.0, 100.0]).kinematic()).unwrap();
    let walker = walker_at(&mut physics, [95.0, 1.5, 100.0]);
    run(&mut physics, 2);
    physics.change_body(train, |train| train.velocity.x = 30.0).unwrap();
    let along = |physics: &Physics| feet(physics, walker).x - place(physics, train).x;
    steer(&mut physics, walker, Controls::ahead(EAST), 30);
    let before = along(&physics);
    run(&mut physics, 60);
    assert_near(along(&physics) - before, 4.0, 0.001);

    steer(&mut physics, walker, Controls::default(), 30);
    let before = along(&physics);
    steer(&mut physics, walker, jumping(Controls::default()), 1);
    steer(&mut physics, walker, Controls::default(), 26);
    assert_near(feet(&physics, walker).y, 2.5, 0.01);
    run(&mut physics, 60);
    assert_near(along(&physics), before, 0.001);

    // It is thrown along when it steps off, and then comes to rest.
    steer(&mut physics, walker, Controls::ahead(0.0), 40);
    assert_near(physics.walker(walker).unwrap().carried_velocity().x, 30.0, 0.001);
    steer(&mut physics, walker, Controls::default(), 90);
    let walker = physics.walker(walker).unwrap();
    assert!(walker.position().y == 0.0 && (walker.velocity() + walker.carried_velocity()).norm() < 1e-9);
}

#[test]
fn a_wall_sweeps_it_off_a_platform_and_a_lift_sets_it_down() {
    let mut physics = plain(1.0);
    physics.add_fixture(Shape::cuboid([0.2, 3.0, 9.0]).unwrap(), [56.0, 2.6, 50.0].into()).unwrap();
    physics.add_body(cuboid([3.0, 0.2, 3.0], [50.0, 0.9, 50.0]).kinematic().moving(Vector3::x() * 2.0)).unwrap();
    physics.add_body(cuboid([3.0, 0.2, 3.0], [50.0, 2.9, 70.0]).kinematic().moving(-Vector3::y())).unwrap();
    let walkers = [[50.0, 1.0, 50.0], [50.0, 3.0, 70.0]].map(|feet| walker_at(&mut physics, feet));
    for _ in 0..360 {
        physics.step(TICK).unwrap();
        assert!(feet(&physics, walkers[0]).x < 55.61 && feet(&physics, walkers[1]).y >= 0.0);
    }
    assert!(walkers.iter().all(|&walker| feet(&physics, walker).y == 0.0));
}

#[test]
fn its_weight_tips_a_seesaw_and_it_crosses_a_bridge_of_planks() {
    let mut physics = plain(1.0);
    let board = physics.add_body(cuboid([4.0, 0.08, 0.5], [50.0, 0.6, 50.0])).unwrap();
    let pivot = Joint::hinge(Point3::new(50.0, 0.6, 50.0), Vector3::z()).limited(-0.25, 0.25);
    let pivot = physics.add_joint(board, None, pivot).unwrap();
    let walker = walker_at(&mut physics, [51.5, 0.64, 50.0]);
    run(&mut physics, 120);
    assert_near(physics.joint_position(pivot).unwrap(), -0.25, 0.01);
    assert_eq!(physics.walker(walker).unwrap().standing_on(), Some(board));

    let mut last = None;
    for plank in 0..=12 {
        let anchor = Point3::new(60.0 + f64::from(plank), 5.0, 50.0);
        let next =
            (plank < 12).then(|| physics.add_body(cuboid([1.0, 0.06, 1.5], [anchor.x + 0.5, 5.0, 50.0])).unwrap());
        let (body, base) = next.map_or((last.unwrap_or_default(), None), |next| (next, last));
        physics.add_joint(body, base, Joint::hinge(anchor, Vector3::z())).unwrap();
        last = next;
    }
    physics.walker_mut(walker).unwrap().teleport(Point3::new(60.3, 5.1, 50.0)).unwrap();
    run(&mut physics, 60);
    steer(&mut physics, walker, Controls::ahead(EAST), 165);
    assert!(feet(&physics, walker).x > 70.0 && feet(&physics, walker).y > 4.5, "{}", feet(&physics, walker));
}

#[test]
fn it_pushes_a_gate_open_but_not_past_its_stop_nor_a_heavy_block() {
    for (limit, passes) in [(1.6, true), (0.0, false)] {
        let mut physics = plain(1.0);
        let gate = physics.add_body(cuboid([0.06, 1.2, 2.0], [50.0, 0.8, 51.0]).weighing(40.0)).unwrap();
        let hinge = Joint::hinge(Point3::new(50.0, 0.8, 50.0), Vector3::y()).limited(0.0, limit);
        physics.add_joint(gate, None, hinge).unwrap();
        let walker = walker_at(&mut physics, [48.0, 0.0, 51.2]);
        steer(&mut physics, walker, Controls::ahead(EAST), 150);
        assert!(if passes { feet(&physics, walker).x > 54.0 } else { feet(&physics, walker).x < 49.7 });
    }
    let mut physics = plain(1.0);
    let block = physics.add_body(cuboid([2.0; 3], [50.0, 1.0, 50.0])).unwrap();
    let walker = walker_at(&mut physics, [47.0, 0.0, 50.0]);
    let events = steer(&mut physics, walker, Controls::ahead(EAST).running(), 150);
    assert_near(feet(&physics, walker).x, 48.7, 0.02);
    assert_near(place(&physics, block).x, 50.0, 0.005);
    assert!(events.iter().any(|event| matches!(event, Event::Touched { other: Thing::Walker(_), .. })));
}

#[test]
fn loose_balls_leave_its_path_as_it_is_without_them() {
    let path = |balls: u32| {
        let mut physics = plain(1.0);
        for ball in 0..balls {
            let at = Point3::new(52.0 + f64::from(ball), 0.4, 50.05);
            physics.add_body(Body::new(Shape::ball(0.4).unwrap(), at)).unwrap();
        }
        let walker = walker_at(&mut physics, [50.0, 0.0, 50.0]);
        let step = |tick| {
            let ahead = Controls::ahead(EAST);
            steer(&mut physics, walker, if tick % 90 == 40 { jumping(ahead) } else { ahead }, 1);
            feet(&physics, walker)
        };
        (0..300).map(step).collect::<Vec<_>>()
    };
    assert_eq!(path(0), path(12));
}

fn blocking() -> WalkerSettings {
    let mut settings = WalkerSettings::default();
    settings.blocks_walkers = true;
    settings
}

#[test]
fn two_walkers_stop_each_other_only_if_both_block() {
    for other in [blocking(), WalkerSettings::default()] {
        let mut physics = plain(1.0);
        let west = physics.add_walker([48.0, 50.0], blocking()).unwrap();
        let east = physics.add_walker([52.0, 50.0], other).unwrap();
        steer(&mut physics, west, Controls::towards([1.0, 0.0]).running(), 0);
        steer(&mut physics, east, Controls::towards([-1.0, 0.0]).running(), 40);
        let apart = feet(&physics, east).x - feet(&physics, west).x;
        assert!(if other.blocks_walkers { (apart - 0.6).abs() < 1e-3 } else { apart < -5.0 }, "{apart}");
    }
}

#[test]
fn a_crowd_that_runs_at_one_spot_never_overlaps_and_one_that_starts_there_spreads() {
    let nearest = |physics: &Physics| {
        let all: Vec<_> = physics.walkers().map(|(_, walker)| walker.position()).collect();
        let gaps = (0..all.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
        gaps.map(|(one, other)| (all[one] - all[other]).norm()).fold(f64::MAX, f64::min)
    };
    let mut physics = plain(1.0);
    let spot = |at: u32| [57.0 + f64::from(at % 17) * 0.9, 57.0 + f64::from(at / 17) * 0.9];
    let crowd: Vec<_> = (0..289).map(|at| physics.add_walker(spot(at), blocking()).unwrap()).collect();
    for _ in 0..90 {
        for &id in &crowd {
            let walker = physics.walker_mut(id).unwrap();
            walker.controls = Controls::towards([64.1 - walker.position().x, 64.0 - walker.position().z]).running();
        }
        physics.step(TICK).unwrap();
        assert!(nearest(&physics) > 0.599, "{}", nearest(&physics));
    }
    assert!(nearest(&physics) < 0.61);

    let mut physics = plain(1.0);
    (0..9).for_each(|_| _ = physics.add_walker([50.0, 50.0], blocking()).unwrap());
    run(&mut physics, 240);
    assert!(nearest(&physics) > 0.59, "{}", nearest(&physics));
}
