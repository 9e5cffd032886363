//! The kinds of map file.

use std::fmt;

/// A kind of map file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each displays as its usual name")]
pub enum Format {
    OsmPbf,
    OsmXml,
    GeoJson,
    Gpx,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OsmPbf => "OpenStreetMap PBF",
            Self::OsmXml => "OpenStreetMap XML",
            Self::GeoJson => "GeoJSON",
            Self::Gpx => "GPX",
        })
    }
}
