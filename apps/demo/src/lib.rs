//! The `upland` program: walk in any heightmap or elevation survey.

mod arguments;
mod bench;
mod edit;
mod export;
mod files;
mod game;
mod herd;
mod info;
mod options;
mod progress;
mod tables;
mod walk;
mod weather;

use std::io::Write;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;

use crate::arguments::{Arguments, Command};

/// Runs the program on this process's arguments.
pub fn run() -> ExitCode {
    let (launched, arguments) = (Instant::now(), Arguments::parse());
    let outcome = match arguments.command {
        None => walk::run(&arguments.walk),
        Some(Command::Edit(edit)) => edit::run(&edit),
        Some(Command::Info(info)) => info::run(&info),
        Some(Command::Probe(probe)) => tables::probe(&probe),
        Some(Command::Shot(shot)) => files::shot(&shot),
        Some(Command::Replay(replay)) => tables::replay(&replay),
        Some(Command::Bench(bench)) => bench::run(&bench, launched),
        Some(Command::Pack(pack)) => files::pack(&pack),
        Some(Command::Export(export)) => files::export(&export),
        Some(Command::New(new)) if new.game => game::new::create(&new),
        Some(Command::New(new)) => files::create(&new),
        Some(Command::Ship(ship)) => game::ship::run(&ship),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has had all they want, as `head` has.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            say(format_args!("error: {error}"));
            ExitCode::FAILURE
        }
    }
}

/// A line on standard error. If that is closed, there is nobody to tell.
fn say(line: std::fmt::Arguments) {
    _ = writeln!(std::io::stderr(), "{line}");
}
