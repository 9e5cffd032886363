//! The text files beside a heightmap. The first byte picks which.

#![no_main]

use upland_formats::{Heightmap, Options};

const HEADER: &str = "ncols 4\nnrows 4\nnbits 16\n";
const WORLD_FILE: &str = "2\n0\n0\n-2\n500000\n4000000\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, text)) = bytes.split_first() else { return };
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, bytes: &[u8]| std::fs::write(folder.path().join(name), bytes).unwrap();
    write("map.bil", &[7; 32]);
    write("map.hdr", HEADER.as_bytes());
    write("map.blw", WORLD_FILE.as_bytes());
    write(["map.hdr", "map.blw", "map.prj", "map.bil.aux.xml"][usize::from(choice % 4)], text);
    _ = Heightmap::open(folder.path().join("map.bil"), &Options::default())
        .map(|map| map.to_heightfield().expect("a map that was read has ground"));
});
