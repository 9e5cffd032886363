//! Heights in ordinary images. PNG is read row by row; the others are decoded whole.

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::channels::Channels;
use crate::decode::{Decoded, Meaning, require_room};
use crate::grid::raster::Raster;
use crate::{Error, Format, Options, RawType, Source};

/// Bytes of pixels in an image that is decoded whole.
const MAX_DECODED: u64 = 1 << 30;

/// Deflate's best, in bits of pixels for each stored byte.
const PNG_BITS_PER_BYTE: f64 = 1032.0 * 8.0;

pub(crate) fn read(source: &Source, format: Format, options: &Options) -> Result<Decoded, Error> {
    if let Some(decoded) = (format == Format::Png).then(|| read_png_rows(source, options)).transpose()?.flatten() {
        return Ok(decoded);
    }
    let image = decode(source, format)?;
    let (color, width) = (image.color(), image.width() as usize);
    let (stride, mut raster) =
        (usize::from(color.channel_count()), Raster::for_map(image.width().into(), image.height().into())?);
    let kind = match usize::from(color.bytes_per_pixel()) / stride {
        1 => RawType::U8,
        2 if cfg!(target_endian = "big") => RawType::U16Be,
        _ => RawType::U16Le,
    };
    let (mut channels, mut line) =
        (Channels::new(options.encoding, stride, color.has_color(), meaning(kind)), Vec::new());
    for (row, bytes) in (0..).zip(image.as_bytes().chunks(width * usize::from(color.bytes_per_pixel()))) {
        kind.decode(bytes, &mut line);
        channels.reduce(&mut line);
        raster.write(0, row, &line)?;
    }
    Ok(channels.finish(raster))
}

fn meaning(kind: RawType) -> Meaning {
    Meaning::Unsigned { full: if kind == RawType::U8 { 255.0 } else { 65535.0 } }
}

pub(crate) fn decode(source: &Source, format: Format) -> Result<DynamicImage, Error> {
    // With the most pixels that a byte of each can stand for.
    let (codec, most_per_byte) = match format {
        Format::Jpeg => (ImageFormat::Jpeg, 2000.0),
        Format::Bmp => (ImageFormat::Bmp, 256.0),
        Format::Tga => (ImageFormat::Tga, 64.0),
        Format::Pgm => (ImageFormat::Pnm, 8.0),
        Format::WebP => (ImageFormat::WebP, 1e6),
        _ => (ImageFormat::Png, PNG_BITS_PER_BYTE),
    };
    let failed = |error| match error {
        image::ImageError::Unsupported(what) => {
            Error::Unsupported { what: format!("this {format} ({what})"), remedy: "save it as PNG" }
        }
        _ => Error::damaged(format, error),
    };
    let decoder = ImageReader::with_format(source.reader(), codec).into_decoder().map_err(failed)?;
    let (width, height) = decoder.dimensions();
    require_room([width.into(), height.into()], source.length(), most_per_byte)?;
    if decoder.total_bytes() > MAX_DECODED {
        let what = format!("a {format} of {width} x {height} pixels, which is over 1 GiB,");
        return Err(Error::Unsupported { what, remedy: "save it as TIFF, or as PNG without interlacing" });
    }
    // JPEG decoders make up the rest of a file that was cut short.
    if format == Format::Jpeg && !has_jpeg_end(&source.read_range(0, source.length())?) {
        return Err(Error::damaged(format, "it has no end marker"));
    }
    DynamicImage::from_decoder(decoder).map_err(failed)
}

/// Whether an end marker follows the last scan. A thumbnail's comes before that.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    bytes.windows(2).rev().find(|pair| matches!(pair, [0xff, 0xd9 | 0xda])).is_some_and(|pair| pair[1] == 0xd9)
}

/// `None` if the image is interlaced, so that its rows do not come in order.
fn read_png_rows(source: &Source, options: &Options) -> Result<Option<Decoded>, Error> {
    let failed = |error| Error::damaged(Format::Png, error);
    let mut decoder = png::Decoder::new(source.reader());
    decoder.set_transformations(png::Transformations::EXPAND);
    let header = decoder.read_header_info().map_err(failed)?;
    let (size, bits) = ([header.width, header.height].map(u64::from), header.bits_per_pixel());
    require_room(size, source.length(), PNG_BITS_PER_BYTE / bits as f64)?;
    if header.interlaced {
        return Ok(None);
    }
    let (mut raster, mut reader) = (Raster::for_map(size[0], size[1])?, decoder.read_info().map_err(failed)?);
    let (color, depth) = reader.output_color_type();
    let kind = if depth == png::BitDepth::Sixteen { RawType::U16Be } else { RawType::U8 };
    let (mut channels, mut line) = (Channels::new(options.encoding, color.samples(), true, meaning(kind)), Vec::new());
    for row in 0..size[1] as u32 {
        let bytes =
            reader.next_row().map_err(failed)?.ok_or_else(|| Error::damaged(Format::Png, "rows are missing"))?;
        kind.decode(bytes.data(), &mut line);
        channels.reduce(&mut line);
        raster.write(0, row, &line)?;
    }
    // The last checksum comes after the last row.
    reader.next_row().map_err(failed)?;
    Ok(Some(channels.finish(raster)))
}
