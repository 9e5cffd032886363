//! The criterion benchmarks, with the Python meshers run first on the same map.

use anyhow::Result;
use serde_json::Value;

use super::{Bench, best, figures, peer};
use crate::commands::{self, cargo, output, target};

/// Metres that the peers are asked for. Ours is asked for what each of them really reached.
const MESH_ERROR: &str = "1.0";

pub(super) fn run(bench: &Bench) -> Result<()> {
    let map = bench.folder.join("mesh.r32");
    output(bench.upland("export", &bench.scene(1025, 0)?).arg("-o").arg(&map))?;
    commands::run(&mut cargo("bench -p upland-tests --no-run"))?;
    let peers = figures(bench.python().arg(peer("mesh_peers.py")).arg(&map).arg(MESH_ERROR))?;
    let errors = [("UPLAND_MARTINI_ERROR", "martini"), ("UPLAND_DELATIN_ERROR", "delatin")]
        .map(|(name, peer)| (name, peers[peer]["true_error"].to_string()));
    commands::run(
        cargo("bench -p upland-tests --bench crates -- --noplot --quiet").env("UPLAND_MESH_MAP", &map).envs(errors),
    )?;
    println!("{peers:#}");
    for group in ["1024 height queries", "256 grazing rays", "walker step", "100000 nodes"] {
        let mut times = Vec::new();
        for case in
            target().join("criterion").join(group).read_dir()?.flatten().filter(|case| case.file_name() != "report")
        {
            let estimates: Value = serde_json::from_slice(&std::fs::read(case.path().join("new/estimates.json"))?)?;
            times
                .push((case.file_name().display().to_string(), best(&[estimates["median"].clone()], "point_estimate")));
        }
        times.sort_by(|a, b| a.0.cmp(&b.0));
        times.windows(2).for_each(|pair| {
            println!(
                "{group}: {} is {:.1} times as fast as {}",
                &pair[1].0[2..],
                pair[0].1 / pair[1].1,
                &pair[0].0[2..]
            )
        });
    }
    Ok(())
}
