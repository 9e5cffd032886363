//! The kinds of file, and the signs by which they are known.

use std::fmt;
use std::path::Path;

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
    Bands,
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
            Self::Bands => "BIL, BIP, BSQ or FLT grid",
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
