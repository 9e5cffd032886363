//! Colliders, water, routes and triggers follow the features.

use upland_app::heightfield::{Area, Placements};
use upland_app::prelude::*;
use upland_app::sim::{Deed, navigator};
use upland_app::world::features::{Building, Operation, Pad, Prop, Road};

use crate::{RIVER, level, meadow};

fn standing_at(world: &World, [x, z]: [f64; 2]) -> Outcome<Simulation> {
    let mut sim = Simulation::new(world.clone())?;
    sim.perform(Deed::Go([x, 0.0, z].into()))?;
    Ok(sim)
}

/// The feet after each tick.
fn walk(sim: &mut Simulation, direction: [f64; 2], seconds: u32) -> Outcome<Vec<Point3<f64>>> {
    sim.steer(Controls::towards(direction));
    (0..60 * seconds).map(|_| Ok(sim.tick().map(|()| sim.player().position())?)).collect()
}

fn top_at(sim: &Simulation, [x, z]: [f64; 2]) -> Outcome<f64> {
    let ray = Ray::new([x, 200.0, z].into(), -Vector3::y());
    Ok(sim.physics().cast_ray(&ray, |_| true)?.ok_or("the ray missed")?.point.y)
}

#[test]
fn a_route_takes_the_bridge_and_a_walker_who_follows_it_stays_dry_and_on_its_feet() -> Outcome {
    for (width, east) in [(6.0, 175), (1.6, 175), (1.6, 150), (1.2, 230), (3.0, 90)] {
        let world =
            level(meadow, &format!("{RIVER}[[roads]]\npoints = [[150, 60], [{east}, 200]]\nwidth = {width}\n"))?;
        let mut route = navigator(&world).route([120.0, 100.0], [120.0, 156.0])?.ok_or("no route")?;
        let mut sim = standing_at(&world, [120.0, 100.0])?;
        while let Some(way) = route.steer(sim.player().position().xz().into()) {
            sim.steer(Controls::towards(way));
            sim.tick()?;
            let feet = sim.player().position();
            assert!(
                world.water_at(feet.x, feet.z)?.is_none_or(|water| feet.y > water.level - 0.3),
                "{width} m: {feet}"
            );
            assert!(sim.time() < 60.0, "{width} m: stuck at {feet}");
        }
    }
    assert_eq!(navigator(&level(meadow, RIVER)?).route([120.0, 100.0], [120.0, 156.0])?, None);
    Ok(())
}

#[test]
fn a_route_keeps_to_a_road_that_is_a_little_longer() -> Outcome {
    let world = level(meadow, "[[roads]]\npoints = [[20, 100], [128, 135], [236, 100]]\n")?;
    let route = navigator(&world).route([20.0, 100.0], [236.0, 100.0])?.ok_or("no route")?;
    assert!(route.points().iter().any(|point| point[1] > 128.0), "{route:?}");
    Ok(())
}

#[test]
fn a_river_carries_a_swimmer_and_a_floating_ball_downstream() -> Outcome {
    let world = level(meadow, RIVER)?;
    let mut sim = standing_at(&world, [60.0, 128.0])?;
    let mut ball = Body::new(Shape::ball(0.3)?, Point3::new(90.0, 101.0, 128.0));
    ball.density = 300.0;
    let ball = sim.physics_mut().add_body(ball)?;
    (0..600).try_for_each(|_| sim.tick())?;
    let ball = sim.physics().body(ball)?.pose.translation;
    let surface = world.water_at(ball.x, ball.z)?.ok_or("the ball left the river")?.level;
    assert!(ball.x > 95.0 && (ball.y - surface).abs() < 0.3, "{ball}");
    assert!(sim.player().is_swimming() && sim.player().position().x > 65.0, "{:?}", sim.player());
    Ok(())
}

#[test]
fn each_built_in_row_stops_a_walker_and_a_route_except_where_a_road_passes() -> Outcome {
    for model in ["fence", "wall", "hedge"] {
        let row = format!("[[rows]]\nmodel = 'builtin:{model}'\npoints = [[0, 128], [256, 128]]\n");
        let world = level(meadow, &format!("{row}[[roads]]\npoints = [[200, 60], [200, 200]]\n"))?;
        let farthest = |x: f64| -> Outcome<f64> {
            Ok(walk(&mut standing_at(&world, [x, 122.0])?, [0.0, 1.0], 3)?.last().ok_or("no ticks")?.z)
        };
        assert!(farthest(101.3)? < 128.0 && farthest(200.0)? > 132.0, "{model}");
        let route = navigator(&world).route([150.0, 120.0], [150.0, 136.0])?.ok_or("no route")?;
        assert!(route.points().iter().any(|point| point[0] > 194.0), "{model}");
    }
    Ok(())
}

#[test]
fn a_house_added_in_play_is_solid_on_a_slope_and_is_gone_when_undone() -> Outcome {
    let world = level(|x, _| 0.4 * x, "")?;
    let mut sim = standing_at(&world, [90.0, 105.0])?;
    let mut routes = navigator(&world);
    let mut detour =
        || -> Outcome<f64> { Ok(routes.route([90.0, 105.0], [125.0, 105.0])?.ok_or("no route")?.length() - 35.0) };
    assert!(detour()? < 1.5);
    let change = world.apply(Operation::add(Building::within([
        [100.0, 96.0],
        [112.0, 96.0],
        [112.0, 114.0],
        [100.0, 114.0],
    ])))?;
    assert!(walk(&mut sim, [1.0, 0.0], 5)?.iter().all(|feet| feet.x < 99.8));
    // Two storeys over the highest ground, and the ridge over those.
    assert!((top_at(&sim, [106.0, 105.0])? - (0.4 * 112.0 + 6.0 + 4.2)).abs() < 0.01);
    assert!(detour()? > 5.0);
    world.apply(change.into_undo())?;
    assert!(walk(&mut sim, [1.0, 0.0], 5)?.iter().any(|feet| feet.x > 112.0) && detour()? < 1.5);
    Ok(())
}

#[test]
fn a_house_raised_round_a_walker_lets_it_out() -> Outcome {
    let world = level(meadow, "")?;
    let mut sim = standing_at(&world, [106.0, 105.0])?;
    sim.tick()?;
    world.apply(Operation::add(Building::within([[100.0, 96.0], [112.0, 96.0], [112.0, 114.0], [100.0, 114.0]])))?;
    assert!(walk(&mut sim, [1.0, 0.2], 4)?.iter().any(|feet| feet.x > 115.0));
    Ok(())
}

#[test]
fn a_prop_stays_on_the_ground_when_a_pad_raises_it_and_routes_follow_when_it_moves() -> Outcome {
    let world = level(|_, _| 10.0, "[[props]]\nmodel = 'box.glb'\nposition = [100, 100]\nscale = 3\n")?;
    let mut sim = standing_at(&world, [20.0, 20.0])?;
    let mut routes = navigator(&world);
    let mut pad = Pad::within([[80.0, 80.0], [120.0, 80.0], [120.0, 120.0], [80.0, 120.0]]);
    pad.height = Some(12.0);
    world.apply(Operation::add(pad))?;
    sim.tick()?;
    assert!((top_at(&sim, [100.5, 100.2])? - 15.0).abs() < 1e-3);
    assert_ne!(routes.open_ground_near([100.5, 100.5], 0.1)?, Some([101.0; 2]));

    let id = world.features().iter().next().map(|(id, _)| id).ok_or("no prop")?;
    world.apply(Operation::replace(id, Prop::at([40.0, 40.0], "box.glb")))?;
    sim.tick()?;
    assert!((top_at(&sim, [100.5, 100.2])? - 12.0).abs() < 1e-3 && (top_at(&sim, [40.5, 40.2])? - 11.0).abs() < 1e-3);
    assert_eq!(routes.open_ground_near([100.5, 100.5], 0.1)?, Some([101.0; 2]));
    assert_eq!(routes.open_ground_near([40.5, 40.5], 0.1)?, None);
    Ok(())
}

#[test]
fn a_trigger_area_reports_each_crossing_once() -> Outcome {
    let gate = "[[areas]]\nname = 'Gate'\noutline = [[30, 10], [36, 10], [36, 30], [30, 30]]\ntrigger = true\n";
    let mut sim = standing_at(&level(meadow, gate)?, [25.0, 20.0])?;
    sim.steer(Controls::towards([1.0, 0.0]));
    let mut seen = Vec::new();
    for _ in 0..300 {
        sim.tick()?;
        let x = sim.player().position().x.floor();
        seen.extend(sim.visits().iter().map(|visit| (visit.name.to_string(), visit.has_entered, x)));
    }
    assert_eq!(seen, [("Gate".into(), true, 30.0), ("Gate".into(), false, 36.0)]);
    Ok(())
}

#[test]
fn a_road_clears_its_trees_and_undoing_it_brings_the_same_ones_back() -> Outcome {
    let world = level(|x, z| 0.3 * z + (x / 9.0).sin(), "[[foliage]]\ndensity = 900\ngrows = 'everywhere'\n")?;
    let trees = || -> Outcome<Vec<Point3<f64>>> {
        let mut found = Vec::new();
        world.plants()[0].within(Area::around(128.0, 128.0, 100.0), 0, &mut found)?;
        Ok(found.iter().map(|tree| tree.position).collect())
    };
    let before = trees()?;
    let change = world.apply(Operation::add(Road::through([[0.0, 128.0], [256.0, 128.0]])))?;
    let is_on_road = |tree: &Point3<f64>| (tree.z - 128.0).abs() < 4.0;
    assert!(before.iter().any(is_on_road) && !trees()?.iter().any(is_on_road));
    world.apply(change.into_undo())?;
    assert_eq!(trees()?, before);
    Ok(())
}

#[test]
fn the_collider_is_the_shaped_ground_to_a_millimetre() -> Outcome {
    let world = level(|x, z| 0.3 * z + (x / 9.0).sin(), "[[roads]]\npoints = [[0, 120], [128, 131], [256, 120]]\n")?;
    let sim = Simulation::new(world.clone())?;
    let pebble = Shape::ball(0.001)?;
    for [x, z] in (0..60).map(f64::from).map(|at| [110.3 + 0.61 * at, 118.1 + 0.43 * at]) {
        let ground = world.terrain().ground_at(x, z)?.ok_or("no ground")?.height;
        let ray = Ray::new([x, ground + 1.0, z].into(), -Vector3::y());
        let hit =
            sim.physics().cast_shape(&pebble, UnitQuaternion::identity(), &ray, |thing| thing == Thing::Ground)?;
        assert!(hit.is_some_and(|hit| (1.0 - hit.distance - 0.001 / hit.normal.y).abs() < 1e-3), "{x} {z}: {hit:?}");
    }
    Ok(())
}
