//! What every reader gives.

use super::raster::Raster;
use crate::geo::metadata::Metadata;
use crate::{Assumption, Warning};

/// What a reader's values stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    /// Fractions of `full` scale.
    Unsigned { full: f64 },
    /// Elevations, unless a height range is given for them.
    Signed { full: f64 },
    /// Fractions if they lie in about 0 to 1, else elevations.
    Float,
    /// Elevations, with the scaling and unit of the metadata.
    Elevation,
    /// Metres that were unpacked from colours, and to which no scaling or unit applies.
    Unpacked,
}

/// A file's samples, and all that it says of them.
pub(crate) struct Decoded {
    pub(crate) raster: Raster,
    pub(crate) meaning: Meaning,
    /// Whether the values came from a picture's colours.
    pub(crate) is_colour: bool,
    pub(crate) metadata: Metadata,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) warnings: Vec<Warning>,
}

impl Decoded {
    pub(crate) fn new(raster: Raster, meaning: Meaning) -> Self {
        Self {
            raster,
            meaning,
            is_colour: false,
            metadata: Metadata::default(),
            assumptions: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

/// What a file says before its samples.
pub(crate) struct Header {
    /// Columns and rows.
    pub(crate) size: [u32; 2],
    pub(crate) metadata: Metadata,
}
