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
use winit::event::{DeviceEvent, DeviceId, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, DeviceEvents};
use winit::keyboard::{Key, ModifiersState, PhysicalKey};
use winit::platform::modifier_supplement::KeyEventExtModifierSupplement;
use winit::window::{Window, WindowId};

use crate::keyboard::Keyboard;
use crate::loader::Loader;
use crate::mouse::Mouse;
use crate::painter::Painter;
use crate::{App, Button, Game, Stage, window};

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
    mouse: Mouse,
    keyboard: Keyboard,
    modifiers: ModifiersState,
    /// The button that each key stood for when it went down.
    keys_down: HashMap<Button, Button>,
    /// Whether the player has clicked in or focused the window since the mouse was last freed.
    may_capture: bool,
    is_hidden: bool,
    /// Whether the window has no area. Asking X for its size panics once the display has gone.
    is_minimised: bool,
    /// Whether anything has happened since the last frame.
    is_stale: bool,
    last_frame: Instant,
    /// Why the world's files could not be loaded again.
    mistake: Option<String>,
    #[cfg(feature = "gamepad")]
    gamepads: crate::gamepad::Gamepads,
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
            mouse: Mouse::default(),
            keyboard: Keyboard::default(),
            modifiers: ModifiersState::empty(),
            keys_down: HashMap::new(),
            may_capture: false,
            is_hidden: false,
            is_minimised: false,
            is_stale: true,
            last_frame: Instant::now(),
            mistake: None,
            #[cfg(feature = "gamepad")]
            gamepads: crate::gamepad::Gamepads::new(),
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
        let Some((window, painter)) = &mut self.screen else { return Ok(()) };
        let size: [u32; 2] = window.inner_size().into();
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f64();
        if size.contains(&0) {
            return Ok(());
        }
        let fitted = |renderer: &Renderer| size.map(|side| side.min(renderer.max_side()));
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
                painter.draw(renderer)?;
                renderer.present()?;
                // Loading needs the processor more than the spinner does.
                std::thread::sleep(Duration::from_millis(30));
            }
            Phase::Playing(stage) => {
                // The game may have swapped its bindings.
                stage.bindings.set_layout(&self.keyboard.layout);
                #[cfg(feature = "gamepad")]
                self.gamepads.poll(|button, value| stage.press(button, value));
                stage.studio.renderer.resize(fitted(&stage.studio.renderer))?;
                stage.cursor = if self.mouse.is_captured {
                    [0.5; 2]
                } else {
                    [0, 1].map(|axis| self.mouse.cursor[axis] / f64::from(size[axis]))
                };
                stage.advance(self.game, seconds)?;
                painter.lay_out(window, !self.mouse.is_captured, |ui| {
                    if !stage.is_editing {
                        ui.status(stage, self.mistake.as_deref());
                    }
                    self.game.interface(ui, stage)
                })?;
                if self.mouse.is_captured != (stage.wants_mouse && self.may_capture) {
                    self.mouse.capture(window, !self.mouse.is_captured);
                }
                let was_complete = stage.report.is_complete;
                // One more frame follows the last that was loading, so that the interface can say so.
                self.is_stale = !(stage.draw()?.is_complete && was_complete);
                painter.draw(&mut stage.studio.renderer)?;
                stage.studio.renderer.present()?;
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
        self.may_capture &= key != Button::Escape;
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
        let attributes = Window::default_attributes()
            .with_title(&self.app.title)
            .with_inner_size(LogicalSize::<u32>::from(self.app.size));
        let opened = window::open(events, attributes).map(|(window, renderer)| {
            (self.phase, self.screen) =
                (Phase::Loading(Box::new(renderer)), Some((Rc::clone(&window), Painter::new(&window))));
        });
        self.stop_on_error(events, opened.map_err(Into::into));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let is_editing = self.is_editing();
        let Some((window, painter)) = &mut self.screen else { return };
        // Presses of keys belong to the game, and so does a captured mouse.
        let is_for_game = match &event {
            WindowEvent::KeyboardInput { event, .. } => event.state.is_pressed() && !painter.is_typing() && !is_editing,
            WindowEvent::MouseInput { .. } | WindowEvent::CursorMoved { .. } => self.mouse.is_captured,
            _ => false,
        };
        let is_taken = !is_for_game && painter.take(window, &event);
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
                let buttons = [
                    (MouseButton::Left, Button::MouseLeft),
                    (MouseButton::Right, Button::MouseRight),
                    (MouseButton::Middle, Button::MouseMiddle),
                ];
                self.press(
                    buttons.into_iter().find(|(own, _)| *own == button).map(|(_, button)| button),
                    state.is_pressed() && !is_taken && !is_capturing,
                );
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Phase::Playing(stage), true) =
            (event, &mut self.phase, self.mouse.is_captured)
        {
            stage.turn_by_mouse(self.mouse.motion(delta.into()));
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
            _ => Some(Instant::now()),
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
        self.screen = None;
    }
}
