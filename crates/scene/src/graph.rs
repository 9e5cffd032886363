//! Nodes, their parents, and what they inherit.

use nalgebra::Matrix4;
use slotmap::SlotMap;
use upland_mesh::{Bounds, Model};

use crate::animated::Animations;
use crate::listing::Listing;
use crate::{Alignment, Content, Daylight, Error, Mesh, Node};

slotmap::new_key_type! {
    /// Names a node. Once the node is removed it names nothing, even if its slot is used again.
    pub struct NodeId;
}

#[derive(Debug)]
pub(crate) struct Entry {
    pub(crate) node: Node,
    pub(crate) parent: Option<NodeId>,
    pub(crate) children: Vec<NodeId>,
    pub(crate) alignment: Alignment,
    pub(crate) inherited: Inherited,
    is_stale: bool,
}

/// What a node and its ancestors come to, as of the last update.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inherited {
    pub(crate) to_world: Matrix4<f64>,
    /// Also false outside the root's tree.
    pub(crate) visible: bool,
    pub(crate) alpha: f32,
    /// Of a mesh or a model, in the world.
    pub(crate) bounds: Option<Bounds>,
}

/// A tree of nodes under one root, and any trees set aside from it.
#[derive(Debug)]
pub struct Scene {
    /// The colour behind everything, unless there is daylight.
    pub background: [f32; 3],
    /// Sun and sky, in place of light nodes.
    pub daylight: Option<Daylight>,
    pub(crate) entries: SlotMap<NodeId, Entry>,
    pub(crate) listing: Listing,
    pub(crate) animations: Animations,
    /// Every node that was a particle system when it was last updated, and perhaps some that have gone.
    pub(crate) particle_nodes: std::collections::BTreeSet<NodeId>,
    root: NodeId,
    stale: Vec<NodeId>,
    pending: Vec<NodeId>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// Only a root, against black.
    pub fn new() -> Self {
        let (entries, listing, animations, particle_nodes, root, stale, pending) = Default::default();
        let mut scene = Self {
            background: [0.0; 3],
            daylight: None,
            entries,
            listing,
            animations,
            particle_nodes,
            root,
            stale,
            pending,
        };
        scene.root = scene.add_detached(Node::group());
        scene
    }

    /// The node that everything drawn hangs from.
    pub fn root(&self) -> NodeId {
        self.root
    }

    /// Adds a node as the last child of `parent`.
    pub fn add(&mut self, parent: NodeId, node: impl Into<Node>) -> Result<NodeId, Error> {
        self.entry(parent)?;
        let id = self.add_detached(node);
        self.attach(id, parent);
        Ok(id)
    }

    /// Adds a group with a mesh for each part of a model.
    pub fn add_model(&mut self, parent: NodeId, model: &Model) -> Result<NodeId, Error> {
        let group = self.add(parent, Node::group())?;
        model.parts.iter().try_for_each(|part| self.add(group, Mesh::from(part)).map(drop))?;
        Ok(group)
    }

    /// Adds a node with no parent. It is not drawn until it is put under the root.
    pub fn add_detached(&mut self, node: impl Into<Node>) -> NodeId {
        let inherited = Inherited { to_world: Matrix4::identity(), visible: false, alpha: 1.0, bounds: None };
        let (node, alignment) = (node.into(), Alignment::default());
        let id = self.entries.insert(Entry {
            node,
            parent: None,
            children: Vec::new(),
            alignment,
            inherited,
            is_stale: true,
        });
        self.stale.push(id);
        id
    }

    /// Removes a node and everything under it.
    pub fn remove(&mut self, id: NodeId) -> Result<(), Error> {
        self.set_parent(id, None)?;
        let mut doomed = vec![id];
        while let Some(id) = doomed.pop() {
            doomed.extend(self.entries.remove(id).into_iter().flat_map(|entry| entry.children));
        }
        Ok(())
    }

    /// Moves a node, with its own transform as it is, under another or out of its tree.
    ///
    /// # Errors
    ///
    /// If either node has been removed, `id` is the root, or it would come under itself.
    pub fn set_parent(&mut self, id: NodeId, parent: Option<NodeId>) -> Result<(), Error> {
        let old = self.entry(id)?.parent;
        parent.map(|parent| self.entry(parent)).transpose()?;
        if id == self.root {
            return Err(Error::Root);
        }
        if parent.is_some_and(|parent| self.lineage(parent).any(|ancestor| ancestor == id)) {
            return Err(Error::Cycle);
        }
        if let Some(old) = old {
            self.entries[old].children.retain(|&child| child != id);
            self.entries[id].parent = None;
        }
        parent.inspect(|&parent| self.attach(id, parent));
        self.node_mut(id).map(drop)
    }

    /// A node.
    pub fn node(&self, id: NodeId) -> Result<&Node, Error> {
        Ok(&self.entry(id)?.node)
    }

    /// A node, to change it.
    #[inline]
    pub fn node_mut(&mut self, id: NodeId) -> Result<&mut Node, Error> {
        let entry = self.entries.get_mut(id).ok_or(Error::NoSuchNode)?;
        if !std::mem::replace(&mut entry.is_stale, true) {
            self.stale.push(id);
        }
        Ok(&mut entry.node)
    }

    /// A node's parent, if it has one.
    pub fn parent(&self, id: NodeId) -> Result<Option<NodeId>, Error> {
        Ok(self.entry(id)?.parent)
    }

    /// A node's children, oldest first.
    pub fn children(&self, id: NodeId) -> Result<&[NodeId], Error> {
        Ok(&self.entry(id)?.children)
    }

    /// From a node's space to the world's, which is the space above its topmost ancestor.
    pub fn to_world(&self, id: NodeId) -> Result<Matrix4<f64>, Error> {
        self.entry(id)?;
        Ok(self.up_to(id, None))
    }

    /// From the space of `from` to that of `to`. Only the branch above `to` is inverted, as far as
    /// the nearest ancestor of both.
    pub fn transform_between(&self, from: NodeId, to: NodeId) -> Result<Matrix4<f64>, Error> {
        self.entry(from).and(self.entry(to))?;
        let [from_depth, to_depth] = [from, to].map(|id| self.lineage(id).count());
        let level = self.lineage(from).skip(from_depth.saturating_sub(to_depth));
        let mut pairs = level.zip(self.lineage(to).skip(to_depth.saturating_sub(from_depth)));
        let (common, _) = pairs.find(|(a, b)| a == b).ok_or(Error::SeparateTrees)?;
        Ok(self.up_to(to, Some(common)).try_inverse().ok_or(Error::Singular)? * self.up_to(from, Some(common)))
    }

    /// The box, in the world, round the meshes and terrain at and under a node, if there are any.
    pub fn bounds(&mut self, id: NodeId) -> Result<Option<Bounds>, Error> {
        self.entry(id)?;
        self.update();
        let (mut bounds, mut pending) = (None::<Bounds>, vec![id]);
        while let Some(entry) = pending.pop().map(|id| &self.entries[id]) {
            let mut own = entry.inherited.bounds;
            if let Content::Landscape(landscape) = &entry.node.content
                && !landscape.is_backdrop
            {
                let terrain = landscape.lod.terrain();
                let ([x, z], heights) = (terrain.layout().extent(), terrain.tile(terrain.layout().root())?.bounds());
                let whole = Bounds {
                    min: [0.0, heights.lowest.into(), 0.0].into(),
                    max: [x, heights.highest.into(), z].into(),
                };
                own = Some(whole.transformed(&entry.inherited.to_world));
            }
            bounds = bounds.into_iter().chain(own).reduce(Bounds::union);
            pending.extend(&entry.children);
        }
        Ok(bounds)
    }

    /// Works out what changed nodes pass to those under them. It costs only as much as has changed,
    /// and drawing calls it.
    pub fn update(&mut self) {
        let mut stale = std::mem::take(&mut self.stale);
        for id in stale.drain(..) {
            if !self.entries.get(id).is_some_and(|entry| entry.is_stale) {
                continue;
            }
            self.pending.extend(self.lineage(id).filter(|&id| self.entries[id].is_stale).last());
            while let Some(id) = self.pending.pop() {
                self.inherit(id);
            }
        }
        self.stale = stale;
    }

    fn inherit(&mut self, id: NodeId) {
        self.settle_pose(id);
        let above = self.entries[id].parent.map(|parent| &self.entries[parent].inherited);
        let node = &self.entries[id].node;
        if let Content::Particles(_) = node.content {
            self.particle_nodes.insert(id);
        }
        let own = node.transform.to_matrix();
        let to_world = above.map_or(own, |above| above.to_world * own);
        let inherited = Inherited {
            to_world,
            visible: node.visible && above.map_or(id == self.root, |above| above.visible),
            alpha: node.alpha.clamp(0.0, 1.0) * above.map_or(1.0, |above| above.alpha),
            bounds: match &node.content {
                Content::Mesh(mesh) => mesh.geometry.bounds().map(|bounds| bounds.transformed(&to_world)),
                Content::InstancedModel(model) => model.bounds().map(|bounds| bounds.transformed(&to_world)),
                Content::AnimatedModel(model) => model.bounds().map(|bounds| bounds.transformed(&to_world)),
                _ => None,
            },
        };
        let entry = &mut self.entries[id];
        (entry.inherited, entry.is_stale) = (inherited, false);
        self.pending.extend(&entry.children);
    }

    pub(crate) fn entry(&self, id: NodeId) -> Result<&Entry, Error> {
        self.entries.get(id).ok_or(Error::NoSuchNode)
    }

    /// A node that exists, then its ancestors.
    pub(crate) fn lineage(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.entries[id].parent)
    }

    fn attach(&mut self, id: NodeId, parent: NodeId) {
        self.entries[id].parent = Some(parent);
        self.entries[parent].children.push(id);
    }

    fn up_to(&self, id: NodeId, ancestor: Option<NodeId>) -> Matrix4<f64> {
        let branch = self.lineage(id).take_while(|&id| Some(id) != ancestor);
        branch.fold(Matrix4::identity(), |below, id| self.entries[id].node.transform.to_matrix() * below)
    }
}
