//! The first two chunks of a saved game, after the length of the first in two bytes. It is loaded and played on.

#![no_main]

mod container;

use container::{chunk, header};
use upland_sim::Simulation;
use upland_world::{Overrides, World};

const SETTINGS: &[u8] = b"[terrain]\nheightmap = 'ground.r32'\ncell_size = 4";

/// In CBOR.
const NULL: [u8; 1] = [0xf6];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((length, rest)) = bytes.split_first_chunk() else { return };
    let Some((summary, simulation)) = rest.split_at_checked(u16::from_le_bytes(*length).into()) else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    let chunks = [header(b"UPLANDSV"), chunk(0, summary), chunk(1, simulation), chunk(2, &NULL)];
    std::fs::write(&file, chunks.concat()).unwrap();

    let files = [("world.toml", SETTINGS), ("ground.r32", &[0x42; 4 * 65 * 65])];
    let mut sim = Simulation::new(World::from_files(&files, &Overrides::default()).unwrap()).unwrap();
    _ = sim.load::<()>(&file);
    _ = (0..3).try_for_each(|_| sim.tick());
});
