//! A hundred walkers for an hour of game time, on a cliff-ridden island and then on each world named, plain and refined.

use upland_app::prelude::*;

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
        println!(
            "{name}: sound; MiB every ten minutes: {:?}",
            memory.iter().skip(9).step_by(10).map(|kib| kib / 1024).collect::<Vec<_>>()
        );
    }
    Ok(())
}
