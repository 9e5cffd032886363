//! Find every beacon in the valley.

// On Windows, a release build opens no console window.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod rules;
mod view;

use std::process::ExitCode;

use upland_app::formats::read_texture;
use upland_app::prelude::*;
use upland_app::{GameFolders, Menu, find_world, launch};

use crate::view::{LOAD, RESTART, SAVE, View};

/// It names the window, and the folders that hold a player's settings and saved game.
const NAME: &str = env!("CARGO_PKG_NAME");

fn main() -> ExitCode {
    launch(NAME, play)
}

fn play(folders: &GameFolders) -> Outcome {
    let menu =
        Menu::new(folders).command(SAVE, "Save").command(LOAD, "Load").command(RESTART, "Start again").controls([
            (Action::FORWARD, "Forward"),
            (Action::BACK, "Back"),
            (Action::LEFT, "Left"),
            (Action::RIGHT, "Right"),
            (Action::RUN, "Run"),
            (Action::JUMP, "Jump"),
            (SAVE, "Save"),
            (LOAD, "Load"),
        ]);
    let world = find_world()?;
    // The world is opened again whenever it is saved, so the game can stay open beside the editor.
    App::loading(move || World::open(&world, &Overrides::default()))
        .title(NAME)
        .icon(read_texture(include_bytes!("../icon.png"))?)
        .menu(menu)
        .bind(Button::F5, SAVE)
        .bind(Button::F9, LOAD)
        .run(&mut View::new(folders.saves()?.join("game.save")))
}
