//! A world's settings, as physics.

use std::sync::Arc;

use nalgebra::Point3;
use upland_physics::{FixtureId, Obstacle, Physics, Shape, WalkerSettings};
use upland_world::World;
use upland_world::settings::Solid;

use crate::Error;

pub(crate) fn walker_settings(world: &World) -> WalkerSettings {
    let (from, mut settings) = (&world.settings().walker, WalkerSettings::default());
    (settings.height, settings.radius, settings.step_height) = (from.height, from.radius, from.step_height);
    (settings.walk_speed, settings.run_speed, settings.jump_height) =
        (from.walk_speed, from.run_speed, from.jump_height);
    settings.max_slope = from.max_slope.to_radians();
    settings
}

/// Replaces the ground, water and foliage, and adds the props. Returns those that are solid.
pub(crate) fn furnish(physics: &mut Physics, world: &World) -> Result<Vec<FixtureId>, Error> {
    let mut solids = Vec::new();
    for (prop, model, pose) in world.props()?.into_iter().filter(|(prop, ..)| prop.solid) {
        let (mut points, mut triangles) = (Vec::new(), Vec::new());
        for part in &model.parts {
            triangles
                .extend(part.geometry.triangles().iter().map(|corners| corners.map(|at| at + points.len() as u32)));
            points.extend(
                part.geometry.vertices().iter().map(|vertex| Point3::from(vertex.position) * prop.scale as f32),
            );
        }
        solids.push((Shape::mesh(&points, &triangles)?, pose));
    }
    let settings = world.settings();
    physics.set_terrain(world.terrain().clone());
    physics.set_budget((settings.view.memory as usize).saturating_mul(1 << 16));
    physics.water_level = settings.water.as_ref().map(|water| water.level);
    for (plants, kind) in world.plants().iter().zip(&settings.foliage) {
        match kind.solid {
            Solid::Trunk => physics.add_obstacles(Arc::clone(plants) as _, Obstacle::Trunk { radius: kind.radius }),
            Solid::Boulder => physics.add_obstacles(Arc::clone(plants) as _, Obstacle::Boulder { radius: kind.radius }),
            _ => {}
        }
    }
    Ok(solids.into_iter().map(|(shape, pose)| physics.add_fixture(shape, pose)).collect::<Result<_, _>>()?)
}
