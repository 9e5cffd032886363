//! Voids that a second image marks with zeros: one inside the TIFF, or GDAL's `.msk` file.

use std::io::{self, Read, Seek, SeekFrom};

use ::tiff::ColorType;
use ::tiff::decoder::{ChunkType, Decoder, DecodingResult};
use ::tiff::tags::{ByteOrder, Tag};

use super::decoder::{MAX_IMAGES, REWRITE, failed};
use crate::grid::raster::Raster;
use crate::{Error, Format, Source};

/// The `NewSubfileType` of a mask at full size.
const FULL_SIZE_MASK: u32 = 0b100;

/// Values of `PhotometricInterpretation`.
const BLACK_IS_ZERO: u8 = 1;
const TRANSPARENCY_MASK: u8 = 4;

pub(super) fn apply_internal(source: &Source, raster: &mut Raster) -> Result<(), Error> {
    let mut decoder = Decoder::new(source.reader()).map_err(failed)?;
    for image in 0..MAX_IMAGES {
        if decoder.find_tag_unsigned(Tag::NewSubfileType).map_err(failed)? == Some(FULL_SIZE_MASK) {
            let position = interpretation_position(source, &mut decoder)?;
            let mut decoder = Decoder::new(AsGrey { inner: source.reader(), position }).map_err(failed)?;
            (0..image).try_for_each(|_| decoder.next_image()).map_err(failed)?;
            return apply(&mut decoder, raster);
        }
        // A mask comes before the overviews, so one of those that cannot be read hides none.
        if !decoder.more_images() || decoder.next_image().is_err() {
            break;
        }
    }
    Ok(())
}

pub(crate) fn apply_file(source: &Source, raster: &mut Raster) -> Result<(), Error> {
    apply(&mut Decoder::new(source.reader()).map_err(failed)?, raster)
}

fn apply(decoder: &mut Decoder<impl Read + Seek>, raster: &mut Raster) -> Result<(), Error> {
    let unsupported = || Error::Unsupported { what: "a mask of this size or kind".into(), remedy: REWRITE };
    let [columns, rows] = raster.size();
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    let ColorType::Gray(bits @ (1 | 8)) = decoder.colortype().map_err(failed)? else { return Err(unsupported()) };
    if decoder.dimensions().map_err(failed)? != (columns, rows)
        || !(1..=1 << 20).contains(&chunk_width)
        || chunk_height == 0
    {
        return Err(unsupported());
    }
    let lengths = match decoder.get_chunk_type() {
        ChunkType::Strip => decoder.get_tag_u64_vec(Tag::StripByteCounts),
        ChunkType::Tile => decoder.get_tag_u64_vec(Tag::TileByteCounts),
    };
    let mut chunks = (0..).zip(lengths.map_err(failed)?);
    for top in (0..rows).step_by(chunk_height as usize) {
        for left in (0..columns).step_by(chunk_width as usize) {
            let (number, length) =
                chunks.next().ok_or_else(|| Error::damaged(Format::Tiff, "its mask is too short"))?;
            // A sparse file leaves out the chunks that are all zero.
            let bytes = match (length > 0).then(|| decoder.read_chunk(number)).transpose().map_err(failed)? {
                Some(DecodingResult::U8(bytes)) => bytes,
                Some(_) => return Err(unsupported()),
                None => Vec::new(),
            };
            let mut line = vec![0.0; chunk_width.min(columns - left) as usize];
            let mut mask_rows = bytes.chunks((line.len() * usize::from(bits)).div_ceil(8));
            for row in top..top + chunk_height.min(rows - top) {
                let mask = mask_rows.next().unwrap_or_default();
                let is_ground = |at: usize| match bits {
                    1 => mask.get(at / 8).is_some_and(|byte| byte & (0x80 >> (at % 8)) != 0),
                    _ => mask.get(at).is_some_and(|&byte| byte != 0),
                };
                if !(0..line.len()).all(is_ground) {
                    raster.read(left, row, &mut line)?;
                    (0..line.len()).filter(|&at| !is_ground(at)).for_each(|at| line[at] = f32::NAN);
                    raster.write(left, row, &line)?;
                }
            }
        }
    }
    Ok(())
}

/// Where in the file the low byte of the current image's `PhotometricInterpretation` lies.
fn interpretation_position(source: &Source, decoder: &mut Decoder<impl Read + Seek>) -> Result<u64, Error> {
    let missing = || Error::damaged(Format::Tiff, "its mask has no interpretation");
    let is_big_endian = decoder.byte_order() == ByteOrder::BigEndian;
    let is_big_tiff = source.read_range(2, 2)?.contains(&43);
    // The bytes of a directory's count, of each entry, and of an entry before its value.
    let [count, entry, before_value] = if is_big_tiff { [8, 20, 12] } else { [2, 12, 8] };
    let tag = Tag::PhotometricInterpretation.to_u16();
    let tag = if is_big_endian { tag.to_be_bytes() } else { tag.to_le_bytes() };
    let first = decoder.ifd_pointer().ok_or_else(missing)?.0 + count;
    let mut entries = (0..u64::from(u16::MAX)).map(|at| first + at * entry);
    let found = entries.find(|&at| source.read_range(at, 2).is_ok_and(|bytes| bytes == tag)).ok_or_else(missing)?;
    Ok(found + before_value + u64::from(is_big_endian))
}

/// The `tiff` crate refuses to decode a transparency mask, but its bits are those of a grey image, so
/// this shows it as one.
struct AsGrey<R> {
    inner: R,
    /// Of the byte that tells them apart.
    position: u64,
}

impl<R: Read + Seek> Read for AsGrey<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.inner.stream_position()?;
        let count = self.inner.read(buffer)?;
        let at = self.position.checked_sub(start).and_then(|at| usize::try_from(at).ok());
        if let Some(byte @ &mut TRANSPARENCY_MASK) = at.and_then(|at| buffer[..count].get_mut(at)) {
            *byte = BLACK_IS_ZERO;
        }
        Ok(count)
    }
}

impl<R: Seek> Seek for AsGrey<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
