//! The editor's brush, on a 16385 x 16385 map and on a 30 m survey that it refines.

use anyhow::Result;

use super::Bench;
use super::streaming::{SIDE, large_map, write_map};
use crate::commands::{self, cargo, output};

pub(super) fn run(bench: &Bench) -> Result<()> {
    let folder = tempfile::tempdir_in(&bench.folder)?;
    let [raw, large, survey] = ["large.r16", "large.tif", "survey.tif"].map(|name| folder.path().join(name));
    write_map(SIDE, large_map(bench)?, &raw)?;
    output(bench.upland("export", &raw).args(["--cell-size", "2", "--height-range", "0,400", "-o"]).arg(&large))?;
    let small = bench.scene(1025, 0)?.join("height.png");
    output(
        bench.upland("export", &small).args(["--cell-size", "30", "--height-range", "200,3000", "-o"]).arg(&survey),
    )?;
    commands::run(cargo("bench -p upland-editor --bench brush --").args([large, survey]))
}
