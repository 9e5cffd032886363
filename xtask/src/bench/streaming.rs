//! A 16385 x 16385 map: packed, and flown across for 30 km at 100 m/s.

use std::fmt::Write;
use std::time::Instant;

use anyhow::Result;
use upland_formats::{Heightmap, Options, write_atomically};

use super::{Bench, figures};
use crate::commands::output;

const SIDE: usize = 16_385;

/// Metres over the highest ground within a leg's ends.
const CLEARANCE: f32 = 120.0;

pub(super) fn run(bench: &Bench) -> Result<()> {
    let mut options = Options::default();
    (options.cell_size, options.height_range) = (Some([2.0; 2]), Some([0.0, 400.0]));
    let tile = Heightmap::open(bench.scene(4097, 200_000)?.join("height.png"), &options)?.to_heightfield()?;
    // The map is that one, mirrored outwards.
    let mirrored = |at: usize| 4096 - (at % 8192).abs_diff(4096);
    let height = |column: usize, row: usize| tile.heights()[mirrored(row) * 4097 + mirrored(column)];
    let folder = tempfile::tempdir_in(&bench.folder)?;
    let [map, pack, path] = ["map.r16", "map.upland", "path.csv"].map(|name| folder.path().join(name));
    write_atomically(&map, &[], |out| {
        let line = |row| {
            (0..SIDE)
                .flat_map(|column| ((height(column, row) / 400.0 * 65535.0).round() as u16).to_le_bytes())
                .collect::<Vec<_>>()
        };
        anyhow::Ok((0..SIDE).try_for_each(|row| out.write_all(&line(row)))?)
    })?;
    let began = Instant::now();
    output(bench.upland("pack", &map).args(["--cell-size", "2", "--height-range", "0,400", "-o"]).arg(&pack))?;
    println!(
        "Packed {} MB into {} MB in {:.1} s",
        map.metadata()?.len() / 1_000_000,
        pack.metadata()?.len() / 1_000_000,
        began.elapsed().as_secs_f64()
    );

    let mut poses = String::new();
    for at in (0..=100).map(|leg| 2500 + leg * 106) {
        let ground = (at - 106..at + 106).map(|along| height(along, along)).fold(0.0, f32::max);
        writeln!(poses, "{0},{1},{0},-135,-15", at * 2, ground + CLEARANCE)?;
    }
    std::fs::write(&path, poses)?;
    let flight = figures(bench.upland("bench", &pack).arg("--path").arg(&path).args(["--fly", "100", "--json"]))?;
    println!("{flight:#}");
    Ok(())
}
