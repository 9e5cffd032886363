//! A TIFF's strips or tiles.

use ::tiff::decoder::{ChunkType, DecodingResult};
use ::tiff::tags::Tag;

use super::decoder::{Decoder, REWRITE, failed};
use super::lzw::Lzw;
use crate::grid::decoded::Meaning;
use crate::{Error, Format, Source};

/// The strips or tiles of one plane.
pub(super) struct Chunks<'a> {
    source: &'a Source<'a>,
    lzw: Option<Lzw>,
    offsets: Vec<u64>,
    image: [u32; 2],
    pub(super) size: [u32; 2],
    pub(super) count: usize,
    /// Stored bytes of each, in every plane. A sparse file has none for chunks that are all void.
    lengths: Vec<u64>,
    pub(super) is_planar: bool,
}

impl<'a> Chunks<'a> {
    /// Checks that each is in the file, and could hold its samples, before any is decoded.
    pub(super) fn list(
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
    pub(super) fn place(&self, at: usize) -> ([u32; 2], [u32; 2]) {
        let across = self.image[0].div_ceil(self.size[0]) as usize;
        let first = [(at % across) as u32 * self.size[0], (at / across) as u32 * self.size[1]];
        (first, [0, 1].map(|axis| self.size[axis].min(self.image[axis] - first[axis])))
    }

    /// The values of these planes, interleaved, or `None` for a chunk that is not stored.
    pub(super) fn decode(&self, decoder: &mut Decoder, at: usize, planes: &[usize]) -> Result<Option<Vec<f32>>, Error> {
        if self.lengths[at] == 0 {
            return Ok(None);
        }
        let size = self.place(at).1;
        let mut plane = |&plane: &usize| {
            let number = plane * self.count + at;
            match self.lzw {
                _ if self.lengths[number] == 0 => Ok(vec![0.0; size[0] as usize * size[1] as usize]),
                Some(lzw) => {
                    lzw.decode(&self.source.read_range(self.offsets[number], self.lengths[number])?, self.size[0], size)
                }
                None => Ok(floats(decoder.read_chunk(number as u32).map_err(failed)?)),
            }
        };
        if let [only] = planes {
            return plane(only).map(Some);
        }
        let planes: Vec<Vec<f32>> = planes.iter().map(plane).collect::<Result<_, _>>()?;
        let pixels = planes.iter().map(Vec::len).min().unwrap_or(0);
        Ok(Some((0..pixels).flat_map(|pixel| planes.iter().map(move |plane| plane[pixel])).collect()))
    }
}

pub(super) fn floats(chunk: DecodingResult) -> Vec<f32> {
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
