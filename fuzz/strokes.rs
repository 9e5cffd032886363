//! An index of strokes, a zero, and then the contents of one tile. That is filled out to a whole channel.

#![no_main]

mod container;

use container::{chunk, header};
use upland_world::{Overrides, World};

const SETTINGS: &[u8] = b"[terrain]\nheightmap = 'ground.r32'\nstrokes = 'index-00000000.toml'";

/// The count, the kind and the length of the name, and then the values.
const ONE_CHANNEL: usize = 9 + 4 * 129 * 129;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (index, tile) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
    let contents: Vec<u8> = tile.iter().skip(1).cycle().take(ONE_CHANNEL + tile.len() % 64).copied().collect();
    let tile = [header(b"UPLANDST"), chunk(0, &contents)].concat();
    let files = [
        ("world.toml", SETTINGS),
        ("ground.r32", &[0x42; 4 * 33 * 33]),
        ("index-00000000.toml", index),
        ("0_0-00000000.tile", &tile),
    ];
    if let Ok(world) = World::from_files(&files, &Overrides::default()) {
        let ground = world.terrain().region(world.terrain().layout().area()).unwrap();
        assert!(ground.heights().iter().all(|height| height.is_finite()));
    }
});
