//! Heights in TIFF files, read a few strips or tiles at a time.
//!
//! `decoder` opens the file, `chunks` and `lzw` decode its samples, `tags` and `keys` read what GeoTIFF and GDAL
//! say of them, and `mask` finds the voids that a second image marks. `photo` reads colours instead of heights.

mod chunks;
mod decoder;
mod keys;
mod lzw;
pub(super) mod mask;
#[cfg(feature = "models")]
pub(crate) mod photo;
mod tags;

use ::tiff::ColorType;
use ::tiff::tags::Tag;
use chunks::Chunks;
use decoder::{Decoder, failed, open};
use rayon::prelude::*;

use super::channels::{Channels, Pixel};
use crate::grid::decoded::{Decoded, Header, Meaning};
use crate::grid::raster::Raster;
use crate::{Error, Format, Options, Source};

/// Values that each thread decodes before they are all stored.
const BATCH_VALUES: usize = 1 << 20;

pub(super) fn header(source: &Source) -> Result<Header, Error> {
    let mut decoder = open(source)?;
    Ok(Header { size: decoder.dimensions().map_err(failed)?.into(), metadata: tags::metadata(&mut decoder)? })
}

pub(super) fn read(
    source: &Source,
    options: &Options,
    is_placed_by_sidecar: impl FnOnce() -> Result<bool, Error>,
) -> Result<Decoded, Error> {
    let mut decoder = open(source)?;
    let (columns, rows) = decoder.dimensions().map_err(failed)?;
    let metadata = tags::metadata(&mut decoder)?;
    let (bits, mut pixel) = pixel(&mut decoder)?;
    let mut raster = Raster::for_map(columns.into(), rows.into())?;
    let full = f64::from(bits).exp2() - 1.0;
    let stored = match decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat).map_err(failed)?.as_deref() {
        Some([2, ..]) => Meaning::Signed { full },
        Some([3, ..]) => Meaning::Float,
        _ => Meaning::Unsigned { full },
    };
    let chunks = Chunks::list(&mut decoder, source, stored, bits, pixel.values)?;
    // Of a planar image, only the first band or the colours are read, and alpha.
    let mut planes = vec![0];
    if chunks.is_planar {
        planes = (0..if pixel.is_colour { 3 } else { 1 }).chain(pixel.alpha).collect();
        pixel.values = planes.len();
        pixel.alpha = pixel.alpha.map(|_| planes.len() - 1);
    }
    let mut channels = Channels::new(pixel, stored, options, metadata.placing.is_some() || is_placed_by_sidecar()?);

    let threads = rayon::current_num_threads().min(chunks.count).min(8);
    let mut decoders = (1..threads).map(|_| open(source)).chain([Ok(decoder)]).collect::<Result<Vec<_>, _>>()?;
    let each = (BATCH_VALUES / (chunks.size[0] as usize * chunks.size[1] as usize)).max(1);
    let (all, mut line): (Vec<usize>, _) = ((0..chunks.count).collect(), Vec::new());
    for batch in all.chunks(each * threads) {
        let decode = |(decoder, part): (&mut Decoder, &[usize])| {
            part.iter().map(|&at| chunks.decode(decoder, at, &planes)).collect()
        };
        let parts: Vec<Vec<_>> =
            decoders.par_iter_mut().zip(batch.par_chunks(each)).map(decode).collect::<Result<_, _>>()?;
        for (&at, values) in batch.iter().zip(parts.into_iter().flatten()) {
            let ([left, top], [width, height]) = chunks.place(at);
            let length = width as usize * pixel.values;
            for (row, start) in (top..top + height).zip((0..).step_by(length)) {
                line.clear();
                match &values {
                    Some(values) => line.extend_from_slice(
                        values
                            .get(start..start + length)
                            .ok_or_else(|| Error::damaged(Format::Tiff, "a strip is too short"))?,
                    ),
                    None => line.resize(length, if pixel.nodata.is_some() { f32::NAN } else { 0.0 }),
                }
                channels.reduce(&mut line);
                raster.write(left, row, &line)?;
            }
        }
    }
    mask::apply_internal(source, &mut raster)?;
    let mut decoded = channels.finish(raster);
    if !pixel.is_colour && (metadata.placing.is_some() || metadata.scaling.is_some()) {
        decoded.meaning = Meaning::Elevation;
    }
    Ok(Decoded { metadata, ..decoded })
}

/// Bits to a value, and what a pixel holds.
fn pixel(decoder: &mut Decoder) -> Result<(u8, Pixel), Error> {
    let (bits, is_colour) = match decoder.colortype().map_err(failed)? {
        ColorType::Gray(bits) | ColorType::GrayA(bits) | ColorType::Multiband { bit_depth: bits, .. } => (bits, false),
        ColorType::RGB(bits) | ColorType::RGBA(bits) => (bits, true),
        other => {
            return Err(Error::Unsupported {
                what: format!("a TIFF of {other:?} pixels"),
                remedy: "save it as grey or RGB",
            });
        }
    };
    if ![8, 16, 32, 64].contains(&bits) {
        return Err(Error::Unsupported {
            what: format!("a TIFF of {bits}-bit samples"),
            remedy: "convert it with `gdal_translate -ot Float32 IN OUT.tif`",
        });
    }
    let values: usize = match decoder.colortype().map_err(failed)? {
        ColorType::Multiband { num_samples, .. } => num_samples.into(),
        other => other.num_samples().into(),
    };
    let alpha = tags::alpha(decoder, values)?;
    Ok((bits, Pixel { values, is_colour, alpha, nodata: tags::nodata(decoder)? }))
}
