//! The pause menu, with a player's settings.
//!
//! `settings` is what can be chosen, `file` keeps that between runs, `rebinding` changes buttons, `pages` draws,
//! and `gamepad` moves through the pages with no keyboard.

mod file;
#[cfg(any(test, feature = "gamepad"))]
pub(crate) mod gamepad;
mod pages;
mod rebinding;
mod settings;

use upland_sim::Action;

use self::file::SettingsFile;
pub(crate) use self::settings::PlayerSettings;
use crate::{Bindings, Button, GameFolders, Stage};

/// A ready pause menu, to give to [`App::menu`](crate::App::menu). Esc or a gamepad's Select opens it.
///
/// It has full screen, vertical sync, a frame limit, render scale, quality, volumes, the mouse's sensitivity and the
/// buttons. They are kept in `settings.toml`, in the game's [folders](GameFolders).
///
/// ```no_run
/// use upland_app::prelude::*;
/// use upland_app::{GameFolders, Menu};
///
/// const SAVE: Action = Action::new("save");
///
/// let menu = Menu::new(&GameFolders::of("my-game")?)
///     .command(SAVE, "Save")
///     .controls([(Action::FORWARD, "Walk"), (Action::JUMP, "Jump"), (SAVE, "Save")]);
/// # Outcome::Ok(())
/// ```
#[derive(Debug)]
pub struct Menu {
    commands: Vec<Entry>,
    controls: Vec<Entry>,
    file: SettingsFile,
    pub(crate) settings: PlayerSettings,
    /// As the game made them.
    default_bindings: Bindings,
    /// `None` while it is closed.
    page: Option<Page>,
    /// Whether the page has just been turned to, so that nothing on it has the keyboard's focus.
    is_page_new: bool,
    /// The action that the next button to be pressed is for.
    rebinding: Option<Action>,
    /// Whether the game had paused itself when the menu was opened.
    was_paused: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    action: Action,
    label: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Page {
    Main,
    Graphics,
    Sound,
    Controls,
}

impl Menu {
    /// Reads the player's settings. A damaged file is kept under another name, and the menu says so as the game starts.
    pub fn new(folders: &GameFolders) -> Self {
        let (file, settings) = SettingsFile::open(folders.settings_file());
        let menu = Self {
            commands: Vec::new(),
            controls: Vec::new(),
            file,
            settings,
            default_bindings: Bindings::default(),
            page: None,
            is_page_new: false,
            rebinding: None,
            was_paused: false,
        };
        menu.controls([
            (Action::FORWARD, "Forward"),
            (Action::BACK, "Back"),
            (Action::LEFT, "Left"),
            (Action::RIGHT, "Right"),
            (Action::RUN, "Run"),
            (Action::JUMP, "Jump"),
        ])
    }

    /// With one more button on its first page. That closes the menu and [presses](upland_sim::Input::was_pressed)
    /// the action once, as a key would.
    pub fn command(mut self, action: Action, label: impl Into<String>) -> Self {
        self.commands.push(Entry { action, label: label.into() });
        self
    }

    /// With these as the actions that a player may rebind, in place of the four directions, running and jumping.
    pub fn controls<'a>(self, controls: impl IntoIterator<Item = (Action, &'a str)>) -> Self {
        let controls = controls.into_iter().map(|(action, label)| Entry { action, label: label.into() });
        Self { controls: controls.collect(), ..self }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.page.is_some()
    }

    /// Call it once the game has set up, so that the player's choices come after the game's.
    pub(crate) fn start(&mut self, stage: &mut Stage) {
        self.default_bindings = stage.bindings.clone();
        rebinding::apply(&self.settings.buttons, &self.offered(), &mut stage.bindings);
        self.settings.volume.apply(&mut stage.audio);
        if self.file.problem.is_some() {
            self.turn_to(Some(Page::Main), stage);
        }
    }

    /// Returns whether the press was the menu's alone.
    pub(crate) fn press(&mut self, button: Button, stage: &mut Stage) -> bool {
        let cancels = matches!(button, Button::Escape | Button::PadSelect);
        let goes_back = cancels || (button == Button::PadEast && self.is_open());
        match self.rebinding.take() {
            Some(_) if cancels => {}
            Some(action) => {
                rebinding::rebind(action, button, &self.offered(), &mut stage.bindings, &mut self.settings.buttons);
            }
            None if goes_back => self.turn_to((self.page != Some(Page::Main)).then_some(Page::Main), stage),
            None => return false,
        }
        true
    }

    pub(crate) fn save(&mut self) {
        self.file.save(&self.settings);
    }

    fn offered(&self) -> Vec<Action> {
        self.controls.iter().map(|entry| entry.action).collect()
    }

    fn turn_to(&mut self, page: Option<Page>, stage: &mut Stage) {
        if !self.is_open() {
            self.was_paused = stage.is_paused;
            stage.held.release_all(&mut stage.inputs);
        }
        stage.is_paused = page.is_some() || self.was_paused;
        self.page = page;
        self.is_page_new = true;
        self.rebinding = None;
    }
}
