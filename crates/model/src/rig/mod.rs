//! What moves a model. A `skeleton` is its tree of named nodes, and a `pose` says how each stands. A `clip` is made of
//! `keyframes`, which are `packed` for sampling. A part that bends has a `deformer`, and `retarget` moves a clip to
//! another skeleton.

mod clip;
mod deformer;
mod keyframes;
mod packed;
mod pose;
mod retarget;
mod skeleton;

use std::sync::Arc;

use nalgebra::Vector3;

pub use self::clip::{Channel, Clip, ClipEvent, Track};
pub use self::deformer::{Deformer, Influence, MorphOffset, PosedVertex, Skin};
pub use self::keyframes::{Animatable, Interpolation, Keyframes};
pub use self::pose::{BoneMatrices, SkeletonPose};
pub use self::skeleton::{Bone, BoneId, BoneTransform, Skeleton};
use crate::{Bounds, Error, Geometry, Model, Part, Vertex};

/// A part, and what carries it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RigPart {
    /// In its bone's space, or as it was bound if it has a skin.
    pub part: Part,
    /// What it moves with, unless it has a skin. Its morph targets take this bone's weights.
    pub bone: BoneId,
    /// Its skin and morph targets, if it has any.
    pub deformer: Option<Arc<Deformer>>,
}

impl RigPart {
    /// One that moves with a bone, and does not bend.
    pub fn rigid(part: Part, bone: BoneId) -> Self {
        Self { part, bone, deformer: None }
    }

    /// One that bends. The deformer must have been made for the part's geometry.
    pub fn deformed(part: Part, bone: BoneId, deformer: impl Into<Arc<Deformer>>) -> Self {
        Self { part, bone, deformer: Some(deformer.into()) }
    }

    /// A box round it in a pose, in the model's space. It costs a little for each bone, and nothing for each vertex.
    pub fn bounds(&self, pose: &BoneMatrices) -> Option<Bounds> {
        match &self.deformer {
            Some(deformer) => deformer.bounds(self.bone, pose),
            None => Some(self.part.geometry.bounds()?.transformed(&pose.to_model(self.bone).cast())),
        }
    }

    /// Its triangles in a pose, in the model's space. It fails if the pose is not finite.
    pub fn posed(&self, pose: &BoneMatrices) -> Result<Geometry, Error> {
        let geometry = &self.part.geometry;
        let Some(deformer) = &self.deformer else { return geometry.transformed(&pose.to_model(self.bone)) };
        let mut posed = Vec::new();
        deformer.deform(self.bone, pose, &mut posed);
        let vertices = geometry.vertices().iter().zip(posed).map(|(vertex, posed)| Vertex {
            position: posed.position,
            normal: Vector3::from(posed.normal).try_normalize(0.0).unwrap_or(Vector3::y()).into(),
            ..*vertex
        });
        let is_mirrored = deformer.is_mirrored(self.bone, pose);
        let triangles = geometry.triangles().iter().map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        Ok(Geometry::new(vertices.collect(), triangles.collect())?.with_second_uvs(geometry.second_uvs().to_vec()))
    }
}

/// A model's skeleton, the parts on it, and its clips.
///
/// ```
/// use nalgebra::{UnitQuaternion, Vector3};
/// use upland_model::{Bone, BoneId, Geometry, Part, Rig, RigPart, Skeleton, SkeletonPose};
///
/// let skeleton = Skeleton::new(vec![Bone::new("hinge", None, [0.0, 1.0, 0.0])])?;
/// let door = RigPart::rigid(Part::new(Geometry::cuboid([2.0, 2.0, 0.1])), BoneId::new(0));
/// let rig = Rig::new(skeleton, vec![door])?;
///
/// let mut pose = SkeletonPose::new(rig.skeleton());
/// pose.set_rotation(rig.skeleton().find("hinge")?, UnitQuaternion::new(Vector3::y() * 90f32.to_radians()));
/// assert!(rig.posed(&pose)?.bounds().is_some_and(|bounds| bounds.max.z > 0.99));
/// # Ok::<(), upland_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rig {
    skeleton: Arc<Skeleton>,
    parts: Vec<RigPart>,
    clips: Vec<Arc<Clip>>,
}

impl Rig {
    /// With no clips. It fails if a part names a bone that is not there, or has another's deformer.
    pub fn new(skeleton: impl Into<Arc<Skeleton>>, parts: Vec<RigPart>) -> Result<Self, Error> {
        let skeleton = skeleton.into();
        for part in &parts {
            skeleton.check("a part", part.bone)?;
            part.deformer.iter().try_for_each(|deformer| deformer.check(&part.part.geometry, &skeleton))?;
        }
        Ok(Self { skeleton, parts, clips: Vec::new() })
    }

    pub(crate) fn rigid(parts: &[Part]) -> Self {
        let parts = parts.iter().map(|part| RigPart::rigid(part.clone(), BoneId::new(0))).collect();
        Self { skeleton: Arc::new(Skeleton::single()), parts, clips: Vec::new() }
    }

    /// Its named nodes.
    pub fn skeleton(&self) -> &Arc<Skeleton> {
        &self.skeleton
    }

    /// Its parts.
    pub fn parts(&self) -> &[RigPart] {
        &self.parts
    }

    /// Its clips, in their file's order.
    pub fn clips(&self) -> &[Arc<Clip>] {
        &self.clips
    }

    /// Adds a clip that was made for its skeleton. For another's, see [`Clip::retargeted`].
    pub fn add_clip(&mut self, clip: impl Into<Arc<Clip>>) {
        self.clips.push(clip.into());
    }

    /// The clip of a name. Failing an exact match, letter case is ignored, and so is what Blender and Mixamo put
    /// before a `|` or a `:`. The error lists the clips.
    pub fn clip(&self, name: &str) -> Result<&Arc<Clip>, Error> {
        let found = skeleton::position_of(name, self.clips.iter().map(|clip| clip.name()));
        found.map(|at| &self.clips[at]).ok_or_else(|| self.unknown_clip(name.into()))
    }

    /// The clip of a number, from 0. The error lists the clips.
    pub fn clip_at(&self, number: usize) -> Result<&Arc<Clip>, Error> {
        self.clips.get(number).ok_or_else(|| self.unknown_clip(number.to_string()))
    }

    fn unknown_clip(&self, name: String) -> Error {
        let known = self.clips.iter().enumerate().map(|(number, clip)| match clip.name() {
            "" => format!("{number} (unnamed)"),
            name => format!("{number} `{}`", name.escape_debug()),
        });
        Error::UnknownName { what: "clip", name, known: known.collect() }
    }

    /// A box round all its parts in a pose.
    pub fn bounds(&self, pose: &BoneMatrices) -> Option<Bounds> {
        self.parts.iter().filter_map(|part| part.bounds(pose)).reduce(Bounds::union)
    }

    /// A rigid model of it in a pose. It fails if the pose is not finite.
    pub fn posed(&self, pose: &SkeletonPose) -> Result<Model, Error> {
        let matrices = BoneMatrices::of(pose);
        let posed = |own: &RigPart| Ok(Part { geometry: Arc::new(own.posed(&matrices)?), ..own.part.clone() });
        self.parts.iter().map(posed).collect::<Result<_, _>>().map(Model::new)
    }
}
