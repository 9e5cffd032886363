//! A server with no GL or window: a hundred walkers find their way to the player.

use upland_physics::Controls;
use upland_sim::{Outcome, Simulation, navigator};
use upland_world::{Noise, World, generate};

fn main() -> Outcome {
    let world = World::natural(generate(1, 257)?.into(), Some(0.0))?;
    let (mut navigator, mut sim) = (navigator(&world), Simulation::new(world)?);
    let goal = [sim.start().x, sim.start().z];

    let mut crowd = Vec::new();
    for number in 0..100 {
        let [east, south, ..] = Noise::new(7).draws([number, 0]).map(|draw| f64::from(draw) * 400.0 - 200.0);
        if let Some(route) = navigator.route([goal[0] + east, goal[1] + south], goal)? {
            crowd.push((sim.add_walker(route.points()[1])?, route));
        }
    }

    let routes = crowd.len();
    while !crowd.is_empty() && sim.time() < 600.0 {
        crowd.retain_mut(|(id, route)| {
            let Ok(walker) = sim.physics_mut().walker_mut(*id) else { return false };
            let way = route.steer(walker.position().xz().into());
            walker.controls = way.map(Controls::towards).unwrap_or_default();
            way.is_some()
        });
        sim.tick()?;
    }
    println!("{} of {routes} walkers arrived within {:.0} s", routes - crowd.len(), sim.time());
    Ok(())
}
