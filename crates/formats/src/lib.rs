//! Other people's files, in and out: heightmaps, elevation surveys, tables and glTF models. Knows no GL or physics.
//!
//! ```
//! use upland_formats::{Heightmap, Options};
//!
//! let grid = b"ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 10\n5 7\n5 7\n";
//! let ground = Heightmap::from_bytes(grid, "survey.asc", &Options::default())?.to_heightfield()?;
//! assert_eq!(ground.height_at(5.0, 5.0), Some(6.0));
//! # Ok::<(), upland_formats::Error>(())
//! ```
//!
//! Content decides the format wherever a file has a header. Each family is a cargo feature, all on by default:
//!
//! | Feature | Reads |
//! |---|---|
//! | `images` | PNG, JPEG, BMP, TGA, PGM, WebP |
//! | `tiff` | TIFF and GeoTIFF |
//! | `exr` | OpenEXR |
//! | `hgt` | SRTM tiles, also zipped |
//! | `text` | ESRI ASCII, XYZ and CSV grids |
//! | `models` | glTF and GLB, and textures; writes meshes |
//!
//! RAW, BIL and FLT files, sidecars and [tables](TableReader) need no feature. Only `models` depends on `upland-model`.

// Each folder uses only those before it: `file`, `text`, `geo`, `grid`, `sidecars`, `readers`, `mosaic`, `heightmap`.

#![cfg_attr(
    not(all(feature = "images", feature = "tiff", feature = "exr", feature = "hgt", feature = "text")),
    allow(dead_code, reason = "readers share helpers, and any reader may be left out")
)]

mod detect;
mod error;
mod file;
mod geo;
#[cfg(feature = "models")]
mod gltf;
mod grid;
mod heightmap;
#[cfg(feature = "images")]
mod images;
#[cfg(feature = "models")]
mod mesh_export;
mod mosaic;
mod options;
mod readers;
mod sidecars;
#[cfg(feature = "models")]
mod srgb;
mod text;
#[cfg(feature = "models")]
mod texture;
mod warning;

pub use detect::Format;
pub use error::Error;
pub use file::atomic::{check_writable, write_atomically};
pub use file::source::{Source, read_file};
pub use geo::georeference::Georeference;
pub use geo::metadata::Scaling;
pub use geo::projector::Projector;
pub use geo::system::CoordinateSystem;
#[cfg(feature = "models")]
pub use gltf::{ModelFile, open_model, read_model};
pub use heightmap::Heightmap;
pub use heightmap::export::{HeightFormat, write_heights, write_heights_of_place};
pub use heightmap::report::Report;
#[cfg(feature = "models")]
pub use mesh_export::{write_credited_glb, write_glb, write_obj, write_rigged_glb};
pub use options::{Encoding, HeightUnit, MapUnit, Options, RawType, Voids};
pub use text::fields::decode_text;
pub use text::table::{Column, TableReader, read_table};
#[cfg(feature = "models")]
pub use texture::{read_draped, read_texture, write_png};
pub use warning::{Assumption, Warning};
