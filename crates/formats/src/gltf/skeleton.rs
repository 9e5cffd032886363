//! A glTF file's nodes as a skeleton, and its skins.

use std::sync::Arc;

use ::gltf::{Document, Node};
use nalgebra::{Matrix4, UnitQuaternion, Vector4};
use upland_model::{Animatable, Bone, BoneId, Skeleton, Skin};

use super::accessor::Integers;
use super::document::{self, Rigging};
use super::{Reader, damaged};
use crate::Error;

pub(super) struct Bones {
    /// Every node, whether or not it is in the scene.
    pub(super) skeleton: Arc<Skeleton>,
    pub(super) of_node: Vec<BoneId>,
    pub(super) skin_of_node: Vec<Option<Arc<Skin>>>,
}

impl Bones {
    pub(super) fn read(reader: &Reader, rigging: &Rigging) -> Result<Self, Error> {
        let nodes: Vec<Node> = reader.document.nodes().collect();
        let parents = parents(reader.document)?;
        let mut found = vec![None; nodes.len()];
        let mut bones = Vec::new();
        let mut pending: Vec<usize> = (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
        while let Some(node) = pending.pop() {
            found[node] = Some(BoneId::new(bones.len()));
            let bone = bone(&nodes[node], parents[node].and_then(|parent| found[parent]), rigging);
            reader.spend(8 * bone.morph_weights.len())?;
            bones.push(bone);
            let first_child = pending.len();
            pending.extend(nodes[node].children().map(|child| child.index()));
            pending[first_child..].reverse();
        }
        if let Some(lost) = found.iter().position(Option::is_none) {
            // Whatever hangs from no root leads up into a circle.
            let member = (0..nodes.len()).fold(lost, |node, _| parents[node].unwrap_or(node));
            return Err(damaged(format!("its nodes form a circle: node {member} is its own ancestor")));
        }
        let of_node: Vec<BoneId> = found.into_iter().flatten().collect();
        let skins = rigging.skins.iter().enumerate().map(|(number, json)| skin(reader, number, json, &of_node));
        let skins = skins.collect::<Result<Vec<_>, _>>()?;
        let skin_named = |number: usize| {
            skins.get(number).cloned().ok_or_else(|| damaged(format!("a node names skin {number}, which is not there")))
        };
        let skin_of_node = rigging.nodes.iter().map(|node| node.skin.map(skin_named).transpose());
        Ok(Self {
            skeleton: Arc::new(Skeleton::new(bones).map_err(damaged)?),
            skin_of_node: skin_of_node.collect::<Result<_, _>>()?,
            of_node,
        })
    }
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>, Error> {
    let mut parents = vec![None; document.nodes().len()];
    for node in document.nodes() {
        for child in node.children().map(|child| child.index()) {
            if parents[child].replace(node.index()).is_some() {
                return Err(damaged(format!("its nodes form a circle or share a child: node {child} has two parents")));
            }
        }
    }
    Ok(parents)
}

fn bone(node: &Node, parent: Option<BoneId>, rigging: &Rigging) -> Bone {
    let (translation, rotation, scale) = node.transform().decomposed();
    let mut bone = Bone::new(rigging.nodes[node.index()].name.clone().unwrap_or_default(), parent, translation);
    bone.rest.scale = scale.into();
    // A matrix that flattens its node has no rotation.
    if rotation.iter().all(|part| part.is_finite()) {
        bone.rest.rotation = UnitQuaternion::from_parts(Vector4::from(rotation).cast());
    }
    if let Some(mesh) = node.mesh() {
        let targets = mesh.primitives().map(|primitive| primitive.morph_targets().len()).max().unwrap_or(0);
        let names = rigging.meshes[mesh.index()].extras["targetNames"].as_array().into_iter().flatten().take(targets);
        let weights = node.weights().or(mesh.weights()).unwrap_or_default().iter().copied();
        bone.morph_names = names.map(|name| name.as_str().unwrap_or_default().into()).collect();
        bone.morph_weights = weights.chain(std::iter::repeat(0.0)).take(targets).collect();
    }
    bone
}

fn skin(reader: &Reader, number: usize, json: &document::Skin, of_node: &[BoneId]) -> Result<Arc<Skin>, Error> {
    let count = json.joints.len();
    let matrices = match json.inverse_bind_matrices {
        Some(index) => {
            let matrices = reader.vectors::<16>(&reader.accessor(index)?, Integers::AsDeclared)?;
            matrices.iter().map(|numbers| Matrix4::from_column_slice(numbers)).collect()
        }
        None => vec![Matrix4::identity(); count],
    };
    if matrices.len() < count {
        return Err(damaged(format!("skin {number} has {count} joints, but {} inverse bind matrices", matrices.len())));
    }
    if let Some(node) = json.joints.iter().find(|&&node| node >= of_node.len()) {
        let nodes = of_node.len();
        return Err(damaged(format!("skin {number} has node {node} as a joint, but there are only {nodes} nodes")));
    }
    Skin::new(json.joints.iter().map(|&node| of_node[node]).zip(matrices)).map(Arc::new).map_err(damaged)
}
