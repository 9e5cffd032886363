//! What keys, menus and buttons can ask for.

use egui::{Context, Key, KeyboardShortcut, Modifiers};
use egui_phosphor::regular as icon;
use nalgebra::Point3;
use upland_app::Stage;
use upland_app::mesh::Bounds;

use super::{Editor, Sequel};
use crate::Error;
use crate::tools::{Tool, picking};
use crate::ui::browser::{Browser, Purpose};
use crate::ui::dialogs::Dialog;
use crate::view::Drape;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Command {
    New,
    Open,
    Save,
    SaveAs,
    Revert,
    Quit,
    Undo,
    Redo,
    /// To where this many steps are in force.
    GoToStep(usize),
    Duplicate,
    Delete,
    SelectAll,
    Reroute,
    Finish,
    Cancel,
    Frame,
    FrameAll,
    Overhead,
    Contours,
    Slopes,
    Play,
    Keys,
    Choose(Tool),
}

const CONTROL: Modifiers = Modifiers::COMMAND;
const CONTROL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

/// These go by the letter. A command's first is the one that is shown.
const SHORTCUTS: [(Modifiers, Key, Command); 22] = [
    (CONTROL, Key::N, Command::New),
    (CONTROL, Key::O, Command::Open),
    (CONTROL, Key::S, Command::Save),
    (CONTROL_SHIFT, Key::S, Command::SaveAs),
    (CONTROL, Key::Q, Command::Quit),
    (CONTROL, Key::Z, Command::Undo),
    (CONTROL_SHIFT, Key::Z, Command::Redo),
    (CONTROL, Key::Y, Command::Redo),
    (CONTROL, Key::D, Command::Duplicate),
    (PLAIN, Key::Delete, Command::Delete),
    (PLAIN, Key::Backspace, Command::Delete),
    (CONTROL, Key::A, Command::SelectAll),
    (PLAIN, Key::Enter, Command::Finish),
    (PLAIN, Key::Escape, Command::Cancel),
    (PLAIN, Key::F, Command::Frame),
    (PLAIN, Key::Home, Command::FrameAll),
    (PLAIN, Key::T, Command::Overhead),
    (PLAIN, Key::C, Command::Contours),
    (PLAIN, Key::G, Command::Slopes),
    (PLAIN, Key::F5, Command::Play),
    (PLAIN, Key::P, Command::Play),
    (PLAIN, Key::F1, Command::Keys),
];

impl Command {
    pub(super) fn for_key(key: Key, modifiers: Modifiers) -> Option<Self> {
        let found = SHORTCUTS.into_iter().find(|&(wanted, own, _)| own == key && modifiers.matches_exact(wanted));
        found.map(|(_, _, command)| command)
    }

    /// Such as `Ctrl+S`. It is empty if there is none.
    pub(crate) fn keys(self, context: &Context) -> String {
        if let Self::Choose(tool) = self {
            return tool.key().map_or("", Key::name).into();
        }
        let found = SHORTCUTS.into_iter().find(|(_, _, command)| *command == self);
        found
            .map(|(modifiers, key, _)| context.format_shortcut(&KeyboardShortcut::new(modifiers, key)))
            .unwrap_or_default()
    }

    pub(crate) fn name(self) -> &'static str {
        self.description().0
    }

    pub(crate) fn icon(self) -> &'static str {
        self.description().1
    }

    fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::New => ("New world…", icon::FILE_PLUS),
            Self::Open => ("Open…", icon::FOLDER_OPEN),
            Self::Save => ("Save", icon::FLOPPY_DISK),
            Self::SaveAs => ("Save as a new folder…", icon::FOLDER_PLUS),
            Self::Revert => ("Revert to saved", icon::CLOCK_COUNTER_CLOCKWISE),
            Self::Quit => ("Quit", icon::SIGN_OUT),
            Self::Undo | Self::GoToStep(_) => ("Undo", icon::ARROW_U_UP_LEFT),
            Self::Redo => ("Redo", icon::ARROW_U_UP_RIGHT),
            Self::Duplicate => ("Duplicate", icon::COPY),
            Self::Delete => ("Delete", icon::TRASH),
            Self::SelectAll => ("Select all", icon::SELECTION_ALL),
            Self::Reroute => ("Find a route between its ends", icon::PATH),
            Self::Finish => ("Finish", icon::CHECK),
            Self::Cancel => ("Cancel", icon::X),
            Self::Frame => ("Frame the selection", icon::CROSSHAIR),
            Self::FrameAll => ("Frame the whole map", icon::FRAME_CORNERS),
            Self::Overhead => ("View from above", icon::MAP_TRIFOLD),
            Self::Contours => ("Contours, from above", icon::FINGERPRINT_SIMPLE),
            Self::Slopes => ("Slopes, from above", icon::ANGLE),
            Self::Play => ("Play from here", icon::PLAY),
            Self::Keys => ("Keys and mouse", icon::KEYBOARD),
            Self::Choose(tool) => (tool.name(), tool.icon()),
        }
    }
}

impl Editor {
    pub(crate) fn is_enabled(&self, command: Command) -> bool {
        let history = self.document().history();
        match command {
            Command::Undo => history.done() > 0 || self.bench.drawing.is_some(),
            Command::Redo => history.done() < history.labels().len(),
            Command::Duplicate | Command::Delete | Command::Frame => !self.bench.selection.is_empty(),
            Command::Revert => self.document().is_unsaved(),
            _ => true,
        }
    }

    /// Whether a command that can be on or off is on.
    pub(crate) fn is_on(&self, command: Command) -> bool {
        match command {
            Command::Choose(tool) => self.bench.tool() == tool,
            Command::Overhead => self.rig.is_overhead,
            Command::Contours => self.rig.is_overhead && self.panels.relief.has_contours,
            Command::Slopes => self.rig.is_overhead && self.panels.relief.has_slopes,
            _ => false,
        }
    }

    pub(super) fn run(&mut self, command: Command, context: &Context, stage: &mut Stage) {
        self.apply_inspector();
        let outcome = self.try_to_run(command, context, stage);
        self.report(outcome);
    }

    fn try_to_run(&mut self, command: Command, context: &Context, stage: &mut Stage) -> Result<(), Error> {
        let view = self.viewpoint(context);
        let world = self.document().world().clone();
        match command {
            Command::New => self.dialog = Some(Dialog::new_world()),
            Command::Open => self.browse(Purpose::Open),
            Command::Save => self.save(None, stage),
            Command::SaveAs => self.browse(Purpose::SaveAs(None)),
            Command::Revert => {
                self.settle();
                self.proceed(Sequel::Revert, stage);
            }
            Command::Quit => self.leave(Sequel::Quit, stage),
            Command::Undo => self.bench.undo()?,
            Command::Redo => self.bench.redo()?,
            Command::GoToStep(done) => self.bench.go_to_step(done)?,
            Command::Duplicate => {
                self.bench.choose(Tool::Select)?;
                self.bench.duplicate(&view, self.cursor.and_then(|at| view.ground(world.terrain(), at)))?;
            }
            Command::Delete if self.bench.drawing.is_some() => self.bench.remove_last_point()?,
            // A selection that cannot be seen is not deleted.
            Command::Delete if self.bench.tool().is_brush() => {}
            Command::Delete => self.bench.delete()?,
            Command::SelectAll => {
                self.bench.choose(Tool::Select)?;
                self.bench.select(self.document().world().features().iter().map(|(id, _)| id).collect::<Vec<_>>());
            }
            Command::Reroute => self.bench.reroute()?,
            Command::Finish => self.bench.finish()?,
            Command::Cancel if self.bench.cancel()? => {}
            Command::Cancel if self.bench.tool() == Tool::Select => self.bench.select([]),
            Command::Cancel => self.bench.choose(Tool::Select)?,
            Command::Frame => {
                let drape = Drape::new(world.terrain(), view.pose.position);
                let bounds = picking::bounds(&world, self.bench.selection.iter().copied(), &drape);
                bounds.into_iter().for_each(|bounds| self.rig.frame(bounds));
            }
            Command::FrameAll => {
                let layout = world.terrain().layout();
                let heights = world.terrain().tile(layout.root())?.bounds();
                let [width, depth] = layout.extent();
                let corners =
                    [Point3::new(0.0, heights.lowest.into(), 0.0), Point3::new(width, heights.highest.into(), depth)];
                Bounds::of(corners).into_iter().for_each(|bounds| self.rig.frame(bounds));
                self.rig.distance *= 0.8;
            }
            Command::Overhead | Command::Contours | Command::Slopes => {
                let is_on = !self.is_on(command);
                self.rig.settle(&world, &view);
                self.rig.is_overhead = is_on || command != Command::Overhead;
                match command {
                    Command::Contours => self.panels.relief.has_contours = is_on,
                    Command::Slopes => self.panels.relief.has_slopes = is_on,
                    _ => {}
                }
            }
            Command::Play => self.play(context, stage)?,
            Command::Keys => self.dialog = Some(Dialog::Keys),
            Command::Choose(tool) => self.bench.choose(tool)?,
        }
        Ok(())
    }

    pub(crate) fn browse(&mut self, purpose: Purpose) {
        self.dialog = Some(Dialog::Browser(Box::new(Browser::new(purpose, &self.bench.document))));
    }

    /// Commits whatever is half done, in the inspector and with the tool.
    pub(crate) fn settle(&mut self) {
        self.apply_inspector();
        let finished = self.bench.finish();
        self.report(finished);
    }
}
