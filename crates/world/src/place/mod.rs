//! Where on the globe a world lies, and what maps say is there.
//!
//! | Module | Holds |
//! |---|---|
//! | `crop` | The part of a survey that is kept |
//! | `maps` | Laying a world's maps on its survey, and which features came from them |
//! | `names` | The labels and trails among its markers |
//! | `start` | Where a visitor begins |
//! | `sun` | Dates, and where the sun stands |

pub(crate) mod crop;
pub(crate) mod maps;
pub(crate) mod names;
mod start;
pub(crate) mod sun;

use upland_formats::{Error as FormatError, Georeference};

use crate::{Error, World};

/// Where a survey lies, or why that is not known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Position {
    Known(Box<Georeference>),
    Missing,
    UnknownProjection(String),
}

impl Position {
    pub(crate) fn get(&self) -> Result<&Georeference, FormatError> {
        match self {
            Self::Known(georeference) => Ok(georeference),
            Self::Missing => Err(FormatError::NoPosition),
            Self::UnknownProjection(cause) => Err(FormatError::UnknownProjection(cause.clone())),
        }
    }
}

impl From<Result<Georeference, FormatError>> for Position {
    fn from(found: Result<Georeference, FormatError>) -> Self {
        match found {
            Ok(georeference) => Self::Known(Box::new(georeference)),
            Err(FormatError::UnknownProjection(cause)) => Self::UnknownProjection(cause),
            Err(_) => Self::Missing,
        }
    }
}

impl World {
    /// Where it lies on the globe, for converting to and from longitude and latitude.
    ///
    /// # Errors
    ///
    /// If its survey has no position, or is in a system that is not known. The error has the remedy.
    pub fn georeference(&self) -> Result<&Georeference, Error> {
        Ok(self.provenance().position.get()?)
    }

    /// Those whose data it shows, each once. Show them wherever the world is shown, as the window does.
    pub fn credits(&self) -> Vec<&str> {
        let of_maps = self.map_reports().iter().filter_map(|report| report.credit.as_ref());
        let mut credits: Vec<&str> = Vec::new();
        for credit in self.settings().credits.iter().chain(of_maps) {
            if !credits.contains(&credit.as_str()) {
                credits.push(credit);
            }
        }
        credits
    }

    pub(crate) fn place_warnings(&self) -> impl Iterator<Item = String> {
        /// Metres. Coarser cells cannot hold a road.
        const COARSEST_CELL: f64 = 5.0;
        let maps = || self.settings().maps.iter().zip(self.map_reports());
        let empty = maps().filter(|(_, report)| report.taken.is_empty()).map(|(map, _)| {
            format!(
                "{} gave no features: `upland info` says why; a file with no tags needs a kind, as with --map-kind",
                map.file
            )
        });
        let unmatched = maps().filter_map(|(map, report)| {
            let first = report.not_hidden.first()?;
            Some(format!("{} has no {first:?} to hide on the survey: name an element as in \"way/123\"", map.file))
        });
        let has_maps = maps().any(|(_, report)| !report.taken.is_empty());
        let cell = self.terrain().layout().spacing(0);
        let coarse = (has_maps && cell > COARSEST_CELL && cell <= crate::world::COARSE_CELL)
            .then(|| format!("cells of {cell:.0} m are too coarse for a map's roads and streams: raise --refine"));
        let is_shifted = self.georeference().is_ok_and(|place| place.projector().lacks_datum_shift());
        let shifted = (has_maps && is_shifted).then(|| {
            "the survey's datum has no known shift from WGS 84, so maps may lie some 100 m off: give its EPSG code with \
             --crs, or convert it with `gdalwarp`"
                .into()
        });
        let start = self.start_by_lonlat().err().map(|error| error.to_string());
        empty.chain(unmatched).chain(coarse).chain(shifted).chain(start)
    }
}
