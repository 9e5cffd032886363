//! Recordings of walks and drives, of which the first second is played.

#![no_main]

use upland_sim::{Outcome, Recording, Simulation};
use upland_world::{Overrides, World};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(recording) = Recording::read(bytes) else { return };
    let files = [("world.toml", &b"[terrain]\nheightmap = 'ground.r32'"[..]), ("ground.r32", &[0x42; 4 * 65 * 65])];
    let mut sim = Simulation::new(World::from_files(&files, &Overrides::default()).unwrap()).unwrap();
    _ = recording.replay(&mut sim, |sim| -> Outcome {
        assert!(sim.player().position().iter().all(|part| part.is_finite()));
        if sim.ticks() < 60 { Ok(()) } else { Err("enough".into()) }
    });
});
