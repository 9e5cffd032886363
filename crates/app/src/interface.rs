//! What goes over the picture.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, FontId, Rect, RichText, Stroke, pos2, vec2};

pub(crate) const INK: Color32 = Color32::from_rgb(240, 240, 232);
pub(crate) const ACCENT: Color32 = Color32::from_rgb(255, 176, 64);
pub(crate) const BACKING: Color32 = Color32::from_rgba_premultiplied(12, 16, 19, 205);

/// Points between a panel and the window's edge.
const MARGIN: f32 = 14.0;

/// The compass: degrees shown to each side, points to a degree, and points from the window's top to its lower edge.
pub(crate) const COMPASS_SWEEP: f32 = 60.0;
pub(crate) const COMPASS_SCALE: f32 = 3.0;
pub(crate) const COMPASS_BOTTOM: f32 = MARGIN + 28.0;

/// Where in the window a panel goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Anchor {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
    Bottom,
    Middle,
}

/// Lays out one frame's interface. Whatever is not asked for again disappears.
#[derive(Debug)]
pub struct Interface<'a> {
    context: &'a egui::Context,
    panels: Vec<Anchor>,
}

impl<'a> Interface<'a> {
    pub(crate) fn new(context: &'a egui::Context) -> Self {
        Self { context, panels: Vec::new() }
    }

    pub(crate) fn set_style(context: &egui::Context) {
        context.set_theme(egui::Theme::Dark);
        context.style_mut(|style| {
            (style.visuals.override_text_color, style.visuals.selection.bg_fill) =
                (Some(INK), Color32::from_rgb(150, 96, 24));
            (style.spacing.item_spacing, style.interaction.selectable_labels) = (vec2(10.0, 6.0), false);
            style.text_styles.values_mut().for_each(|font| font.size *= 1.15);
        });
    }

    /// The egui context, for widgets of your own. It ties your code to this version of egui.
    pub fn egui(&self) -> &'a egui::Context {
        self.context
    }

    /// A panel that fits its contents.
    pub fn panel<T>(&mut self, corner: Anchor, contents: impl FnOnce(&mut Panel) -> T) -> T {
        let align = match corner {
            Anchor::TopLeft => Align2::LEFT_TOP,
            Anchor::TopRight => Align2::RIGHT_TOP,
            Anchor::BottomLeft => Align2::LEFT_BOTTOM,
            Anchor::BottomRight => Align2::RIGHT_BOTTOM,
            Anchor::Bottom => Align2::CENTER_BOTTOM,
            Anchor::Middle => Align2::CENTER_CENTER,
        };
        self.panels.push(corner);
        let id = egui::Id::new((corner, self.panels.iter().filter(|&&other| other == corner).count()));
        let area = egui::Area::new(id).anchor(align, align.to_sign() * -MARGIN).fade_in(false);
        let frame = egui::Frame::new().fill(BACKING).corner_radius(8.0).inner_margin(12.0);
        let shown = area.show(self.context, |ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            frame.show(ui, |ui| contents(&mut Panel(ui))).inner
        });
        shown.inner
    }

    /// A compass strip along the top, for one who faces `yaw` radians left of north, with a mark
    /// for each of `bearings`, which are measured the same way.
    pub fn compass(&mut self, yaw: f64, bearings: &[f64]) {
        let (painter, screen) = (self.context.layer_painter(egui::LayerId::background()), self.context.content_rect());
        let strip = Rect::from_center_size(
            pos2(screen.center().x, MARGIN + 14.0),
            vec2(2.0 * COMPASS_SWEEP * COMPASS_SCALE + 30.0, 28.0),
        );
        painter.rect_filled(strip, 14.0, BACKING.gamma_multiply(0.6));
        let offset = |clockwise: f32| (clockwise + yaw.to_degrees() as f32 + 180.0).rem_euclid(360.0) - 180.0;
        for step in (0..24u8).filter(|&step| offset(f32::from(step) * 15.0).abs() < COMPASS_SWEEP) {
            let at = strip.center() + vec2(offset(f32::from(step) * 15.0) * COMPASS_SCALE, 0.0);
            if step % 3 == 0 {
                let name = ["N", "NE", "E", "SE", "S", "SW", "W", "NW"][usize::from(step / 3)];
                painter.text(
                    at,
                    Align2::CENTER_CENTER,
                    name,
                    FontId::proportional(if step % 6 == 0 { 17.0 } else { 12.0 }),
                    if step == 0 { ACCENT } else { INK },
                );
            } else {
                painter.vline(at.x, at.y - 3.0..=at.y + 3.0, Stroke::new(1.0, INK));
            }
        }
        painter.vline(strip.center().x, strip.top() - 3.0..=strip.top() + 4.0, Stroke::new(2.0, INK));
        for bearing in bearings {
            painter.circle(
                pos2(
                    strip.center().x
                        + offset(-bearing.to_degrees() as f32).clamp(-COMPASS_SWEEP, COMPASS_SWEEP) * COMPASS_SCALE,
                    strip.bottom(),
                ),
                5.0,
                ACCENT,
                Stroke::new(1.0, BACKING),
            );
        }
    }

    /// Very large text above the middle of the picture, as for a countdown.
    pub fn banner(&mut self, text: impl Into<String>) {
        let painter = self.context.layer_painter(egui::LayerId::background());
        let screen = self.context.content_rect();
        let middle = screen.lerp_inside(vec2(0.5, 0.27));
        let text = text.into();
        for (shift, color) in [(3.0, BACKING), (0.0, INK)] {
            painter.text(middle + vec2(shift, shift), Align2::CENTER_CENTER, &text, FontId::proportional(64.0), color);
        }
    }

    /// A dot in the middle of the picture.
    pub fn crosshair(&mut self) {
        self.context.layer_painter(egui::LayerId::background()).circle(
            self.context.content_rect().center(),
            1.6,
            INK,
            Stroke::new(1.0, BACKING.gamma_multiply(0.4)),
        );
    }
}

/// The inside of a panel. Things are laid out from the top down.
pub struct Panel<'a>(pub(crate) &'a mut egui::Ui);

impl Panel<'_> {
    /// Large text.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.0.label(RichText::new(text).heading().color(ACCENT));
    }

    /// Ordinary text.
    pub fn text(&mut self, text: impl Into<String>) {
        self.0.label(text.into());
    }

    /// Names and values, lined up.
    pub fn table(&mut self, rows: &[(&str, &str)]) {
        egui::Grid::new(self.0.next_auto_id()).spacing([18.0, 3.0]).show(self.0, |ui| {
            for (name, value) in rows {
                ui.label(RichText::new(*name).color(ACCENT));
                ui.label(*value);
                ui.end_row();
            }
        });
    }

    /// Returns whether it was clicked.
    pub fn button(&mut self, text: &str) -> bool {
        self.0.button(text).clicked()
    }

    /// Returns whether the value changed.
    pub fn slider(&mut self, name: &str, value: &mut f32, range: RangeInclusive<f32>) -> bool {
        self.0
            .horizontal(|ui| {
                ui.add_sized([70.0, 20.0], egui::Label::new(name))
                    .union(ui.add(egui::Slider::new(value, range).max_decimals(1)))
                    .changed()
            })
            .inner
    }

    /// A row of choices. Returns whether the value changed.
    pub fn choice<T: Copy + PartialEq>(&mut self, name: &str, value: &mut T, choices: &[(T, &str)]) -> bool {
        let before = *value;
        self.0.horizontal(|ui| {
            ui.add_sized([70.0, 20.0], egui::Label::new(name));
            choices.iter().for_each(|&(choice, text)| _ = ui.selectable_value(value, choice, text));
        });
        *value != before
    }
}

impl std::fmt::Debug for Panel<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Panel").finish_non_exhaustive()
    }
}
