//! A 16385 x 16385 map: packed, compared with a corner of itself, toured, and flown across for 30 km at 100 m/s.

use std::fmt::Write;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use upland_formats::{Heightmap, Options, write_atomically};

use super::{Bench, best, figures};
use crate::commands::output;

pub(super) const SIDE: usize = 16_385;

/// Metres over the highest ground within a leg's ends.
const CLEARANCE: f32 = 120.0;

/// Runs its arguments, and prints their peak memory in KiB.
const PEAK_MEMORY: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";

/// The height at each column and row: a 4097 x 4097 map, mirrored outwards.
pub(super) fn large_map(bench: &Bench) -> Result<impl Fn(usize, usize) -> f32> {
    let mut options = Options::default();
    options.cell_size = Some([2.0; 2]);
    options.height_range = Some([0.0, 400.0]);
    let tile = Heightmap::open(bench.scene(4097, 200_000)?.join("height.png"), &options)?.to_heightfield()?;
    let mirrored = |at: usize| 4096 - (at % 8192).abs_diff(4096);
    Ok(move |column: usize, row: usize| tile.heights()[mirrored(row) * 4097 + mirrored(column)])
}

/// As 16-bit samples from 0 to 400 m.
pub(super) fn write_map(side: usize, height: impl Fn(usize, usize) -> f32, path: &Path) -> Result<()> {
    write_atomically(path, &[], |out| {
        let sample = |column, row| ((height(column, row) / 400.0 * 65535.0).round() as u16).to_le_bytes();
        let line = |row| (0..side).flat_map(|column| sample(column, row)).collect::<Vec<_>>();
        anyhow::Ok((0..side).try_for_each(|row| out.write_all(&line(row)))?)
    })
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let height = &large_map(bench)?;
    let folder = tempfile::tempdir_in(&bench.folder)?;
    let [pack, path] = ["large.upland", "path.csv"].map(|name| folder.path().join(name));
    make_pack(bench, SIDE, height, &pack)?;

    compare_sizes(bench, &pack, folder.path(), height)?;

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

fn make_pack(bench: &Bench, side: usize, height: impl Fn(usize, usize) -> f32, pack: &Path) -> Result<()> {
    let map = pack.with_extension("r16");
    write_map(side, height, &map)?;
    let (began, mut packing) = (Instant::now(), bench.upland("pack", &map));
    packing.args(["--cell-size", "2", "--height-range", "0,400", "-o"]).arg(pack);
    let kib = output(bench.python().args(["-c", PEAK_MEMORY]).arg(packing.get_program()).args(packing.get_args()))?;
    let [from, into] = [map.metadata()?, pack.metadata()?].map(|file| file.len() / 1_000_000);
    let (seconds, mib) = (began.elapsed().as_secs_f64(), kib.trim().parse::<u64>()? / 1024);
    println!("Packed {from} MB into {into} MB in {seconds:.1} s and {mib} MiB");
    Ok(())
}

/// The same poses on the whole map and on its corner, in the plain look; then a tour of the whole, in the rich.
fn compare_sizes(bench: &Bench, large: &Path, folder: &Path, height: impl Fn(usize, usize) -> f32) -> Result<()> {
    let [small, path] = ["small.upland", "places.csv"].map(|name| folder.join(name));
    make_pack(bench, 1025, &height, &small)?;
    let write_places = |side: usize| {
        let place = |number: usize| {
            let [column, row] = [37, 23].map(|stride| (number * stride % 60 + 20) * side / 100);
            let (above, pitch) = if number.is_multiple_of(2) { (1.8, 0) } else { (CLEARANCE, -15) };
            format!("{},{},{},{},{pitch}\n", column * 2, height(column, row) + above, row * 2, number * 137 % 360)
        };
        std::fs::write(&path, (0..60).map(place).collect::<String>())
    };
    let measure = |pack: &Path, options: &[&str], runs: usize| {
        let run = |_| figures(bench.upland("bench", pack).arg("--path").arg(&path).arg("--json").args(options));
        let runs = (0..runs).map(run).collect::<Result<Vec<_>>>()?;
        let [frame, load, memory] = ["frame_ms_median", "load_s", "peak_rss_mb"].map(|key| best(&runs, key));
        anyhow::Ok(format!("median frame {frame:.1} ms, first frame {load:.2} s, peak {memory:.0} MiB"))
    };
    write_places(1025)?;
    for (name, pack) in [("1025", &*small), ("16385", large)] {
        println!("{name}: {}", measure(pack, &["--look", "plain", "--tree-density", "0"], 3)?);
    }
    write_places(SIDE)?;
    println!("Tour: {}", measure(large, &[], 1)?);
    Ok(())
}
