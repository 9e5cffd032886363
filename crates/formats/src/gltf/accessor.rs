//! The numbers of an accessor, of any type, interleaved or sparse.

use ::gltf::Accessor;
use ::gltf::accessor::DataType;
use ::gltf::accessor::sparse::IndexType;
use ::gltf::buffer::View;

use super::{Reader, damaged};
use crate::Error;

/// In the whole file, counting each use of an accessor. It is 1 GiB of them.
const MAX_NUMBERS: usize = 1 << 28;

/// What an accessor's integers stand for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Integers {
    /// Themselves, or shares of their greatest value if the accessor says that they are normalised.
    AsDeclared,
    /// Always such shares. Some exporters forget to say so.
    Shares,
}

fn misfit(accessor: &Accessor) -> Error {
    damaged(format!("accessor {} does not fit its data", accessor.index()))
}

impl<'a> Reader<'a> {
    pub(super) fn accessor(&self, index: usize) -> Result<Accessor<'a>, Error> {
        self.document.accessors().nth(index).ok_or_else(|| damaged(format!("accessor {index} is not there")))
    }

    /// Fails unless each of its elements has `N` numbers.
    pub(super) fn vectors<const N: usize>(
        &self,
        accessor: &Accessor,
        integers: Integers,
    ) -> Result<Vec<[f32; N]>, Error> {
        if accessor.dimensions().multiplicity() != N {
            return Err(misfit(accessor));
        }
        Ok(self.numbers(accessor, integers)?.as_chunks().0.to_vec())
    }

    /// All the numbers of all its elements.
    pub(super) fn numbers(&self, accessor: &Accessor, integers: Integers) -> Result<Vec<f32>, Error> {
        let kind = accessor.data_type();
        let (greatest, least) = match kind {
            _ if !accessor.normalized() && integers == Integers::AsDeclared => (1.0, f32::MIN),
            DataType::I8 => (127.0, -1.0),
            DataType::U8 => (255.0, 0.0),
            DataType::I16 => (32767.0, -1.0),
            DataType::U16 => (65535.0, 0.0),
            DataType::U32 | DataType::F32 => (1.0, f32::MIN),
        };
        let scaled = |integer: f32| (integer / greatest).max(least);
        self.elements(accessor, |bytes| match kind {
            DataType::F32 => f32::from_bits(unsigned(bytes)),
            DataType::I8 => scaled((unsigned(bytes) as i8).into()),
            DataType::I16 => scaled((unsigned(bytes) as i16).into()),
            DataType::U8 | DataType::U16 | DataType::U32 => scaled(unsigned(bytes) as f32),
        })
    }

    /// Fails unless each of its elements is one unsigned integer.
    pub(super) fn indices(&self, accessor: &Accessor) -> Result<Vec<u32>, Error> {
        let is_unsigned = matches!(accessor.data_type(), DataType::U8 | DataType::U16 | DataType::U32);
        if !is_unsigned || accessor.dimensions().multiplicity() != 1 {
            return Err(misfit(accessor));
        }
        self.elements(accessor, unsigned)
    }

    fn elements<T: Copy + Default>(&self, accessor: &Accessor, decode: impl Fn(&[u8]) -> T) -> Result<Vec<T>, Error> {
        let count = accessor.count();
        let width = accessor.dimensions().multiplicity();
        let rows =
            |view: &View, offset, count, size| self.rows(view, offset, count, size).ok_or_else(|| misfit(accessor));
        let base = accessor.view().map(|view| rows(&view, accessor.offset(), count, accessor.size())).transpose()?;
        // Zeros take no room in the file, but there are never more of them than of something else that does.
        if base.is_none() && count > self.buffers.iter().chain(self.decoded_views.values()).map(Vec::len).sum() {
            return Err(misfit(accessor));
        }
        self.spend(count * width)?;
        let mut numbers = vec![T::default(); count * width];
        let fill = |element: &mut [T], row: &[u8]| {
            let parts = row.chunks_exact(accessor.data_type().size());
            element.iter_mut().zip(parts).for_each(|(number, bytes)| *number = decode(bytes));
        };
        numbers.chunks_exact_mut(width).zip(base.into_iter().flatten()).for_each(|(element, row)| fill(element, row));
        let Some(sparse) = accessor.sparse() else { return Ok(numbers) };
        let index_size = match sparse.indices().index_type() {
            IndexType::U8 => 1,
            IndexType::U16 => 2,
            IndexType::U32 => 4,
        };
        let places = rows(&sparse.indices().view(), sparse.indices().offset(), sparse.count(), index_size)?;
        let values = rows(&sparse.values().view(), sparse.values().offset(), sparse.count(), accessor.size())?;
        self.spend(sparse.count() * width)?;
        for (place, row) in places.zip(values) {
            let element = numbers.chunks_exact_mut(width).nth(unsigned(place) as usize);
            fill(element.ok_or_else(|| misfit(accessor))?, row);
        }
        Ok(numbers)
    }

    /// The bytes of each of `count` elements. `None` unless they are all there.
    fn rows(
        &self,
        view: &View,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Option<impl Iterator<Item = &[u8]> + use<'_>> {
        let stride = view.stride().unwrap_or(size);
        let length = count.checked_sub(1).map_or(Some(0), |last| last.checked_mul(stride)?.checked_add(size))?;
        let bytes = self.view(view).ok()?.get(offset..)?.get(..length).filter(|_| stride >= size)?;
        Some(bytes.chunks(stride).map(move |row| &row[..size]))
    }

    /// Counts numbers that are about to be held. Accessors may overlap, so the file's size does not bound them.
    pub(super) fn spend(&self, numbers: usize) -> Result<(), Error> {
        self.numbers_read.update(|so_far| so_far.saturating_add(numbers));
        if self.numbers_read.get() > MAX_NUMBERS {
            return Err(Error::Unsupported {
                what: "a model whose meshes and clips take over 1 GiB".into(),
                remedy: "simplify it, or split it into several files",
            });
        }
        Ok(())
    }
}

/// Little-endian, of 1, 2 or 4 bytes.
#[inline]
fn unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}
