//! TIFF's LZW strips and tiles, with their predictors.
//!
//! The `tiff` crate feeds its decoder a row at a time, and then fails on some sound files.

use super::decoder::{MAX_CHUNK, failed};
use crate::grid::decoded::Meaning;
use crate::{Error, Format};

/// How a file's samples are laid out.
#[derive(Clone, Copy)]
pub(super) struct Lzw {
    pub(super) meaning: Meaning,
    /// Bytes to a value, and values to a pixel.
    pub(super) bytes: usize,
    pub(super) bands: usize,
    pub(super) is_big_endian: bool,
    /// 1 is none, 2 is differences of values, and 3 is differences of floats' bytes.
    pub(super) predictor: u16,
}

impl Lzw {
    /// The first `size` pixels of a chunk whose stored rows have `stored_width`.
    pub(super) fn decode(self, packed: &[u8], stored_width: u32, size: [u32; 2]) -> Result<Vec<f32>, Error> {
        let (stored, wanted) = (stored_width as usize * self.bands, size[0] as usize * self.bands);
        let length = stored * self.bytes * size[1] as usize;
        if length > MAX_CHUNK {
            return Err(failed(::tiff::TiffError::LimitsExceeded));
        }
        let (plain, wanted) = (unpack(packed, length)?, [wanted, stored]);
        Ok(match (self.meaning, self.bytes) {
            (Meaning::Float, 8) => self.values::<8>(plain, wanted, |word| f64::from_bits(word) as f32),
            (Meaning::Float, _) => self.values::<4>(plain, wanted, |word| f32::from_bits(word as u32)),
            (Meaning::Signed { .. }, 1) => self.values::<1>(plain, wanted, |word| (word as i8).into()),
            (Meaning::Signed { .. }, 2) => self.values::<2>(plain, wanted, |word| (word as i16).into()),
            (Meaning::Signed { .. }, 4) => self.values::<4>(plain, wanted, |word| word as i32 as f32),
            (Meaning::Signed { .. }, _) => self.values::<8>(plain, wanted, |word| word as i64 as f32),
            (_, 1) => self.values::<1>(plain, wanted, |word| (word as u8).into()),
            (_, 2) => self.values::<2>(plain, wanted, |word| (word as u16).into()),
            (_, 4) => self.values::<4>(plain, wanted, |word| word as u32 as f32),
            _ => self.values::<8>(plain, wanted, |word| word as f32),
        })
    }

    /// The first `wanted` of the `stored` values in each row. `value` must ignore bits above its own.
    fn values<const BYTES: usize>(
        self,
        mut plain: Vec<u8>,
        [wanted, stored]: [usize; 2],
        value: impl Fn(u64) -> f32,
    ) -> Vec<f32> {
        let join = |word: u64, byte: &u8| word << 8 | u64::from(*byte);
        let (mut values, mut words) = (Vec::with_capacity(plain.len() / BYTES), Vec::with_capacity(wanted));
        for row in plain.chunks_mut(stored * BYTES) {
            words.clear();
            if self.predictor == 3 {
                (self.bands..row.len()).for_each(|at| row[at] = row[at].wrapping_add(row[at - self.bands]));
                words.extend((0..wanted).map(|at| (0..BYTES).map(|plane| &row[plane * stored + at]).fold(0, join)));
            } else if self.is_big_endian {
                words.extend(row.as_chunks::<BYTES>().0[..wanted].iter().map(|bytes| bytes.iter().fold(0, join)));
            } else {
                words.extend(row.as_chunks::<BYTES>().0[..wanted].iter().map(|bytes| bytes.iter().rev().fold(0, join)));
            }
            for band in (0..self.bands).filter(|_| self.predictor == 2) {
                words[band..].iter_mut().step_by(self.bands).fold(0, |total: u64, word| {
                    *word = word.wrapping_add(total);
                    *word
                });
            }
            values.extend(words.iter().map(|&word| value(word)));
        }
        values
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
