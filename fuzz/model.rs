//! glTF and GLB, with skins, morph targets and animations. Seed it with small ones.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = upland_formats::read_model(bytes, &mut |_| Ok(bytes.to_vec()));
});
