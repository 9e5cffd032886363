//! Vehicles, held to what their settings imply.

use std::f64::consts::{FRAC_PI_2, TAU};
use std::sync::Arc;

use nalgebra::{Isometry3, Point3, Vector3};
use upland_heightfield::{Heightfield, Layout, Placement, Procedural, Terrain};
use upland_physics::*;

const TICK: f64 = 1.0 / 60.0;
const EAST: f64 = -FRAC_PI_2;
const GRAVITY: f64 = 9.81;

/// 400 km across.
fn land(height: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> Physics {
    let layout = Layout::new(200_001, 200_001, [2.0; 2]).unwrap();
    Physics::new(Terrain::new(Procedural::new(layout, move |x, z| height(x, z) as f32, |_| 0.0)))
}

struct Trial {
    physics: Physics,
    car: BodyId,
}

impl Trial {
    fn new(mut physics: Physics, at: [f64; 2], yaw: f64, settings: VehicleSettings) -> Self {
        let car = physics.add_vehicle(at, yaw, settings).unwrap();
        Self { physics, car }
    }

    /// Facing east at x = 1000, where the ground is 0 m high and rises by `degrees`.
    fn on_slope(degrees: f64, material: GroundMaterial, settings: VehicleSettings) -> Self {
        let mut physics = land(move |x, _| (x - 1000.0) * degrees.to_radians().tan());
        physics.set_ground_materials(Arc::new(material));
        Self::new(physics, [1000.0; 2], EAST, settings)
    }

    fn level(settings: VehicleSettings) -> Self {
        Self::on_slope(0.0, GroundMaterial::Asphalt, settings)
    }

    fn at_speed(mut self, speed: f64) -> Self {
        let launch = |body: &mut Body| body.velocity = body.pose.rotation * -Vector3::z() * speed;
        self.physics.change_body(self.car, launch).unwrap();
        self
    }

    fn body(&self) -> &Body {
        self.physics.body(self.car).unwrap()
    }

    fn vehicle(&self) -> &Vehicle {
        self.physics.vehicle(self.car).unwrap()
    }

    fn tick(&mut self, controls: VehicleControls) {
        self.physics.vehicle_mut(self.car).unwrap().controls = controls;
        self.physics.step(TICK).unwrap();
    }

    fn hold(&mut self, controls: VehicleControls, seconds: f64) {
        (0..(seconds / TICK) as u32).for_each(|_| self.tick(controls));
    }

    fn cruise(&mut self, speed: f64, steer: f64) {
        self.tick(VehicleControls::new(((speed - self.vehicle().speed()) * 2.0).max(0.0), steer));
    }

    fn uprightness(&self) -> f64 {
        (self.body().pose.rotation * Vector3::y()).y
    }
}

fn car_with(change: impl FnOnce(&mut VehicleSettings)) -> VehicleSettings {
    let mut settings = VehicleSettings::default();
    change(&mut settings);
    settings
}

/// With the same friction at every wheel, and no drag.
fn even_car(friction: f64) -> VehicleSettings {
    car_with(|car| {
        car.wheels.iter_mut().for_each(|wheel| wheel.friction = friction);
        car.drag_area = 0.0;
    })
}

#[track_caller]
fn assert_near(value: f64, expected: f64, share: f64) {
    assert!((value - expected).abs() <= expected.abs() * share, "{value} is not within {share} of {expected}");
}

#[test]
fn it_stops_in_the_distance_that_its_tyres_or_its_brakes_allow() {
    let stop = |trial: Trial| {
        let mut trial = trial.at_speed(30.0);
        trial.hold(VehicleControls::default().braking(1.0), 15.0);
        assert!(trial.vehicle().speed().abs() < 1e-3 && (trial.body().position().z - 1000.0).abs() < 0.2);
        trial.body().position().x - 1000.0
    };
    for material in [GroundMaterial::Asphalt, GroundMaterial::Gravel, GroundMaterial::Grass, GroundMaterial::Snow] {
        let distance = stop(Trial::on_slope(0.0, material, even_car(1.0)));
        assert_near(distance, 30.0 * 30.0 / (2.0 * material.grip() * GRAVITY), 0.02);
    }
    let mut weak = even_car(1.0);
    weak.engine = None;
    weak.brake_force = 4000.0;
    let deceleration = weak.brake_force / weak.mass + GroundMaterial::Asphalt.rolling_resistance() * GRAVITY;
    assert_near(stop(Trial::level(weak)), 30.0 * 30.0 / (2.0 * deceleration), 0.02);
}

#[test]
fn its_top_speed_is_where_its_power_or_its_gears_run_out() {
    let top_speed = |settings| {
        let mut trial = Trial::level(settings);
        trial.hold(VehicleControls::new(1.0, 0.0), 150.0);
        trial.vehicle().speed()
    };
    for power in [60_000.0, 160_000.0] {
        let car = car_with(|car| car.engine.as_mut().unwrap().power = power);
        let speed = top_speed(car.clone());
        let rolling = GroundMaterial::Asphalt.rolling_resistance() * car.mass * GRAVITY;
        assert_near((0.5 * 1.2 * car.drag_area * speed * speed + rolling) * speed, power, 0.01);
    }
    let short = car_with(|car| car.engine.as_mut().unwrap().gears = vec![12.0, 8.0]);
    assert_near(top_speed(short), 7200.0 / 60.0 / 8.0 * TAU * 0.33, 0.01);
}

#[test]
fn its_turning_circle_follows_from_its_wheelbase_and_lock() {
    for (degrees, steer) in [(36.0f64, 1.0), (20.0, -1.0)] {
        let mut trial = Trial::level(car_with(|car| car.max_steer = degrees.to_radians()));
        let mut rear_axle = Vec::new();
        for _ in 0..3000 {
            trial.cruise(1.5, steer);
            rear_axle.push((trial.body().pose * Point3::new(0.0, 0.0, 1.25)).z);
        }
        let [least, greatest] = [f64::min, f64::max].map(|pick| rear_axle[300..].iter().copied().reduce(pick).unwrap());
        assert_near(greatest - least, 2.0 * 2.5 / degrees.to_radians().tan(), 0.02);
        assert!((least.midpoint(greatest) - 1000.0) * steer > 0.0, "to the right of east is south");
    }
}

#[test]
fn it_climbs_the_slope_that_its_grip_or_its_engine_allows_and_no_steeper() {
    let climbs = |degrees: f64, material, settings: &VehicleSettings| {
        let mut trial = Trial::on_slope(degrees, material, settings.clone());
        trial.hold(VehicleControls::new(1.0, 0.0), 6.0);
        trial.body().position().x > 1000.5
    };
    for material in [GroundMaterial::Gravel, GroundMaterial::Snow] {
        let steepest = material.grip().atan().to_degrees();
        assert!(climbs(steepest - 1.0, material, &even_car(1.0)) && !climbs(steepest + 1.0, material, &even_car(1.0)));
    }
    let weak = car_with(|car| car.engine.as_mut().unwrap().torque = 100.0);
    let pull = 100.0 * 12.5 / 0.33 / (weak.mass * GRAVITY) - GroundMaterial::Asphalt.rolling_resistance();
    let [gentler, steeper] = [-0.5, 0.5].map(|more| pull.asin().to_degrees() + more);
    assert!(climbs(gentler, GroundMaterial::Asphalt, &weak) && !climbs(steeper, GroundMaterial::Asphalt, &weak));
}

#[test]
fn a_parked_car_holds_on_a_hill_whichever_way_it_faces_and_whoever_moves_it() {
    for (yaw, has_company) in [(0.0, false), (EAST, false), (2.0, false), (2.0, true)] {
        let hill = land(|x, _| (x - 1000.0) * 30f64.to_radians().tan());
        let mut trial = Trial::new(hill, [1000.0; 2], yaw, VehicleSettings::default());
        if has_company {
            // It is near enough for rapier to take the car.
            trial.physics.add_walker([1000.0, 1003.0], WalkerSettings::default()).unwrap();
        }
        trial.hold(VehicleControls::default(), 4.0);
        let parked = trial.body().position();
        trial.hold(VehicleControls::default(), 60.0);
        assert!((parked.xz() - Point3::new(1000.0, 0.0, 1000.0).xz()).norm() < 0.2, "{parked}");
        assert!((trial.body().position() - parked).norm() < 0.002, "it crept to {}", trial.body().position());
    }
}

#[test]
fn it_feels_no_edge_of_a_cell_a_site_or_a_deck_at_200_km_h_and_200_km_out() {
    let start = 200_000.0;
    for has_decks in [false, true] {
        let is_gorge = move |x: f64| has_decks && (start + 300.0..start + 380.0).contains(&x);
        let mut physics =
            land(move |x, z| if is_gorge(x) { -20.0 } else { f64::from(!has_decks) * (x + z - 2.0 * start) / 64.0 });
        for piece in (0..10).filter(|_| has_decks) {
            let middle = Isometry3::translation(start + 295.0 + 10.0 * f64::from(piece), -0.5, start);
            physics.add_fixture(Shape::cuboid([10.0, 1.0, 400.0]).unwrap(), middle).unwrap();
        }
        let mut trial = Trial::new(physics, [start; 2], EAST + 0.2, VehicleSettings::default()).at_speed(56.0);
        (0..240).for_each(|_| trial.cruise(56.0, 0.0));
        for _ in 0..600 {
            let before = trial.body().velocity;
            trial.cruise(56.0, 0.0);
            assert!((trial.body().velocity.y - before.y).abs() < 0.002, "a bump at {}", trial.body().position());
            assert!(trial.vehicle().speed() > 55.5 && trial.vehicle().wheels().iter().all(|wheel| wheel.load > 2000.0));
        }
    }
}

#[test]
fn a_trunk_and_a_thin_wall_stop_it_at_200_km_h() {
    let wall = [[0.0, -2.0, -20.0], [0.0, 6.0, -20.0], [0.0, 6.0, 20.0], [0.0, -2.0, 20.0]].map(Point3::from);
    for (is_wall, x) in [true, false].into_iter().flat_map(|is_wall| [0.0, 0.3, 0.6].map(|x| (is_wall, 1030.0 + x))) {
        let mut trial = Trial::level(VehicleSettings::default()).at_speed(56.0);
        if is_wall {
            let shape = Shape::mesh(&wall, &[[0, 1, 2], [0, 2, 3]]).unwrap();
            trial.physics.add_fixture(shape, Isometry3::translation(x, 0.0, 1000.0)).unwrap();
        } else {
            let tree = Placement::new(Point3::new(x, 0.0, 1000.0), 10.0);
            trial.physics.add_obstacles(Arc::new(vec![tree]), Obstacle::Trunk { radius: 0.02 });
        }
        for _ in 0..120 {
            trial.tick(VehicleControls::default());
            assert!(trial.body().position().x < x && trial.body().position().y < 1.5, "{}", trial.body().position());
        }
    }
}

#[test]
fn keys_held_or_flicked_neither_spin_nor_overturn_it_but_the_handbrake_turns_it() {
    let slip =
        |trial: &Trial| (trial.body().pose.rotation.inverse() * trial.body().velocity.normalize()).x.abs().asin();
    for material in [GroundMaterial::Asphalt, GroundMaterial::Gravel, GroundMaterial::Snow] {
        for (throttle, period) in [(1.0, 1000), (0.0, 1000), (-1.0, 1000), (1.0, 45), (0.0, 30), (0.0, 70)] {
            let mut trial = Trial::on_slope(0.0, material, VehicleSettings::default()).at_speed(35.0);
            for tick in 0..300 {
                trial.tick(VehicleControls::new(throttle, if tick / period % 2 == 0 { 1.0 } else { -1.0 }));
                let is_steady = trial.uprightness() > 0.98 && (trial.vehicle().speed() < 8.0 || slip(&trial) < 0.4);
                assert!(is_steady, "{material:?}, {throttle}, {period}: {} at tick {tick}", slip(&trial));
            }
        }
    }
    let mut trial = Trial::level(VehicleSettings::default()).at_speed(18.0);
    let mut controls = VehicleControls::new(0.0, 1.0);
    controls.handbrake = true;
    trial.hold(controls, 1.0);
    assert!(slip(&trial) > 0.4 && trial.vehicle().wheels()[2].skid > 5.0, "{}", slip(&trial));
}

#[test]
fn it_corners_as_hard_as_its_front_tyres_allow() {
    for material in [GroundMaterial::Asphalt, GroundMaterial::Grass] {
        let mut trial = Trial::on_slope(0.0, material, VehicleSettings::default()).at_speed(20.0);
        (0..480).for_each(|_| trial.cruise(20.0, 1.0));
        assert_near(trial.body().velocity.norm() * -trial.body().spin.y, 1.1 * material.grip() * GRAVITY, 0.1);
    }
}

#[test]
fn two_three_and_eight_wheels_all_drive_and_turn() {
    let axle = |z: f64, steers: bool| {
        [-0.8, 0.8].map(|x| {
            if steers { WheelSettings::front([x, 0.33, z], 0.33) } else { WheelSettings::rear([x, 0.33, z], 0.33) }
        })
    };
    let nose = WheelSettings::front([0.0, 0.33, -1.25], 0.33);
    let builds = [
        vec![nose, WheelSettings::rear([0.0, 0.33, 1.25], 0.33)],
        [&[nose][..], &axle(1.0, false)].concat(),
        [axle(-1.6, true), axle(-0.8, true), axle(0.8, false), axle(1.6, false)].concat(),
    ];
    for wheels in builds {
        let count = wheels.len();
        let mut trial = Trial::level(car_with(|car| car.wheels = wheels));
        trial.hold(VehicleControls::default(), 2.0);
        assert!(trial.uprightness() > 0.9999 && trial.body().position().y.abs() < 0.005, "{count} wheels sag");
        (0..600).for_each(|_| trial.cruise(12.0, 0.3));
        assert!(trial.vehicle().speed() > 11.0 && trial.body().spin.y < -0.15 && trial.uprightness() > 0.9, "{count}");
        let leans_in = (trial.body().pose.rotation * Vector3::x()).y < 0.0;
        assert_eq!(leans_in, count == 2);
    }
}

#[test]
fn it_is_steady_at_any_length_of_step() {
    for seconds in [0.001, 0.03, 0.1] {
        let mut trial = Trial::level(VehicleSettings::default());
        trial.physics.change_body(trial.car, |body| body.pose.translation.y += 0.5).unwrap();
        (0..(5.0 / seconds) as u32).for_each(|_| trial.physics.step(seconds).unwrap());
        assert!(trial.body().velocity.norm() < 0.001 && trial.body().position().y.abs() < 0.005, "{seconds}");
    }
}

#[test]
fn shallow_water_slows_it_deep_water_drowns_it_and_water_below_does_neither() {
    let after = |level: f64| {
        let mut trial = Trial::level(VehicleSettings::default());
        trial.physics.water_level = Some(level);
        trial.hold(VehicleControls::new(1.0, 0.0), 5.0);
        (trial.vehicle().speed(), trial.vehicle().wheels()[0].material, trial.vehicle().rpm())
    };
    let [dry, ford, deep] = [-0.1, 0.5, 3.0].map(after);
    assert_eq!((dry, ford.1), (after(-100.0), GroundMaterial::Water));
    assert!(ford.0 > 2.0 && ford.0 < dry.0 / 2.0 && deep.0.abs() < 0.01 && deep.2 == 0.0, "{ford:?} {deep:?}");
}

#[test]
fn it_stays_on_the_map() {
    let plain = Heightfield::from_fn(Layout::new(100, 100, [1.0; 2]).unwrap(), |_, _| 0.0).unwrap();
    let mut trial = Trial::new(Physics::new(plain.into()), [50.0; 2], 0.4, VehicleSettings::default());
    trial.hold(VehicleControls::new(1.0, 0.0), 20.0);
    assert!(trial.body().position().iter().all(|at| (-0.1..3.5).contains(at)), "{}", trial.body().position());
}

#[test]
fn it_shoves_another_car_and_rests_on_a_heavy_body() {
    let mut trial = Trial::level(VehicleSettings::default()).at_speed(10.0);
    let other = trial.physics.add_vehicle([1010.0, 1000.0], EAST, VehicleSettings::default()).unwrap();
    trial.hold(VehicleControls::default(), 3.0);
    let x = trial.physics.body(other).unwrap().position().x;
    assert!(x > 1010.5 && trial.body().position().x < x - 3.8);

    let mut trial = Trial::level(VehicleSettings::default());
    trial
        .physics
        .add_body(Body::new(Shape::cuboid([8.0, 1.0, 4.0]).unwrap(), Point3::new(1000.0, 0.5, 1000.0)))
        .unwrap();
    trial.physics.change_body(trial.car, |body| body.pose.translation.y += 1.1).unwrap();
    trial.hold(VehicleControls::default(), 3.0);
    assert!((trial.body().position().y - 1.0).abs() < 0.02, "{}", trial.body().position());
}

#[test]
fn a_walker_rides_along_and_gets_out_where_there_is_room() {
    let mut trial = Trial::level(VehicleSettings::default());
    let walker = trial.physics.add_walker([1000.0, 1002.0], WalkerSettings::default()).unwrap();
    trial.physics.get_in(walker, trial.car).unwrap();
    trial.hold(VehicleControls::new(1.0, 0.0), 3.0);
    trial.hold(VehicleControls::default().braking(1.0), 4.0);
    let car = trial.body().position();
    assert!(car.x > 1030.0 && trial.physics.walker(walker).unwrap().position() == car);

    let mut get_out = || {
        trial.physics.get_in(walker, trial.car).unwrap();
        trial.physics.get_out(walker).unwrap();
        trial.hold(VehicleControls::default(), 0.5);
        let feet = trial.physics.walker(walker).unwrap().position();
        let wall = Isometry3::translation(feet.x, 0.0, feet.z);
        trial.physics.add_fixture(Shape::cuboid([0.4, 4.0, 0.4]).unwrap(), wall).unwrap();
        feet - car
    };
    let [left, right, behind] = [get_out(), get_out(), get_out()];
    assert!(left.z < -1.2 && right.z > 1.2 && behind.x < -2.3 && left.y.abs() < 0.05, "{left} {right} {behind}");
}

#[test]
fn bad_settings_are_refused_and_bad_controls_do_nothing() {
    let mut trial = Trial::level(VehicleSettings::default());
    let faults: [fn(&mut VehicleSettings); _] = [
        |car| car.mass = f64::NAN,
        |car| car.wheels.clear(),
        |car| car.wheels[1].radius = 0.0,
        |car| car.hull.iter_mut().for_each(|point| point[1] = 0.5),
        |car| car.engine.as_mut().unwrap().gears = vec![3.0, 9.0],
        |car| car.engine.as_mut().unwrap().gears.clear(),
    ];
    for fault in faults {
        assert!(trial.physics.add_vehicle([50.0; 2], 0.0, car_with(fault)).is_err());
    }
    assert!(trial.physics.place_vehicle(trial.car, Point3::origin(), f64::NAN).is_err());
    trial.hold(VehicleControls::new(f64::NAN, f64::INFINITY).braking(f64::NAN), 1.0);
    assert!(trial.body().velocity.norm() < 1e-3 && trial.physics.bodies().count() == 1);
    trial.physics.remove(Thing::Body(trial.car)).unwrap();
    assert!(matches!(trial.physics.vehicle(trial.car), Err(Error::Removed)));
}

#[test]
fn a_restored_car_goes_on_exactly_as_the_first_with_its_rider() {
    let hills = || land(|x, z| (x / 20.0).sin() + (z / 30.0).cos());
    let mut trial = Trial::new(hills(), [1000.0; 2], 1.0, VehicleSettings::default());
    let walker = trial.physics.add_walker([1000.0; 2], WalkerSettings::default()).unwrap();
    trial.physics.get_in(walker, trial.car).unwrap();
    trial.hold(VehicleControls::new(0.7, 0.2), 3.0);
    let mut restored = Trial { physics: hills(), car: trial.car };
    restored.physics.restore(&trial.physics.snapshot()).unwrap();
    for trial in [&mut trial, &mut restored] {
        (0..300).for_each(|_| trial.physics.step(TICK).unwrap());
    }
    assert_eq!((restored.body().pose, restored.vehicle().wheels()), (trial.body().pose, trial.vehicle().wheels()));
    assert!(
        restored.physics.walker(walker).unwrap().position() == trial.body().position() && trial.vehicle().gear() > 1
    );
}

#[test]
fn it_tows_a_trailer_round_a_bend_and_holds_it_on_a_hill() {
    let mut trial = Trial::on_slope(8.0, GroundMaterial::Asphalt, VehicleSettings::default());
    let trailer = car_with(|trailer| {
        trailer.engine = None;
        trailer.mass = 500.0;
        trailer.wheels = [-0.78, 0.78].map(|x| WheelSettings::rear([x, 0.33, 0.2], 0.33)).into();
    });
    let trailer = trial.physics.add_vehicle([995.0, 1000.0], EAST, trailer).unwrap();
    let hitch = trial.body().pose * Point3::new(0.0, 0.45, 2.4);
    trial.physics.add_joint(trailer, Some(trial.car), Joint::ball(hitch)).unwrap();
    (0..900).for_each(|tick| trial.cruise(12.0, if (300..400).contains(&tick) { 0.3 } else { 0.0 }));
    let towed = trial.body().pose.inv_mul(&trial.physics.body(trailer).unwrap().pose);
    assert!(trial.vehicle().speed() > 11.0 && towed.rotation.angle() < 0.1, "{towed}");
    assert!((towed.translation.vector - Vector3::z() * 5.05).norm() < 0.2, "{towed}");
    trial.hold(VehicleControls::default().braking(1.0), 4.0);
    let parked = trial.body().position();
    trial.hold(VehicleControls::default(), 20.0);
    assert!((trial.body().position() - parked).norm() < 0.003, "it crept by {}", trial.body().position() - parked);
}

#[test]
fn a_parked_car_rides_a_ferry() {
    let mut trial = Trial::level(VehicleSettings::default());
    let deck = Body::new(Shape::cuboid([12.0, 1.0, 8.0]).unwrap(), Point3::new(1000.0, 4.5, 1000.0)).kinematic();
    let ferry = trial.physics.add_body(deck.moving(Vector3::new(0.2, 0.1, 1.0))).unwrap();
    trial.physics.change_body(trial.car, |body| body.pose.translation.y += 5.0).unwrap();
    trial.hold(VehicleControls::default(), 30.0);
    let aboard = trial.body().position() - trial.physics.body(ferry).unwrap().position();
    assert!((aboard - Vector3::y() * 0.5).norm() < 0.2, "{aboard}");
}

#[test]
fn a_car_that_is_parked_at_the_edge_is_all_on_the_map() {
    let mut trial = Trial::level(VehicleSettings::default());
    trial.physics.place_vehicle(trial.car, Point3::new(0.02, 0.0, -50.0), 1.0).unwrap();
    let place = trial.body().position();
    assert!((1.5..4.0).contains(&place.x) && (1.5..4.0).contains(&place.z), "{place}");
}
