//! Ordinary images, decoded whole, for textures and for heights.

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::error::require_room;
use crate::{Error, Format, Source};

/// Bytes of pixels in an image that is decoded whole.
const MAX_DECODED: u64 = 1 << 30;

/// Deflate's best, in bits of pixels for each stored byte.
pub(crate) const PNG_BITS_PER_BYTE: f64 = 1032.0 * 8.0;

/// With only its header read, and that checked against the file's length.
pub(crate) fn decoder<'a>(source: &'a Source, format: Format) -> Result<impl ImageDecoder + 'a, Error> {
    // With the most pixels that a byte of each can stand for.
    let (codec, most_per_byte) = match format {
        Format::Jpeg => (ImageFormat::Jpeg, 2000.0),
        Format::Bmp => (ImageFormat::Bmp, 256.0),
        Format::Tga => (ImageFormat::Tga, 64.0),
        Format::Pgm => (ImageFormat::Pnm, 8.0),
        Format::WebP => (ImageFormat::WebP, 1e6),
        _ => (ImageFormat::Png, PNG_BITS_PER_BYTE),
    };
    let decoder =
        ImageReader::with_format(source.reader(), codec).into_decoder().map_err(|error| failed(format, error))?;
    let (width, height) = decoder.dimensions();
    require_room([width.into(), height.into()], source.length(), most_per_byte)?;
    Ok(decoder)
}

fn failed(format: Format, error: image::ImageError) -> Error {
    match error {
        image::ImageError::Unsupported(what) => {
            Error::Unsupported { what: format!("this {format} ({what})"), remedy: "save it as PNG" }
        }
        _ => Error::damaged(format, error),
    }
}

pub(crate) fn decode(source: &Source, format: Format) -> Result<DynamicImage, Error> {
    let decoder = decoder(source, format)?;
    let (width, height) = decoder.dimensions();
    if decoder.total_bytes() > MAX_DECODED {
        let what = format!("a {format} of {width} x {height} pixels, which is over 1 GiB,");
        return Err(Error::Unsupported { what, remedy: "save it as TIFF, or as PNG without interlacing" });
    }
    // JPEG decoders make up the rest of a file that was cut short.
    if format == Format::Jpeg && !has_jpeg_end(&source.read_range(0, source.length())?) {
        return Err(Error::damaged(format, "it has no end marker"));
    }
    DynamicImage::from_decoder(decoder).map_err(|error| failed(format, error))
}

/// Whether an end marker follows the last scan. A thumbnail's comes before that.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    bytes.windows(2).rev().find(|pair| matches!(pair, [0xff, 0xd9 | 0xda])).is_some_and(|pair| pair[1] == 0xd9)
}
