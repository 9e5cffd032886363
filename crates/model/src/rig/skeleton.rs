//! A model's tree of named nodes.

use std::ops::Range;

use nalgebra::{Matrix4, UnitQuaternion, Vector3};

use super::pose::{LANES, Quad};
use crate::Error;

/// Which bone of a [`Skeleton`]: its number, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BoneId(u32);

impl BoneId {
    /// The bone of this number.
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its number.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// From a bone's space to its parent's: scale, then rotation, then translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoneTransform {
    /// In the parent's units.
    pub translation: Vector3<f32>,
    /// About the bone's origin.
    pub rotation: UnitQuaternion<f32>,
    /// Along the bone's axes.
    pub scale: Vector3<f32>,
}

impl Default for BoneTransform {
    fn default() -> Self {
        Self { translation: Vector3::zeros(), rotation: UnitQuaternion::identity(), scale: Vector3::repeat(1.0) }
    }
}

impl BoneTransform {
    /// All three in one.
    pub fn to_matrix(&self) -> Matrix4<f32> {
        self.rotation.to_homogeneous().prepend_nonuniform_scaling(&self.scale).append_translation(&self.translation)
    }
}

/// A node of a model: a joint of a skin, a wheel, or just a place that has a name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bone {
    /// It may be empty, and need not be unique.
    pub name: String,
    /// `None` if it hangs from the model itself.
    pub parent: Option<BoneId>,
    /// How it stands when no clip moves it.
    pub rest: BoneTransform,
    /// The weight at rest of each morph target of the parts on it.
    pub morph_weights: Vec<f32>,
    /// The names of as many of those targets as have them.
    pub morph_names: Vec<String>,
}

impl Bone {
    /// One that rests unturned, at a point of its parent's space.
    pub fn new(name: impl Into<String>, parent: Option<BoneId>, translation: impl Into<Vector3<f32>>) -> Self {
        let rest = BoneTransform { translation: translation.into(), ..BoneTransform::default() };
        Self { name: name.into(), parent, rest, morph_weights: Vec::new(), morph_names: Vec::new() }
    }
}

/// A model's bones, depth first: each is followed by all that are under it.
#[derive(Debug)]
pub struct Skeleton {
    bones: Vec<Bone>,
    /// For each bone, one past the last of those under it.
    branch_ends: Vec<usize>,
    /// Where each bone's morph weights start in a pose, and then where the last's end.
    weight_starts: Vec<usize>,
    /// Each bone's parent's number plus one, or 0 for none, padded to whole quads.
    pub(super) parent_slots: Vec<[u32; LANES]>,
    pub(super) rest_quads: Vec<Quad>,
    pub(super) rest_weights: Vec<f32>,
}

impl Skeleton {
    /// Fails unless the bones are depth first, and finite at rest.
    pub fn new(bones: Vec<Bone>) -> Result<Self, Error> {
        let mut lineage = Vec::new();
        for (index, bone) in bones.iter().enumerate() {
            let label = || format!("bone {index} `{}`", bone.name.escape_debug());
            let BoneTransform { translation, rotation, scale } = &bone.rest;
            let mut numbers = translation.iter().chain(&rotation.coords).chain(scale).chain(&bone.morph_weights);
            if !numbers.all(|number| number.is_finite()) {
                return Err(Error::NotFinite(label()));
            }
            while lineage.last().copied() != bone.parent {
                lineage.pop().ok_or_else(|| Error::BoneOrder(label()))?;
            }
            lineage.push(BoneId::new(index));
        }
        Ok(Self::trusted(bones))
    }

    pub(super) fn single() -> Self {
        Self::trusted(vec![Bone::new("", None, [0.0; 3])])
    }

    fn trusted(bones: Vec<Bone>) -> Self {
        let quads = bones.len().div_ceil(LANES);
        let mut skeleton = Self {
            bones: Vec::new(),
            branch_ends: (1..=bones.len()).collect(),
            weight_starts: vec![0],
            parent_slots: vec![[0; LANES]; quads],
            rest_quads: vec![Quad::IDENTITY; quads],
            rest_weights: Vec::new(),
        };
        for (index, bone) in bones.iter().enumerate() {
            skeleton.parent_slots[index / LANES][index % LANES] = bone.parent.map_or(0, |parent| parent.0 + 1);
            skeleton.rest_quads[index / LANES].set(index % LANES, &bone.rest);
            skeleton.rest_weights.extend(&bone.morph_weights);
            skeleton.weight_starts.push(skeleton.rest_weights.len());
        }
        for (index, bone) in bones.iter().enumerate().rev() {
            if let Some(parent) = bone.parent {
                let ends = &mut skeleton.branch_ends;
                ends[parent.index()] = ends[parent.index()].max(ends[index]);
            }
        }
        Self { bones, ..skeleton }
    }

    /// Its bones, by number.
    pub fn bones(&self) -> &[Bone] {
        &self.bones
    }

    /// The id of each of its bones, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BoneId> + use<> {
        (0..self.bones.len()).map(BoneId::new)
    }

    /// The first bone of a name. Failing an exact match, letter case is ignored, and so is what Blender and Mixamo put
    /// before a `|` or a `:`. The error lists the bones.
    pub fn find(&self, name: &str) -> Result<BoneId, Error> {
        let names = self.bones.iter().map(|bone| bone.name.as_str());
        position_of(name, names.clone()).map(BoneId::new).ok_or_else(|| unknown("bone", name, names))
    }

    /// The bone and the number of the first morph target of a name. The error lists the targets.
    pub fn find_morph(&self, name: &str) -> Result<(BoneId, usize), Error> {
        let all = self.bones.iter().enumerate().flat_map(|(index, bone)| {
            bone.morph_names.iter().enumerate().map(move |(target, name)| (name.as_str(), (BoneId::new(index), target)))
        });
        let names = all.clone().map(|(name, _)| name);
        let found = position_of(name, names.clone()).and_then(|at| all.clone().nth(at));
        found.map(|(_, found)| found).ok_or_else(|| unknown("morph target", name, names))
    }

    /// A bone's parent, if it has one.
    pub fn parent(&self, bone: BoneId) -> Option<BoneId> {
        self.bones.get(bone.index())?.parent
    }

    /// Whether `bone` is `ancestor`, or hangs from it however far down.
    pub fn is_under(&self, bone: BoneId, ancestor: BoneId) -> bool {
        self.branch_ends.get(ancestor.index()).is_some_and(|&end| (ancestor.index()..end).contains(&bone.index()))
    }

    /// Which of a pose's morph weights are a bone's.
    pub(super) fn weight_range(&self, bone: BoneId) -> Range<usize> {
        self.weight_starts.get(bone.index()..bone.index() + 2).map_or(0..0, |starts| starts[0]..starts[1])
    }

    pub(super) fn check(&self, what: &'static str, bone: BoneId) -> Result<(), Error> {
        let count = self.bones.len();
        (bone.index() < count).then_some(()).ok_or(Error::OutOfRange { what, kind: "bone", index: bone.index(), count })
    }
}

fn unknown<'a>(what: &'static str, name: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let known = names.filter(|name| !name.is_empty()).map(|name| format!("`{}`", name.escape_debug()));
    Error::UnknownName { what, name: name.into(), known: known.collect() }
}

/// A name without its case, or its armature's prefix.
pub(super) fn plain(name: &str) -> String {
    let own = name.rsplit(['|', ':']).next().unwrap_or(name).trim().to_lowercase();
    // three.js drops the colon from Mixamo's prefix.
    own.strip_prefix("mixamorig").map_or(own.as_str(), |rest| rest.trim_start_matches('_')).into()
}

pub(super) fn position_of<'a>(name: &str, mut names: impl Iterator<Item = &'a str> + Clone) -> Option<usize> {
    let wanted = plain(name);
    let exact = names.clone().position(|own| own == name);
    exact.or_else(|| names.position(|own| plain(own) == wanted)).filter(|_| !name.is_empty())
}
