//! OpenStreetMap, GeoJSON and GPX, on a small survey.

#![no_main]

use upland_formats::{Heightmap, Options, Source};
use upland_world::maps::{Import, Map, MapSettings};

const SURVEY: &[u8] = b"ncols 2\nnrows 2\nxllcenter 0\nyllcenter 0\ncellsize 0.01\n5 7\n5 9\n";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let survey = Heightmap::from_bytes(SURVEY, "survey.asc", &Options::default()).unwrap();
    if let Ok(map) = Map::read(&Source::from_bytes(bytes), &MapSettings::default(), &survey.georeference().unwrap()) {
        let import = Import::new(vec![map], &survey.into_terrain().unwrap(), Some(0.5)).unwrap();
        assert!(import.features.iter().all(|imported| imported.feature.check().is_ok()));
    }
});
