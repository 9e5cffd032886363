//! The panels round the picture, and the marks over it.
//!
//! `bars` are the menus, tools and status line. The side panel has the `list` and the history above, and below the
//! `inspector` or the `tool_options`, whose `fields` follow the `keys` of `world.toml` and whose thumbnails come from
//! the `library`. `marks` and `relief` are drawn over the world. `dialogs` and the `browser` ask questions.

mod bars;
pub(crate) mod browser;
pub(crate) mod dialogs;
mod fields;
pub(crate) mod inspector;
mod keys;
mod library;
mod list;
mod marks;
mod relief;
pub(crate) mod theme;
mod tool_options;
mod widgets;

use egui::{Context, Frame, ScrollArea, SidePanel, TopBottomPanel};
use upland_app::Stage;

use crate::Editor;
use crate::tools::Tool;

/// What the panels remember between frames.
#[derive(Debug, Default)]
pub(crate) struct Panels {
    list: list::List,
    inspector: inspector::Inspector,
    pub(crate) library: library::Library,
    pub(crate) relief: relief::Relief,
    title: String,
}

pub(crate) fn lay_out(editor: &mut Editor, context: &Context, stage: &mut Stage) {
    bars::menu_bar(editor, context);
    bars::status_line(editor, context, stage);
    bars::toolbar(editor, context);
    let panel = SidePanel::right("side").default_width(300.0).width_range(260.0..=520.0);
    panel.frame(Frame::new().fill(theme::PANEL)).show(context, |ui| {
        let frame = Frame::new().inner_margin(8.0);
        let height = ui.available_height();
        let upper = TopBottomPanel::top("list")
            .resizable(true)
            .default_height(0.36 * height)
            .height_range(90.0..=height.max(300.0) - 150.0);
        upper.frame(frame).show_inside(ui, |ui| list::show(editor, ui));
        let area = ScrollArea::vertical().id_salt(editor.bench.tool()).auto_shrink(false);
        area.show(ui, |ui| {
            frame.inner_margin(10.0).show(ui, |ui| match editor.bench.tool() {
                Tool::Select => inspector::show(editor, ui),
                tool => tool_options::show(editor, ui, tool),
            })
        });
    });
    editor.viewport = context.available_rect();
    editor.finish_inspecting(context);
    marks::draw(editor, context);
    dialogs::show(editor, context, stage);
}
