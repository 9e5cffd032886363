//! Worlds and trials that tests and benchmarks share.

mod driving;

pub use driving::{Odometer, drive_at_random};
use upland_app::prelude::*;
use upland_app::sim::Deed;
use upland_app::world::Noise;

/// Rolling hills with 2 m cells.
pub fn hills(side: u32) -> Outcome<Heightfield> {
    let height = |x: u32, z: u32| 100.0 + 55.0 * Noise::new(1).layered(f64::from(x) / 260.0, f64::from(z) / 260.0, 7);
    Ok(Heightfield::from_fn(Layout::new(side, side, [2.0; 2])?, height)?)
}

/// The hills with woods, lakes, and a sheer cliff at every 12 m of height.
pub fn cliffs() -> Outcome<World> {
    let hills = hills(513)?;
    let heights = hills.heights().iter().map(|height| height + (height / 12.0).floor() * 9.0).collect();
    Ok(World::natural(Heightfield::from_vec(hills.layout(), heights)?.into(), Some(130.0))?)
}

/// Walkers with random controls, among craters that are dug and undone beside them. Fails if one
/// is ever under the ground or not a number, or stays put for two minutes.
pub fn soak(world: &World, walkers: i64, minutes: i64, mut each_minute: impl FnMut()) -> Outcome {
    let (mut sim, noise, [width, depth]) =
        (Simulation::new(world.clone())?, Noise::new(9), world.terrain().layout().extent());
    let mut crowd = Vec::new();
    for [u, v, ..] in (0..walkers).map(|number| noise.draws([number, -1]).map(f64::from)) {
        crowd.push((sim.add_walker([u * width, v * depth])?, Point3::origin(), 0));
    }
    for second in 0..minutes * 60 {
        for (number, (id, anchor, since)) in (0..).zip(&mut crowd) {
            let ([yaw, forward, right, choice], walker) =
                (noise.draws([number, second / (1 + number % 5)]).map(f64::from), sim.physics_mut().walker_mut(*id)?);
            walker.controls = Controls::ahead(yaw * std::f64::consts::TAU);
            (walker.controls.forward, walker.controls.right) = (forward * 2.0 - 0.5, right - 0.5);
            (walker.controls.run, walker.controls.jump) = (choice > 0.4, (choice * 100.0).fract() < 0.3);
            if (walker.position() - *anchor).norm() > 0.5 {
                (*anchor, *since) = (walker.position(), second);
            } else if second - *since > 120 {
                return Err(format!("stuck: {walker:?}").into());
            }
        }
        let near = crowd[(second / 10 % walkers) as usize].1;
        match second % 10 {
            0 => sim.perform(Deed::Dig {
                centre: [near.x + 3.0, near.z],
                radius: 2.0 * world.terrain().layout().spacing(0) + 8.0,
                depth: 5.0,
            })?,
            5 if second % 60 != 5 => sim.perform(Deed::Undo)?,
            _ => {}
        }
        for _ in 0..60 {
            sim.tick()?;
            for (_, walker) in sim.physics().walkers() {
                let feet = walker.position();
                if !sim.terrain().ground_at(feet.x, feet.z)?.is_some_and(|ground| feet.y > ground.height - 1e-3) {
                    return Err(format!("under the ground: {walker:?}").into());
                }
            }
        }
        if second % 60 == 59 {
            each_minute();
        }
    }
    Ok(())
}
