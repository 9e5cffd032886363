//! What a player did, as a table that people can also type. `docs/formats.md` specifies it.

use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use nalgebra::Point3;
use upland_formats::{Column, decode_text, read_file, read_table};
use upland_physics::{Controls, VehicleControls};

use crate::{Error, Simulation};

const TITLE: &str = "upland recording, format ";
const VERSION: u32 = 2;

/// A recording with no vehicle in it is written in this format, which every version reads.
const ON_FOOT_VERSION: u32 = 1;

/// Ends the title of a file that is still being appended to, or was when its program died.
const UNFINISHED: &str = " (unfinished)";

const HEADER: &str = "seconds,forward,right,yaw_deg,run,jump,go_x,go_y,go_z,dig_x,dig_z,dig_radius,dig_depth,undo";

/// Format 2 adds these. A row that has no use for them ends before them.
const VEHICLE_HEADER: &str = ",brake,get_in,park_x,park_y,park_z,park_yaw_deg";

/// Seconds in a whole recording: over eleven days.
const LONGEST: f64 = 1e6;

/// Stands for a blank cell. A table cannot hold it.
const BLANK: f64 = f64::INFINITY;

const COLUMNS: [Column; 20] = [
    Column::required(&["seconds", "duration"]),
    Column::required(&["forward", "throttle"]),
    Column::optional(&["right", "steer"], 0.0),
    Column::optional(&["yaw_deg", "yaw"], 0.0),
    Column::optional(&["run"], 0.0),
    Column::optional(&["jump", "handbrake"], 0.0),
    Column::optional(&["go_x"], BLANK),
    Column::optional(&["go_y"], BLANK),
    Column::optional(&["go_z"], BLANK),
    Column::optional(&["dig_x"], BLANK),
    Column::optional(&["dig_z"], BLANK),
    Column::optional(&["dig_radius"], BLANK),
    Column::optional(&["dig_depth"], BLANK),
    Column::optional(&["undo"], 0.0),
    Column::optional(&["brake", "break"], BLANK),
    Column::optional(&["get_in"], 0.0),
    Column::optional(&["park_x"], BLANK),
    Column::optional(&["park_y"], BLANK),
    Column::optional(&["park_z"], BLANK),
    Column::optional(&["park_yaw_deg"], BLANK),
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
    /// Gets into the [vehicle in reach](Simulation::vehicle_in_reach), if there is one.
    GetIn,
    /// Gets out, and leaves the vehicle to stop.
    GetOut,
    /// Puts the player at the wheel of a vehicle that is [parked](upland_physics::Physics::place_vehicle) here, facing
    /// `yaw` radians left of north. It is the player's own, or else one that is there already, or else a new car.
    Park { position: Point3<f64>, yaw: f64 },
}

impl Deed {
    /// As a replay will read it, which may differ in the last digit.
    pub(crate) fn as_stored(self) -> Self {
        match self {
            Self::Park { position, yaw } => Self::Park { position, yaw: stored_degrees(yaw).to_radians() },
            other => other,
        }
    }
}

/// Rounding makes converting back and forth settle.
fn stored_degrees(radians: f64) -> f64 {
    (radians.to_degrees() * 1e6).round() / 1e6
}

/// The controls of one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Held {
    /// The yaw is in degrees, as it is stored.
    Walking(Controls),
    Driving(VehicleControls),
}

impl Held {
    fn on_foot(self) -> Controls {
        match self {
            Self::Walking(controls) => in_radians(controls),
            Self::Driving(_) => Controls::default(),
        }
    }

    /// A typed row with no `brake` drives as well as it walks.
    fn at_the_wheel(self) -> VehicleControls {
        match self {
            Self::Walking(Controls { forward, right, jump, .. }) => {
                let mut controls = VehicleControls::new(forward, right);
                controls.handbrake = jump;
                controls
            }
            Self::Driving(controls) => controls,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Entry {
    Hold(Held, u64),
    Do(Deed),
}

/// A player's controls tick by tick, on foot and at the wheel, and deeds. In the same world it replays exactly.
#[derive(Clone, Debug)]
pub struct Recording {
    entries: Vec<Entry>,
    /// Tells it from one that was begun afresh.
    id: u64,
}

impl Default for Recording {
    fn default() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { entries: Vec::new(), id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }
    }
}

impl PartialEq for Recording {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

/// How much of a growing recording has been written.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bookmark {
    recording: Option<u64>,
    entries: usize,
    /// Of the last of those entries, which may have been held for longer since.
    ticks: u64,
}

impl Entry {
    fn write(self, out: &mut dyn Write) -> std::io::Result<()> {
        match self {
            Self::Hold(Held::Walking(Controls { forward, right, yaw, run, jump, .. }), ticks) => {
                let seconds = ticks as f64 / 60.0;
                writeln!(out, "{seconds},{forward},{right},{yaw},{},{},,,,,,,,", u8::from(run), u8::from(jump))
            }
            Self::Hold(Held::Driving(VehicleControls { throttle, steer, brake, handbrake, .. }), ticks) => {
                let seconds = ticks as f64 / 60.0;
                writeln!(out, "{seconds},{throttle},{steer},0,0,{},,,,,,,,,{brake}", u8::from(handbrake))
            }
            Self::Do(Deed::GetIn) => writeln!(out, "0,0,0,0,0,0,,,,,,,,,,1"),
            Self::Do(Deed::GetOut) => writeln!(out, "0,0,0,0,0,0,,,,,,,,,,-1"),
            Self::Do(Deed::Park { position: at, yaw }) => {
                writeln!(out, "0,0,0,0,0,0,,,,,,,,,,,{},{},{},{}", at.x, at.y, at.z, stored_degrees(yaw))
            }
            Self::Do(Deed::Go(to)) => writeln!(out, "0,0,0,0,0,0,{},{},{},,,,,", to.x, to.y, to.z),
            Self::Do(Deed::Dig { centre: [x, z], radius, depth }) => {
                writeln!(out, "0,0,0,0,0,0,,,,{x},{z},{radius},{depth},")
            }
            Self::Do(deed) => writeln!(out, "0,0,0,0,0,0,,,,,,,,{}", if deed == Deed::Undo { 1 } else { -1 }),
        }
    }

    fn is_of_vehicle(self) -> bool {
        matches!(self, Self::Hold(Held::Driving(_), _) | Self::Do(Deed::GetIn | Deed::GetOut | Deed::Park { .. }))
    }

    fn ticks(self) -> u64 {
        if let Self::Hold(_, ticks) = self { ticks } else { 0 }
    }
}

/// The whole rows of a file that was being appended to, whose last may be torn. `None` for any other file.
pub(crate) fn unfinished_rows(bytes: &[u8]) -> Option<&[u8]> {
    let end = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
    let has_title = |version: u32| bytes.starts_with(format!("# {TITLE}{version}{UNFINISHED}").as_bytes());
    (1..=VERSION).any(has_title).then_some(&bytes[..end])
}

fn in_radians(mut controls: Controls) -> Controls {
    controls.yaw = controls.yaw.to_radians();
    controls
}

impl Recording {
    /// As [`read`](Self::read), from a file, which any error names.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, upland_formats::Error> {
        Self::read(&read_file(&path)?).map_err(|error| error.in_file(path))
    }

    /// Reads a recording, or a typed table of `seconds,forward,right,yaw_deg,run,jump`. One that a crash
    /// left gives all but a torn last row.
    ///
    /// # Errors
    ///
    /// If its format is newer, or a line is wrong.
    pub fn read(bytes: &[u8]) -> Result<Self, upland_formats::Error> {
        let unfinished = unfinished_rows(bytes);
        let bytes = unfinished.unwrap_or(bytes);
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
            |[seconds, forward, right, yaw, run, jump, x, y, z, dig_x, dig_z, radius, depth, undo, vehicle @ ..]| {
                let [brake, get_in, park @ ..] = vehicle;
                elapsed += seconds;
                if seconds < 0.0 || elapsed > LONGEST {
                    return Err(format!("seconds must be 0 or more, and come to at most {LONGEST}, but is {seconds}"));
                }
                let given = |cells: &[f64]| match cells.iter().filter(|&&cell| cell == BLANK).count() {
                    0 => Ok(true),
                    blank if blank == cells.len() => Ok(false),
                    _ => {
                        Err("a `go`, a `dig` or a `park` needs all its columns: fill them in, or leave them all blank"
                            .to_owned())
                    }
                };
                let go = given(&[x, y, z])?.then_some(Deed::Go(Point3::new(x, y, z)));
                let dig = given(&[dig_x, dig_z, radius, depth])?.then_some(Deed::Dig {
                    centre: [dig_x, dig_z],
                    radius,
                    depth,
                });
                let history = (undo != 0.0).then_some(if undo > 0.0 { Deed::Undo } else { Deed::Redo });
                let [park_x, park_y, park_z, park_yaw] = park;
                let position = Point3::new(park_x, park_y, park_z);
                let park = given(&park)?.then_some(Deed::Park { position, yaw: park_yaw.to_radians() });
                let door = (get_in != 0.0).then_some(if get_in > 0.0 { Deed::GetIn } else { Deed::GetOut });
                let mut controls = Controls::ahead(yaw);
                (controls.forward, controls.right, controls.run, controls.jump) =
                    (forward, right, run != 0.0, jump != 0.0);
                let walking = Held::Walking(controls);
                let held = if brake == BLANK { walking } else { Held::Driving(walking.at_the_wheel().braking(brake)) };
                // Rounding the total keeps many short rows from drifting.
                let before = std::mem::replace(&mut ticks, (elapsed * 60.0).round() as u64);
                let hold = (ticks > before).then_some(Entry::Hold(held, ticks - before));
                Ok([go, dig, history, park, door].into_iter().flatten().map(Entry::Do).chain(hold))
            },
        )?;
        let mut recording = Self::default();
        for entry in rows.into_iter().flatten() {
            match entry {
                // Appending splits held controls over many rows.
                Entry::Hold(controls, ticks) if unfinished.is_some() => recording.hold(controls, ticks),
                _ => recording.entries.push(entry),
            }
        }
        Ok(recording)
    }

    /// Writes it as CSV.
    pub fn write(&self, out: &mut dyn Write) -> std::io::Result<()> {
        match self.entries.iter().any(|entry| entry.is_of_vehicle()) {
            true => writeln!(out, "# {TITLE}{VERSION}\n{HEADER}{VEHICLE_HEADER}")?,
            false => writeln!(out, "# {TITLE}{ON_FOOT_VERSION}\n{HEADER}")?,
        }
        self.entries.iter().try_for_each(|entry| entry.write(out))
    }

    /// Whether a bookmark is of this recording.
    pub(crate) fn has(&self, bookmark: Bookmark) -> bool {
        bookmark.recording == Some(self.id)
    }

    /// Writes what has been added since `bookmark`, and moves that to the end. A bookmark that it does
    /// not [have](Self::has) starts an unfinished file.
    pub(crate) fn write_from(&self, bookmark: &mut Bookmark, out: &mut dyn Write) -> std::io::Result<()> {
        if !self.has(*bookmark) {
            *bookmark = Bookmark { recording: Some(self.id), ..Bookmark::default() };
            writeln!(out, "# {TITLE}{VERSION}{UNFINISHED}\n{HEADER}{VEHICLE_HEADER}")?;
        }
        let (old, new) = self.entries.split_at(bookmark.entries);
        if let Some(&Entry::Hold(controls, ticks)) = old.last().filter(|last| last.ticks() > bookmark.ticks) {
            Entry::Hold(controls, ticks - bookmark.ticks).write(out)?;
        }
        bookmark.entries = self.entries.len();
        bookmark.ticks = self.entries.last().map_or(0, |last| last.ticks());
        new.iter().try_for_each(|entry| entry.write(out))
    }

    /// Where it puts the player on foot before the first tick, if it does.
    pub fn start(&self) -> Option<Point3<f64>> {
        if let Some(Entry::Do(Deed::Go(start))) = self.entries.first() { Some(*start) } else { None }
    }

    /// The same, but starting from wherever the player is.
    pub fn without_start(mut self) -> Self {
        self.entries.drain(..usize::from(self.start().is_some()));
        self
    }

    /// The controls for each tick, without the deeds. They can drive any walker, such as a ghost.
    pub fn controls(&self) -> impl Iterator<Item = Controls> {
        self.held().map(Held::on_foot)
    }

    /// The same for any vehicle.
    pub fn vehicle_controls(&self) -> impl Iterator<Item = VehicleControls> {
        self.held().map(Held::at_the_wheel)
    }

    fn held(&self) -> impl Iterator<Item = Held> {
        let holds = self.entries.iter().filter_map(|entry| match *entry {
            Entry::Hold(held, ticks) => Some(std::iter::repeat_n(held, ticks as usize)),
            Entry::Do(_) => None,
        });
        holds.flatten()
    }

    /// Plays it as the player, calling `after_tick` after each tick.
    pub fn replay<E: From<Error>>(
        &self,
        sim: &mut Simulation,
        mut after_tick: impl FnMut(&Simulation) -> Result<(), E>,
    ) -> Result<(), E> {
        self.entries.iter().try_for_each(|entry| match *entry {
            Entry::Do(deed) => Ok(sim.perform(deed)?),
            Entry::Hold(held, ticks) => (0..ticks).try_for_each(|_| {
                sim.steer(held.on_foot());
                sim.drive(held.at_the_wheel());
                sim.tick()?;
                after_tick(sim)
            }),
        })
    }

    pub(crate) fn push_deed(&mut self, deed: Deed) {
        self.entries.push(Entry::Do(deed));
    }

    /// Returns the controls as a replay will read them, which may differ in the last digit.
    pub(crate) fn push_tick(&mut self, mut controls: Controls) -> Controls {
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        let degrees = stored_degrees(controls.yaw);
        (controls.forward, controls.right, controls.yaw) =
            (finite(controls.forward), finite(controls.right), finite(degrees));
        self.hold(Held::Walking(controls), 1);
        in_radians(controls)
    }

    pub(crate) fn push_driving_tick(&mut self, controls: VehicleControls) {
        self.hold(Held::Driving(controls.clamped()), 1);
    }

    fn hold(&mut self, controls: Held, more: u64) {
        match self.entries.last_mut() {
            Some(Entry::Hold(held, ticks)) if *held == controls => *ticks += more,
            _ => self.entries.push(Entry::Hold(controls, more)),
        }
    }
}
