//! A `world.toml` with features, opened on a small slope, and walked in.

#![no_main]

use upland_sim::Simulation;
use upland_world::{Overrides, World};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let heights: Vec<u8> = (0..65 * 65).flat_map(|at| (100.0 + (at % 65) as f32 / 4.0).to_le_bytes()).collect();
    let mut overrides = Overrides::default();
    overrides.refine = Some(1);
    if let Ok(world) = World::from_files(&[("world.toml", text), ("ground.r32", &heights)], &overrides) {
        let ground = world.terrain().region(world.terrain().layout().area()).unwrap();
        assert!(ground.heights().iter().all(|height| height.is_finite()));
        _ = world.warnings();
        _ = Simulation::new(world).and_then(|mut sim| sim.tick());
    }
});
