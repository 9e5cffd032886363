//! A world's props and lamps as nodes that follow its operations. Each model has one node, however many places it
//! stands in, but each animated prop has its own.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use nalgebra::Similarity3;
use rayon::prelude::*;
use upland_mesh::Model;
use upland_scene::{AnimatedModel, Content, InstancedModel, Node, NodeId, Scene, Timing};
use upland_world::features::{Feature, FeatureId};
use upland_world::{PlacedModel, PropAnimation, World};

use crate::Error;
use crate::lamps::lamp;

pub(crate) struct Placed {
    parent: NodeId,
    has_lamps: bool,
    /// What the distance at which models become impostors is multiplied by.
    reach: f32,
    /// The world's revision that the nodes show.
    revision: u64,
    /// In the order of each model's first use.
    groups: Vec<Group>,
    /// By the model's address, which its group holds on to.
    group_of_model: HashMap<usize, usize>,
    /// What animated props are clones of, by the address of the model, which is held on to.
    originals: HashMap<usize, (Arc<Model>, AnimatedModel)>,
    animated: HashMap<FeatureId, NodeId>,
    lamps: HashMap<FeatureId, NodeId>,
}

struct Group {
    model: Arc<Model>,
    node: Option<NodeId>,
    /// One for a prop, and many for a row.
    poses: BTreeMap<FeatureId, Vec<Similarity3<f64>>>,
}

impl Placed {
    /// Nothing yet. Its nodes will go under `parent`.
    pub(crate) fn new(parent: NodeId, has_lamps: bool, reach: f32) -> Self {
        Self {
            parent,
            has_lamps,
            reach,
            revision: 0,
            groups: Vec::new(),
            group_of_model: HashMap::new(),
            originals: HashMap::new(),
            animated: HashMap::new(),
            lamps: HashMap::new(),
        }
    }

    pub(crate) fn follow(&mut self, scene: &mut Scene, world: &World) -> Result<(), Error> {
        let revision = world.revision();
        if revision == self.revision {
            return Ok(());
        }
        let changed = world.changed_since(self.revision);
        self.move_props(scene, world, &changed)?;
        if self.has_lamps {
            self.move_lamps(scene, world, &changed)?;
        }
        self.revision = revision;
        Ok(())
    }

    fn move_props(&mut self, scene: &mut Scene, world: &World, changed: &[FeatureId]) -> Result<(), Error> {
        let props = world.placed_models(changed)?;
        let mut stale = BTreeSet::new();
        for (at, group) in self.groups.iter_mut().enumerate() {
            let removed = changed.iter().filter(|id| group.poses.remove(id).is_some()).count();
            stale.extend((removed > 0).then_some(at));
        }
        changed.iter().filter_map(|id| self.animated.remove(id)).try_for_each(|node| scene.remove(node))?;
        for prop in props {
            if let Some(animation) = &prop.animation {
                let node = self.animated_node(&prop, animation);
                self.animated.insert(prop.id, scene.add(self.parent, node)?);
                continue;
            }
            let at = *self.group_of_model.entry(Arc::as_ptr(&prop.model).addr()).or_insert(self.groups.len());
            if at == self.groups.len() {
                self.groups.push(Group { model: prop.model, node: None, poses: BTreeMap::new() });
            }
            self.groups[at].poses.entry(prop.id).or_default().push(Similarity3::from_isometry(prop.pose, prop.scale));
            stale.insert(at);
        }

        let mut unseen: Vec<&mut Group> = self.groups.iter_mut().filter(|group| group.node.is_none()).collect();
        let models: Vec<InstancedModel> = unseen.par_iter().map(|group| InstancedModel::new(&group.model)).collect();
        for (group, mut model) in unseen.iter_mut().zip(models) {
            model.impostor_pixels /= self.reach;
            group.node = Some(scene.add(self.parent, model)?);
        }
        for group in stale.into_iter().map(|at| &self.groups[at]) {
            if let Some(node) = group.node
                && let Content::InstancedModel(model) = &mut scene.node_mut(node)?.content
            {
                model.set_poses(group.poses.values().flatten().copied());
            }
        }
        Ok(())
    }

    fn animated_node(&mut self, prop: &PlacedModel, animation: &PropAnimation) -> Node {
        let original = self.originals.entry(Arc::as_ptr(&prop.model).addr());
        let mut model =
            original.or_insert_with(|| (Arc::clone(&prop.model), AnimatedModel::new(&prop.model))).1.clone();
        model.loop_clip(&animation.clip, Timing::default().at_speed(animation.speed).with_offset(animation.offset));
        let mut node = Node::new(model).at(prop.pose.translation.vector).turned(prop.pose.rotation);
        node.transform.scale.fill(prop.scale);
        node
    }

    fn move_lamps(&mut self, scene: &mut Scene, world: &World, changed: &[FeatureId]) -> Result<(), Error> {
        let features = world.features();
        for &id in changed {
            self.lamps.remove(&id).into_iter().try_for_each(|node| scene.remove(node))?;
            if let Some(Feature::Lamp(settings)) = features.get(id) {
                self.lamps.insert(id, scene.add(self.parent, lamp(world, settings)?)?);
            }
        }
        Ok(())
    }
}
