//! Which format a file is in.

use std::fmt;
use std::path::Path;

use crate::text::fields::decode_text;
use crate::{Error, Options, Source};

/// A kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each displays as its usual name")]
pub enum Format {
    Png,
    Jpeg,
    Bmp,
    Tga,
    Pgm,
    WebP,
    Exr,
    Tiff,
    Hgt,
    ZippedHgt,
    EsriAscii,
    TextGrid,
    Raw,
    Tiles,
    Gltf,
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Png => "PNG image",
            Self::Jpeg => "JPEG image",
            Self::Bmp => "BMP image",
            Self::Tga => "TGA image",
            Self::Pgm => "PGM image",
            Self::WebP => "WebP image",
            Self::Exr => "EXR image",
            Self::Tiff => "TIFF",
            Self::Hgt => "SRTM tile",
            Self::ZippedHgt => "zipped SRTM tile",
            Self::EsriAscii => "ESRI ASCII grid",
            Self::TextGrid => "XYZ or CSV grid",
            Self::Raw => "RAW file",
            Self::Tiles => "folder of tiles",
            Self::Gltf => "glTF model",
        })
    }
}

pub(crate) fn extension(name: &Path) -> String {
    name.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Formats that begin with bytes which no heights are likely to.
pub(crate) fn by_signature(head: &[u8]) -> Option<Format> {
    Some(match head {
        [0x89, b'P', b'N', b'G', ..] => Format::Png,
        [0xff, 0xd8, 0xff, 0xc0..=0xfe, 0..=0x3f, ..] | [0xff, 0xd8, 0xff, 0xe0..=0xef, ..] => Format::Jpeg,
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Format::WebP,
        [0x76, 0x2f, 0x31, 0x01, ..] => Format::Exr,
        [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Format::Tiff,
        [b'P', b'K', 3, 4, ..] => Format::ZippedHgt,
        [b'B', b'M', _, _, _, _, _, _, _, _, _, _, _, _, 12 | 40 | 52 | 56 | 64 | 108 | 124, 0, 0, 0, ..] => {
            Format::Bmp
        }
        [b'P', b'1'..=b'7', b' ' | b'\t' | b'\r' | b'\n', b'#' | b'0'..=b'9' | b'A'..=b'Z' | b'\n' | b' ', ..] => {
            Format::Pgm
        }
        _ => return None,
    })
}

/// TGA has no signature, but few other files pass for its header.
pub(crate) fn may_be_tga(head: &[u8]) -> bool {
    matches!(
        head,
        [
            _,
            0 | 1,
            1..=3 | 9..=11,
            _,
            _,
            _,
            _,
            0 | 15 | 16 | 24 | 32,
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            _,
            8 | 15 | 16 | 24 | 32,
            0..=63,
            ..,
        ]
    )
}

/// The name counts only for files with no header.
pub(crate) fn detect(source: &Source, name: &Path, options: &Options) -> Result<Format, Error> {
    let head = source.read_range(0, source.length().min(4096))?;
    if head.is_empty() {
        return Err(Error::Empty);
    }
    if crate::raw::fits_exactly(source.length(), options) {
        return Ok(Format::Raw);
    }
    if let Some(format) = by_signature(&head) {
        return Ok(format);
    }
    let (text, extension) = (decode_text(&head).to_lowercase(), extension(name));
    let is_text = !text.chars().any(|letter| letter.is_control() && !letter.is_whitespace() && letter != '\x1a');
    let is_raw = matches!(&*extension, "raw" | "r8" | "r16" | "r32" | "f32")
        || options.raw_size.is_some()
        || options.raw_type.is_some();
    Ok(match () {
        () if is_text && ["<!doctype", "<html", "<?xml"].iter().any(|tag| text.trim_start().starts_with(tag)) => {
            return Err(Error::WebPage);
        }
        () if is_text && text.contains("ncols") && text.contains("nrows") => Format::EsriAscii,
        () if is_raw => Format::Raw,
        () if extension == "hgt" => Format::Hgt,
        () if is_text && text.contains(|letter: char| letter.is_ascii_digit()) => Format::TextGrid,
        () if [1201, 3601].iter().any(|side| side * side * 2 == source.length()) => Format::Hgt,
        () if may_be_tga(&head) => Format::Tga,
        () => return Err(unsupported(&head).unwrap_or(Error::Unrecognised)),
    })
}

fn unsupported(head: &[u8]) -> Option<Error> {
    const TRANSLATE: &str = "convert it with `gdal_translate IN OUT.tif`";
    let (what, remedy) = match head {
        [b'L', b'A', b'S', b'F', ..] => ("a LAS point cloud", "make a grid of it, as with PDAL's writers.gdal"),
        [b'L', b'e', b'r', b'c', ..] | [b'C', b'n', b't', b'Z', ..] => ("LERC", TRANSLATE),
        [0x1f, 0x8b, ..] => ("a gzip archive", "unpack it with `gunzip`"),
        [b'C', b'D', b'F', ..] | [0x89, b'H', b'D', b'F', ..] => ("NetCDF or HDF", TRANSLATE),
        [b'E', b'H', b'F', b'A', ..] => ("an Erdas Imagine file", TRANSLATE),
        [b'G', b'I', b'F', b'8', ..] => ("a GIF image", "save it as PNG"),
        _ => return None,
    };
    Some(Error::Unsupported { what: what.into(), remedy })
}
