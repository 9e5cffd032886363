//! A game in a window.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use upland_mesh::Image;
use upland_sim::{Action, Logic, Outcome};
use upland_world::World;

use crate::loader::Loader;
use crate::runner::Runner;
use crate::{Bindings, Button, Error, Interface, Menu, Stage, window};

/// What a game shows. Its rules are its [`Logic`].
pub trait Game: Logic {
    /// Called once, after [`Logic::start`], to add nodes and choose a camera.
    fn set_up(&mut self, _stage: &mut Stage) -> Outcome {
        Ok(())
    }

    /// Called once a frame, after its ticks and before it is drawn.
    fn frame(&mut self, _stage: &mut Stage) -> Outcome {
        Ok(())
    }

    /// Called once a frame, to lay out what goes over the picture.
    fn interface(&mut self, _ui: &mut Interface, _stage: &mut Stage) -> Outcome {
        Ok(())
    }

    /// Called when saving one of the world's files has swapped in a new world.
    fn world_changed(&mut self, _stage: &mut Stage) -> Outcome {
        Ok(())
    }

    /// Called when the window is to be closed, or Ctrl+Q is pressed. Return false to go on, as when there is a
    /// question to ask first, and end the game later with [`Stage::quit`].
    fn may_quit(&mut self, _stage: &mut Stage) -> bool {
        true
    }

    /// Called once when the game ends, even after an error, unless that came from starting or setting up.
    fn finish(&mut self, _stage: &mut Stage) -> Outcome {
        Ok(())
    }
}

pub(crate) type Source = Arc<dyn Fn() -> Result<World, upland_world::Error> + Send + Sync>;

/// Runs a [`Game`] in a window, until that is closed or Ctrl+Q is pressed.
pub struct App {
    source: Source,
    reloads: bool,
    pub(crate) title: String,
    pub(crate) size: [u32; 2],
    pub(crate) bindings: Bindings,
    pub(crate) quit: Arc<AtomicBool>,
    pub(crate) icon: Option<Image>,
    pub(crate) menu: Option<Menu>,
}

impl App {
    /// In a world that is already open.
    pub fn new(world: World) -> Self {
        Self { reloads: false, ..Self::loading(move || Ok(world.clone())) }
    }

    /// In the world that `open` gives. It is called on another thread while the window shows
    /// progress, and again whenever one of the world's files is saved.
    pub fn loading(open: impl Fn() -> Result<World, upland_world::Error> + Send + Sync + 'static) -> Self {
        Self {
            source: Arc::new(open),
            reloads: true,
            title: "Upland".into(),
            size: [1280, 720],
            bindings: Bindings::default(),
            quit: Arc::default(),
            icon: None,
            menu: None,
        }
    }

    /// Opening its world only once, whatever happens to its files.
    pub fn without_reloading(self) -> Self {
        Self { reloads: false, ..self }
    }

    /// With this on its window.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// With this picture on its window and in the task bar. Wayland and macOS do not show it.
    pub fn icon(self, icon: Image) -> Self {
        Self { icon: Some(icon), ..self }
    }

    /// With a pause menu, and the player's settings from it. Esc then belongs to the menu.
    pub fn menu(self, menu: Menu) -> Self {
        Self { menu: Some(menu), ..self }
    }

    /// With a window of `[width, height]`, in the desktop's points, from 1 to 8192.
    pub fn size(self, size: [u32; 2]) -> Self {
        Self { size: size.map(|side| side.clamp(1, 8192)), ..self }
    }

    /// With a button doing an action, in place of what it did.
    pub fn bind(mut self, button: Button, action: Action) -> Self {
        self.bindings.bind(button, action);
        self
    }

    /// With the key that is marked with a letter doing an action, as [`Bindings::bind_letter`] tells.
    pub fn bind_letter(mut self, letter: Button, action: Action) -> Self {
        self.bindings.bind_letter(letter, action);
        self
    }

    /// Ending, as if its window were closed, once `flag` is set: by a handler of Ctrl+C, say.
    pub fn quit_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { quit: flag, ..self }
    }

    /// Opens the window and plays. Call it once, on the main thread.
    ///
    /// # Errors
    ///
    /// The first that the game returns; or the world cannot be opened, or there is no display or OpenGL 3.3.
    pub fn run(self, game: &mut impl Game) -> Outcome {
        let mut loader = Loader::start(Arc::clone(&self.source), self.reloads);
        // A mistake in the call is best told before any window opens.
        let world = loader.wait_briefly().transpose()?;
        let (events, mut runner) = (window::event_loop()?, Runner::new(self, loader, world, game));
        events.run_app(&mut runner).map_err(|error| Error::NoDisplay(error.to_string()))?;
        runner.outcome
    }
}

impl std::fmt::Debug for App {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("App").field("title", &self.title).field("size", &self.size).finish_non_exhaustive()
    }
}
