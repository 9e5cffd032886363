//! A rally stage on any world's roads.

mod autopilot;
mod course;
mod hud;
mod race;
mod view;

use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use upland_app::prelude::*;
use upland_app::world::settings::MapSettings;
use upland_app::{GameFolders, Menu, launch};

use crate::course::Course;
use crate::race::Race;
use crate::view::{AGAIN, CAMERA, GO, RESET, Rally};

/// Drive a stage of 2 km or more against the clock, and against the ghost of your best run.
#[derive(Parser)]
#[command(name = "upland-rally", version)]
struct Arguments {
    /// A heightmap, a world.toml or its folder, or a pack [default: the built-in island]
    world: Option<PathBuf>,
    /// Add the roads, water, woods and houses of a map: .osm.pbf, .osm, .osm.gz, GeoJSON or GPX. Repeatable
    #[arg(long = "map", value_name = "FILE")]
    maps: Vec<String>,
    /// Each gives another stage
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// The time of day, from 0 to 24
    #[arg(long)]
    hour: Option<f32>,
    /// Make a coarse survey's cells this many times finer [default: to 4 m or less]
    #[arg(long, value_name = "N")]
    refine: Option<u32>,
    /// Where best runs are kept [default: upland-rally, among your programs' data]
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
    /// Drive the stage with no window, and print the car's middle at each tick as CSV. Fails if it needs a reset
    #[arg(long)]
    autopilot: bool,
}

fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        _ = writeln!(std::io::stderr(), "error: {error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: Arguments) -> Outcome<ExitCode> {
    let world = open(&arguments)?;
    let mut race = Race::new(Course::plan(&world, arguments.seed)?);
    if arguments.autopilot {
        autopilot::run(&world, &mut race, &mut BufWriter::new(std::io::stdout().lock()))?;
        return Ok(ExitCode::SUCCESS);
    }
    Ok(launch("upland-rally", |folders| play(world, race, arguments.records, folders)))
}

fn play(world: World, mut race: Race, records: Option<PathBuf>, folders: &GameFolders) -> Outcome {
    race.keep_records(&world, records.as_deref().map_or_else(|| folders.saves(), Ok)?);
    let mut rally = Rally::new(&world, race);
    let menu = Menu::new(folders).command(AGAIN, "Start again").controls([
        (Action::FORWARD, "Accelerate"),
        (Action::BACK, "Brake, reverse"),
        (Action::LEFT, "Steer left"),
        (Action::RIGHT, "Steer right"),
        (Action::JUMP, "Handbrake"),
        (RESET, "Back to the road"),
        (CAMERA, "Camera"),
        (GO, "Start"),
        (AGAIN, "Start again"),
    ]);
    let app =
        App::new(world).title("Upland Rally").menu(menu).bind_letter(Button::R, RESET).bind_letter(Button::C, CAMERA);
    let buttons = [
        (Button::Enter, GO),
        (Button::Backspace, AGAIN),
        (Button::PadRightTrigger, Action::FORWARD),
        (Button::PadLeftTrigger, Action::BACK),
        (Button::PadStart, GO),
        (Button::PadNorth, RESET),
    ];
    buttons.into_iter().fold(app, |app, (button, action)| app.bind(button, action)).run(&mut rally)
}

fn open(arguments: &Arguments) -> Outcome<World> {
    /// Metres. Coarser cells cannot hold a road.
    const COARSEST_CELL: f64 = 4.0;
    let mut overrides = Overrides::default();
    overrides.maps = arguments.maps.iter().map(MapSettings::of).collect();
    overrides.hour = arguments.hour;
    overrides.refine = arguments.refine;
    let Some(path) = &arguments.world else { return Ok(built_in_world(&overrides)?) };
    let world = World::open(path, &overrides)?;
    let finer = ((world.terrain().layout().spacing(0) / COARSEST_CELL).ceil() as u32).clamp(1, 64).next_power_of_two();
    if finer == 1 || arguments.refine.is_some() {
        return Ok(world);
    }
    overrides.refine = Some((world.settings().terrain.refine * finer).min(64));
    Ok(World::open(path, &overrides)?)
}
