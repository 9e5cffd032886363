//! GeoTIFF's tags, and GDAL's.

use ::tiff::tags::Tag;

use super::decoder::{Decoder, failed};
use super::keys::Keys;
use crate::Error;
use crate::geo::metadata::{Metadata, Placing, Scaling};

const GDAL_METADATA: Tag = Tag::Unknown(42112);

fn text(decoder: &mut Decoder, tag: Tag) -> Result<String, Error> {
    Ok(decoder.find_tag(tag).map_err(failed)?.and_then(|value| value.into_string().ok()).unwrap_or_default())
}

fn numbers(decoder: &mut Decoder, tag: Tag) -> Result<Vec<f64>, Error> {
    Ok(decoder.find_tag(tag).map_err(failed)?.and_then(|value| value.into_f64_vec().ok()).unwrap_or_default())
}

pub(super) fn nodata(decoder: &mut Decoder) -> Result<Option<f64>, Error> {
    Ok(text(decoder, Tag::GdalNodata)?.trim_matches(['\0', ' ']).replace(',', ".").parse().ok())
}

/// Which of the `values` that are decoded for each pixel is alpha.
pub(super) fn alpha(decoder: &mut Decoder, values: usize) -> Result<Option<usize>, Error> {
    // The extra values come last, and those of kinds 1 and 2 are alpha.
    let samples: usize = decoder.find_tag_unsigned(Tag::SamplesPerPixel).map_err(failed)?.unwrap_or(1);
    let extras: Vec<u16> = decoder.find_tag_unsigned_vec(Tag::ExtraSamples).map_err(failed)?.unwrap_or_default();
    let alpha =
        extras.iter().position(|kind| matches!(kind, 1 | 2)).map(|at| samples.saturating_sub(extras.len()) + at);
    Ok(alpha.filter(|at| (1..values).contains(at)))
}

pub(super) fn metadata(decoder: &mut Decoder) -> Result<Metadata, Error> {
    let keys = Keys {
        directory: decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag).map_err(failed)?.unwrap_or_default(),
        numbers: numbers(decoder, Tag::GeoDoubleParamsTag)?,
        texts: text(decoder, Tag::GeoAsciiParamsTag)?,
    };
    let pixel_scale = numbers(decoder, Tag::ModelPixelScaleTag)?;
    let tie_point = numbers(decoder, Tag::ModelTiepointTag)?;
    let matrix = numbers(decoder, Tag::ModelTransformationTag)?;
    let items = text(decoder, GDAL_METADATA)?;

    let first = [keys.first_corner(); 2];
    let placing = match (&pixel_scale[..], &tie_point[..], &matrix[..]) {
        (&[x, y, ..], &[column, row, _, east, north, ..], _) => {
            Placing::north_up([east - column * x, north + row * y], first, [x, y])
        }
        (_, _, &[across_x, down_x, _, east, across_y, down_y, _, north, ..]) => {
            Placing::new([east, north], first, [across_x, across_y], [down_x, down_y])
        }
        (&[x, y, ..], _, _) => Placing::north_up([0.0; 2], first, [x, y]),
        _ => None,
    };
    // Beside a vertical system, the third axis of the scale and the tie point is that of the values. Without
    // one, writers leave anything there.
    let third_axis = match (&pixel_scale[..], &tie_point[..]) {
        (&[_, _, scale, ..], &[_, _, value, _, _, height, ..]) if keys.has_vertical_system() => {
            let scale = if scale == 0.0 { 1.0 } else { scale };
            Scaling::stated(Some(scale), Some(height - value * scale))
        }
        _ => None,
    };
    let number = |role| item(&items, role).and_then(|text| text.parse().ok());
    Ok(Metadata {
        placing,
        scaling: Scaling::stated(number("scale"), number("offset")).or(third_axis),
        unit_name: item(&items, "unittype").filter(|name| !name.is_empty()).map(|name| name.replace("&apos;", "'")),
        ..keys.metadata()
    })
}

/// The first band's item with this role, in GDAL's XML.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let items = metadata.split("<Item").filter_map(|item| item.split_once('>'));
    let mut matching = items.filter(|(attributes, _)| {
        attributes.contains(&format!("role=\"{role}\"")) && attributes.contains("sample=\"0\"")
    });
    matching.next().and_then(|(_, rest)| rest.split('<').next()).map(str::trim)
}
