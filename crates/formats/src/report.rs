//! What was read, what was assumed, and what looks wrong.

use std::fmt;

use crate::{Encoding, Format, RawType};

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
    /// Whether the heights are above sea level, rather than fractions of a range.
    pub has_elevations: bool,
    /// What the file did not say.
    pub assumptions: Vec<Assumption>,
    /// Likely mistakes.
    pub warnings: Vec<Warning>,
}

/// From a stored value to metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scaling {
    /// Metres for each step of the value.
    pub scale: f64,
    /// Metres at a value of 0.
    pub offset: f64,
}

impl Scaling {
    /// The height that `value` stands for.
    #[inline]
    pub fn metres(self, value: f32) -> f32 {
        (f64::from(value) * self.scale + self.offset) as f32
    }
}

impl Default for Scaling {
    /// Values are metres.
    fn default() -> Self {
        Self { scale: 1.0, offset: 0.0 }
    }
}

/// Something that neither the file nor the options said. It displays with the option that says it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Assumption {
    CellSize,
    HeightRange([f64; 2]),
    HeightsInMetres,
    MapInMetres,
    RawLayout { side: u32, kind: RawType },
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CellSize => write!(f, "samples are 1 m apart (--cell-size)"),
            Self::HeightRange([low, high]) => {
                write!(f, "0 and 1 in the file are {low} m and {high} m (--height-range)")
            }
            Self::HeightsInMetres => write!(f, "heights are in metres (--height-unit)"),
            Self::MapInMetres => write!(f, "map positions are in metres (--map-unit)"),
            Self::RawLayout { side, kind } => {
                write!(f, "{side} x {side} samples of {} (--raw-size, --raw-type)", name(kind))
            }
        }
    }
}

/// A likely mistake. It displays with the option that mends it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Warning {
    ByteOrder(RawType),
    Steps { metres: f64 },
    Color(Option<Encoding>),
    Degrees,
    UnknownLatitude,
    RangeIgnored,
    FeetOnMap,
    UndeclaredVoid(f32),
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ByteOrder(kind) => {
                write!(f, "the heights look like noise in this byte order: try --raw-type {}", name(kind))
            }
            Self::Steps { metres } => write!(
                f,
                "8-bit heights rise in steps of {metres:.2} m, which show as terraces: export 16 bits, or soften them \
                 with --resolution 0.5 --refine 4"
            ),
            Self::Color(Some(Encoding::Terrarium)) => {
                write!(f, "this looks like Terrarium, but was read as grey: try --encoding terrarium")
            }
            Self::Color(Some(_)) => {
                write!(f, "this looks like Terrain-RGB, but was read as grey: try --encoding terrain-rgb")
            }
            Self::Color(None) => {
                write!(f, "this image has colour, and its blue channel was read: choose with --encoding")
            }
            Self::Degrees => write!(
                f,
                "the file does not name its map unit, and its positions look like degrees, so they were taken as such: \
                 say which with --map-unit degrees or --map-unit m"
            ),
            Self::UnknownLatitude => write!(
                f,
                "the name does not give the tile's place, so its cells were sized for the equator: name it like \
                 N46W122.hgt, or give --cell-size"
            ),
            Self::RangeIgnored => write!(f, "the file holds elevations, so --height-range has no effect: leave it out"),
            Self::FeetOnMap => write!(
                f,
                "the map is in feet, but heights were taken as metres: if it is too steep, try --height-unit us-ft"
            ),
            Self::UndeclaredVoid(value) => {
                write!(f, "samples of {value} were taken as voids, though the file does not say so: see --voids")
            }
        }
    }
}

fn name(kind: &RawType) -> String {
    format!("{kind:?}").to_lowercase()
}
