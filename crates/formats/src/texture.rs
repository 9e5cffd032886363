//! Pictures, in and out.

use std::io::Write;

use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use upland_model::{Channels, Image};

use crate::detect::{by_signature, may_be_tga};
use crate::{Error, Format, Georeference, Source};

/// Reads a PNG, JPEG, BMP, TGA, PGM or WebP picture, at 8 bits a channel.
pub fn read_texture(bytes: &[u8]) -> Result<Image, Error> {
    let format = match by_signature(bytes) {
        Some(format @ (Format::Png | Format::Jpeg | Format::Bmp | Format::Pgm | Format::WebP)) => format,
        None if may_be_tga(bytes) => Format::Tga,
        None if bytes.is_empty() => return Err(Error::Empty),
        _ => return Err(Error::Unsupported { what: "this kind of picture".into(), remedy: "save it as PNG or JPEG" }),
    };
    let decoded = crate::images::decode(&Source::from_bytes(bytes), format)?;
    let (width, height, has_alpha) = (decoded.width(), decoded.height(), decoded.color().has_alpha());
    let image = Image::new(width, height, decoded.into_rgba8().as_chunks().0.to_vec());
    let image = image.map_err(|_| Error::Unsupported {
        what: format!("a picture of {width} x {height} pixels"),
        remedy: "keep each side within 1 to 32,768",
    })?;
    Ok(image.with_channels(if has_alpha { Channels::Rgba } else { Channels::Rgb }))
}

/// Reads a picture that is to cover a whole map. A GeoTIFF is laid on the map by its own coordinates, in any
/// projection, and is clear where it does not reach. The result is then at most 8,192 pixels a side. Any other
/// picture is read as by [`read_texture`]. `map` is the map's place, or why it has none.
///
/// # Errors
///
/// If it is damaged; or it has a position, and misses the map or the map has none.
#[cfg_attr(not(feature = "tiff"), allow(unused_variables, reason = "only TIFFs have a position"))]
pub fn read_draped(bytes: &[u8], map: Result<&Georeference, Error>) -> Result<Image, Error> {
    #[cfg(feature = "tiff")]
    if by_signature(bytes) == Some(Format::Tiff) {
        let draped = crate::readers::tiff::photo::drape(&Source::from_bytes(bytes), map)?;
        let [width, height] = draped.size;
        return Image::new(width, height, draped.pixels).map_err(|error| Error::damaged(Format::Tiff, error));
    }
    read_texture(bytes)
}

/// Writes a picture as PNG.
pub fn write_png(image: &Image, out: &mut dyn Write) -> Result<(), Error> {
    let (stride, color) =
        if image.channels() == Channels::Rgb { (3, image::ColorType::Rgb8) } else { (4, image::ColorType::Rgba8) };
    let bytes: Vec<u8> = image.pixels().iter().flat_map(|pixel| &pixel[..stride]).copied().collect();
    let encoder = PngEncoder::new_with_quality(out, CompressionType::Level(4), FilterType::Adaptive);
    Ok(encoder.write_image(&bytes, image.width(), image.height(), color.into()).map_err(std::io::Error::other)?)
}
