//! What a heightmap does not say for itself.

use serde::{Deserialize, Serialize};

use crate::Error;

/// How to read a heightmap. The default takes everything from the file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// Metres between samples along `[x, z]`, in place of what the file says or 1.
    pub cell_size: Option<[f64; 2]>,
    /// The heights of 0 and 1, in a file that holds fractions.
    pub height_range: Option<[f64; 2]>,
    /// How a colour image holds height. Without it, the blue channel is read.
    pub encoding: Option<Encoding>,
    /// Columns and rows of a file with no header.
    pub raw_size: Option<[u32; 2]>,
    /// The samples of a file with no header.
    pub raw_type: Option<RawType>,
    /// Whether the last row is north, as Unity writes it.
    pub flip_rows: bool,
    /// The unit of elevations, in place of what the file says.
    pub height_unit: Option<HeightUnit>,
    /// The unit of map positions, in place of what the file says.
    pub map_unit: Option<MapUnit>,
    /// What becomes of missing samples. Without it, they are filled.
    pub voids: Option<Voids>,
    /// The coordinate system, in place of what the file says: `EPSG:25831`, a PROJ string or well-known text.
    pub crs: Option<String>,
    /// The `[longitude, latitude]` of its middle, in place of any position that the file has.
    pub centre: Option<[f64; 2]>,
}

impl Options {
    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.height_range {
            Some([low, high]) if !(low <= high && low.abs().max(high.abs()) <= 1e6) => Err(Error::Setting {
                name: "the height range",
                expected: "the lowest height and then the highest, within 1,000,000 m of zero",
                value: format!("{low},{high}"),
            }),
            _ => Ok(()),
        }
    }
}

/// How a colour image holds height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Encoding {
    /// As brightness.
    #[serde(alias = "gray")]
    Grey,
    /// In the red channel.
    Red,
    /// In the green channel.
    Green,
    /// In the blue channel.
    Blue,
    /// Mapbox's 24 bits: tenths of a metre above −10,000.
    TerrainRgb,
    /// Mapzen's 24 bits: 256ths of a metre above −32,768.
    Terrarium,
}

/// The samples of a headerless file: unsigned, signed or float; their bits; little- or big-endian.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the type describes the names")]
pub enum RawType {
    U8,
    U16Le,
    U16Be,
    I16Le,
    I16Be,
    F32Le,
    F32Be,
}

/// The unit of elevations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum HeightUnit {
    /// Metres.
    #[serde(rename = "m")]
    Metres,
    /// 0.3048 m.
    #[serde(rename = "ft")]
    Feet,
    /// 1200/3937 m.
    #[serde(rename = "us-ft")]
    UsFeet,
}

impl HeightUnit {
    pub(crate) const fn metres(self) -> f64 {
        match self {
            Self::Metres => 1.0,
            Self::Feet => 0.3048,
            Self::UsFeet => 1200.0 / 3937.0,
        }
    }
}

/// The unit of map positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum MapUnit {
    /// Metres.
    #[serde(rename = "m")]
    Metres,
    /// 0.3048 m.
    #[serde(rename = "ft")]
    Feet,
    /// 1200/3937 m.
    #[serde(rename = "us-ft")]
    UsFeet,
    /// Longitude and latitude.
    #[serde(rename = "degrees")]
    Degrees,
}

/// What becomes of missing samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Voids {
    /// They are filled smoothly from the ground round them.
    #[default]
    Fill,
    /// They lie at 0 m.
    Sea,
    /// The cells that touch them are holes.
    Holes,
}
