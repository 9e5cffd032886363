//! Heights in TIFF files, read a few strips or tiles at a time.

use std::io::BufReader;

use ::tiff::decoder::{ChunkType, DecodingResult, Limits};
use ::tiff::tags::Tag;
use ::tiff::{ColorType, TiffError};
use rayon::prelude::*;

use crate::channels::Channels;
use crate::decode::{Decoded, Meaning};
use crate::file::source::Cursor;
use crate::geo::Placing;
use crate::geotiff::GeoTags;
use crate::grid::raster::Raster;
use crate::lzw::Lzw;
use crate::{Error, Format, Options, Source};

pub(crate) type Decoder<'a> = ::tiff::decoder::Decoder<BufReader<Cursor<'a>>>;

const REWRITE: &str = "convert it with `gdal_translate -co COMPRESS=DEFLATE -co TILED=YES IN OUT.tif`";

/// Bytes in one strip or tile, decoded.
pub(crate) const MAX_CHUNK: usize = 1 << 30;

/// Values that each thread decodes before they are all stored.
const BATCH_VALUES: usize = 1 << 20;

pub(crate) fn failed(error: TiffError) -> Error {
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
fn open<'a>(source: &'a Source) -> Result<Decoder<'a>, Error> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MAX_CHUNK, MAX_CHUNK);
    let mut decoder = Decoder::new(source.reader()).map_err(failed)?;
    for _ in 0..32 {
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

pub(crate) fn extent(source: &Source) -> Result<([u32; 2], Option<Placing>), Error> {
    let mut decoder = open(source)?;
    Ok((decoder.dimensions().map_err(failed)?.into(), GeoTags::read(&mut decoder)?.placing))
}

pub(crate) fn read(source: &Source, options: &Options) -> Result<Decoded, Error> {
    let mut decoder = open(source)?;
    let (columns, rows) = decoder.dimensions().map_err(failed)?;
    let (tags, (bits, bands, is_colour)) = (GeoTags::read(&mut decoder)?, pixel(&mut decoder)?);
    let mut raster = Raster::for_map(columns.into(), rows.into())?;
    let full = f64::from(bits).exp2() - 1.0;
    let stored = match decoder.find_tag_unsigned_vec::<u16>(Tag::SampleFormat).map_err(failed)?.as_deref() {
        Some([2, ..]) => Meaning::Signed { full },
        Some([3, ..]) => Meaning::Float,
        _ => Meaning::Unsigned { full },
    };
    let chunks = Chunks::list(&mut decoder, source, stored, bits, bands)?;
    // One band of a planar image is read, unless its bands are colours.
    let planes = if chunks.is_planar && is_colour { 3 } else { 1 };
    let stride = if chunks.is_planar { planes } else { bands };
    let mut channels = Channels::new(options.encoding, stride, is_colour, stored);

    let threads = rayon::current_num_threads().min(chunks.count).min(8);
    let mut decoders = (1..threads).map(|_| open(source)).chain([Ok(decoder)]).collect::<Result<Vec<_>, _>>()?;
    let each = (BATCH_VALUES / (chunks.size[0] as usize * chunks.size[1] as usize)).max(1);
    let (all, mut line): (Vec<usize>, _) = ((0..chunks.count).collect(), Vec::new());
    for batch in all.chunks(each * threads) {
        let decode = |(decoder, part): (&mut Decoder, &[usize])| {
            part.iter().map(|&at| chunks.decode(decoder, at, planes, tags.nodata)).collect()
        };
        let parts: Vec<Vec<_>> =
            decoders.par_iter_mut().zip(batch.par_chunks(each)).map(decode).collect::<Result<_, _>>()?;
        for (&at, values) in batch.iter().zip(parts.into_iter().flatten()) {
            let ([left, top], [width, height]) = chunks.place(at);
            let length = width as usize * stride;
            for (row, start) in (top..top + height).zip((0..).step_by(length)) {
                line.clear();
                match &values {
                    Some(values) => line.extend_from_slice(
                        values
                            .get(start..start + length)
                            .ok_or_else(|| Error::damaged(Format::Tiff, "a strip is too short"))?,
                    ),
                    None => line.resize(length, if tags.nodata.is_some() { f32::NAN } else { 0.0 }),
                }
                channels.reduce(&mut line);
                raster.write(left, row, &line)?;
            }
        }
    }
    let mut decoded = channels.finish(raster);
    if decoded.meaning == stored && !is_colour && (tags.placing.is_some() || (tags.scale, tags.offset) != (1.0, 0.0)) {
        decoded.meaning = Meaning::Elevation { scale: tags.scale, offset: tags.offset, unit: tags.height_unit };
    }
    Ok(Decoded { placing: tags.placing, ..decoded })
}

/// Bits to a value, values to a pixel, and whether they are colours.
fn pixel(decoder: &mut Decoder) -> Result<(u8, usize, bool), Error> {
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
    let bands = match decoder.colortype().map_err(failed)? {
        ColorType::Multiband { num_samples, .. } => num_samples.into(),
        other => other.num_samples().into(),
    };
    Ok((bits, bands, is_colour))
}

/// The strips or tiles of one plane.
struct Chunks<'a> {
    source: &'a Source<'a>,
    lzw: Option<Lzw>,
    offsets: Vec<u64>,
    image: [u32; 2],
    size: [u32; 2],
    count: usize,
    /// Stored bytes of each, in every plane. A sparse file has none for chunks that are all void.
    lengths: Vec<u64>,
    is_planar: bool,
}

impl<'a> Chunks<'a> {
    /// Checks that each is in the file, and could hold its samples, before any is decoded.
    fn list(
        decoder: &mut Decoder,
        source: &'a Source<'a>,
        meaning: Meaning,
        bits: u8,
        bands: usize,
    ) -> Result<Self, Error> {
        let mut code = |tag| decoder.find_tag_unsigned::<u16>(tag).map(|code| code.unwrap_or(1)).map_err(failed);
        let (compression, predictor, file_length) = (code(Tag::Compression)?, code(Tag::Predictor)?, source.length());
        // Half floats, and images that store white as zero, are left to the library.
        let is_usual = code(Tag::PhotometricInterpretation)? != 0 && (meaning != Meaning::Float || bits >= 32);
        // The most that each compression can shrink its data.
        let ratio = match compression {
            1 => 1,
            32773 => 64,
            8 | 32946 => 1032,
            5 => 4096,
            50000 => 1 << 16,
            other => {
                let names =
                    [(34887, "LERC"), (6, "JPEG"), (7, "JPEG"), (34925, "LZMA"), (50001, "WebP"), (50002, "JPEG XL")];
                let name = names
                    .iter()
                    .find(|(code, _)| *code == other)
                    .map_or(format!("type {other}"), |(_, name)| (*name).into());
                return Err(Error::Unsupported { what: format!("a TIFF with {name} compression"), remedy: REWRITE });
            }
        };
        let tags = match decoder.get_chunk_type() {
            ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
            ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
        };
        let (offsets, lengths) =
            (decoder.get_tag_u64_vec(tags[0]).map_err(failed)?, decoder.get_tag_u64_vec(tags[1]).map_err(failed)?);
        let (image, size): ([u32; 2], [u32; 2]) =
            (decoder.dimensions().map_err(failed)?.into(), decoder.chunk_dimensions().into());
        let is_planar = decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration).map_err(failed)? == Some(2);
        let count = [0, 1].map(|axis| image[axis].div_ceil(size[axis].max(1)) as usize).iter().product();
        if size.contains(&0)
            || size[0] > 1 << 20
            || lengths.len() != offsets.len()
            || lengths.len() < count * if is_planar { bands } else { 1 }
        {
            return Err(Error::damaged(Format::Tiff, "strips or tiles are missing"));
        }
        if offsets.iter().zip(&lengths).any(|(offset, length)| offset.saturating_add(*length) > file_length) {
            return Err(Error::damaged(Format::Tiff, "its data runs past its end"));
        }
        let is_big_endian = source.read_range(0, 1)? == b"M";
        let lzw = Lzw {
            meaning,
            bytes: usize::from(bits / 8),
            bands: if is_planar { 1 } else { bands },
            is_big_endian,
            predictor,
        };
        let lzw = (compression == 5 && is_usual).then_some(lzw);
        let chunks =
            Self { source, lzw, offsets, image, size: [size[0], size[1].min(image[1])], count, lengths, is_planar };
        let pixel_bytes = u64::from(bits / 8) * if is_planar { 1 } else { bands as u64 };
        let is_too_small = |(at, &length): (usize, &u64)| {
            let [width, height] = chunks.place(at % count).1.map(u64::from);
            length > 0 && length.saturating_mul(ratio) < width * height * pixel_bytes
        };
        if chunks.lengths.iter().enumerate().any(is_too_small) {
            return Err(Error::Overclaimed { columns: image[0].into(), rows: image[1].into(), bytes: file_length });
        }
        if chunks.lengths.iter().all(|&length| length == 0) { Err(Error::AllVoids) } else { Ok(chunks) }
    }

    /// A chunk's first column and row, and its size within the image.
    fn place(&self, at: usize) -> ([u32; 2], [u32; 2]) {
        let across = self.image[0].div_ceil(self.size[0]) as usize;
        let first = [(at % across) as u32 * self.size[0], (at / across) as u32 * self.size[1]];
        (first, [0, 1].map(|axis| self.size[axis].min(self.image[axis] - first[axis])))
    }

    /// Interleaved values, or `None` for a chunk that is not stored.
    fn decode(
        &self,
        decoder: &mut Decoder,
        at: usize,
        planes: usize,
        nodata: Option<f64>,
    ) -> Result<Option<Vec<f32>>, Error> {
        if self.lengths[at] == 0 {
            return Ok(None);
        }
        let mut plane = |plane: usize| {
            let number = plane * self.count + at;
            let mut values = match self.lzw {
                Some(lzw) => lzw.decode(
                    &self.source.read_range(self.offsets[number], self.lengths[number])?,
                    self.size[0],
                    self.place(at).1,
                )?,
                None => floats(decoder.read_chunk(number as u32).map_err(failed)?),
            };
            // A float file's marker is compared as a float: its text may have lost digits.
            let void = nodata.unwrap_or(f64::NAN) as f32;
            values.iter_mut().for_each(|value| *value = if *value == void { f32::NAN } else { *value });
            Ok::<_, Error>(values)
        };
        if planes == 1 {
            return plane(0).map(Some);
        }
        let (red, green, blue) = (plane(0)?, plane(1)?, plane(2)?);
        Ok(Some(red.into_iter().zip(green).zip(blue).flat_map(|((red, green), blue)| [red, green, blue]).collect()))
    }
}

fn floats(chunk: DecodingResult) -> Vec<f32> {
    macro_rules! convert {
        ($($kind:ident),*) => {
            match chunk {
                $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect(),)*
                DecodingResult::F32(values) => values,
                DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
            }
        };
    }
    convert!(U8, U16, U32, U64, I8, I16, I32, I64, F64)
}
