//! What every reader gives, and the choice among them.

use std::path::Path;

use crate::geo::Placing;
use crate::grid::raster::Raster;
use crate::{Assumption, Error, Format, Options, Source, Warning};

/// What a reader's values stand for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Meaning {
    /// Fractions of `full` scale.
    Unsigned { full: f64 },
    /// Elevations, unless a height range is given for them.
    Signed { full: f64 },
    /// Fractions if they lie in about 0 to 1, else elevations.
    Float,
    /// `value · scale + offset` is an elevation, in a unit of this many metres if it is known.
    Elevation { scale: f64, offset: f64, unit: Option<f64> },
}

impl Meaning {
    pub(crate) const METRES: Self = Self::Elevation { scale: 1.0, offset: 0.0, unit: Some(1.0) };
}

/// What every reader gives.
pub(crate) struct Decoded {
    pub(crate) raster: Raster,
    pub(crate) meaning: Meaning,
    pub(crate) placing: Option<Placing>,
    pub(crate) assumptions: Vec<Assumption>,
    pub(crate) warnings: Vec<Warning>,
}

impl Decoded {
    pub(crate) fn new(raster: Raster, meaning: Meaning) -> Self {
        Self { raster, meaning, placing: None, assumptions: Vec::new(), warnings: Vec::new() }
    }
}

/// Refuses a header that claims more than `bytes` could hold at `most_per_byte` samples.
pub(crate) fn require_room([columns, rows]: [u64; 2], bytes: u64, most_per_byte: f64) -> Result<(), Error> {
    if columns as f64 * rows as f64 > bytes as f64 * most_per_byte {
        Err(Error::Overclaimed { columns, rows, bytes })
    } else {
        Ok(())
    }
}

pub(crate) fn decode(source: &Source, name: &Path, format: Format, options: &Options) -> Result<Decoded, Error> {
    match format {
        #[cfg(feature = "images")]
        Format::Png | Format::Jpeg | Format::Bmp | Format::Tga | Format::Pgm | Format::WebP => {
            crate::images::read(source, format, options)
        }
        #[cfg(feature = "exr")]
        Format::Exr => crate::exr::read(source, options),
        #[cfg(feature = "tiff")]
        Format::Tiff => crate::tiff::read(source, options),
        #[cfg(feature = "hgt")]
        Format::Hgt | Format::ZippedHgt => crate::hgt::read(source, name, format),
        #[cfg(feature = "text")]
        Format::EsriAscii | Format::TextGrid => crate::text_grid::read(source, format),
        Format::Raw => crate::raw::read(source, name, options),
        _ => Err(Error::Disabled(format)),
    }
}
