//! Where a band's samples lie in a file, and the entries of the header that says so.

use crate::Error;
use crate::error::MAX_SIDE;
use crate::geo::metadata::Metadata;
use crate::text::fields::{Numbers, at_line};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ByteOrder {
    Little,
    Big,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Number {
    Unsigned,
    Signed,
    Float,
    /// Whole, and taken as unsigned.
    Unstated,
}

/// How bands take turns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Interleave {
    ByLine,
    ByPixel,
    Sequential,
}

impl Interleave {
    pub(super) const NAMES: [(&str, Self); 3] =
        [("bil", Self::ByLine), ("bip", Self::ByPixel), ("bsq", Self::Sequential)];

    /// Bytes from one sample of a band to the next in its row, and to the next in its column.
    pub(super) fn strides(self, bytes: u64, columns: u32, bands: u64) -> (u64, u64) {
        let row = bytes * u64::from(columns);
        match self {
            Self::ByLine => (bytes, row * bands),
            Self::ByPixel => (bytes * bands, row * bands),
            Self::Sequential => (bytes, row),
        }
    }
}

/// The first band of a file. Lengths are in bytes.
pub(super) struct Layout {
    pub(super) size: [u32; 2],
    pub(super) number: Number,
    /// Of one sample: 1, 2, 4 or 8.
    pub(super) bytes: u64,
    pub(super) byte_order: Option<ByteOrder>,
    pub(super) start: u64,
    pub(super) pixel_stride: u64,
    pub(super) row_stride: u64,
    /// Of the whole file, with all its bands.
    pub(super) total_length: u64,
    pub(super) nodata: Option<f64>,
    pub(super) metadata: Metadata,
}

impl Layout {
    pub(super) fn row_start(&self, row: u32) -> u64 {
        self.start + self.row_stride * u64::from(row)
    }

    /// From a row's first sample to the end of its last.
    pub(super) fn row_length(&self) -> u64 {
        self.pixel_stride * u64::from(self.size[0] - 1) + self.bytes
    }
}

pub(super) struct Entry<'a> {
    pub(super) line: usize,
    /// In lower case.
    pub(super) key: String,
    pub(super) value: &'a str,
}

impl Entry<'_> {
    pub(super) fn wrong(&self, expected: &str) -> Error {
        let value: String = self.value.chars().take(40).collect();
        at_line(self.line)(format!("`{}` must be {expected}, but is `{value}`: correct it", self.key))
    }
}

pub(super) struct Entries<'a>(pub(super) Vec<Entry<'a>>);

impl Entries<'_> {
    /// The first that has one of these keys.
    pub(super) fn find(&self, keys: &[&str]) -> Option<&Entry<'_>> {
        self.0.iter().find(|entry| keys.contains(&&*entry.key))
    }

    pub(super) fn missing(&self, what: &str) -> Error {
        at_line(self.0.last().map_or(1, |entry| entry.line))(format!("the header has no {what}: add it"))
    }

    pub(super) fn number(&self, keys: &[&str]) -> Result<Option<f64>, Error> {
        self.find(keys).map(|entry| Numbers::default().parse(entry.value).map_err(at_line(entry.line))).transpose()
    }

    /// Limits keep every product of these within a `u64`.
    pub(super) fn whole(&self, key: &str, least: u32, most: u32) -> Result<Option<u64>, Error> {
        let Some((entry, value)) = self.find(&[key]).zip(self.number(&[key])?) else { return Ok(None) };
        let is_valid = value.fract() == 0.0 && (f64::from(least)..=f64::from(most)).contains(&value);
        if is_valid {
            Ok(Some(value as u64))
        } else {
            Err(entry.wrong(&format!("a whole number from {least} to {most}")))
        }
    }

    pub(super) fn size(&self, columns: &str, rows: &str) -> Result<[u32; 2], Error> {
        let side = |key| {
            self.whole(key, 1, MAX_SIDE)?.map(|count| count as u32).ok_or_else(|| self.missing(&format!("`{key}`")))
        };
        Ok([side(columns)?, side(rows)?])
    }

    pub(super) fn choice<T: Copy>(&self, keys: &[&str], choices: &[(&str, T)]) -> Result<Option<T>, Error> {
        let Some(entry) = self.find(keys) else { return Ok(None) };
        let chosen = choices.iter().find(|(name, _)| entry.value.eq_ignore_ascii_case(name));
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        chosen.map(|&(_, choice)| Some(choice)).ok_or_else(|| entry.wrong(&format!("one of {}", names.join(", "))))
    }
}
