//! The `tiff` crate's decoder, with our limits and our errors.

use std::io::BufReader;

use ::tiff::TiffError;
use ::tiff::decoder::Limits;
use ::tiff::tags::Tag;

use crate::file::source::Cursor;
use crate::{Error, Format, Source};

pub(super) type Decoder<'a> = ::tiff::decoder::Decoder<BufReader<Cursor<'a>>>;

pub(super) const REWRITE: &str = "convert it with `gdal_translate -co COMPRESS=DEFLATE -co TILED=YES IN OUT.tif`";

/// Images that are looked through in one file.
pub(super) const MAX_IMAGES: usize = 32;

/// Bytes in one strip or tile, decoded.
pub(super) const MAX_CHUNK: usize = 1 << 30;

pub(super) fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(what) => {
            Error::Unsupported { what: format!("this TIFF ({what})"), remedy: REWRITE }
        }
        TiffError::LimitsExceeded => {
            Error::Unsupported { what: "a TIFF with a strip, tile or tag this large".into(), remedy: REWRITE }
        }
        _ => Error::damaged(Format::Tiff, error),
    }
}

/// At the full-size image, which need not come before its overviews.
pub(super) fn open<'a>(source: &'a Source) -> Result<Decoder<'a>, Error> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_CHUNK, MAX_CHUNK);
    let mut decoder = Decoder::new(source.reader()).map_err(failed)?;
    for _ in 0..MAX_IMAGES {
        let is_reduced = decoder
            .find_tag_unsigned::<u32>(Tag::NewSubfileType)
            .map_err(failed)?
            .is_some_and(|kind| kind & 0b101 != 0);
        if !(is_reduced && decoder.more_images()) {
            break;
        }
        decoder.next_image().map_err(failed)?;
    }
    Ok(decoder.with_limits(limits))
}
