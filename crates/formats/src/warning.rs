//! What was assumed in reading a heightmap, and what looks wrong.

use std::fmt;

use crate::{Encoding, RawType};

/// Something that neither the file nor the options said. It displays with the option that says it, if there is one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Assumption {
    CellSize,
    HeightRange([f64; 2]),
    HeightsInMetres,
    MapInMetres,
    RawLayout { side: u32, kind: RawType },
    FilesLeftOut(usize),
    TileOverlap(u32),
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
            Self::FilesLeftOut(count) => {
                write!(f, "{count} of the folder's files hold something other than its heights")
            }
            Self::TileOverlap(0) => write!(f, "neighbouring tiles share no samples"),
            Self::TileOverlap(count) => write!(f, "each tile repeats {count} of its neighbour's columns or rows"),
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
    UnknownSystem(u16),
    UnknownVerticalSystem(u16),
    UnknownHeightUnit,
    UnreadableSystem,
    UnreadableAuxXml,
    UnstatedSign,
    Transparent,
    MixedHeightUnits,
    TilesDisagree { metres: f64 },
    Seams,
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
            Self::UnknownSystem(code) => write!(
                f,
                "the unit of the map's system, EPSG:{code}, is not known, and was taken as the metre: say which with \
                 --map-unit"
            ),
            Self::UnknownVerticalSystem(code) => write!(
                f,
                "the vertical system EPSG:{code} is not known, so heights were taken as metres upwards: say which \
                 unit with --height-unit"
            ),
            Self::UnknownHeightUnit => write!(
                f,
                "the file's unit of height is not known, and was taken as the metre: say which with --height-unit"
            ),
            Self::UnreadableSystem => write!(
                f,
                "the coordinate system, in its .prj or another sidecar, cannot be understood, and was ignored: export \
                 it again, or give --map-unit and --height-unit"
            ),
            Self::UnreadableAuxXml => write!(
                f,
                "its .aux.xml file is damaged, so any position, scale or unit in that was ignored: export it again, \
                 or delete it"
            ),
            Self::UnstatedSign => write!(
                f,
                "its .hdr file does not say whether samples are signed, and some would then be negative: add \
                 `PIXELTYPE SIGNEDINT` or `PIXELTYPE UNSIGNEDINT` to it"
            ),
            Self::Transparent => write!(
                f,
                "this image has transparent pixels, and their colours were read as heights: if they are voids, give \
                 --voids holes or --voids sea"
            ),
            Self::MixedHeightUnits => write!(
                f,
                "some tiles do not give their unit of height, and were taken as metres, which others are not in: say \
                 which with --height-unit"
            ),
            Self::TilesDisagree { metres } => write!(
                f,
                "where tiles overlap, their heights differ by {metres:.2} m on average, and the last by name was \
                 used: keep the tiles of one survey in the folder"
            ),
            Self::Seams => write!(
                f,
                "the tiles' edges do not meet: name them like height_x0_y0.png, and export them all with one range \
                 of height"
            ),
        }
    }
}

fn name(kind: &RawType) -> String {
    format!("{kind:?}").to_lowercase()
}
