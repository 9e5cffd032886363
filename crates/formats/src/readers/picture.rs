//! Heights in ordinary images. PNG is read row by row; the others are decoded whole.

use image::ImageDecoder;

use super::channels::{Channels, Pixel};
use crate::error::require_room;
use crate::geo::metadata::Metadata;
use crate::grid::decoded::{Decoded, Header, Meaning};
use crate::grid::raster::Raster;
use crate::images::{PNG_BITS_PER_BYTE, decode, decoder};
use crate::{Error, Format, Options, RawType, Source};

pub(super) fn header(source: &Source, format: Format) -> Result<Header, Error> {
    Ok(Header { size: decoder(source, format)?.dimensions().into(), metadata: Metadata::default() })
}

pub(super) fn read(source: &Source, format: Format, options: &Options, is_placed: bool) -> Result<Decoded, Error> {
    if let Some(decoded) =
        (format == Format::Png).then(|| read_png_rows(source, options, is_placed)).transpose()?.flatten()
    {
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
    let mut channels = Channels::new(pixel(stride), meaning(kind), options, is_placed);
    let mut line = Vec::new();
    for (row, bytes) in (0..).zip(image.as_bytes().chunks(width * usize::from(color.bytes_per_pixel()))) {
        kind.decode(bytes, &mut line);
        channels.reduce(&mut line);
        raster.write(0, row, &line)?;
    }
    Ok(channels.finish(raster))
}

/// Grey or colour, and then perhaps alpha.
fn pixel(values: usize) -> Pixel {
    Pixel { values, is_colour: values >= 3, alpha: values.is_multiple_of(2).then_some(values - 1), nodata: None }
}

fn meaning(kind: RawType) -> Meaning {
    Meaning::Unsigned { full: if kind == RawType::U8 { 255.0 } else { 65535.0 } }
}

/// `None` if the image is interlaced, so that its rows do not come in order.
fn read_png_rows(source: &Source, options: &Options, is_placed: bool) -> Result<Option<Decoded>, Error> {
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
    let mut channels = Channels::new(pixel(color.samples()), meaning(kind), options, is_placed);
    let mut line = Vec::new();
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
