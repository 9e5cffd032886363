//! A hundred walkers for an hour of game time, on a cliff-ridden island and then on each world named, plain and refined.

use upland_app::prelude::*;

use crate::{check_growth, resident_memory};

/// MiB in half an hour. It leaves 30 craters, whose tiles are kept at every level.
const MOST_GROWTH: u64 = 32;

pub(crate) fn run(paths: &[&str]) -> Outcome {
    let mut worlds = vec![("cliffs".to_owned(), upland_tests::cliffs()?)];
    for (path, refine) in paths.iter().flat_map(|path| [(path, 1), (path, 16)]) {
        let mut overrides = Overrides::default();
        overrides.refine = Some(refine);
        worlds.push((format!("{path}, refined {refine} times"), World::open(path, &overrides)?));
    }
    for (name, world) in worlds {
        let mut memory = Vec::new();
        upland_tests::soak(&world, 100, 60, || memory.extend(resident_memory()))?;
        let memory: Vec<u64> = memory.into_iter().skip(9).step_by(10).collect();
        println!("{name}: no walker failed; MiB every ten minutes: {memory:?}");
        check_growth(&memory, MOST_GROWTH)?;
    }
    Ok(())
}
