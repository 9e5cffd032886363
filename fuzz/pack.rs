//! Packs whose checksums are right and whose contents are not: a manifest, a zero, and then one tile.

#![no_main]

mod container;

use container::{chunk, header};
use upland_world::{Overrides, World};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (manifest, tile) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    // The index is at 16, and puts the tile at 24.
    let mut pack =
        [&header(b"UPLANDPK")[..], &24u64.to_le_bytes(), &chunk(0, tile.get(1..).unwrap_or_default())].concat();
    pack.extend([chunk(u64::MAX, manifest), (pack.len() as u64).to_le_bytes().into()].concat());
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, pack).unwrap();
    _ = World::open(&file, &Overrides::default()).map(|world| world.terrain().height_at(0.5, 0.5));
});
