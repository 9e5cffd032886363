//! Keys and the mouse over the world.
//!
//! Events are taken one by one in the order in which they came, so a slow frame loses no part of a stroke.

use std::collections::HashSet;

use egui::{Context, Event, Key, Modifiers, MouseWheelUnit, Order, PointerButton, Pos2};
use nalgebra::{Point3, Vector3};
use upland_app::Stage;

use super::Editor;
use super::commands::Command;
use crate::tools::{Gesture, Pointer, Tool};
use crate::{Brush, Error};

/// These go by their place. Each is right, up and ahead.
const MOVEMENT: [(Key, [f64; 3]); 10] = [
    (Key::W, [0.0, 0.0, 1.0]),
    (Key::S, [0.0, 0.0, -1.0]),
    (Key::A, [-1.0, 0.0, 0.0]),
    (Key::D, [1.0, 0.0, 0.0]),
    (Key::Q, [0.0, -1.0, 0.0]),
    (Key::E, [0.0, 1.0, 0.0]),
    (Key::ArrowUp, [0.0, 0.0, 1.0]),
    (Key::ArrowDown, [0.0, 0.0, -1.0]),
    (Key::ArrowLeft, [-1.0, 0.0, 0.0]),
    (Key::ArrowRight, [1.0, 0.0, 0.0]),
];

/// Distances from the pivot in a second, and what Shift multiplies that by.
const TRAVEL_RATE: f64 = 0.7;
const HURRY: f64 = 4.0;

/// What one notch of the wheel multiplies the camera's distance by, or the brush's size.
const NOTCH: f64 = 1.2;

/// Points of scrolling on a touchpad that count as a notch.
const POINTS_PER_NOTCH: f32 = 40.0;

/// How a button that is down moves the camera.
#[derive(Clone, Copy, Debug)]
enum Navigation {
    Orbit,
    Look,
    Pan { grabbed: Point3<f64> },
}

#[derive(Debug, Default)]
pub(super) struct Devices {
    position: Option<Pos2>,
    /// With the button, and where it went down.
    navigation: Option<(Navigation, PointerButton, Pos2)>,
    /// The keys of [`MOVEMENT`] that are down.
    held: HashSet<Key>,
    /// When the camera last travelled, if it still is.
    travelled: Option<f64>,
}

impl Editor {
    pub(super) fn take_input(&mut self, context: &Context, stage: &mut Stage) {
        let (events, dropped) = context.input(|input| (input.events.clone(), input.raw.dropped_files.clone()));
        for event in events {
            if self.is_playing {
                return;
            }
            let outcome = self.take_event(&event, context, stage);
            self.report(outcome);
            let is_at_work = |at: &Pos2| self.bench.gesture.is_some() || self.is_over_world(*at, context);
            self.cursor = self.devices.position.filter(is_at_work).filter(|_| self.devices.navigation.is_none());
        }
        for path in dropped.into_iter().filter_map(|file| file.path) {
            // While another program drags a file, the cursor's position may not be told.
            let view = self.viewpoint(context);
            let at = view.ground(self.document().world().terrain(), self.cursor.unwrap_or(self.viewport.center()));
            let outcome = self.take_dropped(&path, at, stage);
            self.report(outcome);
        }
        self.travel(context);
        if matches!(self.bench.gesture, Some(Gesture::Brushing(_))) && self.bench.options.builds_up {
            context.request_repaint();
        }
    }

    fn is_over_world(&self, at: Pos2, context: &Context) -> bool {
        /// Points of the viewport's edge that belong to a panel's border, which can be dragged.
        const BORDER: f32 = 4.0;
        self.dialog.is_none()
            && self.viewport.shrink(BORDER).contains(at)
            && !egui::Popup::is_any_open(context)
            && context.layer_id_at(at).is_none_or(|layer| matches!(layer.order, Order::Background | Order::Tooltip))
    }

    fn take_event(&mut self, event: &Event, context: &Context, stage: &mut Stage) -> Result<(), Error> {
        let (time, modifiers) = context.input(|input| (input.time, input.modifiers));
        match *event {
            Event::Key { key, physical_key, pressed: false, .. } => {
                _ = self.devices.held.remove(&physical_key.unwrap_or(key))
            }
            Event::Key { key, physical_key, repeat, modifiers, .. } => {
                self.take_key([key, physical_key.unwrap_or(key)], modifiers, repeat, context, stage);
            }
            Event::PointerMoved(at) => {
                let from = self.devices.position.replace(at).unwrap_or(at);
                let view = self.viewpoint(context);
                match self.devices.navigation {
                    Some((Navigation::Orbit, ..)) => self.rig.orbit(at - from),
                    Some((Navigation::Look, ..)) => self.rig.look(at - from),
                    Some((Navigation::Pan { grabbed }, ..)) => self.rig.pan(&view, grabbed, at),
                    None => self.bench.drag(Pointer { view: &view, at, modifiers, time })?,
                }
            }
            Event::PointerButton { pos: at, button, pressed, modifiers } => {
                let view = self.viewpoint(context);
                self.devices.position = Some(at);
                let pointer = Pointer { view: &view, at, modifiers, time };
                match pressed {
                    true if self.is_over_world(at, context) && self.bench.gesture.is_none() => {
                        self.press(button, pointer)?
                    }
                    true => {}
                    false => self.release(button, pointer)?,
                }
            }
            Event::MouseWheel { unit, delta, modifiers } if self.cursor.is_some() => {
                let notches = delta.y / if unit == MouseWheelUnit::Point { POINTS_PER_NOTCH } else { 1.0 };
                match modifiers.command {
                    true => self.resize_brush(NOTCH.powf(notches.into())),
                    false => self.zoom(NOTCH.powf((-notches).into()), context),
                }
            }
            Event::Zoom(factor) if self.cursor.is_some() => self.zoom(f64::from(factor).recip(), context),
            Event::PointerGone if self.bench.gesture.is_none() && self.devices.navigation.is_none() => {
                self.devices.position = None;
            }
            Event::WindowFocused(false) => self.devices.held.clear(),
            _ => {}
        }
        Ok(())
    }

    fn take_key(
        &mut self,
        [letter, place]: [Key; 2],
        modifiers: Modifiers,
        is_repeat: bool,
        context: &Context,
        stage: &mut Stage,
    ) {
        let command = Command::for_key(letter, modifiers);
        let is_typing = context
            .memory(|memory| memory.focused())
            .is_some_and(|id| egui::TextEdit::load_state(context, id).is_some());
        let is_taken = is_typing && !matches!(command, Some(Command::Save | Command::SaveAs));
        if is_taken || self.dialog.is_some() || egui::Popup::is_any_open(context) {
            return;
        }
        let tool = Tool::KEYS.into_iter().find(|(key, _)| *key == place).map(|(_, tool)| Command::Choose(tool));
        let strength = &mut self.bench.options.brush.strength;
        match place {
            _ if modifiers.command => {}
            _ if MOVEMENT.iter().any(|(key, _)| *key == place) => {
                self.devices.held.insert(place);
                return;
            }
            Key::OpenBracket if modifiers.shift => *strength = (*strength - 0.05).max(0.05),
            Key::CloseBracket if modifiers.shift => *strength = (*strength + 0.05).min(1.0),
            Key::OpenBracket => self.resize_brush(NOTCH.recip()),
            Key::CloseBracket => self.resize_brush(NOTCH),
            _ => {}
        }
        let may_repeat = |command: &Command| !is_repeat || matches!(command, Command::Undo | Command::Redo);
        if let Some(command) = tool.filter(|_| !modifiers.command).or(command).filter(may_repeat) {
            self.run(command, context, stage);
            // A dialog that it has opened must not take the same key as its answer.
            context.input_mut(|input| input.consume_key(modifiers, letter));
        }
    }

    fn press(&mut self, button: PointerButton, pointer: Pointer) -> Result<(), Error> {
        self.apply_inspector();
        self.notice.take_if(|notice| notice.is_failure);
        let world = self.document().world().clone();
        let pan = || {
            let ground = pointer.view.ground(world.terrain(), pointer.at);
            ground.or(pointer.view.on_level(pointer.at, self.rig.pivot.y)).map(|grabbed| Navigation::Pan { grabbed })
        };
        let navigation = match button {
            PointerButton::Primary if !pointer.modifiers.alt => return self.bench.press(pointer),
            _ if pointer.modifiers.shift || self.rig.is_overhead => pan(),
            PointerButton::Secondary => Some(Navigation::Look),
            _ => {
                self.rig.settle(&world, pointer.view);
                Some(Navigation::Orbit)
            }
        };
        self.devices.navigation = navigation.map(|navigation| (navigation, button, pointer.at));
        Ok(())
    }

    fn release(&mut self, button: PointerButton, pointer: Pointer) -> Result<(), Error> {
        match self.devices.navigation.take_if(|(_, own, _)| *own == button) {
            Some((_, PointerButton::Secondary, from)) if from.distance(pointer.at) < 3.0 => self.bench.finish(),
            None if button == PointerButton::Primary => self.bench.release(pointer),
            _ => Ok(()),
        }
    }

    fn zoom(&mut self, factor: f64, context: &Context) {
        let world = self.document().world().clone();
        let view = self.viewpoint(context);
        self.rig.settle(&world, &view);
        let target = self.cursor.and_then(|at| view.ground(world.terrain(), at));
        self.rig.zoom(target.unwrap_or(self.rig.pivot), factor);
    }

    fn resize_brush(&mut self, factor: f64) {
        let layout = self.document().world().terrain().layout();
        let brush = &mut self.bench.options.brush;
        *brush = Brush { size: brush.size * factor, ..*brush }.limited(layout);
    }

    fn travel(&mut self, context: &Context) {
        let (time, modifiers) = context.input(|input| (input.time, input.modifiers));
        if self.devices.held.is_empty() {
            return self.devices.travelled = None;
        }
        let held = MOVEMENT.iter().filter(|(key, _)| self.devices.held.contains(key));
        let way: Vector3<f64> = held.map(|(_, way)| Vector3::from(*way)).sum();
        let seconds = self.devices.travelled.replace(time).map_or(0.02, |last| (time - last).min(0.25));
        let is_flying = matches!(self.devices.navigation, Some((Navigation::Look, ..)));
        self.rig.travel(
            way.cap_magnitude(1.0) * seconds * TRAVEL_RATE * if modifiers.shift { HURRY } else { 1.0 },
            is_flying,
        );
        context.request_repaint();
    }
}
