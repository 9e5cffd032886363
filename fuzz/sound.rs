//! Ogg Vorbis and WAV. Seed it with short ones.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(sound) = upland_audio::Sound::from_bytes(bytes) {
        assert!(sound.duration().is_finite());
    }
});
