//! A world's settings, as physics and routes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use nalgebra::Point3;
use upland_heightfield::Placement;
use upland_nav::{Navigator, Traveller};
use upland_physics::{FixtureId, Obstacle, Physics, Shape, WalkerSettings};
use upland_world::settings::Solid;
use upland_world::{PlacedProp, World};

use crate::Error;
use crate::footprints::Footprints;

/// The walker that a world's settings describe.
pub fn walker_settings(world: &World) -> WalkerSettings {
    let (from, mut settings) = (&world.settings().walker, WalkerSettings::default());
    (settings.height, settings.radius, settings.step_height) = (from.height, from.radius, from.step_height);
    (settings.walk_speed, settings.run_speed, settings.jump_height) =
        (from.walk_speed, from.run_speed, from.jump_height);
    settings.max_slope = from.max_slope.to_radians();
    settings
}

/// Triangles, over all models, that may be spent on meshes built for a further scale: about 20 MB.
///
/// Where a walker meets two triangles at once, a mesh that is scaled afterwards may report the other
/// one. Recordings of format 1 were made with meshes built to size, and replay to the last digit on those.
const SPARE_TRIANGLES: usize = 200_000;

/// The shapes of props, which share their triangles.
#[derive(Default)]
struct PropShapes<'a> {
    /// For each model, its meshes by the bits of the scale that they were built at.
    built: HashMap<&'a str, BTreeMap<u64, Shape>>,
    spent_triangles: usize,
}

impl<'a> PropShapes<'a> {
    fn get(&mut self, prop: &PlacedProp<'a>) -> Result<Shape, Error> {
        let scale = prop.settings.scale;
        let meshes = self.built.entry(&prop.settings.model).or_default();
        if let Some(mesh) = meshes.get(&scale.to_bits()) {
            return Ok(mesh.clone());
        }
        if let Some((&built_scale, mesh)) = meshes.first_key_value() {
            let triangles: usize = prop.model.parts.iter().map(|part| part.geometry.triangles().len()).sum();
            if self.spent_triangles + triangles > SPARE_TRIANGLES {
                return Ok(mesh.scaled(scale / f64::from_bits(built_scale))?);
            }
            self.spent_triangles += triangles;
        }
        let mesh = build_mesh(prop)?;
        meshes.insert(scale.to_bits(), mesh.clone());
        Ok(mesh)
    }
}

fn build_mesh(prop: &PlacedProp) -> Result<Shape, Error> {
    let scale = prop.settings.scale as f32;
    let mut points = Vec::new();
    let mut triangles = Vec::new();
    for part in &prop.model.parts {
        let first = points.len() as u32;
        triangles.extend(part.geometry.triangles().iter().map(|corners| corners.map(|at| first + at)));
        points.extend(part.geometry.vertices().iter().map(|vertex| Point3::from(vertex.position) * scale));
    }
    Ok(Shape::mesh(&points, &triangles)?)
}

/// Replaces the ground, water and foliage, and adds the props. Returns those that are solid.
pub(crate) fn furnish(physics: &mut Physics, world: &World) -> Result<Vec<FixtureId>, Error> {
    let mut shapes = PropShapes::default();
    let mut solids = Vec::new();
    for prop in world.props()?.into_iter().filter(|prop| prop.settings.solid) {
        solids.push((shapes.get(&prop)?, prop.pose));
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
    // A search looks as far round as the largest of a set reaches, so each set holds props of about one size.
    let mut by_size: BTreeMap<u32, Vec<Placement>> = BTreeMap::new();
    for prop in props {
        by_size.entry((prop.height as u32).max(16).ilog2()).or_default().push(prop);
    }
    for props in by_size.into_values() {
        navigator.avoid(Arc::new(Footprints::new(props)), 1.0);
    }
    navigator
}
