//! Colours, sizes and fonts.

use egui::{Color32, Context, CornerRadius, FontDefinitions, FontId, Stroke, TextStyle, vec2};

pub(super) const BAR: Color32 = Color32::from_rgb(24, 26, 30);
pub(super) const PANEL: Color32 = Color32::from_rgb(33, 36, 41);
pub(super) const WELL: Color32 = Color32::from_rgb(21, 23, 26);
const BUTTON: Color32 = Color32::from_rgb(50, 54, 62);
const HOVERED: Color32 = Color32::from_rgb(66, 72, 82);
pub(super) const TEXT: Color32 = Color32::from_rgb(226, 229, 233);
pub(super) const FAINT: Color32 = Color32::from_rgb(158, 165, 175);
pub(super) const ACCENT: Color32 = Color32::from_rgb(255, 176, 64);
pub(super) const CHOSEN: Color32 = Color32::from_rgb(112, 76, 28);
pub(super) const FAILURE: Color32 = Color32::from_rgb(255, 128, 112);
pub(super) const GO: Color32 = Color32::from_rgb(46, 112, 72);

pub(crate) fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    egui_phosphor::add_to_fonts(&mut fonts, egui_phosphor::Variant::Regular);
    context.set_fonts(fonts);

    let mut style = egui::Style { visuals: egui::Visuals::dark(), ..egui::Style::default() };
    for (text, size) in
        [(TextStyle::Small, 11.0), (TextStyle::Body, 13.5), (TextStyle::Button, 13.5), (TextStyle::Heading, 17.0)]
    {
        style.text_styles.insert(text, FontId::proportional(size));
    }
    // Each frame of an animation redraws the whole world.
    style.animation_time = 0.0;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;
    style.spacing.item_spacing = vec2(6.0, 5.0);
    style.spacing.button_padding = vec2(7.0, 2.0);
    style.spacing.interact_size.y = 21.0;
    style.spacing.tooltip_width = 300.0;
    style.spacing.slider_rail_height = 5.0;
    style.spacing.scroll = egui::style::ScrollStyle { bar_width: 6.0, ..egui::style::ScrollStyle::solid() };

    let visuals = &mut style.visuals;
    visuals.panel_fill = PANEL;
    visuals.window_fill = PANEL;
    visuals.extreme_bg_color = WELL;
    visuals.weak_text_color = Some(FAINT);
    visuals.selection.bg_fill = CHOSEN;
    visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 220, 168));
    visuals.slider_trailing_fill = true;
    visuals.text_cursor.blink = false;
    visuals.window_corner_radius = CornerRadius::same(8);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = TEXT;
    widgets.noninteractive.bg_stroke.color = Color32::from_rgb(54, 58, 66);
    for (widget, fill) in [
        (&mut widgets.inactive, BUTTON),
        (&mut widgets.hovered, HOVERED),
        (&mut widgets.active, CHOSEN),
        (&mut widgets.open, HOVERED),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.bg_stroke = Stroke::NONE;
        widget.fg_stroke.color = TEXT;
        widget.corner_radius = CornerRadius::same(4);
        widget.expansion = 0.0;
    }
    context.set_style(style);
}
