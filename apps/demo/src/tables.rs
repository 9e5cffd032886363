//! `upland probe` and `upland replay`, which print CSV.

use std::io::{BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use upland_app::formats::{Column, Error, Input, TableReader};
use upland_app::heightfield::Ray;
use upland_app::sim::{Outcome, Recording, Simulation};

use crate::arguments::{Probe, Replay};

/// Bytes in a line of standard input.
const LONGEST_LINE: u64 = 1 << 16;

pub(crate) fn probe(probe: &Probe) -> Outcome {
    let world = probe.world.open()?;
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
    answer([Column::required(&["x"]), Column::required(&["z"])], "x,z,height,slope_deg", |[x, z], out| {
        Ok(match world.terrain().ground_at(x, z)? {
            Some(ground) => writeln!(out, "{x:.6},{z:.6},{:.6},{:.4}", ground.height, ground.slope().to_degrees()),
            None => writeln!(out, "{x:.6},{z:.6},,"),
        }?)
    })
}

/// Answers each line as it comes, so that another program can hold a conversation.
fn answer<const N: usize>(
    columns: [Column; N],
    header: &str,
    mut reply: impl FnMut([f64; N], &mut dyn Write) -> Outcome,
) -> Outcome {
    let (mut input, mut out) = (BufReader::new(std::io::stdin().lock()), BufWriter::new(std::io::stdout().lock()));
    let (mut table, mut line, in_input) =
        (TableReader::new(columns), Vec::new(), |error: Error| error.in_file("standard input"));
    writeln!(out, "{header}")?;
    loop {
        if input.buffer().is_empty() {
            out.flush()?;
        }
        line.clear();
        if input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(table.finish().map_err(in_input)?);
        }
        if line.len() as u64 == LONGEST_LINE {
            return Err(in_input(Error::Line {
                line: table.line() + 1,
                problem: "it is over 64 KiB long: put each point on a line of its own".into(),
            })
            .into());
        }
        for text in String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']).split('\r') {
            table.read(text).map_err(in_input)?.map_or(Ok(()), |row| reply(row, &mut out))?;
        }
    }
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let input = Input::open(path)?;
    input.read_range(0, input.length()).map_err(|error| Error::from(error).in_file(path))
}

pub(crate) fn replay(replay: &Replay) -> Outcome {
    let recording =
        Recording::read(&read(&replay.input)?).map_err(|error| format!("{}: {error}", replay.input.display()))?;
    let recording = if replay.world.start.is_some() { recording.without_start() } else { recording };
    let (mut sim, mut out) = (Simulation::new(replay.world.open()?)?, BufWriter::new(std::io::stdout().lock()));
    writeln!(out, "time,x,y,z,grounded,swimming")?;
    recording.replay(&mut sim, |sim| -> Outcome {
        let (feet, [grounded, swimming]) =
            (sim.player().position(), [sim.player().is_grounded(), sim.player().is_swimming()].map(u8::from));
        Ok(writeln!(out, "{:.6},{:.6},{:.6},{:.6},{grounded},{swimming}", sim.time(), feet.x, feet.y, feet.z)?)
    })?;
    Ok(out.flush()?)
}
