//! Text grids, tables and world.toml.

#![no_main]

use upland_formats::{Column, Heightmap, Options, read_table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.is_ascii() {
        _ = Heightmap::from_bytes(bytes, "grid.asc", &Options::default())
            .map(|map| map.to_heightfield().expect("a map that was read has ground"));
    }
    _ = read_table(bytes, [Column::required(&["x"]), Column::optional(&["height"], 1.0)], Ok);
    _ = upland_world::Settings::from_toml(bytes);
});
