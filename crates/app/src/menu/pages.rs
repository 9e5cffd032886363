//! What the menu looks like.

use std::ops::RangeInclusive;

use egui::{Color32, Response, RichText, Slider, Ui};
use upland_world::settings::Quality;

use super::settings::{PlayerSettings, RENDER_SCALES, SENSITIVITIES, VOLUMES};
use super::{Menu, Page};
use crate::interface::ACCENT;
use crate::{Interface, Stage};

/// Points: the widths of the first page and of the others, and a button's size.
const MAIN_WIDTH: f32 = 260.0;
const PAGE_WIDTH: f32 = 470.0;
const BUTTON_SIZE: [f32; 2] = [MAIN_WIDTH, 30.0];

const QUALITIES: [(Quality, &str); 4] =
    [(Quality::Auto, "Automatic"), (Quality::Low, "Low"), (Quality::Medium, "Medium"), (Quality::High, "High")];
const FRAME_LIMITS: [Option<u32>; 6] = [None, Some(30), Some(60), Some(120), Some(144), Some(240)];

impl Menu {
    /// Lays it out, if it is open. Returns whether the player has asked to quit.
    pub(crate) fn show(&mut self, interface: &Interface, stage: &mut Stage) -> bool {
        let context = interface.egui();
        let mut quits = false;
        if let Some(page) = self.page {
            let frame = egui::Frame::new().fill(Color32::from_rgb(16, 21, 25)).corner_radius(8.0).inner_margin(18.0);
            let height = context.content_rect().height() - 60.0;
            egui::Modal::new(egui::Id::new(page)).frame(frame).show(context, |ui| {
                ui.set_width(if page == Page::Main { MAIN_WIDTH } else { PAGE_WIDTH });
                let scrolling = egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                scrolling.show(ui, |ui| quits = self.contents(page, ui, stage));
            });
        }
        // A slider is saved once it has been let go.
        if !context.input(|input| input.pointer.any_down()) {
            self.save();
        }
        quits
    }

    fn contents(&mut self, page: Page, ui: &mut Ui, stage: &mut Stage) -> bool {
        ui.spacing_mut().slider_width = 220.0;
        ui.vertical_centered(|ui| ui.label(RichText::new(title(page)).heading().color(ACCENT)));
        self.file.problem.iter().for_each(|problem| _ = ui.colored_label(Color32::LIGHT_RED, problem));
        ui.add_space(6.0);
        let rows = egui::Grid::new(page).num_columns(2).spacing([24.0, 10.0]);
        match page {
            Page::Main => return self.main(ui, stage),
            Page::Graphics => rows.show(ui, |ui| graphics(&mut self.settings, ui, stage)),
            Page::Sound => rows.show(ui, |ui| sound(&mut self.settings, ui, stage)),
            Page::Controls => rows.show(ui, |ui| self.buttons(ui, stage)),
        };
        ui.add_space(10.0);
        if ui.vertical_centered(|ui| self.focused_button("Back", ui)).inner {
            self.turn_to(Some(Page::Main), stage);
        }
        false
    }

    fn main(&mut self, ui: &mut Ui, stage: &mut Stage) -> bool {
        if self.focused_button("Resume", ui) {
            self.turn_to(None, stage);
        }
        for entry in self.commands.clone() {
            if button(&entry.label, ui).clicked() {
                self.turn_to(None, stage);
                for input in &mut stage.inputs {
                    input.set(entry.action, 1.0);
                    input.set(entry.action, 0.0);
                }
            }
        }
        for page in [Page::Graphics, Page::Sound, Page::Controls] {
            if button(title(page), ui).clicked() {
                self.turn_to(Some(page), stage);
            }
        }
        button("Quit", ui).clicked()
    }

    /// The button from which the arrow keys start. Returns whether it was clicked.
    fn focused_button(&mut self, label: &str, ui: &mut Ui) -> bool {
        let response = button(label, ui);
        // egui first measures a new page, and takes the focus from it meanwhile.
        if ui.is_enabled() && !ui.is_sizing_pass() && std::mem::take(&mut self.is_page_new) {
            response.request_focus();
        }
        response.clicked()
    }

    fn buttons(&mut self, ui: &mut Ui, stage: &mut Stage) {
        let settings = &mut self.settings;
        row("Mouse sensitivity", ui, |ui| {
            let slider = Slider::new(&mut settings.mouse_sensitivity, SENSITIVITIES).logarithmic(true);
            ui.add(slider.fixed_decimals(2));
        });
        row("Invert mouse", ui, |ui| _ = ui.checkbox(&mut settings.invert_mouse, ""));
        for entry in &self.controls {
            let buttons = stage.bindings.sorted_buttons(entry.action).into_iter();
            let buttons = buttons.filter(|button| cfg!(feature = "gamepad") || !button.is_on_gamepad());
            let names: Vec<String> = buttons.map(|button| stage.bindings.button_label(button)).collect();
            let text = match () {
                _ if self.rebinding == Some(entry.action) => RichText::new("Press a key, or Esc").color(ACCENT),
                _ if names.is_empty() => RichText::new("None").color(Color32::LIGHT_RED),
                _ => RichText::new(names.join(", ")),
            };
            row(&entry.label, ui, |ui| {
                if ui.add_sized([MAIN_WIDTH, 22.0], egui::Button::new(text)).clicked() {
                    self.rebinding = Some(entry.action);
                }
            });
        }
        row("", ui, |ui| {
            if ui.add_sized([MAIN_WIDTH, 22.0], egui::Button::new("Reset the buttons")).clicked() {
                settings.buttons.clear();
                stage.bindings = self.default_bindings.clone();
            }
        });
    }
}

fn title(page: Page) -> &'static str {
    match page {
        Page::Main => "Paused",
        Page::Graphics => "Graphics",
        Page::Sound => "Sound",
        Page::Controls => "Controls",
    }
}

fn graphics(settings: &mut PlayerSettings, ui: &mut Ui, stage: &Stage) {
    row("Full screen", ui, |ui| _ = ui.checkbox(&mut settings.full_screen, ""));
    row("Vertical sync", ui, |ui| _ = ui.checkbox(&mut settings.vertical_sync, ""));
    row("Frame limit", ui, |ui| {
        for limit in FRAME_LIMITS {
            ui.selectable_value(&mut settings.frame_limit, limit, limit.map_or("None".into(), |rate| rate.to_string()));
        }
    });
    row("Render scale", ui, |ui| percentage(&mut settings.render_scale, RENDER_SCALES, ui));
    row("Quality", ui, |ui| {
        QUALITIES.into_iter().for_each(|(quality, name)| _ = ui.selectable_value(&mut settings.quality, quality, name));
    });
    let quality = QUALITIES.into_iter().find(|(quality, _)| *quality == stage.studio.style().quality);
    let [width, height] = stage.studio.renderer.size();
    let rate = stage.frame_times.len() as f64 / stage.frame_times.iter().sum::<f64>().max(1e-6);
    let summary = format!("{}, {width} × {height}, {rate:.0} frames a second", quality.map_or("", |(_, name)| name));
    row("Now", ui, |ui| _ = ui.label(summary));
}

fn sound(settings: &mut PlayerSettings, ui: &mut Ui, stage: &mut Stage) {
    let before = settings.volume;
    let volume = &mut settings.volume;
    row("Everything", ui, |ui| percentage(&mut volume.master, VOLUMES, ui));
    row("Effects", ui, |ui| percentage(&mut volume.effects, VOLUMES, ui));
    row("Ambience", ui, |ui| percentage(&mut volume.ambience, VOLUMES, ui));
    row("Music", ui, |ui| percentage(&mut volume.music, VOLUMES, ui));
    if *volume != before {
        volume.apply(&mut stage.audio);
    }
}

fn row(name: &str, ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.label(name);
    ui.horizontal(contents);
    ui.end_row();
}

fn button(label: &str, ui: &mut Ui) -> Response {
    ui.add_sized(BUTTON_SIZE, egui::Button::new(label))
}

fn percentage(share: &mut f64, range: RangeInclusive<f64>, ui: &mut Ui) {
    let mut percent = (*share * 100.0).round();
    let slider = Slider::new(&mut percent, range.start() * 100.0..=range.end() * 100.0);
    if ui.add(slider.step_by(5.0).fixed_decimals(0).suffix("%")).changed() {
        *share = (percent / 100.0).clamp(*range.start(), *range.end());
    }
}
