//! The menus at the top, the tools at the left, and the status line.

use egui::{Align, Button, Context, Frame, Layout, Margin, RichText, ScrollArea, SidePanel, TopBottomPanel, Ui, vec2};
use egui_phosphor::regular as icon;
use upland_app::Stage;

use super::theme;
use super::widgets::icon_button;
use crate::editor::commands::Command;
use crate::tools::Tool;
use crate::{Document, Editor};

const MENUS: [(&str, &[&[Command]]); 4] = [
    ("File", &[&[Command::New, Command::Open], &[Command::Save, Command::SaveAs, Command::Revert], &[Command::Quit]]),
    ("Edit", &[&[Command::Undo, Command::Redo], &[Command::Duplicate, Command::Delete, Command::SelectAll]]),
    (
        "View",
        &[
            &[Command::Frame, Command::FrameAll],
            &[Command::Overhead, Command::Contours, Command::Slopes],
            &[Command::Play],
        ],
    ),
    ("Help", &[&[Command::Keys]]),
];

const BUTTONS: [&[Command]; 3] = [
    &[Command::Save, Command::Undo, Command::Redo],
    &[Command::Frame, Command::FrameAll],
    &[Command::Overhead, Command::Contours, Command::Slopes],
];

/// Its folder's name, or a draft's heightmap's.
pub(super) fn world_name(document: &Document) -> String {
    let heightmap = std::path::Path::new(&document.settings().terrain.heightmap);
    let name = match document.is_draft() {
        true => heightmap.file_stem().filter(|_| heightmap.is_absolute()),
        false => document.folder().file_name(),
    };
    name.map_or("Untitled".into(), |name| name.to_string_lossy().into())
}

pub(super) fn menu_bar(editor: &mut Editor, context: &Context) {
    let is_unsaved = editor.document().is_unsaved();
    let name = world_name(editor.document());
    let title = format!("{}{name} - Upland", if is_unsaved { "*" } else { "" });
    if editor.panels.title != title {
        context.send_viewport_cmd(egui::ViewportCommand::Title(title.clone()));
        editor.panels.title = title;
    }
    let frame = Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(8, 4));
    TopBottomPanel::top("menus").frame(frame).show(context, |ui| {
        ui.spacing_mut().interact_size.y = 26.0;
        egui::MenuBar::new().ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            ui.spacing_mut().item_spacing.x = 3.0;
            for (title, groups) in MENUS {
                ui.menu_button(title, |ui| menu(editor, ui, groups));
            }
            for group in BUTTONS {
                ui.separator();
                group.iter().for_each(|&command| icon_button(editor, ui, command, 26.0));
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let play = Button::new(format!("{}  Play", icon::PLAY)).fill(theme::GO).min_size(vec2(76.0, 24.0));
                let help = "Walk from the middle of the view. F5 or P starts under the cursor, and Esc comes back.";
                if ui.add(play).on_hover_text(help).clicked() {
                    editor.commands.push(Command::Play);
                }
                ui.add_space(12.0);
                let state = match (is_unsaved, editor.document().is_draft()) {
                    (true, _) => RichText::new("unsaved").color(theme::ACCENT),
                    (false, true) => RichText::new("no folder yet").weak(),
                    (false, false) => RichText::new("saved").weak(),
                };
                ui.label(state);
                ui.add_space(4.0);
                ui.add(egui::Label::new(name).truncate());
            });
        });
    });
}

fn menu(editor: &mut Editor, ui: &mut Ui, groups: &[&[Command]]) {
    ui.set_min_width(250.0);
    for (number, group) in groups.iter().enumerate() {
        if number > 0 {
            ui.separator();
        }
        for &command in *group {
            let button =
                Button::new(format!("{}   {}", command.icon(), command.name())).shortcut_text(command.keys(ui.ctx()));
            if ui.add_enabled(editor.is_enabled(command), button.selected(editor.is_on(command))).clicked() {
                editor.commands.push(command);
            }
        }
    }
}

pub(super) fn toolbar(editor: &mut Editor, context: &Context) {
    const SIDE: f32 = 34.0;
    let frame = Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(6, 2));
    SidePanel::left("tools").resizable(false).exact_width(2.0 * SIDE + 14.0).frame(frame).show(context, |ui| {
        ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
        let hidden = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
        ScrollArea::vertical().scroll_bar_visibility(hidden).show(ui, |ui| {
            for group in Tool::GROUPS {
                super::widgets::section(ui, group.title);
                for pair in group.tools.chunks(2) {
                    ui.horizontal(|ui| {
                        pair.iter().for_each(|&tool| icon_button(editor, ui, Command::Choose(tool), SIDE))
                    });
                }
            }
        });
    });
}

pub(super) fn status_line(editor: &mut Editor, context: &Context, stage: &Stage) {
    let view = editor.viewpoint(context);
    let under = editor.cursor.and_then(|at| editor.bench.ground_under(&view, at));
    let terrain = editor.document().world().terrain();
    let place = under.and_then(|at| {
        let ground = terrain.ground_at(at.x, at.z).ok()??;
        Some(format!(
            "x {:.1}   z {:.1}   height {:.1} m   slope {:.0}°",
            at.x,
            at.z,
            ground.height,
            ground.slope().to_degrees()
        ))
    });
    let unkept =
        editor.document().recovery_failure().map(|why| format!("Unsaved work would not outlive a crash: {why}"));
    let hint = editor.bench.tool().hint();
    let text = match (editor.current_notice(context), unkept) {
        (Some(notice), _) if notice.is_failure => {
            RichText::new(format!("{}  {}", icon::WARNING, notice.text)).color(theme::FAILURE)
        }
        (Some(notice), _) => RichText::new(&notice.text).color(theme::ACCENT),
        (None, Some(unkept)) => RichText::new(unkept).color(theme::FAILURE),
        (None, None) => {
            RichText::new(format!("{hint}     Middle button orbits, Shift pans, right button looks.")).weak()
        }
    };
    let frame = Frame::new().fill(theme::BAR).inner_margin(Margin::symmetric(10, 2));
    TopBottomPanel::bottom("status").frame(frame).show(context, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.label(place.unwrap_or_default());
            if !stage.frame_report().is_complete {
                ui.weak(icon::HOURGLASS_MEDIUM).on_hover_text("The view is still loading");
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(egui::Label::new(text).truncate()));
        });
    });
}
