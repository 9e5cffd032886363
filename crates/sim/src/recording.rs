//! What a player did, as a table that people can also type. `docs/formats.md` specifies it.

use std::io::Write;
use std::path::Path;

use nalgebra::Point3;
use upland_formats::{Column, decode_text, read_file, read_table};
use upland_physics::Controls;

use crate::{Error, Simulation};

const TITLE: &str = "upland recording, format ";
const VERSION: u32 = 1;

/// Seconds in a whole recording: over eleven days.
const LONGEST: f64 = 1e6;

/// Stands for a blank cell. A table cannot hold it.
const BLANK: f64 = f64::INFINITY;

const COLUMNS: [Column; 14] = [
    Column::required(&["seconds", "duration"]),
    Column::required(&["forward"]),
    Column::optional(&["right"], 0.0),
    Column::optional(&["yaw_deg", "yaw"], 0.0),
    Column::optional(&["run"], 0.0),
    Column::optional(&["jump"], 0.0),
    Column::optional(&["go_x"], BLANK),
    Column::optional(&["go_y"], BLANK),
    Column::optional(&["go_z"], BLANK),
    Column::optional(&["dig_x"], BLANK),
    Column::optional(&["dig_z"], BLANK),
    Column::optional(&["dig_radius"], BLANK),
    Column::optional(&["dig_depth"], BLANK),
    Column::optional(&["undo"], 0.0),
];

/// Something that a player does at once, between ticks.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Deed {
    /// Puts the feet here. From under the ground they come up to it.
    Go(Point3<f64>),
    /// Digs a crater round `[x, z]`.
    Dig { centre: [f64; 2], radius: f64, depth: f64 },
    /// Takes back the last edit.
    Undo,
    /// Makes it again.
    Redo,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Entry {
    /// The yaw is in degrees, as it is stored.
    Hold(Controls, u64),
    Do(Deed),
}

/// A player's controls tick by tick, and deeds. In the same world it replays exactly.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recording(Vec<Entry>);

fn in_radians(mut controls: Controls) -> Controls {
    controls.yaw = controls.yaw.to_radians();
    controls
}

impl Recording {
    /// As [`read`](Self::read), from a file, which any error names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, upland_formats::Error> {
        Self::read(&read_file(&path)?).map_err(|error| error.in_file(path))
    }

    /// Reads a recording, or a typed table of `seconds,forward,right,yaw_deg,run,jump`.
    ///
    /// # Errors
    ///
    /// If its format is newer, or a line is wrong.
    pub fn read(bytes: &[u8]) -> Result<Self, upland_formats::Error> {
        let head = decode_text(&bytes[..bytes.len().min(200)]).to_lowercase();
        let version = head
            .split_once(TITLE)
            .and_then(|(_, rest)| rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok());
        if let Some(version) = version.filter(|&version: &u32| version > VERSION) {
            let what = format!("recording format {version}, which is newer than this version of Upland,");
            return Err(upland_formats::Error::Unsupported { what, remedy: "update Upland" });
        }
        let (mut elapsed, mut ticks) = (0.0, 0);
        let rows = read_table(
            bytes,
            COLUMNS,
            |[seconds, forward, right, yaw, run, jump, x, y, z, dig_x, dig_z, radius, depth, undo]| {
                elapsed += seconds;
                if seconds < 0.0 || elapsed > LONGEST {
                    return Err(format!("seconds must be 0 or more, and come to at most {LONGEST}, but is {seconds}"));
                }
                let given = |cells: &[f64]| match cells.iter().filter(|&&cell| cell == BLANK).count() {
                    0 => Ok(true),
                    blank if blank == cells.len() => Ok(false),
                    _ => {
                        Err("a `go` or a `dig` needs all its columns: fill them in, or leave them all blank".to_owned())
                    }
                };
                let go = given(&[x, y, z])?.then_some(Deed::Go(Point3::new(x, y, z)));
                let dig = given(&[dig_x, dig_z, radius, depth])?.then_some(Deed::Dig {
                    centre: [dig_x, dig_z],
                    radius,
                    depth,
                });
                let history = (undo != 0.0).then_some(if undo > 0.0 { Deed::Undo } else { Deed::Redo });
                let mut controls = Controls::ahead(yaw);
                (controls.forward, controls.right, controls.run, controls.jump) =
                    (forward, right, run != 0.0, jump != 0.0);
                // Rounding the total keeps many short rows from drifting.
                let before = std::mem::replace(&mut ticks, (elapsed * 60.0).round() as u64);
                let hold = (ticks > before).then_some(Entry::Hold(controls, ticks - before));
                Ok([go, dig, history].into_iter().flatten().map(Entry::Do).chain(hold))
            },
        )?;
        Ok(Self(rows.into_iter().flatten().collect()))
    }

    /// Writes it as CSV.
    pub fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        writeln!(
            out,
            "# {TITLE}{VERSION}\nseconds,forward,right,yaw_deg,run,jump,go_x,go_y,go_z,dig_x,dig_z,dig_radius,dig_depth,undo"
        )?;
        self.0.iter().try_for_each(|entry| match *entry {
            Entry::Hold(Controls { forward, right, yaw, run, jump, .. }, ticks) => {
                writeln!(
                    out,
                    "{},{forward},{right},{yaw},{},{},,,,,,,,",
                    ticks as f64 / 60.0,
                    u8::from(run),
                    u8::from(jump)
                )
            }
            Entry::Do(Deed::Go(to)) => writeln!(out, "0,0,0,0,0,0,{},{},{},,,,,", to.x, to.y, to.z),
            Entry::Do(Deed::Dig { centre: [x, z], radius, depth }) => {
                writeln!(out, "0,0,0,0,0,0,,,,{x},{z},{radius},{depth},")
            }
            Entry::Do(deed) => writeln!(out, "0,0,0,0,0,0,,,,,,,,{}", if deed == Deed::Undo { 1 } else { -1 }),
        })
    }

    /// Where it puts the player before the first tick, if it does.
    pub fn start(&self) -> Option<Point3<f64>> {
        if let Some(Entry::Do(Deed::Go(start))) = self.0.first() { Some(*start) } else { None }
    }

    /// The same, but starting from wherever the player is.
    pub fn without_start(mut self) -> Self {
        self.0.drain(..usize::from(self.start().is_some()));
        self
    }

    /// The controls for each tick, without the deeds. They can drive any walker, such as a ghost.
    pub fn controls(&self) -> impl Iterator<Item = Controls> {
        self.0.iter().flat_map(|entry| match *entry {
            Entry::Hold(controls, ticks) => std::iter::repeat_n(in_radians(controls), ticks as usize),
            Entry::Do(_) => std::iter::repeat_n(Controls::default(), 0),
        })
    }

    /// Plays it as the player, calling `after_tick` after each tick.
    pub fn replay<E: From<Error>>(
        &self,
        sim: &mut Simulation,
        mut after_tick: impl FnMut(&Simulation) -> Result<(), E>,
    ) -> Result<(), E> {
        self.0.iter().try_for_each(|entry| match *entry {
            Entry::Do(deed) => Ok(sim.perform(deed)?),
            Entry::Hold(controls, ticks) => (0..ticks).try_for_each(|_| {
                sim.steer(in_radians(controls));
                sim.tick()?;
                after_tick(sim)
            }),
        })
    }

    pub(crate) fn push_deed(&mut self, deed: Deed) {
        self.0.push(Entry::Do(deed));
    }

    /// Returns the controls as a replay will read them, which may differ in the last digit.
    pub(crate) fn push_tick(&mut self, mut controls: Controls) -> Controls {
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        // Rounding makes converting back and forth settle, so held controls stay one row.
        let degrees = (controls.yaw.to_degrees() * 1e6).round() / 1e6;
        (controls.forward, controls.right, controls.yaw) =
            (finite(controls.forward), finite(controls.right), finite(degrees));
        match self.0.last_mut() {
            Some(Entry::Hold(held, ticks)) if *held == controls => *ticks += 1,
            _ => self.0.push(Entry::Hold(controls, 1)),
        }
        in_radians(controls)
    }
}
