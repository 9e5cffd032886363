//! The real window under Xvfb, driven by keys and the mouse.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use upland_app::formats::read_texture;
use upland_app::mesh::Image;
use upland_app::sim::{Recording, Simulation};
use upland_app::world::{Overrides, World};

use crate::{in_project, upland};

/// Ends its process when dropped, even if the test fails.
pub(crate) struct Running(pub(crate) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(crate) fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(100));
    }
}

pub(crate) struct Desk<'a> {
    pub(crate) display: String,
    pub(crate) folder: &'a Path,
    server: Running,
}

impl<'a> Desk<'a> {
    pub(crate) fn new(folder: &'a Path) -> Self {
        // A server that resets each time xdotool leaves can refuse the game as it connects.
        let server = Command::new("Xvfb")
            .args(["-noreset", "-displayfd", "1", "-screen", "0", "800x600x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let (mut server, mut number) =
            (Running(server.expect("Xvfb is needed: run `cargo xtask test`")), String::new());
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut number).unwrap();
        Self { display: format!(":{}", number.trim()), folder, server }
    }

    /// Walks in a world of these settings, recording to `walk.csv` and digging in `dug.edits`.
    /// Also gives the window's id.
    fn start(&self, settings: &str) -> (Running, String) {
        std::fs::write(self.folder.join("world.toml"), settings).unwrap();
        let mut command = upland();
        command
            .args([".", "--size", "400x300", "--record", "walk.csv", "--edits", "dug.edits"])
            .current_dir(self.folder);
        let game = Running(command.env("DISPLAY", &self.display).spawn().unwrap());
        let window = eventually("the window", || {
            Some(self.act("search --onlyvisible --name Upland")).filter(|id| !id.is_empty())
        });
        self.act(&format!("windowfocus --sync {window} mousemove 390 200"));
        (game, window)
    }

    fn recording(&self) -> Recording {
        Recording::read(&std::fs::read(self.folder.join("walk.csv")).unwrap()).unwrap()
    }

    /// Waits until the file holds this many edits.
    fn await_edits(&self, count: usize) {
        eventually(&format!("{count} edits on disk"), || {
            let mut sim = Simulation::new(World::open(self.folder, &Overrides::default()).unwrap()).unwrap();
            sim.load_edits(self.folder.join("dug.edits")).ok().filter(|()| sim.history().regions().len() == count)
        });
    }

    /// Digs straight down, so that there are this many edits.
    fn dig(&self, count: usize) {
        self.screenshot();
        self.act("keydown Next sleep 0.6");
        // A slow frame turns the camera by a quarter of a second at most.
        self.screenshot();
        self.screenshot();
        // That is X's number for the place of G.
        self.act("keyup Next key 42");
        self.await_edits(count);
    }

    pub(crate) fn act(&self, words: &str) -> String {
        let output = Command::new("xdotool")
            .args(words.split(' '))
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool is needed: run `cargo xtask test`");
        String::from_utf8_lossy(&output.stdout).trim().into()
    }

    /// Once there is one, the game has dealt with all that was sent before.
    fn screenshot(&self) -> Image {
        let pictures = || {
            self.folder
                .read_dir()
                .unwrap()
                .flatten()
                .map(|file| file.path())
                .filter(|path| path.to_string_lossy().contains("/upland-0"))
        };
        pictures().for_each(|old| std::fs::remove_file(old).unwrap());
        eventually("a screenshot", || {
            self.act("key F12 sleep 0.3");
            read_texture(&std::fs::read(pictures().max()?).ok()?).ok()
        })
    }
}

fn plain_world() -> String {
    format!("[terrain]\nheightmap = '{}'\n[view]\nlook = 'plain'\n", in_project("assets/classic/height.png").display())
}

#[test]
fn an_interrupted_walk_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let desk = Desk::new(folder.path());
    let (mut game, _) = desk.start(&plain_world());
    let first = desk.screenshot();
    desk.act("click 1 keydown w");
    eventually("a step", || (desk.screenshot() != first).then_some(()));
    assert!(Command::new("sh").arg("-c").arg(format!("kill -INT {}", game.0.id())).status().unwrap().success());
    assert!(eventually("the exit", || game.0.try_wait().unwrap()).success());
    assert!(desk.recording().start().is_some());
}

#[test]
fn a_walk_outlives_being_killed_and_losing_its_display_and_a_second_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let mut desk = Desk::new(folder.path());
    let run = |desk: &Desk, words: &str| {
        let output = upland().args(words.split(' ')).current_dir(desk.folder).env("DISPLAY", &desk.display).output();
        output.unwrap()
    };
    let has_dug = |name: &str| {
        let text = std::fs::read_to_string(folder.path().join(name)).unwrap();
        text.lines().skip(2).any(|row| row.split(',').nth(9).is_some_and(|x| !x.is_empty()))
    };
    let (game, _) = desk.start(&plain_world());
    desk.dig(1);
    eventually("the dig in the recording", || has_dug("walk.csv").then_some(()));
    for words in [". --size 64x64 --edits ./dug.edits", ". --size 64x64 --record ./walk.csv"] {
        let second = run(&desk, words);
        assert!(second.status.code() == Some(1) && String::from_utf8_lossy(&second.stderr).contains("in use"));
    }
    drop(game);
    assert!(run(&desk, "replay . walk.csv --edits dug.edits").status.success());

    let (mut game, _) = desk.start(&plain_world());
    desk.dig(2);
    assert!(has_dug("walk.recovered-1.csv"));
    desk.server.0.kill().unwrap();
    eventually("the exit", || game.0.try_wait().unwrap());
    desk.await_edits(2);
    let shots = ["", " --edits dug.edits"].map(|edits| {
        let words = format!("shot . -o view.png --size 64x48{edits}");
        assert!(upland().args(words.split(' ')).current_dir(folder.path()).status().unwrap().success());
        std::fs::read(folder.path().join("view.png")).unwrap()
    });
    assert!(shots[0] != shots[1], "the craters are drawn");
}

#[test]
fn movement_goes_by_place_and_shortcuts_by_letter() {
    // X's numbers for the places that these letters have on a US keyboard.
    let [q, w, y, a, z] = ["24", "25", "29", "38", "52"];
    for (layout, undo, redo, marked_z, marked_q) in [("de", y, z, y, q), ("fr", z, y, w, a), ("ru", z, y, z, q)] {
        let folder = tempfile::tempdir().unwrap();
        let desk = Desk::new(folder.path());
        // xdotool's keyboard keeps a layout of its own, unless it is the one in use when that is set.
        desk.act("key shift");
        assert!(Command::new("setxkbmap").args(["-display", &desk.display, layout]).status().unwrap().success());
        let (mut game, _) = desk.start(&plain_world());
        desk.dig(1);
        for (keys, edits) in [(undo, 0), (redo, 1), (&format!("ctrl+{marked_z}"), 0), (redo, 1)] {
            desk.act(&format!("key {keys}"));
            desk.await_edits(edits);
        }
        let has_moved = || desk.recording().controls().any(|controls| controls.forward == 1.0);
        assert!(!has_moved(), "a shortcut moved the walker on {layout}");
        desk.act(&format!("keydown {w}"));
        eventually("a step", || has_moved().then_some(()));
        desk.act(&format!("keyup {w} key ctrl+{marked_q}"));
        assert!(eventually("the exit", || game.0.try_wait().unwrap()).success());
        desk.await_edits(1);
    }
}

#[test]
fn the_window_walks_looks_resizes_reloads_and_quits() {
    let folder = tempfile::tempdir().unwrap();
    let (desk, settings, text) = (Desk::new(folder.path()), folder.path().join("world.toml"), plain_world());
    let (mut game, window) = desk.start(&text);
    let first = desk.screenshot();
    desk.act("click 1 keydown w keydown shift");
    desk.screenshot();
    desk.act("mousemove_relative -- 300 0");
    assert!(desk.screenshot() != first && [first.width(), first.height()] == [400, 300]);
    desk.act("keyup w keyup shift key Escape");
    desk.act(&format!("windowsize {window} 1 1 sleep 0.3 windowsize {window} 320 200 mousemove 100 100"));
    eventually("the new size", || (desk.screenshot().width() == 320).then_some(()));

    let is_plain = |picture: Image| picture.pixels().contains(&[140, 184, 235, 255]);
    std::fs::write(&settings, text.replace("look", "lok")).unwrap();
    desk.act("sleep 1");
    assert!(is_plain(desk.screenshot()), "a mistake leaves the last good world");
    std::fs::write(&settings, text.replace("plain", "rich")).unwrap();
    eventually("the reload", || (!is_plain(desk.screenshot())).then_some(()));
    desk.act("key ctrl+q");
    assert!(eventually("the exit", || game.0.try_wait().unwrap()).success());

    let recording = desk.recording();
    let yaws: Vec<f64> = recording
        .controls()
        .filter(|controls| controls.forward == 1.0 && controls.run)
        .map(|controls| controls.yaw)
        .collect();
    // Some X servers report each move twice while the pointer is grabbed.
    let turn = (yaws[0] - yaws[yaws.len() - 1]).rem_euclid(std::f64::consts::TAU);
    assert!(
        recording.start().is_some() && [0.66, 1.32].iter().any(|expected| (turn - expected).abs() < 0.01),
        "it turned by {turn}"
    );
}
