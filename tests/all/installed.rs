//! The game that `upland new --game` makes, as a player meets it: its menu, its folders and its failures.

use std::path::Path;
use std::process::{Command, ExitCode};

use upland_app::prelude::*;

use crate::window::{Desk, Running, eventually};

/// Its folders are named for the package that it is built in.
const SETTINGS: &str = "config/upland-tests/settings.toml";
const SAVE: &str = "data/upland-tests/game.save";
const LOG: &str = "data/upland-tests/crash.log";

fn at_home(program: impl AsRef<Path>, home: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env("XDG_CONFIG_HOME", home.join("config")).env("XDG_DATA_HOME", home.join("data")).current_dir(home);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("CARGO_MANIFEST_DIR");
    command
}

fn game(home: &Path) -> Command {
    at_home(env!("CARGO_BIN_EXE_starter-under-test"), home)
}

#[test]
fn an_error_leaves_a_log_and_a_message() -> Outcome {
    let home = tempfile::tempdir()?;
    let output = game(home.path()).output()?;
    let message = String::from_utf8(output.stderr)?;
    assert!(output.status.code() == Some(1) && message.contains("unpack") && message.contains(LOG), "{message}");
    assert!(std::fs::read_to_string(home.path().join(LOG))?.contains("world.upland is missing"));
    Ok(())
}

/// A panic's hook is the whole process's, so the test runs itself again as the game.
#[test]
fn a_panic_leaves_a_log_with_its_place() -> Outcome {
    if std::env::var_os("IS_THE_GAME").is_some() {
        assert_eq!(upland_app::launch("upland-tests", |_| panic!("out of {}", "cheese")), ExitCode::FAILURE);
        return Ok(());
    }
    let home = tempfile::tempdir()?;
    let mut itself = at_home(std::env::current_exe()?, home.path());
    let output = itself.arg("a_panic_leaves_a_log_with_its_place").env("IS_THE_GAME", "1").output()?;
    assert!(output.status.success() && String::from_utf8(output.stderr)?.contains("error: out of cheese"));
    let log = std::fs::read_to_string(home.path().join(LOG))?;
    assert!(log.contains("out of cheese") && log.contains("installed.rs"), "{log}");
    Ok(())
}

#[test]
fn a_name_cannot_lead_out_of_the_players_folders() {
    for name in ["", "..", "../other", "C:game", "a\\b", "game\n", "game "] {
        assert!(matches!(upland_app::GameFolders::of(name), Err(upland_app::Error::GameName(_))), "{name:?}");
    }
}

#[test]
fn a_key_that_is_rebound_in_the_menu_works_in_the_next_run() -> Outcome {
    let home = tempfile::tempdir()?;
    let home = home.path();
    std::fs::create_dir(home.join("world"))?;
    std::fs::write(home.join("world/flat.csv"), "0,0,0\n".repeat(3))?;
    std::fs::write(home.join("world/world.toml"), "terrain.heightmap = 'flat.csv'\nview.look = 'plain'")?;
    let desk = Desk::new(home);
    let saves_with = |keys: &str| {
        eventually("a saved game", || {
            desk.act(keys);
            std::fs::remove_file(home.join(SAVE)).ok()
        });
    };
    let start = || -> Outcome<Running> {
        let running = Running(game(home).env("DISPLAY", &desk.display).spawn()?);
        let search = || Some(desk.act("search --onlyvisible --name upland-tests")).filter(|id| !id.is_empty());
        let window = eventually("the window", search);
        desk.act(&format!("windowsize --sync {window} 800 600 windowfocus --sync {window}"));
        Ok(running)
    };
    let click = |[x, y]: [u32; 2]| format!("mousemove {x} {y} click 1");
    // Where the menu has them. Neither place is a button on the other page.
    let [controls, key_for_saving] = [[285, 410], [555, 388]];

    let running = start()?;
    saves_with("key F5");
    desk.act("key Escape");
    // Until a frame has drawn the next page, a click is lost. One more on the same place does no harm.
    eventually("the new key in the file", || {
        desk.act(&format!("{} sleep 0.3 {} sleep 0.3 key F7 sleep 0.3", click(controls), click(key_for_saving)));
        std::fs::read_to_string(home.join(SETTINGS)).ok().filter(|text| text.contains("save = [\"F7\"]"))
    });
    drop(running);

    _ = std::fs::remove_file(home.join(SAVE));
    let mut running = start()?;
    saves_with("key F7");
    desk.act("key ctrl+q");
    assert!(eventually("the exit", || running.0.try_wait().unwrap()).success());
    assert!(!home.join(LOG).exists());
    Ok(())
}
