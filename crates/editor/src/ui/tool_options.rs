//! The settings of the tool in hand.

use std::collections::BTreeSet;

use egui::{DragValue, Slider, Ui};
use egui_phosphor::regular as icon;
use upland_app::world::settings::Look;
use upland_app::world::{Art, BuiltIn};

use super::browser::Purpose;
use super::inspector::{self, Subject};
use super::theme;
use super::widgets::{self, Picture, row, section, tile};
use crate::editor::commands::Command;
use crate::tools::Tool;
use crate::tools::placing::{Placeable, STOCK_MODELS};
use crate::{Brush, Editor};

pub(super) fn show(editor: &mut Editor, ui: &mut Ui, tool: Tool) {
    ui.horizontal(|ui| widgets::heading(ui, tool.icon(), tool.name()));
    ui.add_space(2.0);
    if tool.is_brush() {
        brush(editor, ui, tool);
    } else {
        ui.weak(tool.hint());
    }
    match tool {
        Tool::Stamp => stamps(editor, ui),
        Tool::Paint => layers(editor, ui),
        Tool::Plant | Tool::Clear => foliage(editor, ui, tool),
        Tool::Place => placeables(editor, ui),
        Tool::Draw(kind) => {
            if editor.bench.drawing.is_some() {
                ui.horizontal(|ui| {
                    for command in [Command::Finish, Command::Cancel] {
                        let button = ui.button(format!("{}  {}", command.icon(), command.name()));
                        editor
                            .commands
                            .extend(button.on_hover_text(command.keys(ui.ctx())).clicked().then_some(command));
                    }
                });
            }
            section(ui, "The next one drawn");
            inspector::form(editor, ui, Subject::Template(kind));
        }
        _ => {}
    }
    if matches!(tool, Tool::Paint | Tool::Plant | Tool::Clear) {
        filter(editor, ui);
    }
}

fn slider(ui: &mut Ui, slider: Slider) {
    ui.spacing_mut().slider_width = ui.available_width() - 68.0;
    ui.spacing_mut().interact_size.x = 60.0;
    ui.add(slider);
}

fn share(ui: &mut Ui, value: &mut f64, least: f64) {
    let parse = |text: &str| text.trim().parse().ok().map(|percent: f64| percent / 100.0);
    slider(
        ui,
        Slider::new(value, least..=1.0)
            .custom_formatter(|share, _| format!("{:.0}", share * 100.0))
            .custom_parser(parse)
            .suffix(" %"),
    );
}

fn metres(ui: &mut Ui, value: &mut f64, [least, most]: [f64; 2]) {
    let decimals = usize::from(*value < 10.0);
    slider(ui, Slider::new(value, least..=most).logarithmic(true).fixed_decimals(decimals).suffix(" m"));
}

fn brush(editor: &mut Editor, ui: &mut Ui, tool: Tool) {
    let sizes = Brush::sizes(editor.document().world().terrain().layout());
    let pivot = editor.rig.pivot;
    let options = &mut editor.bench.options;
    row(ui, "Size", "Across the brush. Keys: [ and ], or Ctrl and the wheel.", |ui| {
        metres(ui, &mut options.brush.size, sizes)
    });
    let is_dabbed = !matches!(tool, Tool::Ramp | Tool::Stamp | Tool::Hole);
    if is_dabbed {
        row(ui, "Strength", "Keys: Shift with [ and ].", |ui| share(ui, &mut options.brush.strength, 0.01));
    }
    if is_dabbed || tool == Tool::Ramp {
        row(ui, "Falloff", "How much of the brush is its soft edge.", |ui| share(ui, &mut options.brush.falloff, 0.0));
    }
    match tool {
        Tool::Flatten => row(ui, "Height", "Ctrl+click picks one from the ground.", |ui| {
            if ui.checkbox(&mut options.flatten_height.is_some(), "").changed() {
                options.flatten_height = options.flatten_height.xor(Some(pivot.y.round()));
            }
            match &mut options.flatten_height {
                Some(height) => _ = ui.add(DragValue::new(height).speed(0.1).range(-1e5..=1e5).suffix(" m")),
                None => _ = ui.weak("where you begin"),
            }
        }),
        Tool::Noise => row(ui, "Scale", "Between bumps.", |ui| metres(ui, &mut options.noise_scale, sizes)),
        Tool::Terrace => {
            row(ui, "Step", "The height of each.", |ui| metres(ui, &mut options.terrace_step, [0.2, 200.0]))
        }
        Tool::Stamp => {
            row(ui, "Height", "Of its highest point.", |ui| metres(ui, &mut options.stamp_height, [0.2, 3000.0]));
            row(ui, "Turn", "To the left.", |ui| {
                slider(ui, Slider::new(&mut options.stamp_yaw, -180.0..=180.0).fixed_decimals(0).suffix("°"))
            });
        }
        _ => {}
    }
    if is_dabbed {
        row(ui, "Build up", "Whether it goes on working while it is held still.", |ui| {
            ui.checkbox(&mut options.builds_up, "")
        });
    }
}

fn filter(editor: &mut Editor, ui: &mut Ui) {
    section(ui, "Only where");
    let span = editor.document().world().provenance().height_span.map(f32::round);
    let filter = &mut editor.bench.options.filter;
    let limits = [
        ("Slope", &mut filter.slope, [0.0, 30.0], "°", 0.0..=90.0),
        ("Height", &mut filter.height, span, " m", -1e6..=1e6),
    ];
    for (name, limits, first, unit, range) in limits {
        row(ui, name, "The least and the greatest.", |ui| {
            if ui.checkbox(&mut limits.is_some(), "").changed() {
                *limits = limits.xor(Some(first));
            }
            match limits {
                Some(ends) => ends
                    .iter_mut()
                    .for_each(|end| _ = ui.add(DragValue::new(end).speed(0.3).range(range.clone()).suffix(unit))),
                None => _ = ui.weak("any"),
            }
        });
    }
}

fn stamps(editor: &mut Editor, ui: &mut Ui) {
    section(ui, "Shape");
    ui.horizontal_wrapped(|ui| {
        let options = &mut editor.bench.options;
        for (number, stamp) in options.stamps.iter().enumerate() {
            if tile(ui, &editor.panels.library.stamp(ui.ctx(), number, stamp), stamp.name(), options.stamp == number)
                .clicked()
            {
                options.stamp = number;
            }
        }
        if tile(ui, &Picture::Icon(icon::PLUS), "A picture…", false).clicked() {
            editor.browse(Purpose::Stamp);
        }
    });
}

fn layers(editor: &mut Editor, ui: &mut Ui) {
    /// A world takes no more.
    const MOST_LAYERS: usize = 8;
    section(ui, "Layer");
    if editor.document().settings().view.look != Look::Rich {
        ui.colored_label(theme::ACCENT, "Paint shows only in the rich look. Choose it under Sky and picture.");
    }
    let layers = editor.document().settings().terrain.layers.clone();
    if layers.iter().all(|layer| layer.name() != editor.bench.options.layer) {
        editor.bench.options.layer = layers.last().map(|layer| layer.name()).unwrap_or_default();
    }
    ui.horizontal_wrapped(|ui| {
        for layer in &layers {
            let picture = editor.panels.library.texture(ui.ctx(), &editor.bench.document, &layer.texture);
            if tile(ui, &picture, &layer.name(), editor.bench.options.layer == layer.name()).clicked() {
                editor.bench.options.layer = layer.name();
            }
        }
        if layers.len() < MOST_LAYERS && tile(ui, &Picture::Icon(icon::PLUS), "New layer", false).clicked() {
            editor.add_layer();
        }
    });
}

fn foliage(editor: &mut Editor, ui: &mut Ui, tool: Tool) {
    section(ui, if tool == Tool::Plant { "Kinds (Shift+click for several)" } else { "Kinds that are cleared" });
    let mut seen = BTreeSet::new();
    let kinds = editor.document().settings().foliage.clone();
    ui.horizontal_wrapped(|ui| {
        for kind in kinds.iter().filter(|kind| seen.insert(kind.name())) {
            let library = &mut editor.panels.library;
            let document = &editor.bench.document;
            let picture = match &kind.texture {
                Some(name) => library.texture(ui.ctx(), document, &Art::File(name.clone())),
                None => {
                    library.model(ui.ctx(), document, kind.model.as_ref().unwrap_or(&Art::BuiltIn(BuiltIn::Spruce)))
                }
            };
            let options = &mut editor.bench.options;
            let names = if tool == Tool::Plant { &mut options.planted } else { &mut options.spared };
            if tile(ui, &picture, &kind.name(), names.contains(&kind.name()) == (tool == Tool::Plant)).clicked() {
                if tool == Tool::Plant && !ui.input(|input| input.modifiers.shift) {
                    names.clear();
                }
                if !names.remove(&kind.name()) {
                    names.insert(kind.name());
                }
            }
        }
        if tool == Tool::Plant && tile(ui, &Picture::Icon(icon::PLUS), "New kind", false).clicked() {
            editor.add_foliage();
        }
    });
}

fn placeables(editor: &mut Editor, ui: &mut Ui) {
    let models = editor.panels.library.model_files(&editor.bench.document);
    let simple = [
        Placeable::House,
        Placeable::Lamp,
        Placeable::Spot,
        Placeable::Marker,
        Placeable::Fire,
        Placeable::Smoke,
        Placeable::Sound,
    ];
    let all =
        simple.into_iter().chain(models.into_iter().map(Placeable::Model)).chain(STOCK_MODELS.map(Placeable::Stock));
    ui.add_space(2.0);
    ui.horizontal_wrapped(|ui| {
        for placeable in all {
            let mut model = |art: Art| editor.panels.library.model(ui.ctx(), &editor.bench.document, &art);
            let picture = match &placeable {
                Placeable::House => Picture::Icon(icon::HOUSE_LINE),
                Placeable::Lamp => Picture::Icon(icon::LIGHTBULB),
                Placeable::Spot => Picture::Icon(icon::FLASHLIGHT),
                Placeable::Marker => Picture::Icon(icon::MAP_PIN),
                Placeable::Fire => Picture::Icon(icon::FIRE),
                Placeable::Smoke => Picture::Icon(icon::CLOUD),
                Placeable::Sound => Picture::Icon(icon::SPEAKER_HIGH),
                Placeable::Stock(stock) => model(Art::BuiltIn(stock.item)),
                Placeable::Model(name) => model(Art::File(name.clone())),
            };
            if tile(ui, &picture, placeable.name(), editor.bench.options.placeable == placeable).clicked() {
                editor.bench.options.placeable = placeable;
            }
        }
        if tile(ui, &Picture::Icon(icon::PLUS), "A model…", false).clicked() {
            editor.browse(Purpose::Model);
        }
    });
    let options = &mut editor.bench.options;
    if matches!(options.placeable, Placeable::Stock(_) | Placeable::Model(_)) {
        row(ui, "Vary", "Gives each a turn and a size of its own.", |ui| ui.checkbox(&mut options.varies, ""));
        row(ui, "Follow slope", "Leans each as the ground does.", |ui| ui.checkbox(&mut options.follows_slope, ""));
    }
}
