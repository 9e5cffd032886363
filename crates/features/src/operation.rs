//! The ways in which features change.

use serde::{Deserialize, Serialize};
use upland_heightfield::Area;

use crate::Feature;

/// Names a feature for as long as it exists, and again if its removal is undone. Later features have greater ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FeatureId(pub(crate) u64);

impl FeatureId {
    /// The first feature ever added is number 1, the next 2, and so on.
    pub fn number(self) -> u64 {
        self.0
    }
}

impl std::fmt::Display for FeatureId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{}", self.0)
    }
}

/// One change to the features. It can be serialised, and gives the same result wherever it is made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Operation {
    /// Adds a feature under a new id.
    Add(Feature),
    /// Puts a feature in the place of one that exists.
    Replace(FeatureId, Feature),
    /// Takes one away.
    Remove(FeatureId),
    /// Adds a feature under an id that it had before.
    Restore(FeatureId, Feature),
    /// Makes all of these in order, or none. It costs less than making them one by one.
    Batch(Vec<Operation>),
}

impl Operation {
    /// [`Add`](Self::Add), for any kind of feature.
    pub fn add(feature: impl Into<Feature>) -> Self {
        Self::Add(feature.into())
    }

    /// A [`Batch`](Self::Batch) that adds each of these.
    pub fn add_all(features: impl IntoIterator<Item = Feature>) -> Self {
        Self::Batch(features.into_iter().map(Self::Add).collect())
    }

    /// [`Replace`](Self::Replace), for any kind of feature.
    pub fn replace(id: FeatureId, feature: impl Into<Feature>) -> Self {
        Self::Replace(id, feature.into())
    }
}

/// What an [`Operation`] did.
#[derive(Clone, Debug)]
pub struct Change {
    pub(crate) ids: Vec<FeatureId>,
    /// Those in which the ground changed come first.
    pub(crate) areas: Vec<Area>,
    pub(crate) ground_areas: usize,
    pub(crate) undo: Operation,
}

impl Change {
    /// The feature of each of its steps, in order. This is where an added feature's id is learnt.
    pub fn ids(&self) -> &[FeatureId] {
        &self.ids
    }

    /// Nothing changed outside these, which may overlap. A prop, a lamp or a marker counts as its one point.
    /// Sounds and emitters do not count.
    pub fn areas(&self) -> &[Area] {
        &self.areas
    }

    /// Those of the [`areas`](Self::areas) in which anything changed but props, lamps and markers.
    pub fn ground_areas(&self) -> &[Area] {
        &self.areas[..self.ground_areas]
    }

    /// The operation that restores exactly what there was before. Undoing that in turn redoes this.
    pub fn into_undo(self) -> Operation {
        self.undo
    }
}
