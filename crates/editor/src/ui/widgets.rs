//! Small parts that several panels use.

use egui::{
    Align, Align2, Color32, FontId, Layout, Rect, Response, RichText, Sense, Stroke, StrokeKind, TextureHandle, Ui,
    pos2, vec2,
};

use super::theme;
use crate::Editor;
use crate::editor::commands::Command;

/// Points across the names at the left of a form.
const LABEL_WIDTH: f32 = 96.0;

/// A square button for a command, with its name and keys as a tooltip.
pub(super) fn icon_button(editor: &mut Editor, ui: &mut Ui, command: Command, side: f32) {
    let is_enabled = editor.is_enabled(command);
    let (rect, response) = ui.allocate_exact_size(vec2(side, side), Sense::CLICK);
    let (fill, ink) = match (editor.is_on(command), is_enabled) {
        (true, _) => (theme::ACCENT, theme::BAR),
        (false, true) if response.hovered() => (ui.visuals().widgets.hovered.bg_fill, Color32::WHITE),
        (false, true) => (Color32::TRANSPARENT, theme::TEXT),
        (false, false) => (Color32::TRANSPARENT, theme::FAINT.gamma_multiply(0.45)),
    };
    ui.painter().rect_filled(rect, 5.0, fill);
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, command.icon(), FontId::proportional(0.62 * side), ink);
    let keys = command.keys(ui.ctx());
    if matches!(command, Command::Choose(_)) {
        let corner = rect.right_bottom() - vec2(1.5, 0.0);
        ui.painter().text(corner, Align2::RIGHT_BOTTOM, &keys, FontId::proportional(9.0), ink.gamma_multiply(0.8));
    }
    let response = response.on_hover_ui(|ui| {
        ui.horizontal(|ui| {
            ui.strong(command.name());
            ui.colored_label(theme::ACCENT, keys);
        });
        if let Command::Choose(tool) = command {
            ui.weak(tool.hint());
        }
    });
    if response.clicked() && is_enabled {
        editor.commands.push(command);
    }
}

pub(super) fn heading(ui: &mut Ui, icon: &str, title: &str) {
    ui.label(RichText::new(icon).heading().color(theme::ACCENT));
    ui.add(egui::Label::new(RichText::new(title).heading()).truncate());
}

pub(super) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.label(RichText::new(title.to_uppercase()).small().color(theme::FAINT).extra_letter_spacing(0.8));
}

/// One line of a form: a name, with `help` as its tooltip, and its widgets.
pub(super) fn row<T>(ui: &mut Ui, name: &str, help: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            let label = ui.add(egui::Label::new(RichText::new(name).color(theme::FAINT)).truncate());
            if !help.is_empty() {
                label.on_hover_text(help);
            }
        });
        ui.push_id(name, contents).inner
    });
    line.inner
}

/// What a [`tile`] shows.
pub(super) enum Picture {
    Texture(TextureHandle),
    Icon(&'static str),
}

/// A thumbnail with a caption, in a palette.
pub(super) fn tile(ui: &mut Ui, picture: &Picture, caption: &str, is_chosen: bool) -> Response {
    const SIDE: f32 = 62.0;
    let (rect, response) = ui.allocate_exact_size(vec2(SIDE, SIDE + 15.0), Sense::CLICK);
    let frame = Rect::from_min_size(rect.min, vec2(SIDE, SIDE));
    ui.painter().rect_filled(frame, 5.0, Color32::from_gray(if response.hovered() { 92 } else { 70 }));
    match picture {
        Picture::Texture(texture) => {
            let size = texture.size_vec2() * ((SIDE - 4.0) / texture.size_vec2().max_elem());
            let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
            ui.painter().image(texture.id(), Rect::from_center_size(frame.center(), size), whole, Color32::WHITE);
        }
        Picture::Icon(icon) => {
            _ = ui.painter().text(frame.center(), Align2::CENTER_CENTER, icon, FontId::proportional(32.0), theme::TEXT)
        }
    }
    if is_chosen {
        ui.painter().rect_stroke(frame, 5.0, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
    }
    let ink = if is_chosen { theme::ACCENT } else { theme::FAINT };
    let mut text = egui::text::LayoutJob::simple_singleline(caption.into(), FontId::proportional(11.0), ink);
    text.wrap = egui::text::TextWrapping::truncate_at_width(SIDE);
    let text = ui.painter().layout_job(text);
    ui.painter().galley(pos2(rect.center().x - text.size().x / 2.0, frame.bottom() + 1.0), text, ink);
    response.on_hover_text(caption)
}

/// One line of a list, as wide as there is room.
pub(super) fn list_line(ui: &mut Ui, indent: f32, icon: &str, text: &str, ink: Color32, is_chosen: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::CLICK);
    if is_chosen || response.hovered() {
        let fill = if is_chosen { theme::CHOSEN } else { ui.visuals().widgets.inactive.bg_fill };
        ui.painter().rect_filled(rect, 3.0, fill);
    }
    let painter = ui.painter_at(rect);
    let start = rect.left_center() + vec2(4.0 + indent, 0.0);
    painter.text(start, Align2::LEFT_CENTER, icon, FontId::proportional(14.0), ink.gamma_multiply(0.8));
    painter.text(start + vec2(20.0, 0.0), Align2::LEFT_CENTER, text, FontId::proportional(13.0), ink);
    response
}

pub(super) const LINE_HEIGHT: f32 = 20.0;

/// `walk_speed` as `Walk speed`.
pub(super) fn as_words(key: &str) -> String {
    let mut words = match key {
        "crs" => "CRS".into(),
        "fov" => "field of view".into(),
        "utc_offset" => "UTC offset".into(),
        "start_lonlat" => "start on Earth".into(),
        _ => key.replace('_', " "),
    };
    words.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    words
}
