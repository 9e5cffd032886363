//! A world's ground, water, foliage and structures, as physics.

use std::sync::Arc;

use nalgebra::Point3;
use upland_heightfield::{Area, Error};
use upland_physics::{Obstacle, Physics, Shape, Structures, WalkerSettings};
use upland_structures::solids_in;
use upland_world::World;
use upland_world::settings::Solid;

use crate::driving::materials::WorldMaterials;

/// The walker that a world's settings describe.
pub fn walker_settings(world: &World) -> WalkerSettings {
    with_world_settings(WalkerSettings::default(), world)
}

/// Those that `world.toml` has no key for stay as they are.
pub(crate) fn with_world_settings(mut settings: WalkerSettings, world: &World) -> WalkerSettings {
    let from = &world.settings().walker;
    (settings.height, settings.radius, settings.step_height) = (from.height, from.radius, from.step_height);
    (settings.walk_speed, settings.run_speed, settings.jump_height) =
        (from.walk_speed, from.run_speed, from.jump_height);
    settings.max_slope = from.max_slope.to_radians();
    settings
}

/// Replaces the ground, water, foliage and structures. All of them follow the world's operations by area.
pub(crate) fn furnish(physics: &mut Physics, world: &World) {
    let settings = world.settings();
    physics.set_terrain(world.terrain().clone());
    physics.set_budget(settings.view.budget() / 16);
    physics.water_level = world.water_level();
    physics.set_waters(Arc::new(world.clone()));
    physics.set_ground_materials(Arc::new(WorldMaterials::new(world)));
    physics.add_structures(Arc::new(Built(world.clone())));
    for (plants, kind) in world.plants().iter().zip(&settings.foliage) {
        match kind.solid {
            Solid::Trunk => physics.add_obstacles(Arc::clone(plants) as _, Obstacle::Trunk { radius: kind.radius }),
            Solid::Boulder => physics.add_obstacles(Arc::clone(plants) as _, Obstacle::Boulder { radius: kind.radius }),
            _ => {}
        }
    }
}

/// A world's buildings, bridges and built-in rows.
struct Built(World);

impl Structures for Built {
    fn within(&self, area: Area) -> Result<Vec<(Shape, Point3<f64>)>, Error> {
        let solids = solids_in(&self.0.features(), self.0.terrain(), area)?.into_iter().map(|solid| {
            let corners: Vec<Point3<f32>> = solid.corners.iter().map(|&corner| corner.into()).collect();
            Ok((Shape::mesh(&corners, &solid.triangles).map_err(Error::from_source)?, solid.origin.into()))
        });
        solids.collect()
    }

    /// An operation gives new revisions to all the ground under each structure that it moves.
    fn revision(&self, area: Area) -> u64 {
        self.0.terrain().revision_in(area)
    }
}
