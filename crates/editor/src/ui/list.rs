//! The list of everything in the world, and the history.

use std::collections::{BTreeMap, BTreeSet};

use egui::{ScrollArea, TextEdit, Ui};
use egui_phosphor::regular as icon;
use upland_app::world::features::{Feature, FeatureId, Kind};

use super::inspector::Section;
use super::theme;
use super::widgets::{LINE_HEIGHT, as_words, list_line};
use crate::editor::commands::Command;
use crate::tools::Tool;
use crate::{Document, Editor};

/// A folder with more lines than this starts folded, or a map's houses would bury the settings.
const LONG_FOLDER: usize = 100;

/// Lines that can be folded away together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Folder {
    Features(Kind),
    Settings,
    Maps,
    Layers,
    Foliage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Line {
    Folder(Folder, usize),
    Section(Section),
    Feature(FeatureId),
}

#[derive(Debug)]
pub(super) struct List {
    shows_history: bool,
    search: String,
    folded: BTreeSet<Folder>,
    /// Those that have been folded once for their length.
    long: BTreeSet<Folder>,
    lines: Vec<Line>,
    /// The document's generation and serial, and how many features it had, when the lines were made.
    made_for: Option<(u64, u64, usize)>,
    /// The selected feature that it last scrolled to.
    revealed: Option<FeatureId>,
}

impl Default for List {
    fn default() -> Self {
        let folded = [Folder::Layers, Folder::Foliage].into();
        Self {
            shows_history: false,
            search: String::new(),
            folded,
            long: BTreeSet::new(),
            lines: Vec::new(),
            made_for: None,
            revealed: None,
        }
    }
}

/// Its own name, or else its model's or its kind's, with a number.
pub(super) fn feature_name(id: FeatureId, feature: &Feature) -> String {
    let model = feature.model_file().and_then(|file| std::path::Path::new(file).file_stem()?.to_str());
    match feature.name() {
        "" => format!("{} {}", model.unwrap_or(Tool::Draw(feature.kind()).name()), id.number()),
        name => name.into(),
    }
}

impl List {
    fn refresh(&mut self, document: &Document) {
        let features = document.world().features();
        let state = (document.generation(), document.serial(), features.len());
        if self.made_for.replace(state) == Some(state) {
            return;
        }
        let words: Vec<String> = self.search.split_whitespace().map(str::to_lowercase).collect();
        let is_found = |text: &dyn Fn() -> String| words.iter().all(|word| text().to_lowercase().contains(word));
        let mut folders = BTreeMap::<Folder, Vec<Line>>::new();
        for (id, feature) in features.iter() {
            let model = feature.model_file().unwrap_or_default();
            if is_found(&|| format!("{} {} {model}", feature_name(id, feature), feature.kind().table())) {
                folders.entry(Folder::Features(feature.kind())).or_default().push(Line::Feature(id));
            }
        }
        let settings = document.settings();
        for section in Section::all(settings).filter(|section| is_found(&|| section.search_text(settings))) {
            let folder = match section {
                Section::Map(_) => Folder::Maps,
                Section::Layer(_) => Folder::Layers,
                Section::Foliage(_) => Folder::Foliage,
                _ => Folder::Settings,
            };
            folders.entry(folder).or_default().push(Line::Section(section));
        }
        self.lines.clear();
        for (folder, lines) in folders {
            if lines.len() > LONG_FOLDER && self.long.insert(folder) {
                self.folded.insert(folder);
            }
            self.lines.push(Line::Folder(folder, lines.len()));
            self.lines.extend(lines.into_iter().filter(|_| !words.is_empty() || !self.folded.contains(&folder)));
        }
    }
}

pub(super) fn show(editor: &mut Editor, ui: &mut Ui) {
    let list = &mut editor.panels.list;
    ui.horizontal(|ui| {
        ui.selectable_value(&mut list.shows_history, false, "World");
        ui.selectable_value(&mut list.shows_history, true, "History");
        let search = TextEdit::singleline(&mut list.search).hint_text(format!("{} Search", icon::MAGNIFYING_GLASS));
        if !list.shows_history && ui.add(search.desired_width(f32::INFINITY)).changed() {
            list.made_for = None;
        }
    });
    ui.spacing_mut().item_spacing.y = 0.0;
    if list.shows_history { history(editor, ui) } else { contents(editor, ui) }
}

fn contents(editor: &mut Editor, ui: &mut Ui) {
    let list = &mut editor.panels.list;
    list.refresh(&editor.bench.document);
    let mut area = ScrollArea::vertical().id_salt("contents").auto_shrink(false);
    let selected = editor.bench.selection.last().copied();
    if std::mem::replace(&mut list.revealed, selected) != selected
        && let Some(at) = list.lines.iter().position(|line| selected.map(Line::Feature) == Some(*line))
    {
        area = area.vertical_scroll_offset((at as f32 * LINE_HEIGHT - ui.available_height() / 2.0).max(0.0));
    }
    area.show_rows(ui, LINE_HEIGHT, list.lines.len(), |ui, shown| {
        shown.for_each(|at| line(editor, ui, editor.panels.list.lines[at]));
    });
}

fn line(editor: &mut Editor, ui: &mut Ui, line: Line) {
    const INDENT: f32 = 16.0;
    let is_inspecting = editor.bench.tool() == Tool::Select && editor.bench.selection.is_empty();
    match line {
        Line::Folder(folder, count) => {
            let list = &mut editor.panels.list;
            let title = match folder {
                Folder::Features(kind) => format!("{}  ({count})", as_words(kind.table())),
                Folder::Settings => "Settings".into(),
                Folder::Maps => format!("Maps  ({count})"),
                Folder::Layers => format!("Layers  ({count})"),
                Folder::Foliage => format!("Foliage  ({count})"),
            };
            let caret = if list.folded.contains(&folder) { icon::CARET_RIGHT } else { icon::CARET_DOWN };
            if list_line(ui, 0.0, caret, &title, theme::FAINT, false).clicked() {
                if !list.folded.remove(&folder) {
                    list.folded.insert(folder);
                }
                list.made_for = None;
            }
        }
        Line::Section(section) => {
            let is_chosen = is_inspecting && editor.panels.inspector.section == section;
            let name = section.name(editor.document().settings());
            if list_line(ui, INDENT, section.icon(), &name, theme::TEXT, is_chosen).clicked() {
                editor.inspect(section);
            }
        }
        Line::Feature(id) => {
            let features = editor.document().world().features();
            let Some(feature) = features.get(id) else { return };
            let icon = Tool::Draw(feature.kind()).icon();
            let response = list_line(
                ui,
                INDENT,
                icon,
                &feature_name(id, feature),
                theme::TEXT,
                editor.bench.selection.contains(&id),
            );
            if response.clicked() {
                editor.settle();
                match ui.input(|input| input.modifiers.shift || input.modifiers.command) {
                    true => editor.bench.toggle(id),
                    false => editor.bench.select([id]),
                }
                editor.panels.list.revealed = editor.bench.selection.last().copied();
                editor.commands.push(Command::Choose(Tool::Select));
                editor.commands.extend(response.double_clicked().then_some(Command::Frame));
            }
        }
    }
}

fn history(editor: &mut Editor, ui: &mut Ui) {
    let history = editor.bench.document.history();
    let area = ScrollArea::vertical().id_salt("history").auto_shrink(false).stick_to_bottom(true);
    area.show_rows(ui, LINE_HEIGHT, history.labels().len() + 1, |ui, shown| {
        let labels = ["Start"].into_iter().chain(history.labels()).enumerate();
        for (done, label) in labels.skip(shown.start).take(shown.len()) {
            let (icon, ink) = match done <= history.done() {
                true => (icon::CHECK, theme::TEXT),
                false => (icon::ARROW_U_UP_LEFT, theme::FAINT.gamma_multiply(0.7)),
            };
            if list_line(ui, 0.0, icon, label, ink, done == history.done()).clicked() {
                editor.commands.push(Command::GoToStep(done));
            }
        }
    });
}
