//! The container of packs, strokes and saved games, with right checksums, so that the fuzzer gets past them.

pub fn header(signature: &[u8; 8]) -> Vec<u8> {
    let start = [&signature[..], &1u32.to_le_bytes()].concat();
    [&start[..], &crc32fast::hash(&start).to_le_bytes()].concat()
}

pub fn chunk(label: u64, bytes: &[u8]) -> Vec<u8> {
    let packed = zstd::bulk::compress(bytes, 1).unwrap();
    let checksum = crc32fast::hash(&[&label.to_le_bytes(), &packed[..]].concat());
    [&(packed.len() as u32).to_le_bytes(), &checksum.to_le_bytes(), &packed[..]].concat()
}
