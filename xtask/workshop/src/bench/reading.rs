//! Reading each family of files, beside GDAL. Both decode every sample into floats in memory.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::Bench;
use crate::commands::output;

/// A file's name, and how GDAL makes it from a 16-bit PNG.
const FILES: [(&str, &str); 9] = [
    ("16-bit.png", "-of PNG"),
    ("8-bit.jpg", "-of JPEG -ot Byte -scale"),
    ("float-deflate.tif", "-ot Float32 -co COMPRESS=DEFLATE -co PREDICTOR=3 -co TILED=YES"),
    ("integer-lzw.tif", "-co COMPRESS=LZW -co PREDICTOR=2"),
    ("16-bit.pgm", "-of PNM"),
    ("16-bit.r16", "-of ENVI"),
    ("grid.asc", "-of AAIGrid"),
    ("points.xyz", "-of XYZ"),
    (
        "N46W122.hgt",
        "-of SRTMHGT -ot Int16 -scale 0 65535 0 400 -a_srs EPSG:4326 -a_ullr -122.00014 47.00014 -120.99986 45.99986",
    ),
];

/// The best of five runs, or of one if it is so long that noise hardly counts.
fn seconds(command: &mut Command) -> Result<f64> {
    (0..5).try_fold(f64::NAN, |least, _| {
        if least > 3.0 {
            return Ok(least);
        }
        let began = Instant::now();
        output(command).map(|_| least.min(began.elapsed().as_secs_f64()))
    })
}

fn translate(words: &str, from: &Path, to: &Path) -> Command {
    let mut command = Command::new("gdal_translate");
    command.arg("-q").args(words.split(' ')).arg(from).arg(to);
    command
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    println!("{:20}{:>8}{:>10}{:>10}{:>8}", "", "side", "GDAL s", "Upland s", "ratio");
    for ((name, words), side) in FILES.into_iter().flat_map(|file| [(file, 1025), (file, 4097)]) {
        let (source, folder) =
            (bench.scene(side, if side > 1025 { 200_000 } else { 0 })?.join("height.png"), tempfile::tempdir()?);
        // SRTM tiles come in two sizes only.
        let side = if name.ends_with("hgt") { if side > 1025 { 3601 } else { 1201 } } else { side };
        let file = folder.path().join(name);
        output(&mut translate(&format!("-outsize {side} {side} -a_ullr 0 {side} {side} 0 {words}"), &source, &file))?;
        let theirs = seconds(&mut translate("-of MEM -ot Float32", &file, Path::new("unused")))?;
        let ours = seconds(bench.upland("probe", &file).args(["--tree-density", "0"]))?;
        println!("{name:20}{side:8}{theirs:10.3}{ours:10.3}{:8.1}", theirs / ours);
    }
    Ok(())
}
