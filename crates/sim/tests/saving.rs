//! Saved games.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nalgebra::{Isometry3, Point3, Vector3};
use serde::{Deserialize, Serialize};
use upland_heightfield::{Edit, Placements};
use upland_mesh::{Geometry, Model, Part};
use upland_physics::*;
use upland_sim::{Autosave, Deed, Error, Fit, Outcome, Simulation, model_shape};
use upland_world::features::{Feature, FeatureId, Operation, Prop, Road};
use upland_world::{Channel, Overrides, World};

const LEVEL: &str = "
[terrain]
heightmap = 'ground.r32'
[walker]
start = [30, 40]
[[lakes]]
outline = [[150, 150], [200, 150], [200, 200], [150, 200]]
level = 95
[[props]]
model = 'box.glb'
position = [50, 41]
[[props]]
model = 'box.glb'
position = [90, 90]
[[areas]]
name = 'yard'
trigger = true
outline = [[32, 20], [44, 20], [44, 60], [32, 60]]
[[foliage]]
name = 'pines'
density = 10
";

fn cube() -> Model {
    Model::new(vec![Part::new(Geometry::cuboid([2.0; 3]))])
}

/// 256 m that fall gently to the east.
fn world_of(text: &str, top: f32) -> Outcome<World> {
    let heights: Vec<u8> = (0..257 * 257).flat_map(|at| (top - 0.02 * (at % 257) as f32).to_le_bytes()).collect();
    let mut model = Vec::new();
    upland_formats::write_glb(&cube(), &mut model)?;
    let files = [("world.toml", text.as_bytes()), ("ground.r32", &heights), ("box.glb", &model)];
    Ok(World::from_files(&files, &Overrides::default())?)
}

fn new_game() -> Outcome<Simulation> {
    Ok(Simulation::new(world_of(LEVEL, 100.0)?)?)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct State {
    name: String,
    best_time: f64,
    loads: BTreeMap<BodyId, (u8, f32)>,
    rider: WalkerId,
    gate: JointId,
    road: FeatureId,
    gone: BodyId,
}

fn prop(x: f64, z: f64) -> Prop {
    let mut prop = Prop::default();
    prop.model = "box.glb".into();
    prop.position = [x, z];
    prop
}

fn change_world(sim: &mut Simulation) -> Outcome<FeatureId> {
    let world = sim.world().clone();
    let props: Vec<FeatureId> =
        world.features().props_in(world.terrain().layout().area()).iter().map(|p| p.id).collect();
    let road = world.apply(Operation::add(Road::through([[70.0, 10.0], [75.0, 240.0]])))?.ids()[0];
    world.apply(Operation::Batch(vec![Operation::Remove(props[1]), Operation::replace(props[0], prop(48.0, 40.5))]))?;
    world.apply(world.apply(Operation::add(prop(5.0, 5.0)))?.into_undo())?;
    let mut strokes = world.strokes();
    strokes.write(&Channel::Height, [60, 120], [20, 20], &[1.5; 400]);
    strokes.write(&Channel::Foliage("pines".into()), [0, 0], [128, 128], &[-1.0; 128 * 128]);
    world.set_strokes(strokes)?;
    sim.perform(Deed::Dig { centre: [58.0, 42.0], radius: 5.0, depth: 1.0 })?;
    sim.edit(&Edit::OpenHole { centre: [220.0, 30.0], radius: 3.0 })?;
    Ok(road)
}

/// A game with one of everything, a second in.
fn busy_game() -> Outcome<(Simulation, State)> {
    let mut sim = new_game()?;
    let road = change_world(&mut sim)?;
    sim.steer(Controls::towards([1.0, 0.0]));
    let [rider, swimmer] = [[20.0, 100.0], [170.0, 170.0]].map(|at| sim.add_walker(at).unwrap());
    let physics = sim.physics_mut();
    physics.walker_mut(swimmer)?.controls = Controls::ahead(1.0);
    let block = |size: [f64; 3], at: [f64; 3]| Body::new(Shape::cuboid(size).unwrap(), at.into());
    let gone = physics.add_body(block([1.0; 3], [5.0, 120.0, 5.0]))?;

    let mut platform = block([5.0, 0.4, 5.0], [21.0, 103.0, 100.0]).kinematic().moving([1.0, 0.2, 0.0].into());
    platform.spin.y = 0.3;
    physics.add_body(platform)?;
    physics.walker_mut(rider)?.teleport(Point3::new(20.0, 103.3, 100.0))?;
    physics.add_fixture(model_shape(&cube(), 0.7, Fit::Convex)?.scaled(1.5)?, [40.0, 99.5, 39.3].into())?;
    physics.add_fixture(model_shape(&cube(), 1.0, Fit::Mesh)?.scaled(0.8)?, [54.0, 99.0, 42.0].into())?;
    physics.add_trigger(Shape::cylinder(3.0, 9.0)?, [34.0, 100.0, 40.0].into())?;

    let leaf = physics.add_body(block([3.0, 1.0, 0.1], [101.5, 99.5, 20.0]))?;
    let hinge = Joint::hinge(Point3::new(100.0, 99.5, 20.0), Vector3::y()).limited(0.0, 1.5);
    let gate = physics.add_joint(leaf, None, hinge.driven(Motor::running(0.3, 900.0)))?;
    let parts = [-0.4, 0.4].map(|x| (Isometry3::translation(x, 0.0, 0.0), Shape::ball(0.3).unwrap()));
    let bob = physics.add_body(Body::new(Shape::compound(parts)?, Point3::new(112.0, 105.0, 40.0)))?;
    physics.add_joint(bob, None, Joint::rope(Point3::new(112.0, 105.0, 40.0), Point3::new(110.0, 108.0, 40.0), 3.7))?;
    let stack = (0..3).map(|at| physics.add_body(block([1.0; 3], [100.0, 98.52 + f64::from(at), 60.0])).unwrap());
    let loads = stack.map(|id| (id, (7, 0.1))).collect();
    physics.add_body(Body::new(Shape::ball(0.4)?, Point3::new(100.0, 99.0, 80.0)).moving([3.0, 0.0, 1.0].into()))?;
    physics.add_body(Body::new(Shape::capsule(0.2, 1.0)?, Point3::new(100.0, 130.0, 100.0)))?;
    physics.add_body(block([1.0; 3], [180.0, 95.5, 160.0]))?;
    let car = physics.add_vehicle([130.0, 120.0], 0.0, VehicleSettings::default())?;
    physics.vehicle_mut(car)?.controls = VehicleControls::new(0.15, 0.6);
    physics.remove(Thing::Body(gone))?;
    (0..60).try_for_each(|_| sim.tick())?;
    Ok((sim, State { name: "Åsa \"1\"\n".into(), best_time: f64::INFINITY, loads, rider, gate, road, gone }))
}

/// Every height, hole, plant and feature.
fn landscape(sim: &Simulation) -> Outcome<String> {
    let area = sim.terrain().layout().area();
    let mut plants = Vec::new();
    sim.world().plants()[0].within(area, 0, &mut plants)?;
    let region = sim.terrain().region(area)?;
    let features = sim.world().features();
    let features: Vec<(FeatureId, &Feature)> = features.iter().collect();
    Ok(format!("{:?} {:?} {plants:?} {features:?}", region.heights(), region.holes()))
}

/// What happens in the next ticks: all that is promised to the last digit, and the poses of the bodies.
fn future(sim: &mut Simulation, ticks: usize) -> Outcome<(Vec<String>, Vec<Isometry3<f64>>)> {
    let mut exact = Vec::new();
    for _ in 0..ticks {
        let physics = sim.physics();
        let is_walkers = |event: &&Event| format!("{event:?}").contains("Walker");
        let events: Vec<_> = physics.events().iter().filter(is_walkers).collect();
        let walkers: Vec<_> = physics.walkers().collect();
        let platforms: Vec<_> = physics.bodies().filter(|(_, body)| body.is_kinematic).collect();
        exact.push(format!("{} {walkers:?} {platforms:?} {events:?} {:?}", sim.time(), sim.visits()));
        sim.tick()?;
    }
    let poses = sim.physics().bodies().map(|(_, body)| body.pose).collect();
    let body = sim.physics_mut().add_body(Body::new(Shape::ball(1.0)?, Point3::origin()))?;
    let feature = sim.world().apply(Operation::add(prop(9.0, 9.0)))?.ids()[0];
    exact.push(format!("{body:?} {feature} {:?}", sim.add_walker([9.0, 9.0])?));
    Ok((exact, poses))
}

fn scratch() -> Outcome<(tempfile::TempDir, PathBuf)> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("game.save");
    Ok((folder, path))
}

#[test]
fn a_loaded_game_goes_on_as_the_unsaved_one_would() -> Outcome {
    let (_folder, path) = scratch()?;
    for ticks in [0, 33, 200] {
        let (mut unsaved, _) = busy_game()?;
        let (mut saved, state) = busy_game()?;
        (0..ticks).try_for_each(|_| unsaved.tick().and(saved.tick()))?;
        saved.save(&path, &state)?;
        let mut loaded = new_game()?;
        assert_eq!(loaded.load::<State>(&path)?, state);
        assert!(landscape(&loaded)? == landscape(&unsaved)?);
        assert!(loaded.physics().body(state.gone).is_err());

        let expected = future(&mut unsaved, 300)?;
        assert!(future(&mut saved, 300)? == expected, "saving changes nothing");
        let found = future(&mut loaded, 300)?;
        found.0.iter().zip(&expected.0).for_each(|(found, expected)| assert_eq!(found, expected));
        let strays = found.1.iter().zip(&expected.1).map(|(a, b)| (a.translation.vector - b.translation.vector).norm());
        let strays: Vec<f64> = strays.collect();
        assert!(strays.len() == 10 && strays.iter().all(|&metres| metres < 0.001), "{strays:?}");

        // This one has moved on, and has been changed, since it was saved.
        saved.perform(Deed::Dig { centre: [100.0, 60.0], radius: 9.0, depth: 3.0 })?;
        saved.world().apply(Operation::Remove(state.road))?;
        saved.world().set_strokes(upland_world::Strokes::new(saved.terrain().layout()))?;
        saved.load::<State>(&path)?;
        assert!(future(&mut saved, 300)? == found, "every load is the same");
        assert!(landscape(&saved)? == landscape(&loaded)?);
    }
    Ok(())
}

/// The player at the wheel of a car in a bend. With a trailer, a walker rides on that.
fn driving_game(has_trailer: bool) -> Outcome<(Simulation, BodyId)> {
    let mut sim = Simulation::new(world_of("[terrain]\nheightmap = 'ground.r32'", 100.0)?)?;
    let player = sim.player_id();
    let physics = sim.physics_mut();
    let car = physics.add_vehicle([60.0, 200.0], 0.0, VehicleSettings::default())?;
    physics.get_in(player, car)?;
    if has_trailer {
        let mut trailer = VehicleSettings::default();
        trailer.engine = None;
        trailer.mass = 500.0;
        trailer.wheels = [-0.78, 0.78].map(|x| WheelSettings::rear([x, 0.33, 0.4], 0.33)).into();
        let trailer = physics.add_vehicle([60.0, 205.0], 0.0, trailer)?;
        let hitch = physics.body(car)?.pose * Point3::new(0.0, 0.45, 2.3);
        physics.add_joint(trailer, Some(car), Joint::ball(hitch))?;
        let roof = physics.body(trailer)?.pose * Point3::new(0.0, 1.45, 0.5);
        let rider = physics.add_walker([roof.x, roof.z], WalkerSettings::default())?;
        physics.walker_mut(rider)?.teleport(roof)?;
        (0..20).try_for_each(|_| sim.tick())?;
    }
    sim.drive(VehicleControls::new(0.3, 0.15));
    (0..180).try_for_each(|_| sim.tick())?;
    Ok((sim, car))
}

#[test]
fn a_car_drives_on_exactly_and_one_with_a_trailer_and_a_rider_closely() -> Outcome {
    let (_folder, path) = scratch()?;
    for (has_trailer, tolerance) in [(false, 0.0), (true, 0.001)] {
        let (mut saved, car) = driving_game(has_trailer)?;
        saved.save(&path, &())?;
        let mut loaded = Simulation::new(world_of("[terrain]\nheightmap = 'ground.r32'", 100.0)?)?;
        loaded.load::<()>(&path)?;
        (0..300).try_for_each(|_| saved.tick().and(loaded.tick()))?;
        assert!(loaded.player_vehicle() == Some(car) && loaded.physics().vehicle(car)?.speed() > 5.0);
        for (id, body) in saved.physics().bodies() {
            let stray = (loaded.physics().body(id)?.position() - body.position()).norm();
            assert!(stray <= tolerance, "{stray}");
        }
        let riders = |sim: &Simulation| sim.physics().walkers().filter_map(|(_, walker)| walker.standing_on()).count();
        assert_eq!(riders(&loaded), usize::from(has_trailer));

        // A reset takes the trailer along.
        let physics = loaded.physics_mut();
        physics.place_vehicle(car, Point3::new(200.0, 0.0, 30.0), 2.0)?;
        (0..120).try_for_each(|_| physics.step(1.0 / 60.0))?;
        assert!((physics.body(car)?.position().xz() - nalgebra::Point2::new(200.0, 30.0)).norm() < 0.5);
        assert!(physics.bodies().all(|(_, body)| body.position().x > 190.0 && body.velocity.norm() < 0.1));
    }
    Ok(())
}

#[test]
fn loading_an_early_save_takes_back_every_change() -> Outcome {
    let (folder, path) = scratch()?;
    new_game()?.save(&path, &())?;
    let (mut sim, _) = busy_game()?;
    let mut autosave = Autosave::default();
    autosave.keep_edits(&mut sim, folder.path().join("kept.edits"))?;
    sim.perform(Deed::Dig { centre: [100.0, 60.0], radius: 9.0, depth: 3.0 })?;
    autosave.update(&sim)?;
    sim.load::<()>(&path)?;
    autosave.finish(&sim)?;
    sim.load_edits(folder.path().join("kept.edits"))?;
    let mut fresh = new_game()?;
    assert!(landscape(&sim)? == landscape(&fresh)?);
    [&mut sim, &mut fresh].into_iter().for_each(|sim| sim.steer(Controls::towards([1.0, 0.04])));
    assert!(future(&mut sim, 400)? == future(&mut fresh, 400)?);
    Ok(())
}

#[test]
fn damage_anywhere_is_an_error_that_names_the_file_and_changes_nothing() -> Outcome {
    let (_folder, path) = scratch()?;
    let (mut sim, state) = busy_game()?;
    sim.save(&path, &state)?;
    let whole = std::fs::read(&path)?;
    let mut sim = new_game()?;
    let before = landscape(&sim)?;
    let flipped = |at: usize| [&whole[..at], &[whole[at] ^ 0x10], &whole[at + 1..]].concat();
    let places = (0..64).chain((64..whole.len()).step_by(13));
    for damaged in places.flat_map(|at| [whole[..at].to_vec(), flipped(at)]).chain([[&whole[..], &[0]].concat()]) {
        std::fs::write(&path, damaged)?;
        let message = sim.load::<State>(&path).unwrap_err().to_string();
        let is_clear = ["damaged", "newer", "not a saved game"].iter().any(|cause| message.contains(cause));
        assert!(is_clear && message.contains("game.save"), "{message}");
    }
    assert!(landscape(&sim)? == before && sim.physics().bodies().count() == 0);
    Ok(())
}

#[test]
fn another_world_or_another_state_is_refused_but_another_look_is_not() -> Outcome {
    let (folder, path) = scratch()?;
    let (mut sim, state) = busy_game()?;
    sim.save(&path, &state)?;
    for (text, top, cause) in [
        (LEVEL.into(), 100.5, "other heights"),
        (format!("seed = 99\n{LEVEL}"), 100.0, "another seed"),
        (LEVEL.replace("[90, 90]", "[91, 90]"), 100.0, "other roads, buildings, props"),
        (LEVEL.replace("[walker]", "refine = 2\n[walker]"), 100.0, "another size"),
    ] {
        let message = Simulation::new(world_of(&text, top)?)?.load::<State>(&path).unwrap_err().to_string();
        assert!(message.contains("another world") && message.contains(cause), "{message}");
    }
    let mut other = new_game()?;
    assert!(matches!(other.load::<(u8, u8)>(&path), Err(Error::GameState { .. })) && other.ticks() == 0);
    other.record()?;
    assert!(matches!(other.load::<State>(&path), Err(Error::LoadWhileRecording)));

    let pack = folder.path().join("level.upland");
    world_of(&format!("{LEVEL}[view]\nfov = 50"), 100.0)?.pack(&pack, &mut |_| ())?;
    let mut packed = Simulation::new(World::open(pack, &Overrides::default())?)?;
    assert_eq!(packed.load::<State>(&path)?, state);
    Ok(())
}

#[test]
fn a_save_that_fails_leaves_the_old_file() -> Outcome {
    struct Unwritable;
    impl Serialize for Unwritable {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("not now"))
        }
    }
    let (folder, path) = scratch()?;
    let mut sim = new_game()?;
    sim.save(&path, &7)?;
    assert!(sim.save(&path, &Unwritable).unwrap_err().to_string().contains("not now"));
    assert!(sim.save(folder.path().join("missing/game.save"), &8).is_err());
    assert_eq!((sim.load::<u8>(&path)?, folder.path().read_dir()?.count()), (7, 1));
    Ok(())
}

/// Sets the `at`-th number or flag of a value. Returns whether it has that many.
fn set_number(value: &mut ciborium::Value, at: &mut usize, to: &ciborium::Value) -> bool {
    match value {
        ciborium::Value::Array(items) => items.iter_mut().any(|item| set_number(item, at, to)),
        ciborium::Value::Map(entries) => entries.iter_mut().any(|(_, item)| set_number(item, at, to)),
        ciborium::Value::Integer(_) | ciborium::Value::Float(_) if *at == 0 => {
            *value = if value.is_float() == to.is_float() { to.clone() } else { ciborium::Value::from(3) };
            true
        }
        ciborium::Value::Integer(_) | ciborium::Value::Float(_) => {
            *at -= 1;
            false
        }
        _ => false,
    }
}

#[test]
fn wrong_numbers_under_good_checksums_are_refused_or_harmless() -> Outcome {
    let (_folder, path) = scratch()?;
    let (mut sim, state) = busy_game()?;
    sim.save(&path, &state)?;
    let file = sim.world().read_save(&path)?;
    let stored: ciborium::Value = ciborium::from_reader(&file.simulation[..])?;
    let physics = stored.as_map().unwrap().iter().find(|(key, _)| key.as_text() == Some("physics")).unwrap();
    let mut refused = 0;
    for to in [f64::NAN, -1e300, 0.0].map(ciborium::Value::from) {
        for mut at in 0.. {
            let mut changed = physics.1.clone();
            if !set_number(&mut changed, &mut at, &to) {
                break;
            }
            let mut other = Physics::new(sim.terrain().clone());
            let supply = |_| Some((Shape::ball(1.0).ok()?, Isometry3::identity()));
            match changed.deserialized().map(|snapshot| other.restore_with(&snapshot, supply)) {
                Ok(Ok(())) => other.step(1.0 / 60.0)?,
                _ => refused += 1,
            }
            assert!(other.bodies().all(|(_, body)| body.position().iter().all(|at| at.is_finite())));
            assert!(other.walkers().all(|(_, walker)| walker.position().iter().all(|at| at.is_finite())));
        }
    }
    assert!(refused > 500, "{refused}");

    // One that is found wrong only after the world has been changed puts the world back.
    let mut broken = stored.clone();
    assert!(set_number(&mut broken, &mut 2, &f64::NAN.into()));
    let mut bytes = Vec::new();
    ciborium::into_writer(&broken, &mut bytes)?;
    sim.world().write_save(&path, sim.history(), &bytes, &file.game)?;
    let mut other = new_game()?;
    other.perform(Deed::Dig { centre: [60.0, 44.0], radius: 6.0, depth: 2.0 })?;
    let before = landscape(&other)?;
    assert!(matches!(other.load::<State>(&path), Err(Error::Save { .. })));
    assert!(landscape(&other)? == before && other.history().regions().len() == 1);
    Ok(other.tick()?)
}

/// The file was written when format 1 was made, and must never change.
#[test]
fn a_game_saved_in_format_1_still_loads() -> Outcome {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.save");
    let mut sim = new_game()?;
    let state: State = sim.load(path)?;
    assert_eq!((state.name.as_str(), state.best_time, sim.ticks()), ("Åsa \"1\"\n", f64::INFINITY, 60));
    assert!(matches!(sim.world().features().get(state.road), Some(Feature::Road(_))));
    assert_eq!(sim.terrain().height_at(220.0, 30.0)?, None);
    assert_eq!(sim.terrain().height_at(60.0, 130.0)?.map(|height| (height * 100.0).round()), Some(10030.0));
    (0..120).try_for_each(|_| sim.tick())?;
    let physics = sim.physics();
    assert_eq!(physics.vehicles().filter(|(_, car)| car.speed() > 1.0).count(), 1);
    assert!((physics.joint_position(state.gate)? - 0.9).abs() < 0.03);
    assert!((physics.walker(state.rider)?.position().y - 103.8).abs() < 0.001);
    assert!(state.loads.keys().all(|&id| physics.body(id).is_ok_and(|body| body.velocity.norm() < 0.01)));
    Ok(())
}
