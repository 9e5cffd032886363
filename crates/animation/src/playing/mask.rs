//! Which bones a layer moves.

use upland_model::{BoneId, Error, Skeleton};

/// How much a layer moves each bone, from 0 to 1. The default moves none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoneMask {
    weights: Vec<f32>,
}

impl BoneMask {
    /// The bone of a name and all under it, such as a spine with its arms and head. The error lists the bones.
    pub fn branch(skeleton: &Skeleton, name: &str) -> Result<Self, Error> {
        Self::default().with_branch(skeleton, name, 1.0)
    }

    /// With another weight for such a branch.
    pub fn with_branch(mut self, skeleton: &Skeleton, name: &str, weight: f32) -> Result<Self, Error> {
        let top = skeleton.find(name)?;
        self.weights.resize(skeleton.bones().len(), 0.0);
        for bone in skeleton.ids().filter(|&bone| skeleton.is_under(bone, top)) {
            self.weights[bone.index()] = if weight > 0.0 { weight.min(1.0) } else { 0.0 };
        }
        Ok(self)
    }

    /// A bone's.
    pub fn weight(&self, bone: BoneId) -> f32 {
        self.weights.get(bone.index()).copied().unwrap_or(0.0)
    }
}
