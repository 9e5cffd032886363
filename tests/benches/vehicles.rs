//! What vehicles cost: one car beside rapier's own, a hundred with drivers on a streamed world, and a frame with one.
//! With the argument `joyride` it drives at random for ten hours instead.

use std::time::Instant;

use rapier3d::control::{DynamicRayCastVehicleController, WheelTuning};
use rapier3d::parry::utils::Array2;
use rapier3d::pipeline::PhysicsWorld;
use rapier3d::prelude::{ColliderBuilder, QueryFilter, RigidBodyBuilder, Vector};
use upland_app::heightfield::Refined;
use upland_app::physics::{Physics, VehicleControls, VehicleSettings};
use upland_app::prelude::*;
use upland_app::sim::Deed;
use upland_app::sim::{Driver, DriverSettings, DrivingLine};
use upland_app::world::features::{Operation, Paving, Road};
use upland_app::world::{Noise, Template, create_folder_from};
use upland_app::{Pose, VehicleModel, offscreen_renderer};

const ROUNDS: usize = 5;
const CARS: u32 = 100;

/// Ticks of one car's round, and of the hundred's.
const LAP: u32 = 1800;
const JOURNEY: u32 = 3600;

/// Samples along each side of the one heightfield, and metres between them.
const SIDE: u32 = 513;
const CELL: f64 = 2.0;

/// Metres a second, and radians of steering.
const SPEED: f64 = 20.0;
const STEER: f64 = 0.02;

fn main() -> Outcome {
    if std::env::args().any(|argument| argument == "joyride") {
        return joyride();
    }
    let height = |x: u32, z: u32| 3.0 * Noise::new(1).layered(f64::from(x) / 50.0, f64::from(z) / 50.0, 2);
    let field = Heightfield::from_fn(Layout::new(SIDE, SIDE, [CELL; 2])?, height)?;
    for cars in [1, CARS] {
        let mut times = [f64::INFINITY; 2];
        for _ in 0..ROUNDS {
            times = [times[0].min(ours(&field, cars)?), times[1].min(rapiers(&field, cars)?)];
        }
        let [ours, theirs] = times.map(|seconds| seconds / f64::from(cars * LAP) * 1e6);
        println!(
            "A car's step, with {cars} on the field: {ours:.2} µs, and rapier's {theirs:.2} µs: {:.1} times as fast",
            theirs / ours
        );
    }
    traffic()?;
    frames()
}

/// In rows 20 m apart. All go round circles of one size, and so never meet.
fn grid_place(car: u32) -> [f64; 2] {
    [car % 10, car / 10].map(|at| 400.0 + 20.0 * f64::from(at))
}

/// Seconds for a round.
fn ours(field: &Heightfield, cars: u32) -> Outcome<f64> {
    let mut physics = Physics::new(field.clone().into());
    let add = |car| physics.add_vehicle(grid_place(car), 0.0, VehicleSettings::default());
    let ids = (0..cars).map(add).collect::<Result<Vec<_>, _>>()?;
    let began = Instant::now();
    for _ in 0..LAP {
        for &id in &ids {
            let car = physics.vehicle_mut(id)?;
            car.controls = VehicleControls::new((SPEED - car.speed()).max(0.0), STEER / car.steering_lock());
        }
        physics.step(TICK)?;
    }
    let seconds = began.elapsed().as_secs_f64();
    require_speed(physics.vehicle(ids[0])?.speed()).map(|()| seconds)
}

/// The same for its ray-cast vehicle controller, set up as in its own example.
fn rapiers(field: &Heightfield, cars: u32) -> Outcome<f64> {
    let mut world = PhysicsWorld::new();
    let side = SIDE as usize;
    let width = (f64::from(SIDE - 1) * CELL) as f32;
    let heights = (0..side * side).map(|at| field.heights()[at % side * side + at / side]).collect();
    let ground = ColliderBuilder::heightfield(Array2::new(side, side, heights), Vector::new(width, 1.0, width));
    world.insert_collider(ground.translation(Vector::new(width, 0.0, width) / 2.0), None);
    let tuning = WheelTuning {
        suspension_stiffness: 30.0,
        suspension_compression: 2.5,
        suspension_damping: 2.5,
        ..WheelTuning::default()
    };
    let mut controllers = Vec::new();
    for [x, z] in (0..cars).map(grid_place) {
        let place = Vector::new(x as f32, field.height_at(x, z).unwrap_or(0.0) + 0.8, z as f32);
        let chassis = ColliderBuilder::cuboid(2.0, 0.4, 0.88).mass(1250.0);
        let (handle, _) = world.insert(RigidBodyBuilder::dynamic().translation(place).can_sleep(false), chassis);
        let mut controller = DynamicRayCastVehicleController::new(handle);
        for [x, z] in [[1.25, 0.78], [1.25, -0.78], [-1.25, 0.78], [-1.25, -0.78]] {
            controller.add_wheel(Vector::new(x, -0.15, z), -Vector::Y, Vector::Z, 0.35, 0.33, &tuning);
        }
        controllers.push(controller);
    }
    let began = Instant::now();
    for _ in 0..LAP {
        for controller in &mut controllers {
            let force = 2000.0 * (SPEED as f32 - controller.current_vehicle_speed).clamp(0.0, 1.0);
            for (at, wheel) in controller.wheels_mut().iter_mut().enumerate() {
                wheel.engine_force = force;
                wheel.steering = if at < 2 { STEER as f32 } else { 0.0 };
            }
            let filter = QueryFilter::exclude_dynamic().exclude_rigid_body(controller.chassis);
            let dispatcher = world.narrow_phase.query_dispatcher();
            let queries =
                world.broad_phase.as_query_pipeline_mut(dispatcher, &mut world.bodies, &mut world.colliders, filter);
            controller.update_vehicle(TICK as f32, queries);
        }
        world.step();
    }
    let seconds = began.elapsed().as_secs_f64();
    require_speed(controllers[0].current_vehicle_speed.into()).map(|()| seconds)
}

/// A car that has crashed or stopped would be timed for the wrong work.
fn require_speed(speed: f64) -> Outcome {
    if (speed - SPEED).abs() < 2.0 { Ok(()) } else { Err(format!("a car ended at {speed} m/s").into()) }
}

/// 16 km of wooded hills, refined to 2 m as they are reached, with ten winding roads across them.
fn traffic() -> Outcome {
    const SAMPLES: u32 = 2049;
    let height =
        |at: u32| 60.0 * Noise::new(1).layered(f64::from(at % SAMPLES) / 250.0, f64::from(at / SAMPLES) / 250.0, 5);
    let heights: Vec<u8> = (0..SAMPLES * SAMPLES).flat_map(|at| height(at).to_le_bytes()).collect();
    let mut text =
        "[terrain]\nheightmap = 'hills.r32'\ncell_size = 8\nrefine = 4\n[[foliage]]\ndensity = 60\n".to_owned();
    for road in 0..10 {
        let point =
            |at: i64| [150 + at * 120, 1000 + road * 1500 + (Noise::new(2).draws([road, at])[0] * 110.0) as i64];
        text += &format!("[[roads]]\npoints = {:?}\n", Vec::from_iter((0..134).map(point)));
    }
    let open = || World::from_files(&[("world.toml", text.as_bytes()), ("hills.r32", &heights)], &Overrides::default());
    // Lines are made in another copy, so that they leave no ground loaded.
    let surveyed = open()?;
    let mut sim = Simulation::new(open()?)?;
    let mut drivers = Vec::new();
    for (road, _) in surveyed.features().iter() {
        let line = DrivingLine::along_road(&surveyed, road)?;
        for start in (0..CARS / 10).map(|car| line.at(f64::from(car) * 1600.0)) {
            let car =
                sim.physics_mut().add_vehicle(start.position.xz().into(), start.yaw(), VehicleSettings::default())?;
            drivers.push(Driver::new(line.clone(), car, DriverSettings::default()));
        }
    }
    let began = Instant::now();
    let mut distance = 0.0;
    for _ in 0..JOURNEY {
        drivers.iter_mut().try_for_each(|driver| driver.drive(sim.physics_mut()))?;
        // As a game's loop does, which has workers load what lies ahead.
        sim.physics().is_ready()?;
        sim.tick()?;
        distance += sim.physics().vehicles().map(|(_, car)| car.speed() * TICK).sum::<f64>();
    }
    let rate = sim.time() / began.elapsed().as_secs_f64();
    let speed = distance / sim.time() / drivers.len() as f64 * 3.6;
    println!(
        "{} driven cars on a streamed world, at {speed:.0} km/h on the whole: {rate:.1} times real time",
        drivers.len()
    );
    Ok(())
}

/// Has a driver drive, or else flies the camera along the same road.
struct Trip {
    line: DrivingLine,
    driver: Option<Driver>,
}

impl Logic for Trip {
    fn update(&mut self, sim: &mut Simulation, _: &Input) -> Outcome {
        Ok(self.driver.iter_mut().try_for_each(|driver| driver.drive(sim.physics_mut()))?)
    }
}

impl Game for Trip {
    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        let here = self.line.at(stage.sim.time() * TRIP_SPEED);
        let pose = Pose::new(here.position + Vector3::y() * 2.5, here.yaw(), 0.0);
        if self.driver.is_none() {
            stage.set_pose(pose)?;
        }
        Ok(())
    }
}

/// Metres a second, and seconds.
const TRIP_SPEED: f64 = 25.0;
const TRIP_TIME: f64 = 8.0;

/// A drive over a refined survey in the default look, as a bare camera and as a game with a car on gravel.
fn frames() -> Outcome {
    let height = |x: u32, z: u32| 900.0 + 300.0 * Noise::new(1).layered(f64::from(x) / 150.0, f64::from(z) / 150.0, 5);
    let survey = Heightfield::from_fn(Layout::new(1025, 1025, [30.0; 2])?, height)?;
    let world = World::natural(Terrain::new(Refined::new(survey.into(), 16, 1)?), None)?;
    let mut road = Road::through([[12_000.0, 16_000.0], [12_300.0, 16_040.0], [12_600.0, 15_980.0]]);
    road.surface = Paving::Gravel;
    let line = DrivingLine::along_road(&world, world.apply(Operation::add(road))?.ids()[0])?;
    let mut medians = [f64::INFINITY; 2];
    for has_car in [false, true, false, true] {
        let mut stage = Stage::new(offscreen_renderer()?, world.clone())?;
        stage.studio.renderer.resize([1280, 720])?;
        let mut trip = Trip { line: line.clone(), driver: None };
        let start = line.at(0.0);
        if has_car {
            stage.sim.perform(Deed::Park { position: start.position, yaw: start.yaw() })?;
            let car = stage.sim.player_vehicle().ok_or("there is no car")?;
            stage.sim.physics_mut().change_body(car, |body| body.velocity = body.pose * Vector3::z() * -TRIP_SPEED)?;
            stage.show_vehicle(car, &VehicleModel::built_in())?;
            stage.set_camera_mode(CameraMode::ThirdPerson { distance: 4.8 })?;
            stage.look(start.yaw(), -0.12);
            let mut settings = DriverSettings::default();
            settings.top_speed = TRIP_SPEED;
            trip.driver = Some(Driver::new(line.clone(), car, settings));
        }
        stage.advance(&mut trip, TICK)?;
        stage.screenshot()?;
        let mut times = vec![TICK];
        while stage.sim.time() < TRIP_TIME {
            let began = Instant::now();
            stage.advance(&mut trip, times[times.len() - 1])?;
            stage.draw()?;
            stage.studio.renderer.finish();
            times.push(began.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        let median = &mut medians[usize::from(has_car)];
        *median = median.min(times[times.len() / 2] * 1e3);
    }
    let [bare, driven] = medians;
    println!(
        "A frame with a car, its dust and its camera: {driven:.1} ms, and without: {bare:.1} ms: {:.2} times",
        driven / bare
    );
    Ok(())
}

/// Through woods and over cliffs, among houses and bridges, and across the built-in island.
fn joyride() -> Outcome {
    let folder = tempfile::tempdir()?;
    create_folder_from(folder.path(), Template::Valley, 1, 1025)?;
    let worlds = [
        ("Cliffs", upland_tests::cliffs()?, 3, 1000.0),
        ("A hamlet", World::open(folder.path(), &Overrides::default())?, 3, 250.0),
        ("The island", built_in_world(&Overrides::default())?, 4, 3000.0),
    ];
    for (name, world, hours, span) in worlds {
        let odometer = upland_tests::drive_at_random(&world, 1, hours * 3600, span)?;
        println!("{name}, for {hours} hours: no fall, no launch; {odometer:.1?}");
    }
    Ok(())
}
