//! A file or bytes in memory, read from any position by any number of threads.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use crate::Error;

/// Bytes in a file that is read whole.
const MAX_FILE: u64 = 1 << 30;

/// An open file or bytes in memory. Reads name their position, so threads can share it.
pub struct Source<'a> {
    store: Store<'a>,
    length: u64,
}

enum Store<'a> {
    File(File),
    Bytes(&'a [u8]),
}

impl<'a> Source<'a> {
    /// Opens a regular file. It stays the same file even if another is later moved to its name.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            // Opening a pipe would wait for a writer.
            let kind = std::fs::metadata(path)?.file_type();
            if !kind.is_file() {
                return Err(if kind.is_dir() {
                    io::ErrorKind::IsADirectory.into()
                } else {
                    io::Error::other("this is not a regular file: save it as one")
                });
            }
            let file = File::open(path)?;
            Ok(Self { length: file.metadata()?.len(), store: Store::File(file) })
        };
        open().map_err(|error| Error::from(error).in_file(path))
    }

    /// Bytes in memory.
    pub fn from_bytes(bytes: &'a [u8]) -> Self {
        Self { store: Store::Bytes(bytes), length: bytes.len() as u64 }
    }

    /// How many bytes it has.
    pub fn length(&self) -> u64 {
        self.length
    }

    /// `count` bytes from `position`. Nothing is allocated unless they are there.
    pub fn read_range(&self, position: u64, count: u64) -> io::Result<Vec<u8>> {
        if position.checked_add(count).is_none_or(|end| end > self.length) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(count as usize)?;
        bytes.resize(count as usize, 0);
        Cursor { source: self, position }.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads it from the start, with a buffer.
    pub fn stream(&self) -> impl io::BufRead + '_ {
        self.reader()
    }

    pub(crate) fn reader(&self) -> BufReader<Cursor<'_>> {
        BufReader::with_capacity(1 << 16, Cursor { source: self, position: 0 })
    }
}

impl std::fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("length", &self.length).finish_non_exhaustive()
    }
}

/// The whole of a regular file.
///
/// # Errors
///
/// If it cannot be read, or is over 1 GiB.
pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    let source = Source::open(path.as_ref())?;
    let bytes = match source.length {
        ..=MAX_FILE => source.read_range(0, source.length).map_err(Error::from),
        bytes => Err(Error::Setting { name: "its size", expected: "at most 1 GiB", value: format!("{bytes} bytes") }),
    };
    bytes.map_err(|error| error.in_file(path))
}

pub(crate) struct Cursor<'a> {
    source: &'a Source<'a>,
    position: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.source.store {
            Store::File(file) => read_at(file, buffer, self.position.min(self.source.length))?,
            Store::Bytes(bytes) => (&bytes[self.position.min(self.source.length) as usize..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.source.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

pub(crate) fn read_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, position);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, position);
}
