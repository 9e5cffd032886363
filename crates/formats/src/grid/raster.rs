//! Samples as a reader finds them: in memory, or in a temporary file if they are many.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};

use bytemuck::{cast_slice, cast_slice_mut};

use crate::Error;
use crate::error::MAX_SIDE;
use crate::file::source::read_at;

/// Samples: 128 MiB of them.
const MOST_IN_MEMORY: u64 = 1 << 25;

/// A grid of stored values, in which NaN is a void.
pub(crate) struct Raster {
    size: [u32; 2],
    store: Store,
    /// Samples up to the last one written.
    written: usize,
}

enum Store {
    Memory(Vec<f32>),
    /// Whole numbers above this least one, in half the memory. A raster starts so, as most files allow.
    Short(f32, Vec<u16>),
    File(File),
}

impl Raster {
    /// For a map or a tile of one. Untouched pages take no memory or disk, so a false header costs nothing.
    pub(crate) fn for_map(columns: u64, rows: u64) -> Result<Self, Error> {
        if ![columns, rows].iter().all(|side| (1..=MAX_SIDE.into()).contains(side)) {
            return Err(Error::Size { columns, rows });
        }
        Self::new([columns as u32, rows as u32])
    }

    pub(crate) fn new(size: [u32; 2]) -> Result<Self, Error> {
        let count = u64::from(size[0]) * u64::from(size[1]);
        if count <= MOST_IN_MEMORY {
            return Ok(Self { size, store: Store::Short(0.0, vec![0; count as usize]), written: 0 });
        }
        let file = tempfile::tempfile()
            .and_then(|file| file.set_len(count * 4).map(|()| file))
            .map_err(in_temporary_folder)?;
        Ok(Self { size, store: Store::File(file), written: 0 })
    }

    pub(crate) fn size(&self) -> [u32; 2] {
        self.size
    }

    pub(crate) fn read(&self, column: u32, row: u32, out: &mut [f32]) -> Result<(), Error> {
        let at = self.index(column, row, out.len())?;
        match &self.store {
            Store::Memory(values) => out.copy_from_slice(&values[at as usize..][..out.len()]),
            Store::Short(least, values) => {
                out.iter_mut().zip(&values[at as usize..]).for_each(|(out, &value)| *out = least + f32::from(value));
            }
            Store::File(file) => {
                let (bytes, mut done) = (cast_slice_mut::<_, u8>(out), 0);
                while done < bytes.len() {
                    done += match read_at(file, &mut bytes[done..], at * 4 + done as u64)? {
                        0 => return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into()),
                        count => count,
                    };
                }
            }
        }
        Ok(())
    }

    pub(crate) fn write(&mut self, column: u32, row: u32, values: &[f32]) -> Result<(), Error> {
        let at = self.index(column, row, values.len())?;
        match &mut self.store {
            Store::Memory(all) => all[at as usize..][..values.len()].copy_from_slice(values),
            Store::Short(least, all) => {
                if !values.iter().fold(true, |all, &value| all & (*least + f32::from(short(value - *least)) == value)) {
                    self.widen();
                    return self.write(column, row, values);
                }
                all[at as usize..].iter_mut().zip(values).for_each(|(out, &value)| *out = short(value - *least));
                self.written = self.written.max(at as usize + values.len());
            }
            Store::File(file) => file
                .seek(SeekFrom::Start(at * 4))
                .and_then(|_| file.write_all(cast_slice(values)))
                .map_err(in_temporary_folder)?,
        }
        Ok(())
    }

    /// From unsigned to signed whole numbers if those so far allow it, and else to floats.
    fn widen(&mut self) {
        let Store::Short(least, all) = &mut self.store else { return };
        if *least == 0.0 && all[..self.written].iter().fold(0, |bits, value| bits | value) < 0x8000 {
            all[..self.written].iter_mut().for_each(|value| *value += 0x8000);
            *least = i16::MIN.into();
        } else {
            let mut floats = vec![0.0; all.len()];
            floats.iter_mut().zip(&all[..self.written]).for_each(|(out, &value)| *out = *least + f32::from(value));
            self.store = Store::Memory(floats);
        }
    }

    pub(crate) fn fill_with_voids(&mut self) -> Result<(), Error> {
        let voids = vec![f32::NAN; self.size[0] as usize];
        (0..self.size[1]).try_for_each(|row| self.write(0, row, &voids))
    }

    /// Makes a void of each sample that is `marker`.
    pub(crate) fn make_void(&mut self, marker: f32) -> Result<(), Error> {
        let mut line = vec![0.0; self.size[0] as usize];
        for row in 0..self.size[1] {
            self.read(0, row, &mut line)?;
            if line.contains(&marker) {
                line.iter_mut().filter(|value| **value == marker).for_each(|value| *value = f32::NAN);
                self.write(0, row, &line)?;
            }
        }
        Ok(())
    }

    fn index(&self, column: u32, row: u32, count: usize) -> Result<u64, Error> {
        if row >= self.size[1] || u64::from(column) + count as u64 > self.size[0].into() {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "the samples lie outside the map").into());
        }
        Ok(u64::from(row) * u64::from(self.size[0]) + u64::from(column))
    }
}

/// Right for whole numbers that fit. Adding 2²³ leaves one in the low bits; unlike a cast, that vectorises.
#[inline]
fn short(value: f32) -> u16 {
    (value + 8_388_608.0).to_bits() as u16
}

pub(crate) fn in_temporary_folder(error: io::Error) -> Error {
    Error::from(error).in_file(std::env::temp_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn earlier_rows_survive_each_change_of_store() {
        for rows in [[[3.0, 9.0], [-5.0, 32767.0], [0.5, 7.0]], [[3.0, 65535.0], [-5.0, 1.0], [65536.0, -32769.0]]] {
            let mut raster = Raster::new([2, 3]).unwrap();
            for count in 0..3 {
                raster.write(0, count as u32, &rows[count]).unwrap();
                for (row, expected) in (0..).zip(&rows[..=count]) {
                    let mut line = [0.0; 2];
                    raster.read(0, row, &mut line).unwrap();
                    assert_eq!(&line, expected);
                }
            }
        }
    }
}
