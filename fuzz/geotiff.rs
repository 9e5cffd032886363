//! TIFF structure and GeoTIFF keys. Seed it with small GeoTIFFs.

#![no_main]

use upland_formats::{Heightmap, Options};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"II") || bytes.starts_with(b"MM") {
        _ = Heightmap::from_bytes(bytes, "map.tif", &Options::default());
    }
});
