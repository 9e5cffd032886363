//! A world's settings, as physics and routes.

use std::sync::Arc;

use nalgebra::Point3;
use upland_heightfield::Placement;
use upland_nav::{Navigator, Traveller};
use upland_physics::{FixtureId, Obstacle, Physics, Shape, WalkerSettings};
use upland_world::settings::Solid;
use upland_world::{PlacedProp, World};

use crate::Error;

/// The walker that a world's settings describe.
pub fn walker_settings(world: &World) -> WalkerSettings {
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
    for PlacedProp { settings: prop, model, pose, .. } in world.props()?.into_iter().filter(|prop| prop.settings.solid)
    {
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
    physics.set_budget(settings.view.budget() / 16);
    physics.water_level = world.water_level();
    for (plants, kind) in world.plants().iter().zip(&settings.foliage) {
        match kind.solid {
            Solid::Trunk => physics.add_obstacles(Arc::clone(plants) as _, Obstacle::Trunk { radius: kind.radius }),
            Solid::Boulder => physics.add_obstacles(Arc::clone(plants) as _, Obstacle::Boulder { radius: kind.radius }),
            _ => {}
        }
    }
    Ok(solids.into_iter().map(|(shape, pose)| physics.add_fixture(shape, pose)).collect::<Result<_, _>>()?)
}

/// Finds routes for a world's walker, clear of its water, trunks, boulders and solid props.
pub fn navigator(world: &World) -> Navigator {
    let (settings, mut traveller) = (world.settings(), Traveller::default());
    (traveller.radius, traveller.max_slope) = (settings.walker.radius, settings.walker.max_slope.to_radians());
    traveller.lowest = world.water_level();
    let mut navigator = Navigator::new(world.terrain().clone(), traveller);
    for (plants, kind) in world.plants().iter().zip(&settings.foliage).filter(|(_, kind)| kind.solid != Solid::None) {
        navigator.avoid(Arc::clone(plants) as _, kind.radius);
    }
    // Each prop counts as a thing as tall as it is wide.
    let props = settings.props.iter().filter(|prop| prop.solid).filter_map(|prop| {
        let (bounds, [x, z]) = (world.model(&prop.model)?.bounds()?, prop.position);
        let reach = bounds.min.coords.abs().sup(&bounds.max.coords.abs()).xz().norm() * prop.scale;
        Some(Placement::new(Point3::new(x, 0.0, z), reach as f32))
    });
    navigator.avoid(Arc::new(props.collect::<Vec<_>>()), 1.0);
    navigator
}
