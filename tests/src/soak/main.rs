//! Long runs at random, which fail if work is lost, a rule is broken or memory keeps growing.

mod editing;
mod kills;
mod walkers;

use upland_app::prelude::*;

const USAGE: &str = "give `walkers [WORLD…]`, `kills COUNT SEED`, or `editing MINUTES SEED`";

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["walkers", worlds @ ..] => walkers::run(worlds),
        ["kills", count, seed] => kills::run(count.parse()?, seed.parse()?),
        ["editing", minutes, seed] => editing::run(minutes.parse()?, seed.parse()?),
        [kills::VICTIM, folder, seed] => kills::edit_until_killed(folder.as_ref(), seed.parse()?),
        _ => Err(USAGE.into()),
    }
}

/// The MiB that this program holds, on Linux.
fn resident_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kib.parse::<u64>().ok()? / 1024)
}

/// Fails if the last of these readings, in MiB, is more than `most` over the one in the middle.
fn check_growth(memory: &[u64], most: u64) -> Outcome {
    let middle = memory.get(memory.len().saturating_sub(1) / 2);
    match middle.zip(memory.last()) {
        Some((middle, last)) if *last > middle + most => {
            Err(format!("memory grew by over {most} MiB in the second half").into())
        }
        _ => Ok(()),
    }
}
