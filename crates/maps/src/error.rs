//! What can go wrong.

use crate::Format;

/// A map that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("this is not a map in a known format: give .osm.pbf, .osm, .osm.gz, GeoJSON or GPX")]
    Unrecognised,
    #[error("this program was built without the cargo feature that reads maps: give it a pack made by `upland pack`")]
    Disabled,
    #[error("{what} cannot be read as a map: {remedy}")]
    Unsupported { what: String, remedy: &'static str },
    #[error("this {format} file is damaged or cut short ({cause}): download or export it again")]
    Damaged { format: Format, cause: String },
    #[error("this {0} file has no positions in it: export it again, with its points or nodes")]
    NoPositions(Format),
    #[error(
        "its position [{}, {}] is not a longitude and a latitude: export it in WGS 84, or give its `crs` under [[maps]]",
        .0[0], .0[1]
    )]
    NotDegrees([f64; 2]),
    #[error("over {0} of its points lie on the survey: crop the world, or use a smaller extract")]
    TooLarge(usize),
    #[error("it has no polygon to crop to: export an outline as GeoJSON")]
    NoOutline,
    #[error("rule {number} {problem}")]
    Rule { number: usize, problem: String },
    #[error(transparent)]
    Format(#[from] upland_formats::Error),
    #[error(transparent)]
    Terrain(#[from] upland_heightfield::Error),
}

impl Error {
    pub(crate) fn damaged(format: Format, cause: impl ToString) -> Self {
        Self::Damaged { format, cause: cause.to_string().chars().take(200).filter(|c| !c.is_control()).collect() }
    }
}
