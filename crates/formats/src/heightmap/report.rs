//! What was read, what was assumed, and what looks wrong.

use std::path::PathBuf;

use crate::{Assumption, CoordinateSystem, Format, Scaling, Warning};

/// What reading a heightmap found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The file's format.
    pub format: Format,
    /// The lowest and highest sample in metres, voids left out.
    pub height_span: [f32; 2],
    /// How the file's values became metres.
    pub scaling: Scaling,
    /// How many samples were missing.
    pub voids: u64,
    /// Whether the heights are above sea level, rather than fractions of a range or heights on another body.
    pub has_elevations: bool,
    /// The system of its map positions, if it states one.
    pub coordinate_system: Option<CoordinateSystem>,
    /// The files of a folder that were taken for something other than its heights.
    pub left_out: Vec<PathBuf>,
    /// What the file did not say.
    pub assumptions: Vec<Assumption>,
    /// Likely mistakes.
    pub warnings: Vec<Warning>,
}
