//! The commands, and what each takes.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use upland_app::Pose;

use crate::options::{WorldOptions, numbers, size};

/// Walk in any heightmap or elevation survey.
#[derive(Parser)]
#[command(name = "upland", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) walk: Walk,
}

const EXAMPLES: &str = "With no command, a window opens. F1 there lists the keys.

Examples:
  upland                                   walk on the built-in island
  upland survey.tif --refine 16            walk in a 30 m survey, made fit for feet
  upland survey.tif --map town.osm.pbf     with its real roads, rivers and houses
  upland edit survey.tif                   make a level from it
  upland info height.png                   see what was read, and what looks wrong
  upland height.png --cell-size 2 --height-range 0,400";

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a level by hand, in a window: sculpt, paint, draw and place
    Edit(Edit),
    /// Say what was read, what was assumed, and what looks wrong
    Info(Info),
    /// Print the ground at each `x,z` line of standard input, as CSV
    Probe(Probe),
    /// Render a picture, with no display
    Shot(Shot),
    /// Run the walker from a recording or a typed table, and print each tick as CSV
    Replay(Replay),
    /// Time the drawing of a list of poses, with no display
    Bench(Bench),
    /// Write a world as one self-contained file that streams
    Pack(Pack),
    /// Write the terrain as a mesh or a heightmap
    Export(Export),
    /// Generate a world folder to start from, or a whole game
    New(New),
    /// Build a game, and write a zip of all that a player needs
    Ship(Ship),
}

#[derive(Args)]
pub(crate) struct Walk {
    /// Write the start and every action to a file as they happen, for `replay`
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Load changes to the ground from this file if it is there, and keep them in it as they are made
    #[arg(long, value_name = "FILE")]
    pub(crate) edits: Option<PathBuf>,
    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = picture_size)]
    pub(crate) size: [u32; 2],
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
#[command(mut_arg("world", |world| world.help(
    "A world.toml or its folder, a game's folder, a heightmap or a folder of tiles [default: this folder's game, or offer a new world]"
)))]
pub(crate) struct Edit {
    /// The window's size
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = picture_size)]
    pub(crate) size: [u32; 2],
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
pub(crate) struct Info {
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Also draw a shaded relief map
    #[arg(long, value_name = "PNG")]
    pub(crate) preview: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
pub(crate) struct Probe {
    /// Read `x,y,z,dx,dy,dz` lines instead, and print where each ray meets the terrain
    #[arg(long)]
    pub(crate) rays: bool,
    /// Read `longitude,latitude` lines in WGS 84 instead, and repeat them in two last columns
    #[arg(long, conflicts_with = "rays")]
    pub(crate) lonlat: bool,
    /// Add the columns `water`, the level of its surface, and `surface`, the road or the layer underfoot
    #[arg(long, conflicts_with = "rays")]
    pub(crate) details: bool,
    /// Changes to the ground, as a walk saved them
    #[arg(long, value_name = "FILE")]
    pub(crate) edits: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
pub(crate) struct Shot {
    /// The picture to write
    #[arg(short, long, value_name = "PNG")]
    pub(crate) output: PathBuf,
    /// Metres and degrees; yaw 0 is north and turns left [default: the walker's start]
    #[arg(long, value_name = "X,Y,Z,YAW,PITCH", allow_hyphen_values = true, value_parser = |text: &str| numbers(text).map(pose))]
    pub(crate) pose: Option<Pose>,
    /// Pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = picture_size)]
    pub(crate) size: [u32; 2],
    /// Also write metres along the view axis: little-endian f32, top row first, infinity for sky
    #[arg(long, value_name = "FILE")]
    pub(crate) depth: Option<PathBuf>,
    /// Draw animations as they stand at this time
    #[arg(long, value_name = "SECONDS", default_value = "0", allow_hyphen_values = true, value_parser = |text: &str| numbers(text).map(|[seconds]| seconds))]
    pub(crate) time: f64,
    /// Changes to the ground, as a walk saved them
    #[arg(long, value_name = "FILE")]
    pub(crate) edits: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
#[command(override_usage = "upland replay [OPTIONS] [WORLD] <INPUT.csv>")]
pub(crate) struct Replay {
    #[command(flatten)]
    pub(crate) world: WorldOptions,
    /// Rows of `seconds,forward,right,yaw_deg,run,jump`
    #[arg(value_name = "INPUT.csv", help_heading = None::<&str>)]
    pub(crate) input: Option<PathBuf>,
    /// Changes to the ground, as they were when the recording began
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    pub(crate) edits: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Bench {
    /// Rows of `x,y,z,yaw_deg,pitch_deg`
    #[arg(long, value_name = "CSV")]
    pub(crate) path: PathBuf,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    /// Fly along the path at this many metres a second, streaming as the window does, and time every frame
    #[arg(long, value_name = "SPEED", allow_hyphen_values = true, value_parser = |text: &str| within(text, 0.1, 1e4))]
    pub(crate) fly: Option<f64>,
    /// Also write a row for each frame, to find the slow ones
    #[arg(long, value_name = "FILE.csv")]
    pub(crate) log: Option<PathBuf>,
    /// Pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = picture_size)]
    pub(crate) size: [u32; 2],
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
pub(crate) struct Pack {
    /// The pack to write
    #[arg(short, long, value_name = "FILE.upland")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
pub(crate) struct Export {
    /// A mesh (.glb, .obj), heights in metres (.r32, .tif), or heights from lowest to highest (.png, .r16)
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,
    /// The most that a mesh may stray from the ground, anywhere
    #[arg(long, value_name = "METRES", default_value_t = 1.0, allow_hyphen_values = true, value_parser = |text: &str| within(text, 0.0, 1e6))]
    pub(crate) max_error: f64,
    /// Leave roads, water, buildings, rows and props out of a mesh
    #[arg(long)]
    pub(crate) ground_only: bool,
    #[command(flatten)]
    pub(crate) world: WorldOptions,
}

#[derive(Args)]
pub(crate) struct New {
    /// The folder to make
    #[arg(value_name = "DIR")]
    pub(crate) folder: PathBuf,
    /// Make a Cargo project: a small game in the valley, with a menu, a saved game and a test
    #[arg(long, conflicts_with = "template")]
    pub(crate) game: bool,
    /// Where the game gets Upland from [default: the source that this program was built from]
    #[arg(long, value_name = "PATH|GIT-URL", requires = "game")]
    pub(crate) engine: Option<OsString>,
    /// What to make
    #[arg(long, value_enum, ignore_case = true, default_value_t = Template::Island)]
    pub(crate) template: Template,
    /// Each gives another island, or other hills
    #[arg(long, value_name = "N", default_value_t = 1, allow_hyphen_values = true, value_parser = clap::value_parser!(i64).range(i64::from(i32::MIN)..=i64::from(u32::MAX)))]
    pub(crate) seed: i64,
    /// Along each side. An island's are 4 m apart, and the valley is 2 km across
    #[arg(long, value_name = "SAMPLES", default_value_t = 1025, allow_hyphen_values = true, value_parser = clap::value_parser!(u32).range(33..=8193))]
    pub(crate) size: u32,
}

#[derive(Args)]
pub(crate) struct Ship {
    /// The game's Cargo project
    #[arg(value_name = "DIR", default_value = ".")]
    pub(crate) folder: PathBuf,
    /// The system to build for, such as x86_64-pc-windows-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    pub(crate) target: Option<String>,
    /// Cargo's profile. `dev` is quicker to try, but slower to play
    #[arg(long, value_name = "NAME", default_value = "release")]
    pub(crate) profile: String,
    /// The zip to write [default: in the project's target/ship]
    #[arg(short, long, value_name = "FILE.zip")]
    pub(crate) output: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Template {
    /// A wild island
    Island,
    /// Roads, bridges, a river, a lake and a hamlet
    Valley,
}

pub(crate) fn pose([x, y, z, yaw, pitch]: [f64; 5]) -> Pose {
    Pose::new([x, y, z], yaw.to_radians(), pitch.to_radians())
}

fn picture_size(text: &str) -> Result<[u32; 2], String> {
    size(text).and_then(|size| {
        size.iter().all(|&side| side <= 8192).then_some(size).ok_or_else(|| "each side takes 1 to 8192".into())
    })
}

fn within(text: &str, least: f64, most: f64) -> Result<f64, String> {
    numbers(text).and_then(|[value]| {
        (least..=most).contains(&value).then_some(value).ok_or_else(|| format!("give a number from {least} to {most}"))
    })
}
