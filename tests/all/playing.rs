//! Walkers, routes and recordings together.

use upland_app::nav::in_sight;
use upland_app::prelude::*;
use upland_app::sim::{Deed, Recording, navigator};
use upland_app::world::Noise;

#[test]
fn the_real_walker_follows_200_random_routes_to_their_ends() -> Outcome {
    let world = upland_tests::cliffs()?;
    let (mut navigator, mut sim, mut crowd) = (navigator(&world), Simulation::new(world.clone())?, Vec::new());
    sim.edit(&Edit::OpenHole { centre: [500.0; 2], radius: 60.0 })?;
    for [x, z, east, south] in (0..3000).map(|number| Noise::new(5).draws([number, 0]).map(f64::from)) {
        let Some(from) = navigator.open_ground_near([x * 1024.0, z * 1024.0], 3.0)?.filter(|_| crowd.len() < 200)
        else {
            continue;
        };
        if let Some(route) = navigator.route(from, [from[0] + east * 400.0 - 200.0, from[1] + south * 400.0 - 200.0])? {
            crowd.push((sim.add_walker(from)?, route.length() / 3.0 + 3.0, route));
        }
    }
    assert_eq!(crowd.len(), 200);
    while !crowd.is_empty() {
        let time = sim.time();
        crowd.retain_mut(|(id, limit, route)| {
            let walker = sim.physics_mut().walker_mut(*id).unwrap();
            let way = route.steer(walker.position().xz().into());
            assert!(time < *limit && walker.position().y > 129.5, "{walker:?} is late or wet on {route:?}");
            walker.controls = way.map(Controls::towards).unwrap_or_default().running();
            way.is_some()
        });
        sim.tick()?;
    }
    Ok(())
}

#[test]
fn routes_and_sight_lines_follow_edits() -> Outcome {
    let plain = Heightfield::from_fn(Layout::new(200, 60, [1.0; 2])?, |_, _| 0.0)?;
    let mut sim = Simulation::new(World::new(plain.into(), Default::default())?)?;
    let mut navigator = navigator(sim.world());
    let mut survey = |sim: &Simulation| -> Outcome<_> {
        let length = navigator.route([11.0, 31.0], [191.0, 31.0])?.map(|route| route.length().round());
        Ok((length, in_sight(sim.terrain(), Point3::new(10.0, 0.0, 30.0), Point3::new(190.0, 2.0, 30.0))?))
    };
    assert_eq!(survey(&sim)?, (Some(180.0), true));
    sim.edit(&Edit::Raise { centre: [100.0, 30.0], radius: 20.0, height: 90.0 })?;
    assert!(matches!(survey(&sim)?, (Some(182.0..195.0), false)));
    sim.edit(&Edit::OpenHole { centre: [100.0, 30.0], radius: 40.0 })?;
    assert_eq!(survey(&sim)?, (None, true));
    Ok(())
}

#[test]
fn a_recording_replays_exactly_with_its_travels_and_digs() -> Outcome {
    let (mut sim, mut path) = (Simulation::new(upland_tests::cliffs()?)?, Vec::new());
    sim.record()?;
    for tick in 0..900 {
        let ([yaw, jump, ..], feet) = (Noise::new(6).draws([tick / 40, 0]), sim.player().position());
        let mut controls = Controls::ahead(f64::from(yaw) * 7.0).running();
        controls.jump = jump > 0.6;
        sim.steer(controls);
        match tick {
            200 | 500 => sim.perform(Deed::Dig { centre: feet.xz().into(), radius: 9.0, depth: 3.0 })?,
            400 => sim.perform(Deed::Go(Point3::new(300.1, 0.0, 700.7)))?,
            520 => sim.perform(Deed::Undo)?,
            _ => {}
        }
        sim.tick()?;
        path.push(sim.player().position());
    }
    let (mut text, mut again) = (Vec::new(), Vec::new());
    sim.recording().ok_or("nothing was recorded")?.write(&mut text)?;
    Recording::read(&text)?.replay(&mut Simulation::new(upland_tests::cliffs()?)?, |sim| -> Outcome {
        again.push(sim.player().position());
        Ok(())
    })?;
    assert!(path == again && text.len() < 3000);
    assert!(
        Recording::read(b"# upland recording, format 3\n")
            .is_err_and(|error| error.to_string().contains("format 3, which is newer"))
    );
    Ok(())
}

#[test]
fn edits_are_never_dropped_by_a_reload_or_left_out_of_a_recording() -> Outcome {
    let plain = |cell| -> Outcome<World> {
        Ok(World::new(Heightfield::from_fn(Layout::new(60, 60, [cell; 2])?, |_, _| 0.0)?.into(), Default::default())?)
    };
    let (mut sim, raise) = (Simulation::new(plain(1.0)?)?, Edit::Raise { centre: [30.0; 2], radius: 9.0, height: 2.0 });
    sim.edit(&raise)?;
    assert!(sim.set_world(plain(2.0)?).is_err());
    sim.set_world(plain(1.0)?)?;
    sim.record()?;
    assert!(matches!(sim.edit(&raise), Err(upland_app::sim::Error::NotRecordable)));
    assert_eq!(sim.terrain().height_at(30.0, 30.0)?, Some(2.0));
    Ok(())
}

#[test]
fn the_walker_has_the_same_defaults_in_every_crate() -> Outcome {
    let (walker, traveller) = (upland_app::physics::WalkerSettings::default(), upland_app::nav::Traveller::default());
    assert_eq!(upland_app::sim::walker_settings(&World::natural(upland_tests::hills(9)?.into(), None)?), walker);
    assert_eq!((traveller.radius, traveller.max_slope), (walker.radius, walker.max_slope));
    Ok(())
}

#[test]
fn random_walkers_neither_fall_through_nor_stick() -> Outcome {
    upland_tests::soak(&upland_tests::cliffs()?, 25, 3, || ())
}

#[test]
#[cfg(target_os = "linux")]
fn a_node_follows_its_body_and_goes_with_it() -> Outcome {
    struct Idle;
    impl Logic for Idle {}
    impl Game for Idle {}

    let plain = Heightfield::from_fn(Layout::new(60, 60, [1.0; 2])?, |_, _| 0.0)?;
    let mut stage = Stage::new(upland_app::offscreen_renderer()?, World::new(plain.into(), Default::default())?)?;
    let ahead = stage.pose().position + stage.pose().forward() * 6.0;
    let ball = Thing::Body(stage.sim.physics_mut().add_body(Body::new(Shape::ball(2.0)?, ahead + Vector3::y() * 3.0))?);
    let node = stage.show(ball, Node::group())?;
    (0..120).try_for_each(|_| stage.advance(&mut Idle, 0.025))?;
    assert!((stage.studio.scene.node(node)?.transform.translation.y - 2.0).abs() < 0.01);
    assert_eq!(stage.pick()?.map(|hit| hit.thing), Some(ball));

    let save = tempfile::NamedTempFile::new()?;
    let feet = stage.show(Thing::Walker(stage.sim.player_id()), Node::group())?;
    let yaw = stage.pose().yaw;
    stage.sim.save(&save, &ball)?;
    stage.look(yaw + 1.0, 0.0);
    assert_eq!((stage.load(&save)?, stage.pose().yaw), (ball, yaw));
    assert!(stage.studio.scene.node(node).is_err() && stage.studio.scene.node(feet).is_ok());

    let node = stage.show(ball, Node::group())?;
    stage.sim.physics_mut().remove(ball)?;
    stage.advance(&mut Idle, 0.025)?;
    assert!(stage.studio.scene.node(node).is_err());

    stage.is_paused = true;
    stage.travel([9.0, 9.0])?;
    stage.sim.add_walker([9.0, 9.0])?;
    stage.set_camera_mode(CameraMode::Orbit { centre: Point3::new(9.0, 5.0, 9.0), distance: 0.0 })?;
    stage.advance(&mut Idle, 0.025)?;
    assert_eq!(stage.pose().position.y, 5.0, "the camera moves on after travelling while paused");
    Ok(())
}
