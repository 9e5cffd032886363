//! Vehicles in a world: grip, drivers, getting in and out, and recordings.

use upland_app::physics::{GroundMaterial, VehicleControls, VehicleSettings};
use upland_app::prelude::*;
use upland_app::sim::{Deed, Driver, DriverSettings, DrivingLine, Recording, navigator};
use upland_app::world::features::{Operation, Paving, River, Road};
use upland_app::world::settings::Layer;
use upland_app::world::{Art, BuiltIn, Settings};

struct Standard;
impl Logic for Standard {}

/// 800 m across, rising gently to the south, with snow on its higher half.
fn meadow() -> Outcome<World> {
    let ground = Heightfield::from_fn(Layout::new(401, 401, [2.0; 2])?, |_, z| z as f32 * 0.05)?;
    let mut snow = Layer::default();
    snow.texture = Art::BuiltIn(BuiltIn::Snow);
    snow.altitude = Some([10.0, 100.0]);
    let mut settings = Settings::default();
    settings.terrain.layers = vec![Layer::default(), snow];
    Ok(World::new(ground.into(), settings)?)
}

/// The farthest that it strays from the line, and its speed at each metre along it.
fn drive(world: &World, line: &DrivingLine, yaw: f64) -> Outcome<(f64, Vec<f64>)> {
    let mut sim = Simulation::new(world.clone())?;
    let car = sim.physics_mut().add_vehicle(line.at(0.0).position.xz().into(), yaw, VehicleSettings::default())?;
    let mut driver = Driver::new(line.clone(), car, DriverSettings::default());
    let mut farthest = 0.0;
    let mut speeds = Vec::new();
    while !driver.has_arrived() {
        driver.drive(sim.physics_mut())?;
        sim.tick()?;
        let position = sim.physics().body(car)?.position();
        farthest = line.at(driver.progress()).offset(position).abs().max(farthest);
        speeds.resize(speeds.len().max(driver.progress() as usize), sim.physics().vehicle(car)?.speed());
        if sim.time() > 200.0 {
            return Err(format!("it is stuck at {position}").into());
        }
    }
    (0..120).try_for_each(|_| sim.tick())?;
    let overshoot = (sim.physics().body(car)?.position() - line.at(line.length()).position).norm();
    assert!(overshoot < 2.0, "it stops {overshoot} m from the end");
    Ok((farthest, speeds))
}

#[test]
fn grip_follows_roads_and_layers() -> Outcome {
    let world = meadow()?;
    let mut track = Road::through([[100.0, 50.0], [100.0, 750.0]]);
    track.surface = Paving::Gravel;
    world.apply(Operation::add_all([track.into(), Road::through([[200.0, 50.0], [200.0, 750.0]]).into()]))?;
    let mut sim = Simulation::new(world)?;
    use GroundMaterial::*;
    for (at, material) in
        [([100.0, 700.0], Gravel), ([200.0, 700.0], Asphalt), ([300.0, 700.0], Snow), ([300.0, 60.0], Grass)]
    {
        let car = sim.physics_mut().add_vehicle(at, 0.0, VehicleSettings::default())?;
        sim.tick()?;
        assert!(sim.physics().vehicle(car)?.wheels().iter().all(|wheel| wheel.material == material), "{material:?}");
    }
    Ok(())
}

#[test]
fn a_driver_keeps_to_a_road_over_a_bridge_and_slows_for_its_hairpin() -> Outcome {
    let world = meadow()?;
    world.apply(Operation::add(River::through([[300.0, 700.0], [300.0, 20.0]])))?;
    let points =
        [[50.0, 100.0], [480.0, 100.0], [500.0, 100.0], [510.0, 110.0], [500.0, 120.0], [480.0, 120.0], [100.0, 200.0]];
    let line = DrivingLine::along_road(&world, world.apply(Operation::add(Road::through(points)))?.ids()[0])?;
    for line in [line.clone(), line.reversed()] {
        let (farthest, speeds) = drive(&world, &line, line.at(0.0).yaw())?;
        let hairpin = speeds[line.locate(Point3::new(510.0, 3.0, 110.0)) as usize];
        assert!(farthest < 0.7 && (5.0..11.0).contains(&hairpin), "{farthest} m off, and {hairpin} m/s");
        assert!(speeds.iter().any(|&speed| speed > 30.0) && speeds[speeds.len() - 1] < 6.0);
    }
    Ok(())
}

#[test]
fn a_driver_turns_round_and_follows_a_route() -> Outcome {
    let world = meadow()?;
    world.apply(Operation::add_all([
        River::through([[300.0, 790.0], [300.0, 5.0]]).into(),
        Road::through([[260.0, 100.0], [340.0, 100.0]]).into(),
    ]))?;
    let route = navigator(&world).route([200.0, 60.0], [420.0, 160.0])?.ok_or("there is no route")?;
    let line = DrivingLine::through(&world, route.points(), 3.0)?;
    assert!(drive(&world, &line, line.at(0.0).yaw() + 3.0)?.0 < 8.0);
    assert!(DrivingLine::through(&world, &[[1.0, 1.0]], 3.0).is_err());
    assert!(DrivingLine::through(&world, &[[1.0, 1.0], [f64::NAN, 50.0]], 3.0).is_err());
    Ok(())
}

#[test]
fn each_seed_finds_a_way_through_the_junctions_of_a_town() -> Outcome {
    let world = meadow()?;
    let streets =
        (1..8).map(|at| f64::from(at) * 100.0).flat_map(|at| [[[100.0, at], [700.0, at]], [[at, 100.0], [at, 700.0]]]);
    world.apply(Operation::add_all(streets.map(|points| Road::through(points).into())))?;
    let way = |seed| DrivingLine::over_roads(&world, seed, 3.0, 900.0..=1000.0);
    for seed in 0..3 {
        let line = way(seed)?.ok_or("there is no way")?;
        assert!(line.length() >= 900.0 && way(seed)?.as_ref() == Some(&line) && way(seed + 1)?.as_ref() != Some(&line));
        assert!(drive(&world, &line, line.at(0.0).yaw())?.0 < 1.0);
    }
    assert!(DrivingLine::over_roads(&world, 0, 7.0, 900.0..=1000.0)?.is_none());
    Ok(())
}

#[test]
fn a_walk_to_a_car_a_drive_and_a_walk_away_replay_exactly() -> Outcome {
    let world = meadow()?;
    let begin = || -> Outcome<Simulation> {
        let mut sim = Simulation::new(world.clone())?;
        sim.perform(Deed::Go(Point3::new(400.0, 10.0, 400.0)))?;
        sim.physics_mut().add_vehicle([402.0, 392.0], 0.3, VehicleSettings::default())?;
        Ok(sim)
    };
    let mut sim = begin()?;
    sim.record()?;
    let mut input = Input::default();
    let mut places = Vec::new();
    let mut seated = Vec::new();
    for tick in 0..900 {
        input.set(Action::ENTER, f64::from([5, 110, 800].contains(&tick)));
        input.set(Action::FORWARD, f64::from(tick < 600));
        input.set(Action::TURN_LEFT, (f64::from(tick) / 50.0).sin());
        input.set(Action::JUMP, f64::from((600..790).contains(&tick)));
        if tick == 400 {
            sim.perform(Deed::Park { position: Point3::new(300.0, 0.0, 300.0), yaw: 1.234_567_891_234 })?;
        }
        sim.play(&mut Standard, &mut input)?;
        places.push(sim.player().position());
        seated.extend(sim.player_vehicle().map(|_| tick));
    }
    assert_eq!(seated, Vec::from_iter(110..800));
    assert!((places[399] - places[110]).norm() > 30.0);

    let mut text = Vec::new();
    sim.recording().ok_or("nothing was recorded")?.write(&mut text)?;
    let recording = Recording::read(&text)?;
    assert!(text.starts_with(b"# upland recording, format 2\n") && Some(&recording) == sim.recording());
    let mut again = Vec::new();
    recording.replay(&mut begin()?, |sim| {
        again.push(sim.player().position());
        Outcome::Ok(())
    })?;
    assert!(again == places);
    Ok(())
}

#[test]
fn a_typed_table_drives_a_car() -> Outcome {
    let table = "seconds,forward,right,brake,park_x,park_y,park_z,park_yaw_deg\n4,1,0,,100,0,60,-90\n6,0,0,1\n";
    let recording = Recording::read(table.as_bytes())?;
    assert_eq!(recording.vehicle_controls().last(), Some(VehicleControls::default().braking(1.0)));
    let mut sim = Simulation::new(meadow()?)?;
    recording.replay(&mut sim, |_| Outcome::Ok(()))?;
    assert!(sim.player().position().x > 150.0 && sim.player().velocity().norm() < 0.01);
    Ok(())
}

#[test]
fn driving_at_random_over_cliffs_and_through_woods_neither_sinks_nor_launches_a_car() -> Outcome {
    let odometer = upland_tests::drive_at_random(&upland_tests::cliffs()?, 1, 600, 500.0)?;
    assert!(odometer.distance > 2000.0 && odometer.collisions > 50, "{odometer:?}");
    Ok(())
}

#[test]
fn a_model_gives_wheels_and_settings_whichever_way_it_faces() -> Outcome {
    use upland_app::VehicleModel;
    use upland_app::mesh::{Bone, BoneId, Model, Part, Rig, RigPart, Skeleton};

    let truck = |ahead: Vector3<f32>, wheel: &str| -> Outcome<Model> {
        let left = Vector3::y().cross(&ahead);
        let size =
            |wide: f32, high: f32, long: f32| (left.abs() * wide + Vector3::y() * high + ahead.abs() * long).into();
        let mut bones =
            vec![Bone::new("body", None, [0.0, 0.9, 0.0]), Bone::new("SteeringWheel", None, [0.0, 1.0, 0.0])];
        let mut sizes = vec![size(1.6, 1.0, 4.0), size(0.1, 0.3, 0.3)];
        for (end, along, side) in [("Front", 1.4, 0.8), ("Front", 1.4, -0.8), ("Rear", -1.4, 0.8), ("Rear", -1.4, -0.8)]
        {
            bones.push(Bone::new(format!("{end}{wheel}"), None, ahead * along + left * side + Vector3::y() * 0.4));
            sizes.push(size(0.3, 0.8, 0.8));
        }
        let part = |(at, size)| RigPart::rigid(Part::new(Geometry::cuboid(size)), BoneId::new(at));
        Ok(Model::rigged(Rig::new(Skeleton::new(bones)?, sizes.into_iter().enumerate().map(part).collect())?)?)
    };
    for ahead in [Vector3::z(), -Vector3::z(), Vector3::x(), -Vector3::x()] {
        let settings = VehicleModel::new(&truck(ahead, "Wheel")?, 1.5)?.settings();
        let [front_left, _, _, rear_right] = settings.wheels[..] else { return Err("it has not four wheels".into()) };
        assert!((Vector3::from(front_left.position) - Vector3::new(-1.2, 0.6, -2.1)).norm() < 1e-4, "{front_left:?}");
        assert!(front_left.steers && !rear_right.steers && (rear_right.radius - 0.6).abs() < 1e-4);
        let mut sim = Simulation::new(meadow()?)?;
        let id = sim.physics_mut().add_vehicle([100.0, 60.0], -1.57, settings)?;
        sim.physics_mut().vehicle_mut(id)?.controls = VehicleControls::new(1.0, 0.0);
        (0..300).try_for_each(|_| sim.tick())?;
        assert!(sim.physics().body(id)?.position().x > 140.0);
    }
    assert!(VehicleModel::new(&truck(Vector3::z(), "Leg")?, 1.0).is_err());
    assert_eq!(VehicleModel::built_in().settings(), VehicleSettings::default());
    Ok(())
}
