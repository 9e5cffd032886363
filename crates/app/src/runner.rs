//! The event loop.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use upland_mesh::Loading;
use upland_render::Renderer;
use upland_scene::{Camera, Scene};
use upland_sim::Outcome;
use upland_world::World;
use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::{DeviceEvent, DeviceId, KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents};
use winit::keyboard::{Key, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{Icon, Window, WindowId};

use crate::display::Display;
use crate::keyboard::Keyboard;
use crate::loader::Loader;
use crate::mouse::Mouse;
use crate::painter::Painter;
use crate::quality::QualityControl;
use crate::{App, Button, Game, Menu, Stage, window};

/// How often a window that has nothing to draw looks again.
const IDLE_INTERVAL: Duration = Duration::from_millis(100);

enum Phase {
    Loading(Box<Renderer>),
    Playing(Box<Stage>),
    Closed,
}

pub(crate) struct Runner<'a, G> {
    app: App,
    game: &'a mut G,
    loader: Loader,
    first_world: Option<World>,
    phase: Phase,
    screen: Option<(Rc<Window>, Painter)>,
    display: Display,
    quality: QualityControl,
    mouse: Mouse,
    keyboard: Keyboard,
    modifiers: ModifiersState,
    /// The button that each key stood for when it went down.
    keys_down: HashMap<Button, Button>,
    /// Whether the player has clicked in or focused the window since the mouse was last freed.
    may_capture: bool,
    is_hidden: bool,
    /// Whether another window has taken the focus. Some systems then hold frames back.
    is_in_background: bool,
    /// Whether the window has no area. Asking X for its size panics once the display has gone.
    is_minimised: bool,
    /// Whether anything has happened since the last frame.
    is_stale: bool,
    last_frame: Instant,
    /// Why the world's files could not be loaded again.
    mistake: Option<String>,
    #[cfg(feature = "gamepad")]
    gamepads: crate::gamepad::Gamepads,
    #[cfg(feature = "gamepad")]
    gamepad_presses: crate::menu::gamepad::Presses,
    pub(crate) outcome: Outcome,
}

impl<'a, G: Game> Runner<'a, G> {
    pub(crate) fn new(app: App, loader: Loader, first_world: Option<World>, game: &'a mut G) -> Self {
        Self {
            app,
            game,
            loader,
            first_world,
            phase: Phase::Closed,
            screen: None,
            display: Display::default(),
            quality: QualityControl::default(),
            mouse: Mouse::default(),
            keyboard: Keyboard::default(),
            modifiers: ModifiersState::empty(),
            keys_down: HashMap::new(),
            may_capture: false,
            is_hidden: false,
            is_in_background: false,
            is_minimised: false,
            is_stale: true,
            last_frame: Instant::now(),
            mistake: None,
            #[cfg(feature = "gamepad")]
            gamepads: crate::gamepad::Gamepads::new(),
            #[cfg(feature = "gamepad")]
            gamepad_presses: Default::default(),
            outcome: Ok(()),
        }
    }

    fn stop_on_error(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if outcome.is_err() && self.outcome.is_ok() {
            self.outcome = outcome;
            events.exit();
        }
    }

    fn take_world(&mut self) -> Outcome {
        let Some(world) = self.first_world.take().map(Ok).or_else(|| self.loader.poll()) else { return Ok(()) };
        match std::mem::replace(&mut self.phase, Phase::Closed) {
            Phase::Loading(renderer) => {
                let mut stage = Stage::new(*renderer, world?)?;
                stage.audio = upland_audio::Audio::open();
                stage.bindings = self.app.bindings.clone();
                stage.bindings.set_layout(&self.keyboard.layout);
                self.game.start(&mut stage.sim)?;
                self.game.set_up(&mut stage)?;
                self.app.menu.iter_mut().for_each(|menu| menu.start(&mut stage));
                self.phase = Phase::Playing(Box::new(stage));
            }
            Phase::Playing(mut stage) => {
                self.mistake = world
                    .map_err(Into::into)
                    .and_then(|world| stage.set_world(world))
                    .err()
                    .map(|error| error.to_string());
                let outcome = self.mistake.is_none().then(|| {
                    stage.notify("World reloaded");
                    self.quality = QualityControl::default();
                    self.game.world_changed(&mut stage)
                });
                self.phase = Phase::Playing(stage);
                outcome.transpose()?;
            }
            Phase::Closed => {}
        }
        Ok(())
    }

    fn redraw(&mut self, events: &ActiveEventLoop) -> Outcome {
        self.take_world()?;
        #[cfg(feature = "gamepad")]
        self.poll_gamepads();
        let Some((window, painter)) = &mut self.screen else { return Ok(()) };
        let size: [u32; 2] = window.inner_size().into();
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        if size.contains(&0) {
            return Ok(());
        }
        let settings = self.app.menu.as_ref().map(|menu| &menu.settings);
        self.display.begin_frame(window, settings);
        let picture = settings.map_or(size, |settings| settings.picture_size(size));
        let fitted = |renderer: &Renderer| picture.map(|side| side.min(renderer.max_side()));
        match &mut self.phase {
            Phase::Loading(renderer) => {
                let mut scene = Scene::new();
                scene.background = [0.09, 0.12, 0.14];
                let camera = scene.add(scene.root(), Camera::default())?;
                renderer.resize(fitted(renderer))?;
                renderer.draw(&scene.frame(camera, renderer.size(), Loading::Stream)?)?;
                painter.lay_out(window, true, |ui| {
                    ui.loading();
                    Ok(())
                })?;
                painter.present(renderer, size)?;
                // Loading needs the processor more than the spinner does.
                std::thread::sleep(Duration::from_millis(30));
            }
            Phase::Playing(stage) => {
                // The game may have swapped its bindings.
                stage.bindings.set_layout(&self.keyboard.layout);
                let is_fair = !(self.is_in_background || stage.is_waiting || stage.is_editing);
                self.quality.frame(stage, settings, is_fair.then_some(seconds))?;
                stage.studio.renderer.resize(fitted(&stage.studio.renderer))?;
                stage.cursor = if self.mouse.is_captured {
                    [0.5; 2]
                } else {
                    [0, 1].map(|axis| self.mouse.cursor[axis] / f64::from(size[axis]))
                };
                let was_in_menu = self.app.menu.as_ref().is_some_and(Menu::is_open);
                stage.is_paused |= was_in_menu;
                stage.advance(self.game, seconds)?;
                painter.lay_out(window, !self.mouse.is_captured, |ui| {
                    if !stage.is_editing {
                        ui.status(stage, self.mistake.as_deref());
                    }
                    self.game.interface(ui, stage)?;
                    if self.app.menu.as_mut().is_some_and(|menu| menu.show(ui, stage)) && self.game.may_quit(stage) {
                        stage.quit();
                    }
                    Ok(())
                })?;
                let is_in_menu = self.app.menu.as_ref().is_some_and(Menu::is_open);
                self.may_capture |= was_in_menu && !is_in_menu;
                if self.mouse.is_captured != (stage.wants_mouse && self.may_capture && !is_in_menu) {
                    self.mouse.capture(window, !self.mouse.is_captured);
                }
                let was_complete = stage.report.is_complete;
                // One more frame follows the last that was loading, so that the interface can say so.
                self.is_stale = !(stage.draw()?.is_complete && was_complete);
                painter.present(&mut stage.studio.renderer, size)?;
                if stage.is_done {
                    events.exit();
                }
            }
            Phase::Closed => {}
        }
        Ok(())
    }

    fn take_key(&mut self, events: &ActiveEventLoop, event: &KeyEvent, is_down: bool) {
        let PhysicalKey::Code(code) = event.physical_key else { return };
        let Some(key) = Button::from_key(code) else { return };
        self.may_capture &= key != Button::Escape || self.app.menu.is_some();
        if let Key::Character(text) = event.key_without_modifiers()
            && let Ok(character) = text.parse()
        {
            self.keyboard.note_press(key, character);
        }
        // AltGr comes as Ctrl and Alt on Windows.
        let has_control = (self.modifiers.control_key() || self.modifiers.super_key()) && !self.modifiers.alt_key();
        if event.state.is_pressed() && has_control && self.keyboard.layout.key_marked(Button::Q) == Some(key) {
            return self.ask_to_quit(events);
        }
        let Phase::Playing(stage) = &mut self.phase else { return };
        stage.bindings.set_layout(&self.keyboard.layout);
        if is_down {
            let button = if has_control { stage.bindings.with_control(key) } else { key };
            self.keys_down.insert(key, button);
            stage.press(button, 1.0);
        } else {
            stage.press(self.keys_down.remove(&key).unwrap_or(key), 0.0);
        }
    }

    fn ask_to_quit(&mut self, events: &ActiveEventLoop) {
        let Phase::Playing(stage) = &mut self.phase else { return events.exit() };
        if self.game.may_quit(stage) {
            events.exit();
        }
    }

    fn is_editing(&self) -> bool {
        matches!(&self.phase, Phase::Playing(stage) if stage.is_editing)
    }

    fn is_in_menu(&self) -> bool {
        self.app.menu.as_ref().is_some_and(Menu::is_open)
    }

    /// Offers the menu a button that has gone down. Returns whether it was the menu's alone.
    fn press_in_menu(&mut self, button: Button) -> bool {
        let (Phase::Playing(stage), Some(menu)) = (&mut self.phase, &mut self.app.menu) else { return false };
        let is_taken = !stage.is_editing && menu.press(button, stage);
        self.may_capture |= is_taken;
        is_taken
    }

    #[cfg(feature = "gamepad")]
    fn poll_gamepads(&mut self) {
        let mut changes = Vec::new();
        self.gamepads.poll(|button, value| changes.push((button, value)));
        for (button, value) in changes {
            let is_press = self.gamepad_presses.begins(button, value);
            if is_press && self.press_in_menu(button) {
                continue;
            }
            if self.is_in_menu() {
                let key = crate::menu::gamepad::key_for(button).filter(|_| is_press);
                if let (Some((_, painter)), Some(key)) = (&mut self.screen, key) {
                    painter.tap(key);
                }
            } else if let Phase::Playing(stage) = &mut self.phase {
                stage.press(button, value);
            }
        }
    }

    fn press(&mut self, button: Option<Button>, is_down: bool) {
        if let (Phase::Playing(stage), Some(button)) = (&mut self.phase, button) {
            stage.press(button, f64::from(u8::from(is_down)));
        }
    }
}

impl<G: Game> ApplicationHandler for Runner<'_, G> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if self.screen.is_some() {
            return;
        }
        self.keyboard.ask_system();
        // With no window manager the focus is never reported, but a click still captures the mouse.
        events.listen_device_events(DeviceEvents::Always);
        let icon = self.app.icon.as_ref();
        let icon = icon.and_then(|icon| Icon::from_rgba(icon.pixels().concat(), icon.width(), icon.height()).ok());
        let attributes = Window::default_attributes();
        #[cfg(windows)]
        let attributes =
            winit::platform::windows::WindowAttributesExtWindows::with_taskbar_icon(attributes, icon.clone());
        let size = LogicalSize::<u32>::from(self.app.size);
        let attributes = attributes.with_title(&self.app.title).with_window_icon(icon).with_inner_size(size);
        let opened = window::open(events, attributes, self.display.vertical_sync()).map(|(window, renderer)| {
            (self.phase, self.screen) =
                (Phase::Loading(Box::new(renderer)), Some((Rc::clone(&window), Painter::new(&window))));
        });
        self.stop_on_error(events, opened.map_err(Into::into));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let is_editing = self.is_editing();
        let is_in_menu = self.is_in_menu();
        // Esc in a game's own text field only leaves the field.
        let is_typing = !is_in_menu && self.screen.as_ref().is_some_and(|(_, painter)| painter.is_typing());
        if !is_typing && pressed_button(&event).is_some_and(|button| self.press_in_menu(button)) {
            return;
        }
        let Some((window, painter)) = &mut self.screen else { return };
        // Presses of keys belong to the game, and so does a captured mouse.
        let is_for_game = match &event {
            WindowEvent::KeyboardInput { event, .. } => event.state.is_pressed() && !painter.is_typing() && !is_editing,
            WindowEvent::MouseInput { .. } | WindowEvent::CursorMoved { .. } => self.mouse.is_captured,
            _ => false,
        };
        let is_used = (is_in_menu || !is_for_game) && painter.take(window, &event);
        let is_taken = is_used || is_in_menu;
        self.is_stale |= event != WindowEvent::RedrawRequested;
        match event {
            WindowEvent::CloseRequested => self.ask_to_quit(events),
            WindowEvent::Resized(size) => self.is_minimised = size.width == 0 || size.height == 0,
            // Whatever key or click leaves the tool, the mouse is then the player's.
            WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. } if is_editing => self.may_capture = true,
            WindowEvent::RedrawRequested if !events.exiting() => {
                let outcome = self.redraw(events);
                self.stop_on_error(events, outcome);
            }
            WindowEvent::Occluded(is_hidden) => self.is_hidden = is_hidden,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::CursorMoved { position, .. } => self.mouse.cursor = position.into(),
            WindowEvent::Focused(has_focus) => {
                self.may_capture = has_focus;
                self.is_in_background = !has_focus;
                if has_focus {
                    self.keyboard.ask_system();
                }
                if let (Phase::Playing(stage), false) = (&mut self.phase, has_focus) {
                    stage.held.release_all(&mut stage.inputs);
                }
            }
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                self.take_key(events, &event, event.state.is_pressed() && !is_taken);
            }
            WindowEvent::MouseInput { state, button, .. } => {
                let wants_mouse = matches!(&self.phase, Phase::Playing(stage) if stage.wants_mouse);
                // The click that captures the mouse does nothing else.
                let is_capturing =
                    state.is_pressed() && !is_taken && !std::mem::replace(&mut self.may_capture, true) && wants_mouse;
                self.press(Button::from_mouse(button), state.is_pressed() && !is_taken && !is_capturing);
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Phase::Playing(stage), true) =
            (event, &mut self.phase, self.mouse.is_captured)
        {
            let motion = self.mouse.motion(delta.into());
            stage.turn_by_mouse(self.app.menu.as_ref().map_or(motion, |menu| menu.settings.mouse_motion(motion)));
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.app.quit.load(Ordering::Relaxed) {
            return events.exit();
        }
        let Some((window, painter)) = &self.screen else { return };
        let next_frame = match () {
            _ if self.is_hidden || self.is_minimised => None,
            _ if self.is_editing() && !self.is_stale => painter.due(),
            _ => Some(self.display.next_frame()),
        };
        let now = Instant::now();
        if next_frame.is_some_and(|time| time <= now) {
            events.set_control_flow(ControlFlow::Wait);
            window.request_redraw();
        } else {
            let look_again = now + IDLE_INTERVAL;
            events.set_control_flow(ControlFlow::WaitUntil(next_frame.map_or(look_again, |time| time.min(look_again))));
        }
    }

    /// The context must go while its display is still open.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        if let Phase::Playing(mut stage) = std::mem::replace(&mut self.phase, Phase::Closed) {
            let outcome = self.game.finish(&mut stage);
            self.stop_on_error(events, outcome);
        }
        self.app.menu.iter_mut().for_each(Menu::save);
        self.screen = None;
    }
}

/// The key or mouse button that an event says has just gone down.
fn pressed_button(event: &WindowEvent) -> Option<Button> {
    match event {
        WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if event.state.is_pressed() && !event.repeat => {
            let PhysicalKey::Code(code) = event.physical_key else { return None };
            Button::from_key(code)
        }
        WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => Button::from_mouse(*button),
        _ => None,
    }
}
