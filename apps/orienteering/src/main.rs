//! An orienteering race on any heightmap.

mod course;
mod race;
mod records;
mod view;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use upland_app::prelude::*;

use crate::race::Race;
use crate::view::{AGAIN, MAP, Orienteering};

/// Visit the flags in order, by map and compass, before your rival does.
#[derive(Parser)]
#[command(name = "orienteering", version)]
struct Arguments {
    /// A heightmap, a world.toml or its folder, or a pack [default: the built-in island]
    world: Option<PathBuf>,
    /// Each gives another course
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// How many to visit
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..=30))]
    flags: u32,
    /// Makes a coarse survey's cells this many times finer
    #[arg(long, value_name = "N")]
    refine: Option<u32>,
    /// Where best runs are kept
    #[arg(long, value_name = "DIR", default_value = "orienteering-records")]
    records: PathBuf,
}

fn main() -> ExitCode {
    let Err(error) = play(Arguments::parse()) else { return ExitCode::SUCCESS };
    _ = writeln!(std::io::stderr(), "error: {error}");
    ExitCode::FAILURE
}

fn play(arguments: Arguments) -> Outcome {
    let mut overrides = Overrides::default();
    overrides.refine = arguments.refine;
    let world = arguments.world.map_or_else(|| built_in_world(&overrides), |path| World::open(path, &overrides))?;
    let mut game = Orienteering::new(Race::new(&world, arguments.seed, arguments.flags, &arguments.records)?);
    App::new(world).title("Orienteering").bind_letter(Button::M, MAP).bind_letter(Button::R, AGAIN).run(&mut game)
}
