//! What tyres roll on.

use serde::{Deserialize, Serialize};
use upland_heightfield::Error;

/// What is under a wheel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum GroundMaterial {
    #[default]
    Asphalt,
    /// Also props, boulders and whatever else is solid.
    Rock,
    Gravel,
    Dirt,
    Grass,
    Sand,
    Snow,
    /// Any ground under water.
    Water,
}

impl GroundMaterial {
    /// The share of a tyre's [friction](crate::WheelSettings::friction) that it has here.
    pub fn grip(self) -> f64 {
        match self {
            Self::Asphalt => 1.0,
            Self::Rock => 0.9,
            Self::Gravel => 0.72,
            Self::Dirt => 0.68,
            Self::Grass => 0.58,
            Self::Sand => 0.55,
            Self::Water => 0.45,
            Self::Snow => 0.33,
        }
    }

    /// The force that holds back a rolling wheel, as a share of its load.
    pub fn rolling_resistance(self) -> f64 {
        match self {
            Self::Asphalt => 0.013,
            Self::Rock => 0.02,
            Self::Gravel => 0.025,
            Self::Dirt => 0.035,
            Self::Snow => 0.05,
            Self::Grass => 0.07,
            Self::Water => 0.08,
            Self::Sand => 0.15,
        }
    }
}

/// Tells what the ground is made of. Each wheel asks about once a metre.
pub trait GroundMaterials: Send + Sync {
    /// The paving of a road at `(x, z)`, on the ground or on a bridge.
    fn road_at(&self, _x: f64, _z: f64) -> Option<GroundMaterial> {
        None
    }

    /// The ground at `(x, z)`, where there is no road.
    fn ground_at(&self, x: f64, z: f64) -> Result<GroundMaterial, Error>;
}

/// The same everywhere.
impl GroundMaterials for GroundMaterial {
    fn ground_at(&self, _x: f64, _z: f64) -> Result<GroundMaterial, Error> {
        Ok(*self)
    }
}
