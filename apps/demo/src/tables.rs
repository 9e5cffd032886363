//! `upland probe` and `upland replay`, which print CSV.

use std::io::{BufReader, BufWriter, IsTerminal, Write};

use encoding_rs_io::DecodeReaderBytes;
use upland_app::formats::{Column, TableReader};
use upland_app::heightfield::{History, Ray};
use upland_app::look::Surfaces;
use upland_app::sim::{Outcome, Recording, Simulation};

use crate::arguments::{Probe, Replay};
use crate::progress::Progress;
use crate::say;

const LONGITUDE: &[&str] = &["longitude", "lon", "lng", "long", "x"];
const LATITUDE: &[&str] = &["latitude", "lat", "y"];

pub(crate) fn probe(probe: &Probe) -> Outcome {
    let world = probe.world.open()?;
    probe.edits.iter().try_for_each(|path| world.load_edits(path, &mut History::default()))?;
    if probe.rays {
        let columns = [&["x"], &["y"], &["z"], &["dx"], &["dy"], &["dz"]].map(|names| Column::required(names));
        return answer(columns, "distance,x,y,z", |[x, y, z, dx, dy, dz], out| {
            Ok(match world.terrain().cast_ray(&Ray::new([x, y, z].into(), [dx, dy, dz].into()))? {
                Some(hit) => {
                    writeln!(out, "{:.6},{:.6},{:.6},{:.6}", hit.distance, hit.point.x, hit.point.y, hit.point.z)
                }
                None => writeln!(out, ",,,"),
            }?)
        });
    }
    let mut surfaces = probe.details.then(|| Surfaces::new(&world)).transpose()?;
    let header = if probe.details { "x,z,height,slope_deg,water,surface" } else { "x,z,height,slope_deg" };
    let georeference = probe.lonlat.then(|| world.georeference()).transpose()?;
    let (columns, header) = match georeference {
        Some(_) => ([LONGITUDE, LATITUDE], format!("{header},longitude,latitude")),
        None => ([&["x"][..], &["z"]], header.into()),
    };
    let to_point = |given| georeference.map_or(Some(given), |georeference| georeference.to_point(given));
    let is_on_map =
        |point: Option<[f64; 2]>| point.is_some_and(|[x, z]| world.terrain().layout().area().contains(x, z));
    let mut may_warn = probe.lonlat;
    answer(columns.map(Column::required), &header, |given, out| {
        let point = to_point(given);
        if may_warn && !is_on_map(point) && is_on_map(to_point([given[1], given[0]])) {
            may_warn = false;
            say(format_args!("warning: {},{} is off the map: give the longitude first", given[0], given[1]));
        }
        let Some([x, z]) = point else {
            return Ok(writeln!(out, ",,,,{}{},{}", if probe.details { ",," } else { "" }, given[0], given[1])?);
        };
        match world.terrain().ground_at(x, z)? {
            Some(ground) => write!(out, "{x:.6},{z:.6},{:.6},{:.4}", ground.height, ground.slope().to_degrees())?,
            None => write!(out, "{x:.6},{z:.6},,")?,
        }
        if let Some(surfaces) = &mut surfaces {
            let water = world.water_at(x, z)?.map(|water| format!("{:.6}", water.level));
            let surface = surfaces.at(x, z)?.map(|surface| text_field(&surface.name(&world)));
            write!(out, ",{},{}", water.unwrap_or_default(), surface.unwrap_or_default())?;
        }
        if probe.lonlat {
            write!(out, ",{},{}", given[0], given[1])?;
        }
        Ok(writeln!(out)?)
    })
}

/// A name as one field of CSV, which a spreadsheet will not take for a formula.
fn text_field(name: &str) -> String {
    let guard = if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    match name.contains([',', ';', '"', '\n', '\r', '\t']) {
        true => format!("\"{guard}{}\"", name.replace('"', "\"\"")),
        false => format!("{guard}{name}"),
    }
}

/// Answers each line as it comes, so that another program can hold a conversation.
fn answer<const N: usize>(
    columns: [Column; N],
    header: &str,
    mut reply: impl FnMut([f64; N], &mut dyn Write) -> Outcome,
) -> Outcome {
    let mut input = BufReader::new(DecodeReaderBytes::new(std::io::stdin().lock()));
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut table = TableReader::new(columns);
    writeln!(out, "{header}")?;
    loop {
        if input.buffer().is_empty() {
            out.flush()?;
        }
        if !table.read_from(&mut input, "standard input", |row| reply(row, &mut out))? {
            return Ok(());
        }
    }
}

pub(crate) fn replay(replay: &Replay) -> Outcome {
    // A lone path is the input. Left to clap, that would forbid options between two.
    let mut world = replay.world.clone();
    let Some(input) = replay.input.clone().or_else(|| world.path.take()) else {
        let problem = "replay needs <INPUT.csv>, a recording or a typed table\n";
        clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, problem).exit()
    };
    let recording = Recording::open(input)?;
    let has_start = world.start.or(world.start_lonlat).is_some();
    let recording = if has_start { recording.without_start() } else { recording };
    let (mut sim, mut out) = (Simulation::new(world.open()?)?, BufWriter::new(std::io::stdout().lock()));
    replay.edits.iter().try_for_each(|path| sim.load_edits(path))?;
    writeln!(out, "time,x,y,z,grounded,swimming")?;
    let mut print = |sim: &Simulation| -> Outcome {
        let (feet, [grounded, swimming]) =
            (sim.player().position(), [sim.player().is_grounded(), sim.player().is_swimming()].map(u8::from));
        Ok(writeln!(out, "{:.6},{:.6},{:.6},{:.6},{grounded},{swimming}", sim.time(), feet.x, feet.y, feet.z)?)
    };
    if std::io::stdout().is_terminal() {
        // The rows themselves show the progress.
        recording.replay(&mut sim, &mut print)?;
    } else {
        Progress::during("Replaying", |_| recording.replay(&mut sim, &mut print))?;
    }
    Ok(out.flush()?)
}
