//! Telling a player why a game stopped.

use std::backtrace::Backtrace;
use std::io::Write;
use std::panic::{AssertUnwindSafe, PanicHookInfo};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};

use upland_formats::write_atomically;
use upland_sim::Outcome;

use super::{GameFolders, alert};

/// Bytes after which nothing is added to a log. The first failure explains the rest.
const LONGEST_LOG: usize = 1 << 18;

/// Runs the game called `name`, and gives it its folders. Call it once, as the whole of `main`.
///
/// If `play` returns an error or panics, that is written to `crash.log` among the [saves](GameFolders::saves), and
/// the player is told: on standard error, and in a message box if there may be no terminal to read.
///
/// ```no_run
/// use upland_app::prelude::*;
/// use upland_app::{Menu, find_world, launch};
/// # struct Stroll;
/// # impl Logic for Stroll {}
/// # impl Game for Stroll {}
///
/// fn main() -> std::process::ExitCode {
///     launch("stroll", |folders| {
///         let world = World::open(find_world()?, &Overrides::default())?;
///         App::new(world).menu(Menu::new(folders)).run(&mut Stroll)
///     })
/// }
/// ```
pub fn launch(name: &str, play: impl FnOnce(&GameFolders) -> Outcome) -> ExitCode {
    let folders = match GameFolders::of(name) {
        Ok(folders) => folders,
        Err(error) => return tell(name, &error.to_string(), None),
    };
    let log = Arc::new(Log::new(name, folders.clone()));
    log_panics(name.to_owned(), Arc::clone(&log));
    // Nothing that `play` has touched is used after a panic.
    match std::panic::catch_unwind(AssertUnwindSafe(|| play(&folders))) {
        Ok(Ok(())) => ExitCode::SUCCESS,
        Ok(Err(error)) => tell(name, &error.to_string(), log.add(&format!("error: {error}\n\n{error:?}"))),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            tell(name, text.unwrap_or("it panicked"), log.add("That ended the game."))
        }
    }
}

/// A panic is logged where it happens, on any thread, while its stack is still there.
fn log_panics(name: String, log: Arc<Log>) {
    let earlier = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic: &PanicHookInfo| {
        let thread = std::thread::current();
        let path = log.add(&format!("thread {} {panic}\n{}", thread.name().unwrap_or("?"), Backtrace::force_capture()));
        earlier(panic);
        if cfg!(panic = "abort") {
            tell(&name, &panic.to_string(), path);
        }
    }));
}

fn tell(name: &str, reason: &str, log: Option<PathBuf>) -> ExitCode {
    let details = log.map_or(String::new(), |path| format!("\nThe details are in {}", path.display()));
    _ = writeln!(std::io::stderr(), "error: {reason}{details}");
    alert::show(name, &format!("The game has stopped: {reason}\n{details}"));
    ExitCode::FAILURE
}

/// This run's failures. The first replaces the log of an earlier run.
struct Log {
    folders: GameFolders,
    text: Mutex<String>,
}

impl Log {
    fn new(name: &str, folders: GameFolders) -> Self {
        use std::env::consts::{ARCH, OS};
        let heading = format!("{name}, with Upland {}, on {OS} {ARCH}\n", env!("CARGO_PKG_VERSION"));
        Self { folders, text: Mutex::new(heading) }
    }

    /// Returns the file, if it could be written.
    fn add(&self, entry: &str) -> Option<PathBuf> {
        let mut text = self.text.lock().unwrap_or_else(PoisonError::into_inner);
        if text.len() < LONGEST_LOG {
            text.extend(["\n", entry, "\n"]);
        }
        let path = self.folders.saves().ok()?.join("crash.log");
        let written: Outcome = write_atomically(&path, &[], |out| Ok(out.write_all(text.as_bytes())?));
        written.ok().map(|()| path)
    }
}
