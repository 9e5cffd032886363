//! Questions that must be answered before work goes on.

use std::sync::mpsc::{Receiver, TryRecvError};

use egui::{Align, Align2, Button, Context, DragValue, Frame, Key, Layout, Modal, RichText, Ui, vec2};
use egui_phosphor::regular as icon;
use upland_app::Stage;

use super::bars::world_name;
use super::browser::{Browser, Purpose};
use super::theme;
use super::widgets::{Picture, heading, row, tile};
use crate::editor::Sequel;
use crate::editor::commands::Command;
use crate::{Document, Editor, Error, Preset};

#[derive(Debug)]
pub(crate) enum Dialog {
    NewWorld {
        is_flat: bool,
        metres: u32,
        seed: u32,
    },
    Unsaved(Sequel),
    /// The world has changed both here and on disk.
    Conflict,
    /// Another thread is opening a world.
    Loading {
        title: String,
        opened: Receiver<Result<Document, Error>>,
    },
    Failure(String),
    Browser(Box<Browser>),
    Keys,
}

impl Dialog {
    pub(crate) fn new_world() -> Self {
        Self::NewWorld { is_flat: false, metres: 2048, seed: 1 }
    }
}

pub(super) fn show(editor: &mut Editor, context: &Context, stage: &mut Stage) {
    if let Some(mistake) = &editor.mistake {
        let at = editor.viewport.center_top() + vec2(0.0, 12.0);
        egui::Area::new("mistake".into()).pivot(Align2::CENTER_TOP).fixed_pos(at).show(context, |ui| {
            Frame::popup(ui.style()).inner_margin(12.0).show(ui, |ui| {
                ui.set_width((editor.viewport.width() - 140.0).clamp(120.0, 640.0));
                ui.colored_label(theme::FAILURE, format!("{}  What changed on disk cannot be loaded", icon::WARNING));
                ui.label(RichText::new(mistake).monospace());
            });
        });
    }
    let Some(mut dialog) = editor.dialog.take() else { return };
    let frame = Frame::popup(&context.style()).inner_margin(18.0).corner_radius(10.0);
    let modal = Modal::new(egui::Id::new(std::mem::discriminant(&dialog))).frame(frame).show(context, |ui| {
        ui.set_width(420.0);
        ui.spacing_mut().item_spacing.y = 8.0;
        match &mut dialog {
            Dialog::NewWorld { is_flat, metres, seed } => new_world(editor, ui, stage, is_flat, metres, seed),
            Dialog::Unsaved(sequel) => unsaved(editor, ui, stage, sequel),
            Dialog::Conflict => conflict(editor, ui, stage),
            Dialog::Loading { title, opened } => loading(editor, ui, title, opened),
            Dialog::Failure(text) => {
                ui.horizontal(|ui| heading(ui, icon::WARNING, "That did not work"));
                ui.label(text.as_str());
                answers(ui, &["OK"]).is_some()
            }
            Dialog::Browser(browser) => browser.show(editor, ui, stage),
            Dialog::Keys => keys(ui, stage),
        }
    });
    // A conflict has no answer that changes nothing.
    let is_cancelled = !matches!(dialog, Dialog::Conflict) && context.input(|input| input.key_pressed(Key::Escape));
    if modal.inner || is_cancelled {
        context.request_repaint();
    } else {
        editor.dialog.get_or_insert(dialog);
    }
}

/// A row of buttons from right to left. Returns the one that was chosen; Enter chooses the first.
pub(super) fn answers(ui: &mut Ui, names: &[&'static str]) -> Option<&'static str> {
    ui.add_space(6.0);
    let mut chosen = ui.input(|input| input.key_pressed(Key::Enter)).then_some(names[0]);
    ui.allocate_ui_with_layout(vec2(ui.available_width(), 28.0), Layout::right_to_left(Align::Center), |ui| {
        for (number, &name) in names.iter().enumerate() {
            let button = match number {
                0 => Button::new(RichText::new(name).color(theme::BAR)).fill(theme::ACCENT),
                _ => Button::new(name),
            };
            if ui.add(button.min_size(vec2(88.0, 28.0))).clicked() {
                chosen = Some(name);
            }
        }
    });
    chosen
}

fn new_world(
    editor: &mut Editor,
    ui: &mut Ui,
    stage: &mut Stage,
    is_flat: &mut bool,
    metres: &mut u32,
    seed: &mut u32,
) -> bool {
    const CREATE: &str = "Create";
    const OPEN: &str = "Open a world or a heightmap…";
    ui.horizontal(|ui| heading(ui, icon::MOUNTAINS, "A new world"));
    row(ui, "Start with", "", |ui| {
        for (flat, icon, name) in [(false, icon::ISLAND, "An island"), (true, icon::SQUARE, "Flat land")] {
            if tile(ui, &Picture::Icon(icon), name, *is_flat == flat).clicked() {
                *is_flat = flat;
            }
        }
    });
    row(ui, "Size", "Along each side.", |ui| {
        for (side, name) in [(512, "0.5 km"), (1024, "1 km"), (2048, "2 km"), (4096, "4 km"), (8192, "8 km")] {
            ui.selectable_value(metres, side, name);
        }
    });
    row(ui, "Seed", "Each gives another island.", |ui| ui.add_enabled(!*is_flat, DragValue::new(seed).speed(0.1)));
    let answer = answers(ui, &[CREATE, "Cancel", OPEN]);
    match answer {
        Some(CREATE) if *is_flat => editor.leave(Sequel::Create(Preset::Flat { metres: *metres }), stage),
        Some(CREATE) => editor.leave(Sequel::Create(Preset::Generated { metres: *metres, seed: *seed }), stage),
        Some(OPEN) => editor.browse(Purpose::Open),
        _ => {}
    }
    answer.is_some()
}

fn unsaved(editor: &mut Editor, ui: &mut Ui, stage: &mut Stage, sequel: &Sequel) -> bool {
    const SAVE: &str = "Save";
    const DISCARD: &str = "Discard";
    let name = world_name(editor.document());
    ui.horizontal(|ui| heading(ui, icon::FLOPPY_DISK, &format!("{name} has unsaved changes")));
    ui.weak("What you discard cannot be brought back.");
    let answer = answers(ui, &[SAVE, "Cancel", DISCARD]);
    match answer {
        Some(SAVE) => editor.save(Some(sequel.clone()), stage),
        Some(DISCARD) => editor.proceed(sequel.clone(), stage),
        _ => {}
    }
    answer.is_some()
}

fn loading(editor: &mut Editor, ui: &mut Ui, title: &str, opened: &Receiver<Result<Document, Error>>) -> bool {
    /// Seconds. Frames in between would only take time from the work.
    const INTERVAL: f32 = 0.25;
    let dots = ".".repeat(1 + (ui.input(|input| input.time) as f32 / INTERVAL) as usize % 3);
    ui.horizontal(|ui| heading(ui, icon::HOURGLASS_MEDIUM, &format!("{title}{dots}")));
    ui.ctx().request_repaint_after_secs(INTERVAL);
    // Enter, which may have begun this, must not end it.
    let row = vec2(ui.available_width(), 28.0);
    let cancel = |ui: &mut Ui| ui.add(Button::new("Cancel").min_size(vec2(88.0, 28.0))).clicked();
    if ui.allocate_ui_with_layout(row, Layout::right_to_left(Align::Center), cancel).inner {
        return true;
    }
    match opened.try_recv() {
        Ok(Ok(document)) => editor.switch_to(document),
        Ok(Err(error)) => editor.dialog = Some(Dialog::Failure(error.to_string())),
        Err(TryRecvError::Disconnected) => editor.dialog = Some(Dialog::Failure(format!("{title} failed."))),
        Err(TryRecvError::Empty) => return false,
    }
    true
}

fn conflict(editor: &mut Editor, ui: &mut Ui, stage: &mut Stage) -> bool {
    const MINE: &str = "Keep mine";
    const THEIRS: &str = "Load the file";
    ui.horizontal(|ui| heading(ui, icon::GIT_DIFF, "The world has changed on disk"));
    ui.label(format!(
        "Another program has written {}, and you have unsaved changes here.",
        editor.document().path().display()
    ));
    ui.weak("If you keep yours, the next save replaces that file. If you load it, Undo brings yours back.");
    let answer = answers(ui, &[MINE, THEIRS]);
    match answer {
        Some(MINE) => editor.bench.document.overrule_outside_change(),
        Some(_) => editor.proceed(Sequel::Revert, stage),
        None => {}
    }
    answer.is_some()
}

fn keys(ui: &mut Ui, stage: &Stage) -> bool {
    ui.set_width(660.0);
    ui.horizontal(|ui| heading(ui, icon::KEYBOARD, "Keys and mouse"));
    let movement = format!("{}, arrows", stage.bindings.movement_label());
    let mouse = [
        ("Left button", "Use the tool"),
        ("Middle, or Alt+left", "Orbit"),
        ("The same with Shift", "Pan"),
        ("Wheel", "Zoom to the cursor"),
        ("Right button", "Look round, and fly"),
        (&movement, "Move; Shift hurries"),
        ("The keys beside W", "Down, up"),
        ("1 to 0", "Choose a tool"),
        ("[ ], or Ctrl+wheel", "Brush size"),
        ("Shift+[ ]", "Brush strength"),
        ("Ctrl, with the gizmo", "Snap"),
    ];
    let commands = [
        Command::Play,
        Command::Save,
        Command::Undo,
        Command::Redo,
        Command::Duplicate,
        Command::Delete,
        Command::Frame,
        Command::FrameAll,
        Command::Overhead,
        Command::Contours,
        Command::Slopes,
    ];
    egui::Grid::new("keys").spacing([22.0, 4.0]).show(ui, |ui| {
        for ((keys, does), command) in mouse.into_iter().zip(commands) {
            ui.colored_label(theme::ACCENT, keys);
            ui.label(does);
            ui.colored_label(theme::ACCENT, command.keys(ui.ctx()));
            ui.label(command.name());
            ui.end_row();
        }
    });
    answers(ui, &["Close"]).is_some()
}
