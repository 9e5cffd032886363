use std::f64::consts::TAU;

use nalgebra::{Isometry3, Vector3};

use super::*;

/// Metres between a joint's two anchors.
fn gap(physics: &Physics, id: JointId) -> f64 {
    let [on_body, on_base] = physics.joint_anchors(id).unwrap();
    (on_body - on_base).norm()
}

fn drive(physics: &mut Physics, id: JointId, motor: Motor, ticks: usize) -> f64 {
    physics.change_joint(id, |joint| joint.motor = Some(motor)).unwrap();
    run(physics, ticks);
    physics.joint_position(id).unwrap()
}

#[test]
fn a_gate_opens_by_its_motor_and_stops_at_its_limits_across_sites_and_200_km_out() {
    // Each post stands a metre from the corner of four sites.
    for (cell, post) in [(1.0, 63.0), (700.0, 199_999.0)] {
        let mut physics = plain(cell);
        let gate = physics.add_body(cuboid([4.0, 1.2, 0.06], [post + 2.0, 0.8, post + 2.0])).unwrap();
        let hinge = Joint::hinge(Point3::new(post, 0.8, post + 2.0), Vector3::y()).limited(-0.2, 3.5);
        let hinge = physics.add_joint(gate, None, hinge).unwrap();
        assert_near(drive(&mut physics, hinge, Motor::running(0.5, 5000.0), 120), 1.0, 0.04);
        assert!(place(&physics, gate).z < post + 0.5, "it turns anticlockwise from above");
        assert_near(drive(&mut physics, hinge, Motor::running(2.0, 5000.0), 180), 3.5, 0.01);
        assert_near(drive(&mut physics, hinge, Motor::to(0.3, 2.0, 5000.0), 240), 0.3, 0.005);

        physics.change_joint(hinge, |joint| joint.motor = None).unwrap();
        let edge = physics.body(gate).unwrap().pose * Point3::new(2.0, 0.0, 0.0);
        physics.strike_body(gate, edge, Vector3::z() * 400.0).unwrap();
        let angles = (0..120).map(|_| physics.step(TICK).and_then(|()| physics.joint_position(hinge)).unwrap());
        assert_near(angles.fold(f64::MAX, f64::min), -0.2, 0.01);
        assert!(gap(&physics, hinge) < 0.001);
        assert_near(place(&physics, gate).y, 0.8, 0.002);
    }
}

#[test]
fn a_slow_motor_does_not_fall_asleep() {
    let mut physics = plain(1.0);
    let hand = physics.add_body(cuboid([0.5, 0.1, 0.1], [50.0, 5.0, 50.0])).unwrap();
    let hinge = physics.add_joint(hand, None, Joint::hinge(Point3::new(50.0, 5.0, 50.0), Vector3::z())).unwrap();
    assert_near(drive(&mut physics, hinge, Motor::running(0.02, 100.0), 600), 0.2, 0.002);
}

#[test]
fn a_pendulum_has_the_period_that_its_length_implies() {
    for kind in [JointKind::Hinge, JointKind::Ball, JointKind::Rope] {
        let mut physics = plain(1.0);
        let pivot = Point3::new(50.0, 10.0, 50.0);
        let start = pivot + 4.0 * Vector3::new(0.2f64.sin(), -(0.2f64.cos()), 0.0);
        let mut bob = Body::new(Shape::ball(0.1).unwrap(), start);
        bob.spin_damping = 0.0;
        let bob = physics.add_body(bob).unwrap();
        let joint = match kind {
            JointKind::Hinge => Joint::hinge(pivot, Vector3::z()),
            JointKind::Ball => Joint::ball(pivot),
            _ => Joint::rope(start, pivot, 4.0),
        };
        physics.add_joint(bob, None, joint).unwrap();
        let path: Vec<f64> = (0..900).map(|_| physics.step(TICK).map(|()| place(&physics, bob).x).unwrap()).collect();
        let passes: Vec<usize> = (1..900).filter(|&at| path[at - 1] > 50.0 && path[at] <= 50.0).collect();
        assert_near((passes[3] - passes[0]) as f64 * TICK / 3.0, TAU * (4.0f64 / 9.81).sqrt(), 0.03);
    }
}

#[test]
fn a_lift_and_a_winch_raise_only_what_their_force_allows() {
    for is_rope in [false, true] {
        for (force, can_lift) in [(900.0, false), (1300.0, true)] {
            let mut physics = plain(1.0);
            let load = physics.add_body(cuboid([1.0; 3], [50.0, 0.5, 50.0]).weighing(100.0)).unwrap();
            let (joint, target) = match is_rope {
                true => (Joint::rope(Point3::new(50.0, 1.0, 50.0), Point3::new(50.0, 9.0, 50.0), 8.5), 5.0),
                false => (Joint::slider(Vector3::y()).limited(0.0, 5.0), 3.0),
            };
            let joint = physics.add_joint(load, None, joint).unwrap();
            drive(&mut physics, joint, Motor::to(target, 1.0, force), 400);
            assert_near(place(&physics, load).y, if can_lift { 3.5 } else { 0.5 }, 0.01);
            drive(&mut physics, joint, Motor::running(if is_rope { 1.0 } else { -1.0 }, force), 60);
            assert_near(place(&physics, load).y, if can_lift { 2.5 } else { 0.5 }, 0.06);
        }
    }
}

#[test]
fn a_fixed_joint_holds_a_beam_out_until_it_is_removed() {
    let mut physics = plain(1.0);
    let post = physics.add_body(cuboid([2.0, 3.0, 2.0], [50.0, 1.5, 50.0])).unwrap();
    let beam = physics.add_body(cuboid([3.0, 0.2, 0.2], [52.55, 2.5, 50.0])).unwrap();
    let weld = physics.add_joint(beam, Some(post), Joint::fixed()).unwrap();
    run(&mut physics, 120);
    assert_near(place(&physics, beam).y, 2.5, 0.01);
    physics.remove_joint(weld).unwrap();
    run(&mut physics, 120);
    assert_near(place(&physics, beam).y, 0.1, 0.01);
    assert!(matches!(physics.joint(weld), Err(Error::Removed)));
}

#[test]
fn a_ball_joint_keeps_within_its_cone() {
    let mut physics = plain(1.0);
    let pole = physics.add_body(cuboid([0.2, 2.0, 0.2], [50.0, 4.0, 50.0]).moving([0.3, 0.0, 0.2].into())).unwrap();
    physics.add_joint(pole, None, Joint::ball(Point3::new(50.0, 3.0, 50.0)).swinging(0.5).limited(-0.1, 0.1)).unwrap();
    run(&mut physics, 240);
    assert_near((physics.body(pole).unwrap().pose * Vector3::y()).y.acos(), 0.5, 0.02);
}

/// Links of half a metre and 3 kg, eastwards from `start`.
fn chain(physics: &mut Physics, start: Point3<f64>, first: Option<BodyId>, links: u32) -> (BodyId, Vec<JointId>) {
    let mut last = first;
    let mut joints = Vec::new();
    for link in 0..links {
        let anchor = start + Vector3::x() * 0.5 * f64::from(link);
        let body = physics.add_body(cuboid([0.45, 0.1, 0.1], [anchor.x + 0.25, anchor.y, anchor.z])).unwrap();
        joints.push(physics.add_joint(body, last.replace(body), Joint::ball(anchor)).unwrap());
    }
    (last.unwrap(), joints)
}

#[test]
fn a_chain_across_sites_swings_with_a_load_and_does_not_come_apart() {
    let mut physics = plain(1.0);
    let (end, mut joints) = chain(&mut physics, Point3::new(123.0, 14.0, 128.0), None, 20);
    let load = physics.add_body(cuboid([0.5; 3], [133.25, 14.0, 128.0]).weighing(60.0)).unwrap();
    joints.push(physics.add_joint(load, Some(end), Joint::ball(Point3::new(133.0, 14.0, 128.0))).unwrap());
    let mut widest: f64 = 0.0;
    let mut lowest = f64::MAX;
    for _ in 0..400 {
        physics.step(TICK).unwrap();
        widest = joints.iter().map(|&joint| gap(&physics, joint)).fold(widest, f64::max);
        lowest = lowest.min(place(&physics, load).y);
        let lifted = physics.bodies().map(|(_, body)| body.mass() * (body.position().y - 14.0));
        assert!(lifted.sum::<f64>() < 0.0, "it gains no energy");
    }
    assert!(widest < 0.005, "{widest}");
    assert_near(lowest, 3.75, 0.2);
}

#[test]
fn a_chain_is_dragged_for_two_kilometres_and_a_long_rope_tows() {
    let mut physics = plain(8.0);
    let tractor = cuboid([1.0; 3], [599.5, 0.5, 100.0]).kinematic();
    let tractor = physics.add_body(tractor).unwrap();
    let (end, joints) = chain(&mut physics, Point3::new(600.0, 0.1, 100.0), Some(tractor), 6);
    let sledge = physics.add_body(cuboid([2.0, 0.4, 2.0], [599.5, 0.2, 10.0]).weighing(50.0)).unwrap();
    let rope = Joint::rope(place(&physics, sledge), place(&physics, tractor), 450.0);
    let rope = physics.add_joint(sledge, Some(tractor), rope).unwrap();
    for tick in 0..3300 {
        physics.change_body(tractor, |body| body.velocity.z = (f64::from(tick) * 0.1).min(40.0)).unwrap();
        physics.step(TICK).unwrap();
        assert!(joints.iter().all(|&joint| gap(&physics, joint) < 0.03), "{tick}");
        assert!(gap(&physics, rope) < 450.1 && place(&physics, end).y > 0.0, "{tick}");
    }
    assert!(place(&physics, end).z > 2100.0 && place(&physics, sledge).z > 1650.0);
}

#[test]
fn joined_bodies_are_moved_together_and_removed_cleanly() {
    let mut physics = plain(4.0);
    let head = physics.add_body(cuboid([0.5; 3], [49.75, 0.25, 50.0])).unwrap();
    let (end, joints) = chain(&mut physics, Point3::new(50.0, 0.05, 50.0), Some(head), 4);
    run(&mut physics, 10);
    physics.teleport_body(head, Isometry3::translation(1400.0, 0.25, 900.0)).unwrap();
    run(&mut physics, 60);
    assert!((place(&physics, end) - Point3::new(1402.0, 0.05, 900.0)).norm() < 0.02);

    physics.change_body(end, |body| body.friction = 0.1).unwrap();
    physics.strike_body(end, place(&physics, end), Vector3::x() * 20.0).unwrap();
    run(&mut physics, 30);
    assert!(gap(&physics, joints[3]) < 0.005);
    physics.remove(Thing::Body(head)).unwrap();
    run(&mut physics, 2);
    assert!(physics.joints().map(|(id, _)| id).eq(joints[1..].iter().copied()));
}

#[test]
fn wrong_joints_are_refused_and_change_nothing() {
    let mut physics = plain(1.0);
    let at = Point3::new(50.0, 5.0, 50.0);
    let body = physics.add_body(cuboid([1.0; 3], at.into())).unwrap();
    let hinge = Joint::hinge(at, Vector3::y());
    for wrong in [
        Joint::hinge(at, Vector3::zeros()),
        Joint::ball(Point3::new(f64::NAN, 0.0, 0.0)),
        Joint::ball(Point3::new(5000.0, 0.0, 0.0)),
        Joint::rope(at, at, 0.0),
        Joint::fixed().limited(0.0, 1.0),
        hinge.limited(1.0, -1.0),
        hinge.limited(0.0, 90.0),
        hinge.swinging(1.0),
        hinge.driven(Motor::running(f64::NAN, 1.0)),
        hinge.driven(Motor::friction(-1.0)),
    ] {
        assert!(physics.add_joint(body, None, wrong).is_err(), "{wrong:?}");
    }
    assert!(matches!(physics.add_joint(body, Some(body), hinge), Err(Error::Joint(_))));
    assert!(matches!(physics.add_joint(body, Some(BodyId::default()), hinge), Err(Error::Removed)));
    let id = physics.add_joint(body, None, hinge).unwrap();
    assert!(physics.change_joint(id, |joint| *joint = Joint::fixed()).is_err());
    assert!(physics.joints().eq([(id, &hinge)]));
}
