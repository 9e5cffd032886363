//! `physics`, `nav` and `sim`.

use std::sync::Arc;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector2, Vector3};
use upland_heightfield::{Edit, History, Placements, Ray, Terrain};
use upland_nav::{Navigator, Route, Traveller, in_sight};
use upland_physics::{
    Body, BodyId, Controls, Event, FixtureId, Hit, Obstacle, Physics, Shape, Thing, Walker, WalkerId, WalkerSettings,
};
use upland_sim::{Action, Clock, Deed, Input, Logic, Outcome, Recording, Simulation, TICK};
use upland_world::{Start, World};

fn physics(terrain: Terrain, trees: Arc<dyn Placements>, ray: &Ray) -> Result<(), upland_physics::Error> {
    let mut physics = Physics::new(terrain);
    physics.set_terrain(physics.terrain().clone());
    physics.set_budget(1 << 20);
    physics.water_level = Some(0.0f64);
    physics.add_obstacles(trees.clone(), Obstacle::Trunk { radius: 0.1 });
    physics.add_obstacles(trees, Obstacle::Boulder { radius: 0.1 });

    let mut settings = WalkerSettings::default();
    [settings.height, settings.radius, settings.walk_speed, settings.run_speed] = [settings.eye_height(); 4];
    [settings.jump_height, settings.max_slope, settings.step_height] = [0.5f64; 3];
    let id: WalkerId = physics.add_walker([0.0; 2], settings)?;
    let walker: &mut Walker = physics.walker_mut(id)?;
    walker.controls = Controls::towards([1.0, 0.0]).running();
    [walker.controls.forward, walker.controls.right, walker.controls.yaw] = [0.0f64; 3];
    [walker.controls.run, walker.controls.jump] = [walker.is_grounded(), walker.is_swimming()];
    walker.set_settings(*walker.settings())?;
    walker.teleport(walker.position() + walker.velocity())?;
    let _: Vector2<f64> = Controls::ahead(0.0).direction();

    let points = [Point3::<f32>::origin()];
    let shapes: [Shape; 2] = [Shape::hull(&points)?, Shape::mesh(&points, &[[0, 0, 0]])?];
    let mut body = Body::new(Shape::ball(1.0)?, Point3::origin()).moving(Vector3::x());
    [body.density, body.friction, body.bounce, body.spin_damping] = [1.0f64; 4];
    body.shape = shapes[0].clone();
    let ball: BodyId = physics.add_body(body)?;
    physics.change_body(ball, |body| body.spin = body.velocity)?;
    let pose: Isometry3<f64> = physics.body(ball)?.pose;
    let wall: FixtureId = physics.add_fixture(Shape::cuboid([1.0; 3])?, pose)?;
    let gate: FixtureId = physics.add_trigger(Shape::capsule(1.0, 3.0)?, pose)?;
    physics.remove(Thing::Fixture(wall))?;
    physics.step(TICK)?;
    let _: bool =
        physics.is_ready()? && physics.events().contains(&Event::Entered { trigger: gate, visitor: Thing::Body(ball) });
    let _: Vec<(WalkerId, &Walker)> = physics.walkers().collect();
    let _: Vec<(BodyId, &Body)> = physics.bodies().collect();
    let _: Vec<[Point3<f64>; 3]> = physics.colliders_at(physics.walker(id)?.position())?;
    let _: Option<Hit> = physics.cast_shape(&shapes[0], UnitQuaternion::identity(), ray, |_| true)?;
    if let Some(hit) = physics.cast_ray(ray, |thing| thing != Thing::Walker(id))? {
        let _: (Thing, [f64; 3]) = (hit.thing, [hit.distance, hit.point.x, hit.normal.x]);
    }
    Ok(())
}

fn nav(terrain: Terrain, trees: Arc<dyn Placements>) -> Result<(), upland_heightfield::Error> {
    let _: bool = in_sight(&terrain, Point3::origin(), Point3::origin())?;
    let mut traveller = Traveller::default();
    [traveller.radius, traveller.max_slope] = [0.5f64; 2];
    traveller.lowest = Some(0.0f64);
    let mut navigator = Navigator::new(terrain, traveller);
    navigator.avoid(trees, 0.1);
    let _: Option<[f64; 2]> = navigator.open_ground_near([0.0; 2], 1.0)?;
    let found: Option<Route> = navigator.route([0.0; 2], [1.0; 2])?;
    if let Some(mut route) = found {
        let _: (Option<[f64; 2]>, f64) = (route.steer(route.points()[0]), route.length());
    }
    Ok(())
}

struct Rules;

impl Logic for Rules {
    fn start(&mut self, _sim: &mut Simulation) -> Outcome {
        Ok(())
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        sim.steer(input.controls());
        Ok(())
    }
}

fn sim(world: World, edit: &Edit) -> Outcome {
    fn is_sent<T: Send>() {}
    is_sent::<(Simulation, Physics, Navigator)>();
    let _: (WalkerSettings, Navigator) = (upland_sim::walker_settings(&world), upland_sim::navigator(&world));
    let mut sim = Simulation::new(world)?;
    sim.set_world(sim.world().clone())?;
    let _: (&Terrain, &Physics, &Walker, &History) = (sim.terrain(), sim.physics(), sim.player(), sim.history());
    let _: (Start, WalkerId, u64, f64) = (sim.start(), sim.player_id(), sim.ticks(), sim.time());
    let walker = Thing::Walker(sim.add_walker([0.0; 2])?);
    let _: [Option<Isometry3<f64>>; 2] = [sim.pose(walker), sim.blended_pose(walker, 0.5)];
    sim.physics_mut().remove(walker)?;
    sim.edit(edit)?;
    sim.load_edits("a.edits")?;
    sim.record()?;
    for deed in [Deed::Go(Point3::origin()), Deed::Dig { centre: [0.0; 2], radius: 1.0, depth: 1.0 }, Deed::Undo] {
        sim.perform(deed)?;
    }

    let mut input = Input::default();
    [input.yaw, input.pitch] = [input.value(Action::JUMP), input.axis(Action::FORWARD, Action::BACK)];
    input.set(Action::new(Action::RUN.name()), 1.0);
    let _: bool = input.is_held(Action::LEFT) && input.was_pressed(Action::RIGHT);
    input.forget(Action::SINK);
    input.settle();
    let mut clock = Clock::default();
    let _: (u32, f64) = (clock.advance(0.1), clock.blend());
    sim.play(&mut Rules, &mut input)?;
    sim.tick()?;

    let mut bytes = Vec::new();
    sim.recording().unwrap_or(&Recording::open("a.csv")?).write(&mut bytes)?;
    let recording = Recording::read(&bytes)?.without_start();
    let _: (Option<Point3<f64>>, Vec<Controls>) = (recording.start(), recording.controls().collect());
    recording.replay(&mut sim, |_: &Simulation| -> Outcome { Ok(()) })
}
