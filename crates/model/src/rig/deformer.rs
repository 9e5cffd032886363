//! Bending a mesh: morph targets first, and then linear blend skinning, as glTF defines them.

use std::collections::BTreeMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{Affine3A, Mat3A, Mat4, Vec3A};
use nalgebra::Matrix4;

use super::{BoneId, BoneMatrices, Skeleton, SkeletonPose};
use crate::{Bounds, Error, Geometry};

/// The bones that a mesh is bound to, which are its joints.
#[derive(Clone, Debug, PartialEq)]
pub struct Skin {
    bones: Vec<BoneId>,
    inverse_binds: Vec<Affine3A>,
}

impl Skin {
    /// Each joint is a bone, with the matrix from the mesh's space to that bone's. It fails if one is not finite.
    pub fn new(joints: impl IntoIterator<Item = (BoneId, Matrix4<f32>)>) -> Result<Self, Error> {
        let narrowed = |matrix: Matrix4<f32>| Affine3A::from_mat4(Mat4::from_cols_slice(matrix.as_slice()));
        let (bones, inverse_binds): (Vec<_>, Vec<_>) =
            joints.into_iter().map(|(bone, matrix)| (bone, narrowed(matrix))).unzip();
        match inverse_binds.iter().position(|matrix| !matrix.is_finite()) {
            Some(joint) => Err(Error::NotFinite(format!("joint {joint} of a skin"))),
            None => Ok(Self { bones, inverse_binds }),
        }
    }

    /// For a mesh that was made round a skeleton in this pose, with each bone as the joint of the same number.
    pub fn bound_in(pose: &SkeletonPose) -> Result<Self, Error> {
        let inverse = |bone| pose.to_model(bone).try_inverse().unwrap_or(Matrix4::repeat(f32::NAN));
        Self::new(pose.skeleton().ids().map(|bone| (bone, inverse(bone))))
    }

    /// As [`new`](Self::new) takes them.
    pub fn joints(&self) -> impl ExactSizeIterator<Item = (BoneId, Matrix4<f32>)> {
        let widened = |matrix: &Affine3A| Matrix4::from(Mat4::from(*matrix).to_cols_array_2d());
        self.bones.iter().copied().zip(self.inverse_binds.iter().map(widened))
    }

    #[inline]
    fn matrix(&self, joint: usize, pose: &BoneMatrices) -> Affine3A {
        *pose.affine(self.bones[joint]) * self.inverse_binds[joint]
    }
}

/// How much a vertex follows a joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// Its number in the skin.
    pub joint: u32,
    /// A vertex's weights are made to add up to 1.
    pub weight: f32,
}

/// What a morph target adds to a vertex, at a weight of 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MorphOffset {
    /// Its number in the mesh.
    pub vertex: u32,
    /// Added to its position.
    pub position: [f32; 3],
    /// Added to its normal.
    pub normal: [f32; 3],
}

/// What a pose changes of a vertex, laid out as a GPU takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PosedVertex {
    /// In the model's space.
    pub position: [f32; 3],
    /// Of any length.
    pub normal: [f32; 3],
}

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
struct Extent {
    min: Vec3A,
    max: Vec3A,
}

impl Extent {
    const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    fn include(&mut self, point: Vec3A) {
        self.min = self.min.min(point);
        self.max = self.max.max(point);
    }
}

/// A mesh's skin and morph targets. A vertex may follow any number of joints, and a skin have any number.
#[derive(Clone, Debug)]
pub struct Deformer {
    rest: Vec<PosedVertex>,
    skin: Option<Arc<Skin>>,
    /// Vertex by vertex, the heaviest first.
    influences: Vec<Influence>,
    /// Where each vertex's influences end.
    influence_ends: Vec<u32>,
    morphs: Vec<Vec<MorphOffset>>,
    /// For each morph target, the most that it moves any vertex along each axis.
    morph_reaches: Vec<Vec3A>,
    /// Each joint in use, and the box round the vertices that follow it. With no skin, one box round them all.
    extents: Vec<(usize, Extent)>,
}

impl Deformer {
    /// One that leaves a mesh as it is, until it is given a skin or morph targets.
    pub fn new(geometry: &Geometry) -> Self {
        let rest = geometry.vertices().iter().map(|own| PosedVertex { position: own.position, normal: own.normal });
        Self::of_vertices(rest.collect())
    }

    fn of_vertices(rest: Vec<PosedVertex>) -> Self {
        let mut whole = Extent::EMPTY;
        rest.iter().for_each(|vertex| whole.include(vertex.position.into()));
        Self {
            rest,
            skin: None,
            influences: Vec::new(),
            influence_ends: Vec::new(),
            morphs: Vec::new(),
            morph_reaches: Vec::new(),
            extents: vec![(0, whole)],
        }
    }

    /// With a skin, and what each vertex follows. A vertex with no weight follows the first joint.
    ///
    /// # Errors
    ///
    /// If a weight is not finite, or is for a joint that the skin lacks.
    pub fn with_skin<I: IntoIterator<Item = Influence>>(
        mut self,
        skin: Arc<Skin>,
        mut influences_of: impl FnMut(usize) -> I,
    ) -> Result<Self, Error> {
        let count = skin.bones.len();
        let mut extents = BTreeMap::new();
        self.influences.clear();
        self.influence_ends.clear();
        for (vertex, rest) in self.rest.iter().enumerate() {
            let start = self.influences.len();
            let counts = |own: &Influence| own.weight > 0.0 || own.weight.is_nan();
            self.influences.extend(influences_of(vertex).into_iter().filter(counts));
            if self.influences.len() == start {
                self.influences.push(Influence { joint: 0, weight: 1.0 });
            }
            let own = &mut self.influences[start..];
            let total: f32 = own.iter().map(|influence| influence.weight).sum();
            if !total.is_finite() {
                return Err(Error::NotFinite(format!("vertex {vertex}")));
            }
            own.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            for influence in own {
                let index = influence.joint as usize;
                if index >= count {
                    return Err(Error::OutOfRange { what: "a vertex", kind: "joint", index, count });
                }
                influence.weight /= total;
                extents.entry(index).or_insert(Extent::EMPTY).include(rest.position.into());
            }
            self.influence_ends.push(self.influences.len() as u32);
        }
        Ok(Self { skin: Some(skin), extents: extents.into_iter().collect(), ..self })
    }

    /// With one more morph target, which lists the vertices that it moves, each once.
    ///
    /// # Errors
    ///
    /// If an offset is not finite, or is for a vertex that the mesh lacks.
    pub fn with_morph(mut self, offsets: Vec<MorphOffset>) -> Result<Self, Error> {
        let count = self.rest.len();
        let mut reach = Vec3A::ZERO;
        for offset in &offsets {
            let index = offset.vertex as usize;
            if index >= count {
                return Err(Error::OutOfRange { what: "a morph target", kind: "vertex", index, count });
            }
            if !offset.position.iter().chain(&offset.normal).all(|part| part.is_finite()) {
                return Err(Error::NotFinite(format!("morph target {}", self.morphs.len())));
            }
            reach = reach.max(Vec3A::from(offset.position).abs());
        }
        self.morphs.push(offsets);
        self.morph_reaches.push(reach);
        Ok(self)
    }

    /// The same for a mesh of only some of the vertices, whose numbers are given in increasing order.
    pub fn subset(&self, kept: &[u32]) -> Result<Self, Error> {
        if let Some(&index) = kept.iter().find(|&&vertex| vertex as usize >= self.rest.len()) {
            return Err(Error::Index { index, vertices: self.rest.len() });
        }
        let mut subset = Self::of_vertices(kept.iter().map(|&vertex| self.rest[vertex as usize]).collect());
        if let Some(skin) = &self.skin {
            subset = subset.with_skin(Arc::clone(skin), |at| self.influences(kept[at] as usize).iter().copied())?;
        }
        let renumbered =
            |own: &MorphOffset| Some(MorphOffset { vertex: kept.binary_search(&own.vertex).ok()? as u32, ..*own });
        self.morphs
            .iter()
            .try_fold(subset, |subset, all| subset.with_morph(all.iter().filter_map(renumbered).collect()))
    }

    /// Its skin, if it has one.
    pub fn skin(&self) -> Option<&Arc<Skin>> {
        self.skin.as_ref()
    }

    /// What a vertex follows, the heaviest first. There is nothing without a skin.
    pub fn influences(&self, vertex: usize) -> &[Influence] {
        let Some(&end) = self.influence_ends.get(vertex) else { return &[] };
        let start = vertex.checked_sub(1).map_or(0, |before| self.influence_ends[before]);
        &self.influences[start as usize..end as usize]
    }

    /// The bones that a vertex follows, with their weights, the heaviest first.
    pub fn bones_of(&self, vertex: usize) -> impl Iterator<Item = (BoneId, f32)> {
        let influences = self.influences(vertex).iter();
        influences.filter_map(|own| Some((self.skin.as_ref()?.bones[own.joint as usize], own.weight)))
    }

    /// Its morph targets.
    pub fn morphs(&self) -> &[Vec<MorphOffset>] {
        &self.morphs
    }

    pub(super) fn check(&self, geometry: &Geometry, skeleton: &Skeleton) -> Result<(), Error> {
        let expected = geometry.vertices().len();
        if self.rest.len() != expected {
            return Err(Error::Count { what: "vertices in a deformer", found: self.rest.len(), expected });
        }
        let mut bones = self.skin.iter().flat_map(|skin| self.extents.iter().map(|(joint, _)| skin.bones[*joint]));
        bones.try_for_each(|bone| skeleton.check("a skin", bone))
    }

    #[inline]
    fn matrix(&self, joint: usize, bone: BoneId, pose: &BoneMatrices) -> Affine3A {
        self.skin.as_ref().map_or(*pose.affine(bone), |skin| skin.matrix(joint, pose))
    }

    /// Whether the pose turns the mesh inside out, as a negative scale does.
    pub fn is_mirrored(&self, bone: BoneId, pose: &BoneMatrices) -> bool {
        self.extents.first().is_some_and(|(joint, _)| self.matrix(*joint, bone, pose).matrix3.determinant() < 0.0)
    }

    /// A blended vertex lies between the places that each of its joints would give it, so their boxes hold it.
    pub(super) fn bounds(&self, bone: BoneId, pose: &BoneMatrices) -> Option<Bounds> {
        let reaches = self.morph_reaches.iter().zip(pose.morph_weights(bone));
        let margin: Vec3A = reaches.map(|(reach, weight)| *reach * weight.abs()).sum();
        let mut whole = Extent::EMPTY;
        for (joint, extent) in &self.extents {
            let matrix = self.matrix(*joint, bone, pose);
            let middle = matrix.transform_point3a((extent.min + extent.max) * 0.5);
            let half = matrix.matrix3.abs() * ((extent.max - extent.min) * 0.5 + margin);
            whole.include(middle - half);
            whole.include(middle + half);
        }
        let [min, max] = [whole.min, whole.max].map(|corner| corner.to_array().map(f64::from).into());
        (whole.min.is_finite() && whole.max.is_finite()).then_some(Bounds { min, max })
    }

    /// Fills `posed` with the vertices in the model's space, for a part on `bone`.
    pub fn deform(&self, bone: BoneId, pose: &BoneMatrices, posed: &mut Vec<PosedVertex>) {
        posed.clone_from(&self.rest);
        for (offsets, &weight) in self.morphs.iter().zip(pose.morph_weights(bone)).filter(|(_, own)| **own != 0.0) {
            for offset in offsets {
                let vertex = &mut posed[offset.vertex as usize];
                vertex.position = (Vec3A::from(vertex.position) + Vec3A::from(offset.position) * weight).into();
                vertex.normal = (Vec3A::from(vertex.normal) + Vec3A::from(offset.normal) * weight).into();
            }
        }
        let Some(skin) = &self.skin else {
            return posed.iter_mut().for_each(|vertex| transform(vertex, pose.affine(bone)));
        };
        let mut palette = vec![Affine3A::ZERO; self.extents.last().map_or(0, |(joint, _)| joint + 1)];
        self.extents.iter().for_each(|&(joint, _)| palette[joint] = skin.matrix(joint, pose));
        let mut start = 0;
        for (vertex, &end) in posed.iter_mut().zip(&self.influence_ends) {
            let mut blend = Affine3A { matrix3: Mat3A::ZERO, translation: Vec3A::ZERO };
            for influence in &self.influences[start..end as usize] {
                let matrix = &palette[influence.joint as usize];
                blend.matrix3 += matrix.matrix3 * influence.weight;
                blend.translation += matrix.translation * influence.weight;
            }
            transform(vertex, &blend);
            start = end as usize;
        }
    }
}

/// Normals are right for even scales, and near enough for a squash or a stretch.
#[inline(always)]
fn transform(vertex: &mut PosedVertex, matrix: &Affine3A) {
    vertex.position = matrix.transform_point3a(vertex.position.into()).into();
    vertex.normal = matrix.transform_vector3a(vertex.normal.into()).into();
}
