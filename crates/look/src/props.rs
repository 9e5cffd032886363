//! A world's props: one node for each model, however many places it stands in.

use std::collections::HashMap;
use std::sync::Arc;

use nalgebra::Similarity3;
use rayon::prelude::*;
use upland_mesh::Model;
use upland_scene::InstancedModel;
use upland_world::World;

use crate::Error;

/// In the order of each model's first use.
pub(crate) fn props(world: &World) -> Result<Vec<InstancedModel>, Error> {
    let mut groups: Vec<(&Arc<Model>, Vec<Similarity3<f64>>)> = Vec::new();
    let mut group_of_model = HashMap::new();
    for prop in world.props()? {
        let group = *group_of_model.entry(Arc::as_ptr(prop.model)).or_insert(groups.len());
        if group == groups.len() {
            groups.push((prop.model, Vec::new()));
        }
        groups[group].1.push(Similarity3::from_isometry(prop.pose, prop.settings.scale));
    }
    let instanced = groups.into_par_iter().map(|(model, poses)| {
        let mut instanced = InstancedModel::new(model);
        instanced.set_poses(poses);
        instanced
    });
    Ok(instanced.collect())
}
