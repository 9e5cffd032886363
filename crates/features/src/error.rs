//! What can go wrong, and what is probably a mistake.

use crate::FeatureId;
use crate::check::{MAX_FEATURES, MAX_POINTS, MAX_TOTAL_LENGTH};
use crate::water::MAX_BASIN_SAMPLES;

/// An operation that cannot be made.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("{fault}")]
    Feature { id: FeatureId, fault: Fault },
    #[error("there is no feature {0}: it may have been removed")]
    NoSuchFeature(FeatureId),
    #[error("there is a feature {0} already: replace it, or add this one under a new id")]
    IdTaken(FeatureId),
    #[error("a world takes up to {MAX_FEATURES} features: split it into several")]
    TooMany,
    #[error("a world takes up to {} km of roads, rivers and rows: split it into several", MAX_TOTAL_LENGTH / 1000)]
    TooLong,
    #[error(transparent)]
    Setting(#[from] Fault),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

/// What is wrong with one feature. Each message has the cause and the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Fault {
    #[error("{key} must be {expected}, but is {value}")]
    OutOfRange { key: &'static str, expected: &'static str, value: String },
    #[error("{key} needs at least {least} different points, but has {found}: add more, each as [x, z]")]
    TooFewPoints { key: &'static str, least: usize, found: usize },
    #[error("{key} has {found} points, and the most is {MAX_POINTS}: simplify it, or split it into several")]
    TooManyPoints { key: &'static str, found: usize },
    #[error("the outline crosses itself near [{:.1}, {:.1}]: list its points in order, once round", at[0], at[1])]
    Crossed { key: &'static str, at: [f64; 2] },
    #[error("the outline encloses nothing: move its points out of one line")]
    NoArea { key: &'static str },
    #[error("too many roads or rivers lie over each other near [{:.0}, {:.0}]: remove the copies", at[0], at[1])]
    Crowded { at: [f64; 2] },
    #[error("a lake needs a position, to fill the basin round it, or else an outline: give just one of them")]
    LakePlace,
    #[error("the lake's position is off the map or over a hole: move it into a hollow")]
    LakeOffMap,
    #[error(
        "the ground at the lake's position is at {ground:.2} m, which is not under its level: raise the level, or move it"
    )]
    LakeDry { ground: f64 },
    #[error(
        "the lake would spill off the map at [{:.0}, {:.0}]: keep its level under {rim:.2} m, or give it an outline instead",
        at[0], at[1]
    )]
    LakeSpills { at: [f64; 2], rim: f64 },
    #[error("the lake is not in a hollow, and would run off the map at [{:.0}, {:.0}]: move it, or give it an outline instead", at[0], at[1])]
    LakeOnSlope { at: [f64; 2] },
    #[error("the lake would cover over {MAX_BASIN_SAMPLES} samples: lower its level, or give it an outline instead")]
    LakeTooLarge,
}

impl Fault {
    /// The key that is at fault.
    pub fn key(&self) -> &'static str {
        match self {
            Self::OutOfRange { key, .. }
            | Self::TooFewPoints { key, .. }
            | Self::TooManyPoints { key, .. }
            | Self::Crossed { key, .. }
            | Self::NoArea { key } => key,
            Self::Crowded { .. } => "points",
            Self::LakePlace | Self::LakeOffMap | Self::LakeOnSlope { .. } => "position",
            Self::LakeDry { .. } | Self::LakeSpills { .. } | Self::LakeTooLarge => "level",
        }
    }

    pub(crate) fn of(self, id: FeatureId) -> Error {
        Error::Feature { id, fault: self }
    }
}

/// A feature that was built, but is unlikely to be what was meant.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Warning {
    /// Which.
    pub id: FeatureId,
    /// Why.
    pub concern: Concern,
}

/// What is odd about a feature. Each message has the cause and the remedy.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Concern {
    #[error("it lies off the map: keep x within 0 to {:.0} and z within 0 to {:.0}", extent[0], extent[1])]
    OffMap { extent: [f64; 2] },
    #[error(
        "the road needs a cutting {depth:.0} m deep at [{:.0}, {:.0}]: lead it round the hill, or raise max_slope",
        at[0], at[1]
    )]
    DeepCutting { at: [f64; 2], depth: f64 },
    #[error(
        "the road needs an embankment {height:.0} m high at [{:.0}, {:.0}]: lead it round, raise max_slope, or make that part a bridge",
        at[0], at[1]
    )]
    HighEmbankment { at: [f64; 2], height: f64 },
    #[error(
        "the river needs a gorge {depth:.0} m deep at [{:.0}, {:.0}]: list its points from source to mouth, along the valley",
        at[0], at[1]
    )]
    DeepGorge { at: [f64; 2], depth: f64 },
    #[error("cells of {cell:.1} m are too coarse for its width of {width} m: raise refine, under [terrain]")]
    CoarseCells { cell: f64, width: f64 },
}
