//! What `upland export` puts in a mesh besides the ground.

use std::collections::HashMap;
use std::sync::Arc;

use upland_app::mesh::{Geometry, Part, Vertex};
use upland_app::nalgebra::Matrix4;
use upland_app::sim::Outcome;
use upland_app::structures::whole_model;
use upland_app::world::{PlacedModel, World};

/// Of structures, and again of props.
const MOST_TRIANGLES: u32 = 10_000_000;

const REMEDY: &str = "add --ground-only";

/// Its roads, water, buildings, rows and props.
pub(crate) fn feature_parts(world: &World) -> Outcome<Vec<Part>> {
    let structures = whole_model(&world.features(), world.terrain(), MOST_TRIANGLES);
    let mut parts = structures.map_err(|error| format!("{error}: {REMEDY}"))?.parts;

    let placed = world.placed_models(&world.changed_since(0))?;
    let triangles = placed.iter().flat_map(|prop| &prop.model.parts).map(|part| part.geometry.triangles().len());
    if triangles.sum::<usize>() > MOST_TRIANGLES as usize {
        return Err(format!("the world's props have over {MOST_TRIANGLES} triangles: {REMEDY}").into());
    }
    // All the copies of a model share its parts, so that its pictures are written once.
    let mut groups: Vec<Vec<&PlacedModel>> = Vec::new();
    let mut group_of_model = HashMap::new();
    for prop in &placed {
        let group = *group_of_model.entry(Arc::as_ptr(&prop.model)).or_insert(groups.len());
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(prop);
    }
    for (copies, part) in groups.iter().flat_map(|copies| copies[0].model.parts.iter().map(move |part| (copies, part)))
    {
        let moved = copies.iter().map(|prop| {
            part.geometry.transformed(&(prop.pose.to_homogeneous() * Matrix4::new_scaling(prop.scale)).cast())
        });
        let mut part = part.clone();
        part.geometry = joined(moved.collect::<Result<Vec<_>, _>>()?.iter())?.into();
        parts.push(part);
    }
    Ok(parts)
}

pub(crate) fn joined<'a>(all: impl Iterator<Item = &'a Geometry>) -> Outcome<Geometry> {
    let mut vertices: Vec<Vertex> = Vec::new();
    let mut triangles = Vec::new();
    for geometry in all {
        let first = vertices.len() as u32;
        triangles.extend(geometry.triangles().iter().map(|corners| corners.map(|corner| first + corner)));
        vertices.extend(geometry.vertices());
    }
    Ok(Geometry::new(vertices, triangles)?)
}
