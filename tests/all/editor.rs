//! The editor's real window under Xvfb, driven by keys and the mouse.

use std::fs;
use std::path::Path;

use upland_app::prelude::*;
use upland_app::world::features::Kind;

use crate::window::{Desk, Running, eventually};
use crate::{in_project, upland};

/// Where the editor keeps unsaved work on `world.toml`.
const WORK: &str = ".world-toml-unsaved/work";

fn settings() -> String {
    let heightmap = in_project("assets/classic/height.png");
    format!("# By hand\n[terrain]\nheightmap = '{}'\n\n[view]\nlook = 'plain' # quick\n", heightmap.display())
}

/// It is ready when it has put the world's name on its window.
fn start(desk: &Desk, words: &str, title: &str) -> Running {
    let mut command = upland();
    command.args(["edit", "--size", "800x600"]).args(words.split_whitespace()).current_dir(desk.folder);
    let editor = Running(command.env("DISPLAY", &desk.display).env("XDG_DATA_HOME", desk.folder).spawn().unwrap());
    let window = eventually("the window", || {
        Some(desk.act(&format!("search --onlyvisible --name {title}"))).filter(|id| !id.is_empty())
    });
    desk.act(&format!("windowfocus --sync {window} mousemove 300 300"));
    editor
}

fn await_text(path: &Path, what: &str, is_there: impl Fn(&str) -> bool) -> String {
    eventually(what, || fs::read_to_string(path).ok().filter(|text| is_there(text)))
}

fn saved(folder: &Path) -> (Vec<Kind>, Vec<f32>) {
    let world = World::open(folder, &Overrides::default()).unwrap();
    let heights = world.bare_terrain().region(world.terrain().layout().area()).unwrap().heights().to_vec();
    (world.features().iter().map(|(_, feature)| feature.kind()).collect(), heights)
}

#[test]
fn a_stroke_a_road_and_a_prop_are_made_undone_saved_and_recovered() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let [world, work] = ["world.toml", WORK].map(|name| folder.join(name));
    fs::write(&world, settings()).unwrap();
    fs::write(folder.join("rock.glb"), fs::read(in_project("assets/art/boulder.glb")).unwrap()).unwrap();
    let (_, surveyed) = saved(folder);
    let desk = Desk::new(folder);
    let editor = start(&desk, ".", ".-.Upland");

    desk.act("key 1 mousedown 1 mousemove 400 300 mouseup 1");
    desk.act("key 7 mousemove 200 380 click 1 mousemove 320 400 click 1 mousemove 440 370 click 1 key Return");
    desk.act("key 2 mousemove 300 250 click 1 key ctrl+z key ctrl+s");
    let text = await_text(&world, "the save", |text| text.contains("[[roads]]"));
    assert!(settings().lines().all(|line| text.contains(line)), "{text}");
    let (kinds, raised) = saved(folder);
    assert!(kinds == [Kind::Road] && raised != surveyed && raised.iter().zip(&surveyed).all(|(now, then)| now >= then));

    // Once the house is there, so is the palette, in whose second row the world's own model comes last.
    desk.act("key 9 mousemove 200 250 click 1");
    await_text(&work, "the house", |text| text.contains("[[buildings]]"));
    eventually("the prop", || {
        desk.act("mousemove 749 430 click 1 sleep 0.5 mousemove 250 300 click 1 sleep 1");
        fs::read_to_string(&work).ok().filter(|text| text.contains("rock.glb"))
    });
    desk.act("key 1 mousemove 350 220 click 1");
    let index = text.lines().find_map(|line| line.strip_prefix("strokes = \"strokes/")).unwrap();
    await_text(&work, "the second stroke", |text| !text.contains(index));
    let second = upland().args(["edit", "."]).current_dir(folder).env("DISPLAY", &desk.display).output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another editor"));
    drop(editor);
    assert_eq!(fs::read_to_string(&world).unwrap(), text);

    // Quitting asks first, and Enter saves.
    let mut editor = start(&desk, ".", "[*].*Upland");
    desk.act("key ctrl+q key Return");
    let exit = eventually("the exit", || editor.0.try_wait().unwrap());
    let (kinds, recovered) = saved(folder);
    assert!(exit.success() && kinds.contains(&Kind::Prop) && recovered != raised && !work.exists());
}

#[test]
fn a_lone_heightmap_is_played_and_saved_as_a_folder_that_follows_changes_from_outside() {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(in_project("assets/classic/height.png"), folder.path().join("hill.png")).unwrap();
    let desk = Desk::new(folder.path());
    let mut editor = start(&desk, "hill.png --look plain", "hill.-.Upland");
    let await_title = |title: &str| {
        eventually(title, || Some(desk.act(&format!("search --name {title}"))).filter(|id| !id.is_empty()))
    };
    desk.act("click 1");
    await_title("^[*]hill");
    // In play, W walks and a click is not the brush's.
    desk.act("key F5 sleep 1 keydown w click 1 sleep 0.5 keyup w key Escape sleep 1");
    let world = folder.path().join("hill/world.toml");
    let text = eventually("the folder", || {
        desk.act("key Escape sleep 0.5 key ctrl+s key Return sleep 0.5");
        fs::read_to_string(&world).ok()
    });
    assert!(text.contains("heightmap = \"hill.png\"") && text.contains("strokes = "), "{text}");
    desk.act("key ctrl+z");
    await_title("^[*]hill");
    desk.act("key ctrl+s");
    let text = await_text(&world, "the only stroke to be undone", |text| !text.contains("strokes = "));

    fs::write(&world, format!("{text}\n[[markers]]\nposition = [9, 9]\n")).unwrap();
    eventually("the marker to be loaded, and then deleted", || {
        desk.act("sleep 1.5 key ctrl+a key Delete key ctrl+s sleep 0.3");
        fs::read_to_string(&world).ok().filter(|text| !text.contains("[[markers]]"))
    });
    desk.act("key ctrl+q");
    assert!(eventually("the exit", || editor.0.try_wait().unwrap()).success());
}
