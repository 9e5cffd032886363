//! One reader for each family of heightmap, and the choice among them.
//!
//! | Module | Reads |
//! |---|---|
//! | `picture`, `exr`, `tiff` | Images, whose `channels` become one value for each pixel |
//! | `hgt` | SRTM tiles |
//! | `text_grid` | ESRI ASCII, XYZ and CSV |
//! | `raw` | Bare samples, which the options describe |
//! | `bands` | Bare samples, which a `.hdr` file describes |
//! | `input` | A file together with its sidecars, by whichever of those suits it |

mod bands;
#[cfg(any(feature = "images", feature = "tiff", feature = "exr"))]
mod channels;
#[cfg(feature = "exr")]
mod exr;
#[cfg(feature = "hgt")]
mod hgt;
pub(crate) mod input;
#[cfg(feature = "images")]
mod picture;
pub(crate) mod raw;
#[cfg(feature = "text")]
mod text_grid;
#[cfg(feature = "tiff")]
pub(crate) mod tiff;
