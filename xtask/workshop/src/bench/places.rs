//! A 90 m survey with a map of towns: its first frame, a drive through one town, and a map ten times the size.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::{Bench, best, figures};

/// Samples along each side of the survey, and degrees between them. It lies at 0° N, 0° E.
const SIDE: u32 = 400;
const STEP: f64 = 1.0 / 1200.0;

/// Metres: to a degree there, between towns, and between a town's streets.
const DEGREE: f64 = 111_000.0;
const TOWN_SPACING: f64 = 2400.0;
const BLOCK: f64 = 80.0;

/// In the smaller map, which has about as many roads as Andorra, and several times the houses.
const TOWNS: u32 = 16;
const TOWNS_ACROSS: u32 = 14;
const STREETS: u32 = 6;

const RUNS: usize = 3;

/// At metres east and north.
fn height([east, north]: [f64; 2]) -> f64 {
    1200.0 + 60.0 * (east / 700.0).sin() * (north / 900.0).cos() - east / 60.0
}

fn town_corner(town: u32) -> [f64; 2] {
    [town % TOWNS_ACROSS, town / TOWNS_ACROSS].map(|at| (f64::from(at) + 0.5) * TOWN_SPACING)
}

#[derive(Default)]
struct Extract {
    nodes: String,
    ways: String,
    count: u64,
}

impl Extract {
    fn way(&mut self, corner: [f64; 2], points: &[[f64; 2]], [key, value]: [&str; 2]) -> std::fmt::Result {
        write!(self.ways, "<way id='{}'>", self.count + 1)?;
        for point in points {
            self.count += 1;
            let [longitude, latitude] = [0, 1].map(|axis| (corner[axis] + point[axis]) / DEGREE);
            writeln!(self.nodes, "<node id='{}' lon='{longitude:.7}' lat='{latitude:.7}'/>", self.count)?;
            write!(self.ways, "<nd ref='{}'/>", self.count)?;
        }
        writeln!(self.ways, "<tag k='{key}' v='{value}'/></way>")
    }

    fn town(&mut self, corner: [f64; 2]) -> std::fmt::Result {
        let square = |[x, y]: [f64; 2], side: f64| [[x, y], [x + side, y], [x + side, y + side], [x, y + side], [x, y]];
        let along = |street: u32| f64::from(street) * BLOCK;
        for street in 0..STREETS {
            let line: Vec<[f64; 2]> = (0..STREETS).map(|other| [along(street), along(other)]).collect();
            self.way(corner, &line, ["highway", "residential"])?;
            self.way(corner, &line.iter().map(|&[x, y]| [y, x]).collect::<Vec<_>>(), ["highway", "residential"])?;
            for house in 0..4 * (STREETS - 1) {
                let position = [along(house / 4) + 8.0 + f64::from(house % 4) * 17.0, along(street) + 8.0];
                self.way(corner, &square(position, 11.0), ["building", "yes"])?;
            }
        }
        let winding = |north: f64| -> Vec<[f64; 2]> {
            let point = |at: f64| [at * TOWN_SPACING / 60.0, north + 50.0 * (at * std::f64::consts::TAU / 12.0).sin()];
            (0..=60).map(f64::from).map(point).collect()
        };
        self.way(corner, &winding(-150.0), ["highway", "primary"])?;
        self.way(corner, &winding(-400.0), ["waterway", "stream"])?;
        for track in 0..20 {
            self.way(
                corner,
                &winding(600.0 + f64::from(track) * 60.0),
                ["highway", ["track", "path"][track as usize % 2]],
            )?;
        }
        self.way(corner, &square([900.0, 0.0], 400.0), ["landuse", "forest"])?;
        self.way(corner, &square([1600.0, 100.0], 120.0), ["natural", "water"])
    }
}

fn write_extract(path: &Path, towns: u32) -> Result<()> {
    let mut extract = Extract::default();
    (0..towns).try_for_each(|town| extract.town(town_corner(town)))?;
    Ok(std::fs::write(path, format!("<osm>\n{}{}</osm>\n", extract.nodes, extract.ways))?)
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    let folder = tempfile::tempdir_in(&bench.folder)?;
    let [survey, small, large, drive] =
        ["survey.asc", "small.osm", "large.osm", "drive.csv"].map(|name| folder.path().join(name));
    let mut grid = format!("ncols {SIDE}\nnrows {SIDE}\nxllcenter 0\nyllcenter 0\ncellsize {STEP}\n");
    for row in (0..SIDE).rev() {
        (0..SIDE).try_for_each(|column| {
            write!(grid, "{:.0} ", height([column, row].map(|at| f64::from(at) * STEP * DEGREE)))
        })?;
        grid.push('\n');
    }
    std::fs::write(&survey, grid)?;
    write_extract(&small, TOWNS)?;
    write_extract(&large, 10 * TOWNS)?;

    let place = upland_formats::Heightmap::open(&survey, &Default::default())?.georeference()?;
    let mut poses = String::new();
    for step in 0..40 {
        let [east, north] = town_corner(0);
        let spot = [east + f64::from(step) * 10.0, north + 2.0 * BLOCK];
        let [x, z] = place.to_point(spot.map(|metres| metres / DEGREE)).unwrap_or_default();
        writeln!(poses, "{x},{},{z},-90,0", height(spot) + 4.0)?;
    }
    std::fs::write(&drive, poses)?;

    let measure = |name: &str, map: Option<&Path>| {
        let run = |_| {
            let mut command = bench.upland("bench", &survey);
            command.args(["--refine", "32", "--json", "--path"]).arg(&drive);
            figures(command.args(map.iter().flat_map(|map| [Path::new("--map"), map])))
        };
        let runs = (0..RUNS).map(run).collect::<Result<Vec<_>>>()?;
        let [load, frame, memory] = ["load_s", "frame_ms_median", "peak_rss_mb"].map(|key| best(&runs, key));
        println!("{name}: first frame {load:.2} s, median frame {frame:.1} ms, peak {memory:.0} MiB");
        anyhow::Ok([load, frame])
    };
    let bare = measure("Bare survey", None)?;
    let mapped = measure("With its map", Some(&small))?;
    let tenfold = measure("With ten times the map", Some(&large))?;
    println!("The town holds {:.2} of the bare frame rate", bare[1] / mapped[1]);
    println!("Ten times the map takes {:.1} times as long to its first frame", tenfold[0] / mapped[0]);
    Ok(())
}
