//! A form that edits a table of TOML, a line to a key.

use egui::{ComboBox, DragValue, TextEdit, Ui};
use egui_phosphor::regular as icon;
use toml::{Table, Value};
use upland_app::world::Settings;
use upland_app::world::settings::{Foliage, Layer};

use super::keys::{EXCLUSIONS, Field, FileKind, Key, Scale};
use super::widgets::{as_words, row};

/// Points of a curve that are listed. Longer ones are edited by their handles.
const MOST_POINTS: usize = 200;

/// What a form's user has done.
#[derive(Default)]
pub(super) struct Edits {
    pub(super) changed: Vec<&'static str>,
    /// A key for which a file is to be chosen.
    pub(super) browsed: Option<(&'static str, FileKind)>,
}

/// `suggest` may give a better value than a key's usual first one.
pub(super) fn form(
    ui: &mut Ui,
    keys: &[Key],
    table: &mut Table,
    settings: &Settings,
    suggest: &dyn Fn(&str) -> Option<Value>,
) -> Edits {
    let mut edits = Edits::default();
    for key in keys {
        let mut value = table.get(key.name).cloned();
        // A lake has a position or an outline, and the other is not shown.
        let is_place = key.name == "position" || matches!(key.field, Field::Points);
        if value.is_none() && is_place && key.first_value.is_none() {
            continue;
        }
        if let (Field::Points, Some(Value::Array(points))) = (key.field, &mut value) {
            point_list(ui, key, points);
        } else {
            row(ui, &as_words(key.name), &format!("{}\nIn world.toml: {}", key.help, key.name), |ui| {
                let is_ticked = matches!(key.field, Field::Number(_) | Field::Pair(_) | Field::Color);
                if let Some(first) = key.first_value.filter(|_| is_ticked) {
                    if ui.checkbox(&mut value.is_some(), "").on_hover_text("Give it a value of its own").changed() {
                        value = if value.is_some() { None } else { suggest(key.name).or_else(|| first.parse().ok()) };
                    }
                    if value.is_none() {
                        ui.weak("automatic");
                        return;
                    }
                }
                if let (true, Field::File(kind, _)) = (field(ui, key, &mut value, settings), key.field) {
                    edits.browsed = Some((key.name, kind));
                }
            });
        }
        if value.as_ref() != table.get(key.name) {
            edits.changed.push(key.name);
            set(table, key.name, value);
        }
    }
    edits
}

pub(super) fn set(table: &mut Table, key: &str, value: Option<Value>) {
    let Some(value) = value else {
        table.retain(|other, _| other != key && !(key == "mask" && other == "mask_channel"));
        return;
    };
    EXCLUSIONS.iter().filter(|[given, _]| *given == key).for_each(|[_, other]| set(table, other, None));
    table.insert(key.into(), value);
}

/// Returns whether a file is to be chosen.
fn field(ui: &mut Ui, key: &Key, value: &mut Option<Value>, settings: &Settings) -> bool {
    let texts = |names: &mut dyn Iterator<Item = String>| {
        names.map(|name| (name.clone(), Some(name.into()))).collect::<Vec<_>>()
    };
    let unset = |name: &str| vec![(name.to_owned(), None)];
    match key.field {
        Field::Number(scale) => {
            let mut shown = value.clone().unwrap_or(Value::Float(0.0));
            if number(ui, &mut shown, scale) {
                *value = Some(shown);
            }
        }
        Field::Pair(scale) => {
            // A cell's size may be one number for both.
            let mut both = value
                .iter()
                .flat_map(|value| value.as_array().cloned().unwrap_or(vec![value.clone(); 2]))
                .collect::<Vec<_>>();
            if both.iter_mut().fold(false, |changed, part| number(ui, part, scale) | changed) {
                *value = Some(both.into());
            }
        }
        Field::Flag => {
            let mut flag = value.as_ref().and_then(Value::as_bool).unwrap_or(false);
            if ui.checkbox(&mut flag, "").changed() {
                *value = Some(flag.into());
            }
        }
        Field::Text => {
            let mut text = value.as_ref().and_then(Value::as_str).unwrap_or_default().to_owned();
            if ui.add(TextEdit::singleline(&mut text).desired_width(f32::INFINITY)).changed() {
                *value = (!text.is_empty()).then(|| text.into());
            }
        }
        Field::Color => {
            let part = |at: usize| value.as_ref().and_then(|color| color.get(at)?.as_integer()).unwrap_or(0) as u8;
            let mut color = [0, 1, 2].map(part);
            if ui.color_edit_button_srgb(&mut color).changed() {
                *value = Some(color.map(i64::from).to_vec().into());
            }
        }
        Field::Maybe => {
            let choices = [("natural", None), ("yes", Some(true)), ("no", Some(false))];
            choose(ui, value, &choices.map(|(name, flag)| (name.to_owned(), flag.map(Value::from))), false);
        }
        Field::Choice(names) => {
            let automatic = key.first_value.map_or(Vec::new(), |_| unset("automatic"));
            choose(ui, value, &[automatic, texts(&mut names.iter().map(|&name| name.into()))].concat(), false);
        }
        Field::LayerName => {
            choose(
                ui,
                value,
                &[unset("none"), texts(&mut settings.terrain.layers.iter().map(Layer::name))].concat(),
                false,
            );
        }
        Field::File(_, built_in) => {
            let mut choices = key.first_value.map_or(Vec::new(), |_| unset("none"));
            choices.extend(built_in.iter().map(|&name| (name.to_owned(), Some(format!("builtin:{name}").into()))));
            return choose(ui, value, &choices, true);
        }
        Field::FoliageNames => foliage_names(ui, value, settings),
        Field::Raw => raw(ui, value),
        Field::Fixed | Field::Points => {
            let text =
                value.as_ref().map_or("none".into(), |value| value.as_str().map_or(value.to_string(), String::from));
            ui.add(egui::Label::new(egui::RichText::new(text).weak()).truncate());
        }
    }
    false
}

pub(super) fn to_value(number: f64, scale: Scale) -> Value {
    if scale.step == 1.0 { Value::Integer(number.round() as i64) } else { Value::Float(number) }
}

fn number(ui: &mut Ui, value: &mut Value, scale: Scale) -> bool {
    let old = value.as_float().or(value.as_integer().map(|whole| whole as f64)).unwrap_or(0.0);
    let mut new = old;
    let is_whole = scale.step == 1.0;
    let decimals = |number: f64| match number.abs() {
        _ if scale.step < 1e-4 => 6,
        ..10.0 => 4,
        _ => 2,
    };
    let drag = DragValue::new(&mut new).range(scale.range[0]..=scale.range[1]).clamp_existing_to_range(false);
    let drag =
        drag.speed(if is_whole { 0.1 } else { scale.step }).suffix(scale.unit).custom_formatter(
            |number, _| match number {
                _ if number.abs() >= 1e9 => format!("{number:.0e}"),
                _ => format!("{number:.*}", decimals(number)).trim_end_matches('0').trim_end_matches('.').into(),
            },
        );
    // Decimal commas are taken, as they are in world.toml.
    let drag = drag.custom_parser(|text| {
        text.trim().replace(',', ".").replace('\u{2212}', "-").parse().ok().filter(|number: &f64| number.is_finite())
    });
    let has_changed = ui.add(if is_whole { drag.fixed_decimals(0) } else { drag }).changed() && new != old;
    if has_changed {
        *value = to_value(new, scale);
    }
    has_changed
}

/// Returns whether a file is to be chosen, which it offers if it `takes_files`.
fn choose(ui: &mut Ui, value: &mut Option<Value>, choices: &[(String, Option<Value>)], takes_files: bool) -> bool {
    let known = choices.iter().find(|(_, choice)| choice == value).map(|(name, _)| name.as_str());
    let file = value.as_ref().and_then(Value::as_str).and_then(|path| path.rsplit('/').next());
    let shown = known.or(file).unwrap_or_default().to_owned();
    let list =
        ComboBox::from_id_salt("choice").selected_text(shown).width(ui.available_width()).truncate().height(320.0);
    let shown = list.show_ui(ui, |ui| {
        choices.iter().for_each(|(name, choice)| _ = ui.selectable_value(value, choice.clone(), name));
        takes_files && ui.selectable_label(false, format!("{} A file…", icon::FOLDER_OPEN)).clicked()
    });
    shown.inner == Some(true)
}

fn foliage_names(ui: &mut Ui, value: &mut Option<Value>, settings: &Settings) {
    let listed = value.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str);
    let mut names: Vec<String> = listed.map(String::from).collect();
    let shown = if names.is_empty() { "none".into() } else { names.join(", ") };
    ComboBox::from_id_salt("foliage").selected_text(shown).width(ui.available_width()).truncate().show_ui(ui, |ui| {
        for name in settings.foliage.iter().map(Foliage::name) {
            let mut is_planted = names.contains(&name);
            if ui.checkbox(&mut is_planted, &name).changed() {
                names.retain(|other| *other != name);
                names.extend(is_planted.then_some(name));
                *value = Some(names.clone().into());
            }
        }
    });
}

/// What is typed is kept while it has the focus, and taken whenever it is TOML. Bare words count as text.
fn raw(ui: &mut Ui, value: &mut Option<Value>) {
    let id = ui.id().with("raw");
    let typed = ui.data(|data| data.get_temp::<String>(id)).filter(|_| ui.memory(|memory| memory.has_focus(id)));
    let mut text = typed.unwrap_or_else(|| value.as_ref().map(Value::to_string).unwrap_or_default());
    let read = |text: &str| {
        text.trim().parse::<Value>().ok().or_else(|| text.starts_with(char::is_alphabetic).then(|| text.into()))
    };
    let color = (!text.trim().is_empty() && read(&text).is_none()).then_some(super::theme::FAILURE);
    if ui.add(TextEdit::singleline(&mut text).id(id).text_color_opt(color).desired_width(f32::INFINITY)).changed() {
        *value = if text.trim().is_empty() { None } else { read(&text).or(value.take()) };
    }
    ui.data_mut(|data| data.insert_temp(id, text));
}

fn point_list(ui: &mut Ui, key: &Key, points: &mut [Value]) {
    let scale = Scale { unit: " m", range: [-1e9, 1e9], step: 0.2 };
    egui::CollapsingHeader::new(format!("{}  ({})", as_words(key.name), points.len())).id_salt(key.name).show(
        ui,
        |ui| {
            for (at, point) in points.iter_mut().take(MOST_POINTS).enumerate() {
                ui.horizontal(|ui| {
                    ui.add_sized([24.0, 18.0], egui::Label::new(egui::RichText::new((at + 1).to_string()).weak()));
                    point.as_array_mut().into_iter().flatten().for_each(|part| _ = number(ui, part, scale));
                });
            }
        },
    );
}
