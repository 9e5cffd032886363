//! The form for whatever is selected: features, or a section of the settings.
//!
//! What is typed or dragged gathers in a draft, which becomes one step when the field is let go.

use egui::{Align, Context, Layout, RichText, Ui};
use egui_phosphor::regular as icon;
use toml::{Table, Value};
use upland_app::world::Settings;
use upland_app::world::features::{Feature, FeatureId, Kind, Operation};
use upland_app::world::settings::{Foliage, Grows, Layer, Water};

use super::browser::Purpose;
use super::keys::{self, Field};
use super::list::feature_name;
use super::widgets::{self, as_words, icon_button};
use super::{fields, theme};
use crate::document::tables::{feature_from, feature_table, from_table, to_table};
use crate::editor::commands::Command;
use crate::tools::Tool;
use crate::view::Drape;
use crate::{Editor, Error};

/// One table of the settings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Section {
    General,
    #[default]
    Terrain,
    Water,
    Walker,
    View,
    Map(usize),
    Layer(usize),
    Foliage(usize),
}

/// What a form edits.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Subject {
    Section(Section),
    /// All of one kind. The first is shown, and a key that is changed is changed in all.
    Features(Vec<FeatureId>),
    /// What the next one drawn is like.
    Template(Kind),
}

#[derive(Debug, Default)]
pub(super) struct Inspector {
    /// What is shown while no feature is selected.
    pub(super) section: Section,
    draft: Option<Draft>,
}

#[derive(Debug)]
struct Draft {
    subject: Subject,
    table: Table,
    changed: Vec<&'static str>,
}

impl Section {
    pub(super) fn all(settings: &Settings) -> impl Iterator<Item = Self> {
        let maps = (0..settings.maps.len()).map(Self::Map);
        let layers = (0..settings.terrain.layers.len()).map(Self::Layer);
        let foliage = (0..settings.foliage.len()).map(Self::Foliage);
        [Self::Terrain, Self::Water, Self::Walker, Self::View, Self::General]
            .into_iter()
            .chain(maps)
            .chain(layers)
            .chain(foliage)
    }

    pub(super) fn name(self, settings: &Settings) -> String {
        match self {
            Self::General => "General".into(),
            Self::Terrain => "Terrain".into(),
            Self::Water => "Sea".into(),
            Self::Walker => "Walker".into(),
            Self::View => "Sky and picture".into(),
            Self::Map(at) => {
                settings.maps.get(at).and_then(|map| map.file.rsplit('/').next()).unwrap_or_default().into()
            }
            Self::Layer(at) => settings.terrain.layers.get(at).map(Layer::name).unwrap_or_default(),
            Self::Foliage(at) => settings.foliage.get(at).map(Foliage::name).unwrap_or_default(),
        }
    }

    /// A search finds it by any of its keys too.
    pub(super) fn search_text(self, settings: &Settings) -> String {
        let keys: Vec<_> = keys::of_section(self).into_iter().map(|key| key.name).collect();
        format!("{} {self:?} {}", self.name(settings), keys.join(" "))
    }

    pub(super) fn icon(self) -> &'static str {
        match self {
            Self::General => icon::GEAR_SIX,
            Self::Terrain => icon::MOUNTAINS,
            Self::Water => icon::ISLAND,
            Self::Walker => icon::PERSON_SIMPLE_WALK,
            Self::View => icon::SUN,
            Self::Map(_) => icon::MAP_TRIFOLD,
            Self::Layer(_) => icon::STACK_SIMPLE,
            Self::Foliage(_) => icon::TREE_EVERGREEN,
        }
    }

    fn read(self, settings: &Settings) -> Option<Table> {
        Some(match self {
            Self::General => to_table(settings),
            Self::Terrain => to_table(&settings.terrain),
            Self::Water => to_table(settings.water.as_ref()?),
            Self::Walker => to_table(&settings.walker),
            Self::View => to_table(&settings.view),
            Self::Map(at) => to_table(settings.maps.get(at)?),
            Self::Layer(at) => to_table(settings.terrain.layers.get(at)?),
            Self::Foliage(at) => to_table(settings.foliage.get(at)?),
        })
    }

    /// It must be one that can be [read](Self::read).
    fn write(self, settings: &mut Settings, table: Table) -> Result<(), Error> {
        match self {
            Self::General => *settings = from_table(table)?,
            Self::Terrain => settings.terrain = from_table(table)?,
            Self::Water => settings.water = Some(from_table(table)?),
            Self::Walker => settings.walker = from_table(table)?,
            Self::View => settings.view = from_table(table)?,
            Self::Map(at) => settings.maps[at] = from_table(table)?,
            Self::Layer(at) => settings.terrain.layers[at] = from_table(table)?,
            Self::Foliage(at) => settings.foliage[at] = from_table(table)?,
        }
        Ok(())
    }
}

impl Editor {
    pub(crate) fn inspect(&mut self, section: Section) {
        self.settle();
        self.bench.select([]);
        self.panels.inspector.section = section;
        self.commands.push(Command::Choose(Tool::Select));
    }

    /// Makes the draft a step, if there is one.
    pub(crate) fn apply_inspector(&mut self) {
        let Some(draft) = self.panels.inspector.draft.take() else { return };
        let written = self.write(&draft);
        let label = format!("Change {}", as_words(draft.changed.first().unwrap_or(&"")).to_lowercase());
        // A drawing is still in its own open step.
        let committed = if self.bench.drawing.is_none() { self.bench.document.commit(label) } else { Ok(()) };
        self.report(written.and(committed));
    }

    pub(super) fn finish_inspecting(&mut self, context: &Context) {
        if self.panels.inspector.draft.is_some()
            && !context.input(|input| input.pointer.any_down())
            && !context.wants_keyboard_input()
        {
            self.apply_inspector();
            context.request_repaint();
        }
    }

    pub(super) fn set_key(&mut self, subject: Subject, key: &'static str, value: Value) {
        if let Some(mut table) = self.read(&subject) {
            fields::set(&mut table, key, Some(value));
            self.panels.inspector.draft = Some(Draft { subject, table, changed: vec![key] });
            self.apply_inspector();
        }
    }

    pub(super) fn change_settings(&mut self, label: &str, change: impl FnOnce(&mut Settings)) -> bool {
        self.settle();
        let mut settings = self.document().settings().clone();
        change(&mut settings);
        let document = &mut self.bench.document;
        let outcome = document.set_settings(settings).and_then(|()| document.commit(label));
        self.report(outcome).is_some()
    }

    /// One that shows only where it is painted.
    pub(super) fn add_layer(&mut self) {
        let mut layer = Layer::default();
        layer.name = Some(format!("layer {}", self.document().settings().terrain.layers.len() + 1));
        layer.coverage = 0.0;
        if self.change_settings("Add a layer", |settings| settings.terrain.layers.push(layer)) {
            self.inspect(Section::Layer(self.document().settings().terrain.layers.len() - 1));
        }
    }

    /// One that grows only where it is planted.
    pub(super) fn add_foliage(&mut self) {
        let mut foliage = Foliage::default();
        foliage.name = Some(format!("trees {}", self.document().settings().foliage.len() + 1));
        foliage.grows = Grows::Areas;
        self.bench.options.planted = [foliage.name()].into();
        if self.change_settings("Add foliage", |settings| settings.foliage.push(foliage)) {
            self.inspect(Section::Foliage(self.document().settings().foliage.len() - 1));
        }
    }

    fn read(&self, subject: &Subject) -> Option<Table> {
        match subject {
            Subject::Section(section) => section.read(self.document().settings()),
            Subject::Features(ids) => self.document().world().features().get(*ids.first()?).map(feature_table),
            Subject::Template(kind) => self.bench.options.templates.get(kind).map(feature_table),
        }
    }

    fn write(&mut self, draft: &Draft) -> Result<(), Error> {
        let changed = |feature: &Feature| {
            let mut table = feature_table(feature);
            draft.changed.iter().for_each(|key| fields::set(&mut table, key, draft.table.get(*key).cloned()));
            feature_from(feature, table)
        };
        match &draft.subject {
            Subject::Section(section)
                if section.read(self.document().settings()).is_some_and(|now| now != draft.table) =>
            {
                let mut settings = self.document().settings().clone();
                section.write(&mut settings, draft.table.clone())?;
                match section {
                    Section::Map(_) => self.set_maps(settings.maps),
                    _ => self.bench.document.set_settings(settings),
                }
            }
            Subject::Section(_) => Ok(()),
            Subject::Features(ids) => {
                let features = self.document().world().features();
                let steps = ids
                    .iter()
                    .filter_map(|&id| Some(changed(features.get(id)?).map(|new| Operation::Replace(id, new))));
                self.bench.document.apply(Operation::Batch(steps.collect::<Result<_, _>>()?)).map(drop)
            }
            Subject::Template(kind) => {
                if let Some(template) = self.bench.options.templates.get_mut(kind) {
                    *template = changed(template)?;
                }
                self.bench.show_drawing()
            }
        }
    }
}

pub(super) fn form(editor: &mut Editor, ui: &mut Ui, subject: Subject) {
    if editor.panels.inspector.draft.as_ref().is_some_and(|draft| draft.subject != subject) {
        editor.apply_inspector();
    }
    let fresh = || Some(Draft { table: editor.read(&subject)?, subject: subject.clone(), changed: Vec::new() });
    let fresh = if editor.panels.inspector.draft.is_none() { fresh() } else { None };
    let Some(mut draft) = editor.panels.inspector.draft.take().or(fresh) else { return };
    let world = editor.document().world();
    let features = world.features();
    let first = if let Subject::Features(ids) = &subject { features.get(ids[0]) } else { None };
    let mut keys = match &subject {
        Subject::Section(section) => keys::of_section(*section),
        Subject::Features(_) => first.map(|feature| keys::of_feature(feature.kind())).unwrap_or_default(),
        Subject::Template(kind) => keys::of_feature(*kind),
    };
    if matches!(&subject, Subject::Features(ids) if ids.len() > 1) || matches!(subject, Subject::Template(_)) {
        keys.retain(|key| !matches!(key.field, Field::Points) && !["position", "islands"].contains(&key.name));
    }

    // A height or a place starts as what it is now, and not at nought.
    let pivot = editor.rig.pivot;
    let suggest = |key: &str| {
        let at = first.and_then(|feature| feature.points().first().copied()).unwrap_or([pivot.x, pivot.z]);
        let ground = || Drape::new(world.terrain(), pivot).at(at).y;
        let water = || features.inland_water_over(at).map(|water| water.level);
        let tidy = |value: f64| (value * 100.0).round() / 100.0;
        match key {
            "level" => Some(tidy(water().unwrap_or_else(ground)).into()),
            "height" if !keys.iter().any(|key| key.name == "storeys") => Some(tidy(ground()).into()),
            "start" | "position" => Some(at.map(tidy).to_vec().into()),
            "start_lonlat" | "centre" => {
                let place = if key == "centre" { world.terrain().layout().extent().map(|side| side / 2.0) } else { at };
                let lonlat = world.georeference().ok()?.to_lonlat(place)?;
                Some(lonlat.map(|degrees| (degrees * 1e6).round() / 1e6).to_vec().into())
            }
            "cell_size" => Some(
                world
                    .terrain()
                    .layout()
                    .cell_size()
                    .map(|cell| cell * f64::from(world.settings().terrain.refine))
                    .to_vec()
                    .into(),
            ),
            "height_range" | "altitude" => {
                Some(world.provenance().height_span.map(|height| tidy(height.into())).to_vec().into())
            }
            _ => None,
        }
    };
    let edits = fields::form(ui, &keys, &mut draft.table, editor.document().settings(), &suggest);
    let news = edits.changed.iter().filter(|key| !draft.changed.contains(key)).copied().collect::<Vec<_>>();
    draft.changed.extend(news);
    // A feature follows a drag as it goes. Settings make a new world, and so wait for its end.
    if !edits.changed.is_empty() && !matches!(subject, Subject::Section(_)) && !ui.ctx().wants_keyboard_input() {
        let written = editor.write(&draft);
        editor.report(written);
    }
    editor.panels.inspector.draft = (!draft.changed.is_empty()).then_some(draft);
    if let Some((key, kind)) = edits.browsed {
        editor.browse(Purpose::Key { subject, key, kind });
    }
}

pub(super) fn show(editor: &mut Editor, ui: &mut Ui) {
    let features = editor.document().world().features();
    let ids: Vec<FeatureId> = editor.bench.selection.iter().copied().collect();
    let Some(first) = ids.first().and_then(|&id| features.get(id)) else {
        return section(editor, ui, editor.panels.inspector.section);
    };
    let is_one_kind = ids.iter().all(|&id| features.get(id).map(Feature::kind) == Some(first.kind()));
    let (icon, title) = match (&ids[..], is_one_kind) {
        (&[id], _) => (Tool::Draw(first.kind()).icon(), feature_name(id, first)),
        (_, true) => (Tool::Draw(first.kind()).icon(), format!("{} {}", ids.len(), first.kind().table())),
        (_, false) => (icon::SELECTION_ALL, format!("{} things", ids.len())),
    };
    header(ui, icon, &title, |ui| {
        [Command::Delete, Command::Duplicate, Command::Frame]
            .into_iter()
            .for_each(|command| icon_button(editor, ui, command, 24.0));
    });
    if !is_one_kind {
        ui.weak("They can be moved, turned and scaled together. Select things of one kind to change their keys.");
        return;
    }
    if let [id] = ids[..] {
        if let Some(element) = editor.document().world().map_element(id) {
            ui.weak(format!("From a map, as {}. Once it is changed, it is the world's own.", element.id));
        }
        for warning in features.warnings(id).unwrap_or_default() {
            ui.label(
                RichText::new(format!("{}  {}", icon::WARNING, as_sentence(&warning.concern.to_string())))
                    .color(theme::ACCENT),
            );
        }
    }
    let can_reroute = ids.len() == 1 && first.kind() == Kind::Road;
    let reroute = format!("{}  {}", Command::Reroute.icon(), Command::Reroute.name());
    if can_reroute
        && ui.button(reroute).on_hover_text("One that keeps its slope, with hairpins where it needs them.").clicked()
    {
        editor.commands.push(Command::Reroute);
    }
    form(editor, ui, Subject::Features(ids));
}

fn as_sentence(text: &str) -> String {
    let mut text = format!("{text}.");
    text.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    text
}

fn header(ui: &mut Ui, icon: &str, title: &str, buttons: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            buttons(ui);
            ui.spacing_mut().item_spacing.x = 6.0;
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| widgets::heading(ui, icon, title));
        });
    });
    ui.add_space(2.0);
}

fn section(editor: &mut Editor, ui: &mut Ui, section: Section) {
    let settings = editor.document().settings().clone();
    let section = if Section::all(&settings).any(|known| known == section) { section } else { Section::Terrain };
    let is_there = section.read(&settings).is_some();
    header(ui, section.icon(), &section.name(&settings), |ui| {
        let can_go = is_there && matches!(section, Section::Water | Section::Layer(_) | Section::Foliage(_));
        if let Section::Map(at) = section
            && ui.button(icon::TRASH).on_hover_text("Remove it from the world. What you have changed stays.").clicked()
        {
            let mut maps = settings.maps.clone();
            maps.remove(at);
            let removed = editor.set_maps(maps);
            editor.report(removed);
        }
        if can_go && ui.button(icon::TRASH).on_hover_text("Remove it from the world").clicked() {
            editor.change_settings(&format!("Remove {}", section.name(&settings)), |settings| match section {
                Section::Layer(at) => _ = settings.terrain.layers.remove(at),
                Section::Foliage(at) => _ = settings.foliage.remove(at),
                _ => settings.water = None,
            });
        }
    });
    if section == Section::Terrain {
        let layout = editor.document().world().terrain().layout();
        let [width, depth] = layout.extent().map(|metres| metres / 1000.0);
        ui.weak(format!("{width:.2} × {depth:.2} km, in cells of {:.2} m", layout.spacing(0)));
    }
    if !is_there {
        ui.weak("The sea covers all ground under its level. This world has none.");
        if ui.button(format!("{}  Add a sea", icon::PLUS)).clicked() {
            let mut water = Water::default();
            water.level = (editor.rig.pivot.y - 2.0).floor();
            editor.change_settings("Add a sea", |settings| settings.water = Some(water));
        }
    }
    form(editor, ui, Subject::Section(section));
    if matches!(section, Section::General | Section::Terrain | Section::Map(_)) {
        let add = ui.button(format!("{}  Add a map…", icon::MAP_TRIFOLD));
        if add.on_hover_text("Roads, water and houses from OpenStreetMap, GeoJSON or GPX.").clicked() {
            editor.browse(Purpose::Map);
        }
    }
    if section == Section::Walker
        && ui.button(format!("{}  Start in the middle of the view", icon::CROSSHAIR)).clicked()
    {
        let view = editor.viewpoint(ui.ctx());
        let at = view.ground(editor.document().world().terrain(), view.screen.center()).unwrap_or(editor.rig.pivot);
        editor.change_settings("Move the start", |settings| {
            settings.walker.start = Some([at.x.round(), at.z.round()]);
            settings.walker.start_lonlat = None;
            settings.walker.yaw = Some(view.pose.yaw.to_degrees().round().rem_euclid(360.0));
        });
    }
}
