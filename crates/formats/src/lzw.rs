//! TIFF's LZW strips and tiles, with their predictors.
//!
//! The `tiff` crate feeds its decoder a row at a time, and then fails on some sound files.

use crate::raster::Meaning;
use crate::{Error, Format};

/// How a file's samples are laid out.
#[derive(Clone, Copy)]
pub(crate) struct Lzw {
    pub(crate) meaning: Meaning,
    /// Bytes to a value, and values to a pixel.
    pub(crate) bytes: usize,
    pub(crate) bands: usize,
    pub(crate) is_big_endian: bool,
    /// 1 is none, 2 is differences of values, and 3 is differences of floats' bytes.
    pub(crate) predictor: u16,
}

impl Lzw {
    /// The first `size` pixels of a chunk whose stored rows have `stored_width`.
    pub(crate) fn decode(self, packed: &[u8], stored_width: u32, size: [u32; 2]) -> Result<Vec<f32>, Error> {
        let (stored, wanted) = (stored_width as usize * self.bands, size[0] as usize * self.bands);
        let length = stored * self.bytes * size[1] as usize;
        if length > crate::tiff::MAX_CHUNK {
            return Err(crate::tiff::failed(::tiff::TiffError::LimitsExceeded));
        }
        let mut plain = unpack(packed, length)?;
        let (mut values, mut words) = (Vec::with_capacity(wanted * size[1] as usize), Vec::with_capacity(wanted));
        for row in plain.chunks_mut(stored * self.bytes) {
            let join = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
            words.clear();
            if self.predictor == 3 {
                (self.bands..row.len()).for_each(|at| row[at] = row[at].wrapping_add(row[at - self.bands]));
                words.extend((0..wanted).map(|at| row[at..].iter().step_by(stored).fold(0, join)));
            } else {
                let word = |bytes: &[u8]| {
                    if self.is_big_endian { bytes.iter().fold(0, join) } else { bytes.iter().rev().fold(0, join) }
                };
                words.extend(row.chunks_exact(self.bytes).take(wanted).map(word));
            }
            if self.predictor == 2 {
                (self.bands..wanted).for_each(|at| words[at] = words[at].wrapping_add(words[at - self.bands]));
            }
            values.extend(words.iter().map(|&word| self.value(word)));
        }
        Ok(values)
    }

    /// Bits above the value's own are ignored.
    #[inline]
    fn value(self, word: u64) -> f32 {
        let spare = 64 - 8 * self.bytes;
        match (self.meaning, self.bytes) {
            (Meaning::Float, 8) => f64::from_bits(word) as f32,
            (Meaning::Float, _) => f32::from_bits(word as u32),
            (Meaning::Signed { .. }, _) => ((word << spare) as i64 >> spare) as f32,
            _ => (word << spare >> spare) as f32,
        }
    }
}

fn unpack(mut packed: &[u8], length: usize) -> Result<Vec<u8>, Error> {
    let (mut decoder, mut plain, mut done) =
        (weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8), vec![0; length], 0);
    while done < length {
        let step = decoder.decode_bytes(packed, &mut plain[done..]);
        (packed, done) = (&packed[step.consumed_in..], done + step.consumed_out);
        if done < length && !matches!(step.status, Ok(weezl::LzwStatus::Ok)) {
            return Err(Error::damaged(Format::Tiff, "its LZW data ends early"));
        }
    }
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(lzw: Lzw, plain: &[u8], stored_width: u32, size: [u32; 2]) -> Vec<f32> {
        lzw.decode(
            &weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(plain).unwrap(),
            stored_width,
            size,
        )
        .unwrap()
    }

    #[test]
    fn both_predictors_are_undone_and_padding_is_dropped() {
        let integers =
            Lzw { meaning: Meaning::Signed { full: 65535.0 }, bytes: 2, bands: 1, is_big_endian: true, predictor: 2 };
        assert_eq!(decoded(integers, &[0, 5, 255, 246, 9, 9, 1, 0, 0, 1, 9, 9], 3, [2, 2]), [5.0, -5.0, 256.0, 257.0]);
        let floats = Lzw { meaning: Meaning::Float, bytes: 4, predictor: 3, ..integers };
        assert_eq!(decoded(floats, &[0x3f, 0x01, 0x40, 0xc0, 0xc0, 0, 0, 0], 2, [2, 1]), [1.0, 3.0]);
    }
}
