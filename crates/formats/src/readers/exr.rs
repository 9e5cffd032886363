//! Heights in OpenEXR images.

use ::exr::meta::MetaData;
use ::exr::prelude::{ReadChannels, ReadLayers};

use super::channels::{Channels, Pixel};
use crate::error::require_room;
use crate::grid::decoded::{Decoded, Meaning};
use crate::grid::raster::Raster;
use crate::{Error, Format, Options, Source};

/// Values in all channels: 1 GiB of floats.
const MAX_VALUES: u64 = 1 << 28;

pub(super) fn read(source: &Source, options: &Options) -> Result<Decoded, Error> {
    let failed = |error| match error {
        ::exr::error::Error::NotSupported(what) => {
            Error::Unsupported { what: format!("this EXR image ({what})"), remedy: "save it with ZIP compression" }
        }
        _ => Error::damaged(Format::Exr, error),
    };
    for header in &MetaData::read_from_buffered(source.reader(), false).map_err(failed)?.headers {
        let (size, channels) =
            ([header.layer_size.0 as u64, header.layer_size.1 as u64], header.channels.list.len().max(1) as u64);
        require_room(size, source.length(), 20_000.0 / channels as f64)?;
        if size[0] * size[1] * channels > MAX_VALUES {
            return Err(Error::Unsupported {
                what: "an EXR image of over 1 GiB".into(),
                remedy: "save it as TIFF or RAW",
            });
        }
    }
    let reader = ::exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().first_valid_layer();
    let layer = reader.all_attributes().pedantic().from_buffered(source.reader()).map_err(failed)?.layer_data;
    let all = &layer.channel_data.list;
    let named = |name: &str| {
        all.iter().find(|channel| {
            channel.name.to_string().rsplit('.').next().is_some_and(|own| own.eq_ignore_ascii_case(name))
        })
    };
    let chosen = match [named("R"), named("G"), named("B")] {
        [Some(red), Some(green), Some(blue)] => vec![red, green, blue],
        _ => ["Y", "R", "Z"]
            .into_iter()
            .find_map(named)
            .or(all.iter().find(|channel| !channel.name.eq("A")))
            .or(all.first())
            .into_iter()
            .collect(),
    };
    let (width, height) = (layer.size.0, layer.size.1);
    let mut raster = Raster::for_map(width as u64, height as u64)?;
    if chosen.is_empty() || chosen.iter().any(|channel| channel.sample_data.len() != width * height) {
        return Err(Error::Unsupported {
            what: "an EXR image with subsampled channels".into(),
            remedy: "save it as RGB or grey",
        });
    }
    // Some programs write height to red, and leave green and blue empty.
    let is_empty = |at: usize| chosen[at].sample_data.values_as_f32().all(|value| value == 0.0);
    let chosen = if chosen.len() == 3 && options.encoding.is_none() && is_empty(2) && is_empty(1) {
        &chosen[..1]
    } else {
        &chosen[..]
    };
    let pixel = Pixel { values: chosen.len(), is_colour: chosen.len() == 3, alpha: None, nodata: None };
    let mut channels = Channels::new(pixel, Meaning::Float, options, false);
    let mut line = Vec::new();
    for row in 0..height {
        line.clear();
        for at in row * width..(row + 1) * width {
            line.extend(chosen.iter().map(|channel| channel.sample_data.value_by_flat_index(at).to_f32()));
        }
        channels.reduce(&mut line);
        raster.write(0, row as u32, &line)?;
    }
    Ok(channels.finish(raster))
}
