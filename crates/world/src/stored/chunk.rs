//! The framing of binary files: a header, and compressed chunks that each carry a checksum.

use std::io::{Read, Write};

use upland_formats::Source;

use crate::Error;

pub(crate) const HEADER_LENGTH: u64 = 16;

const COMPRESSION_LEVEL: i32 = 3;

/// Eight bytes of signature, the version, and a checksum of both.
pub(crate) fn header(signature: &[u8; 8], version: u32) -> Vec<u8> {
    let start = [&signature[..], &version.to_le_bytes()].concat();
    [&start[..], &crc32fast::hash(&start).to_le_bytes()].concat()
}

pub(crate) fn check_header(source: &Source, signature: &[u8; 8], what: &'static str, known: u32) -> Result<(), Error> {
    let bytes = source.read_range(0, HEADER_LENGTH).map_err(|_| Error::Damaged("it has no header"))?;
    let version = u32::from_le_bytes([bytes[8], bytes[9], bytes[10], bytes[11]]);
    if bytes.starts_with(signature) {
        Error::require_known(what, version, known)?;
    }
    (bytes == header(signature, version) && version > 0).then_some(()).ok_or(Error::Damaged("its header is wrong"))
}

/// The checksum covers `label` too, so a chunk cannot be taken for another.
fn checksum(label: u64, packed: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&label.to_le_bytes());
    hasher.update(packed);
    hasher.finalize().to_le_bytes()
}

/// The length, the checksum, and then the bytes as one Zstandard frame.
pub(crate) fn encode(label: u64, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let packed = zstd::bulk::compress(bytes, COMPRESSION_LEVEL)?;
    let length = u32::try_from(packed.len()).map_err(|_| std::io::Error::other("a part of the file is over 4 GiB"))?;
    Ok([&length.to_le_bytes(), &checksum(label, &packed), &packed[..]].concat())
}

/// The chunk at `position`, which must unpack to at most `limit` bytes, and the position after it.
pub(crate) fn decode(source: &Source, position: u64, label: u64, limit: u64) -> Result<(Vec<u8>, u64), Error> {
    let head = read(source, position, 8)?;
    let length = u64::from(u32::from_le_bytes([head[0], head[1], head[2], head[3]]));
    if length > limit + limit / 64 + 1024 {
        return Err(Error::Damaged("a part is too long"));
    }
    let packed = read(source, position + 8, length)?;
    if head[4..] != checksum(label, &packed) {
        return Err(Error::Damaged("a checksum is wrong"));
    }
    // A large chunk grows as it unpacks, so that memory follows what is there and not what is claimed.
    let unpacked = if limit < 1 << 20 {
        zstd::bulk::decompress(&packed, limit as usize)
    } else {
        let mut bytes = Vec::new();
        zstd::Decoder::with_buffer(&packed[..])
            .and_then(|decoder| decoder.take(limit + 1).read_to_end(&mut bytes))
            .map(|_| bytes)
    };
    let bytes =
        unpacked.ok().filter(|bytes| bytes.len() as u64 <= limit).ok_or(Error::Damaged("a part does not unpack"))?;
    Ok((bytes, position + 8 + length))
}

pub(crate) fn read(source: &Source, position: u64, count: u64) -> Result<Vec<u8>, Error> {
    source.read_range(position, count).map_err(|error| match error.kind() {
        std::io::ErrorKind::UnexpectedEof => Error::Damaged("a part lies past its end"),
        _ => error.into(),
    })
}

pub(crate) fn read_position(source: &Source, position: u64) -> Result<u64, Error> {
    Ok(read(source, position, 8)?.iter().rev().fold(0, |total, &byte| total << 8 | u64::from(byte)))
}

/// Counts what is written.
pub(crate) struct Writer<'a> {
    pub(crate) out: &'a mut dyn Write,
    pub(crate) position: u64,
}

impl Writer<'_> {
    /// Returns where the bytes begin.
    pub(crate) fn put(&mut self, bytes: &[u8]) -> Result<u64, Error> {
        self.out.write_all(bytes)?;
        self.position += bytes.len() as u64;
        Ok(self.position - bytes.len() as u64)
    }
}
