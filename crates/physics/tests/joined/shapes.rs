use nalgebra::{Isometry3, Vector3};

use super::*;

/// The floor and walls of a tray that is 2 m square and 1 m high, as sizes and middles.
const TRAY: [([f64; 3], [f64; 3]); 5] = [
    ([2.0, 0.1, 2.0], [0.0, 0.05, 0.0]),
    ([0.1, 1.0, 2.0], [0.95, 0.5, 0.0]),
    ([0.1, 1.0, 2.0], [-0.95, 0.5, 0.0]),
    ([2.0, 1.0, 0.1], [0.0, 0.5, 0.95]),
    ([2.0, 1.0, 0.1], [0.0, 0.5, -0.95]),
];

fn tray_triangles() -> (Vec<Point3<f32>>, Vec<[u32; 3]>) {
    const FACES: [[u32; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    for (size, middle) in TRAY {
        let first = points.len() as u32;
        let corner =
            |bits: u32| [0, 1, 2].map(|axis| (middle[axis] + size[axis] * (f64::from(bits >> axis & 1) - 0.5)) as f32);
        points.extend((0..8).map(corner).map(Point3::from));
        triangles
            .extend(FACES.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|at| at.map(|at| first + at)));
    }
    (points, triangles)
}

#[test]
fn a_compound_tray_holds_a_ball_that_its_hull_would_not_let_in() {
    let (points, triangles) = tray_triangles();
    let parts = TRAY.map(|(size, middle)| (Isometry3::from(middle), Shape::cuboid(size).unwrap()));
    let compound = Shape::compound(parts).unwrap();
    let nested = Shape::compound([(Isometry3::identity(), compound.scaled(0.5).unwrap())]).unwrap().scaled(2.0);
    let cases = [
        (Ok(compound), 0.3),
        (nested, 0.3),
        (Shape::decomposed(&points, &triangles), 0.3),
        (Shape::hull(&points), 1.2),
    ];
    for (shape, height) in cases {
        let mut physics = plain(1.0);
        let tray = physics.add_body(Body::new(shape.unwrap(), Point3::new(50.0, 0.2, 50.0))).unwrap();
        let ball = physics.add_body(Body::new(Shape::ball(0.2).unwrap(), Point3::new(50.1, 2.0, 50.1))).unwrap();
        run(&mut physics, 150);
        assert_near(place(&physics, tray).y, 0.0, 0.02);
        assert_near(place(&physics, ball).y, height, 0.08);
    }
}

#[test]
fn shapes_with_no_volume_or_too_many_parts_are_refused() {
    let (points, triangles) = tray_triangles();
    let ball = (Isometry3::identity(), Shape::ball(1.0).unwrap());
    assert!(Shape::compound([]).is_err());
    assert!(Shape::compound(std::iter::repeat(ball)).is_err());
    assert!(Shape::compound([(Isometry3::identity(), Shape::mesh(&points, &triangles).unwrap())]).is_err());
    for triangles in [&[][..], &triangles[..2], &[[0, 1, 99]], &[[0, 0, 0]; 4]] {
        assert!(matches!(Shape::decomposed(&points, triangles), Err(Error::Shape)));
    }
}

#[test]
fn groups_choose_what_collides_and_the_ground_stops_everything() {
    const GHOSTS: CollisionGroups = CollisionGroups::new(2, 2);
    let mut physics = plain(1.0);
    let shelf = physics.add_fixture(Shape::cuboid([9.0, 0.2, 2.0]).unwrap(), [50.0, 1.0, 50.0].into()).unwrap();
    let trigger = physics.add_trigger(Shape::cuboid([20.0, 0.2, 9.0]).unwrap(), [50.0, 1.5, 50.0].into()).unwrap();
    physics.set_fixture_groups(trigger, GHOSTS).unwrap();
    let mut drop = |x: f64, y: f64, groups: CollisionGroups| {
        let mut body = cuboid([0.5; 3], [x, y, 50.0]);
        body.groups = groups;
        physics.add_body(body).unwrap()
    };
    let solid = drop(48.0, 2.0, CollisionGroups::default());
    let ghosts = [drop(48.0, 3.0, GHOSTS), drop(48.0, 4.0, GHOSTS)];
    let nothing = drop(48.0, 5.0, CollisionGroups::new(0, 0));
    let events = run(&mut physics, 150);
    for (id, height) in [(solid, 1.35), (ghosts[0], 0.25), (ghosts[1], 0.75), (nothing, 0.25)] {
        assert_near(place(&physics, id).y, height, 0.02);
    }
    let entered = |id| events.contains(&Event::Entered { trigger, visitor: Thing::Body(id) });
    assert!(entered(ghosts[0]) && !entered(solid) && !entered(nothing));

    physics.set_fixture_groups(shelf, GHOSTS).unwrap();
    run(&mut physics, 90);
    assert_near(place(&physics, solid).y, 0.25, 0.02);
    for (groups, passes) in [(CollisionGroups::default(), true), (GHOSTS, false)] {
        let mut settings = WalkerSettings::default();
        settings.groups = groups;
        let walker = physics.add_walker([52.0, 53.0], settings).unwrap();
        physics.walker_mut(walker).unwrap().controls = Controls::ahead(0.0);
        run(&mut physics, 90);
        assert_eq!(physics.walker(walker).unwrap().position().z < 49.0, passes);
    }
}

#[test]
fn bodies_at_rest_do_not_stir_or_part_when_they_are_restored() {
    let mut physics = plain(1.0);
    (0..3).for_each(|at| _ = physics.add_body(cuboid([1.0; 3], [50.0, 0.5 + f64::from(at), 50.0])).unwrap());
    run(&mut physics, 120);
    physics.restore(&physics.snapshot()).unwrap();
    for _ in 0..10 {
        assert_eq!(run(&mut physics, 1), []);
        physics.bodies().for_each(|(_, body)| assert_near(body.velocity.norm(), 0.0, 0.05));
    }
}

#[test]
fn an_impulse_gives_the_speed_and_spin_that_mass_and_shape_imply() {
    let mut physics = plain(1.0);
    let rod = physics.add_body(cuboid([2.0, 0.01, 0.01], [50.0, 50.0, 50.0]).weighing(3.0)).unwrap();
    physics.step(TICK).unwrap();
    physics.strike_body(rod, place(&physics, rod) + Vector3::x(), Vector3::z() * 6.0).unwrap();
    assert_near(physics.body(rod).unwrap().spin.y, -6.0, 0.01);
    physics.step(TICK).unwrap();
    assert_near(physics.body(rod).unwrap().velocity.z, 2.0, 0.001);
}
