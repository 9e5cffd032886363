//! A hundred walkers for an hour of game time, on a cliff-ridden island and then on each world named, plain and refined.

use upland_app::prelude::*;

/// MiB in half an hour. It leaves 30 craters, whose tiles are kept at every level.
const MOST_GROWTH: u64 = 32;

fn main() -> Outcome {
    let mut worlds = vec![("cliffs".to_owned(), upland_tests::cliffs()?)];
    for (path, refine) in std::env::args().skip(1).flat_map(|path| [(path.clone(), 1), (path, 16)]) {
        let mut overrides = Overrides::default();
        overrides.refine = Some(refine);
        worlds.push((format!("{path}, refined {refine} times"), World::open(&path, &overrides)?));
    }
    for (name, world) in worlds {
        let mut memory = Vec::new();
        upland_tests::soak(&world, 100, 60, || {
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            memory.extend(
                status
                    .lines()
                    .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse::<u64>().ok()),
            );
        })?;
        let memory: Vec<u64> = memory.iter().skip(9).step_by(10).map(|kib| kib / 1024).collect();
        println!("{name}: no walker failed; MiB every ten minutes: {memory:?}");
        if memory.get(2).zip(memory.last()).is_some_and(|(half_way, end)| *end > half_way + MOST_GROWTH) {
            return Err(format!("memory grew by over {MOST_GROWTH} MiB in the second half hour").into());
        }
    }
    Ok(())
}
