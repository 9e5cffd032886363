//! Working changes into the text of a `world.toml`, and leaving the rest as it was typed.
//!
//! The text is made strict line for line, changed with `toml_edit`, and compared with what it was. Every line that
//! came through unchanged is then taken from the original, so its letter case, commas and comments stay.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};
use toml::{Table, Value};
use toml_edit::{ArrayOfTables, DocumentMut, Item, TableLike};
use upland_app::formats::decode_text;
use upland_app::world::features::{Feature, FeatureId, Features, Kind};
use upland_app::world::settings::{Foliage, Layer, MapSettings, strict_lines};
use upland_app::world::{MapElement, Settings, Strokes, World};

use super::tables::{feature_from, feature_table, to_table};
use super::without_features;
use crate::Error;

/// Keys that come first in a new table. They are written even at their defaults.
const LEADING_KEYS: [&str; 6] = ["name", "model", "texture", "position", "points", "outline"];

/// Letters beyond which a list of points is spread over lines.
const LINE_WIDTH: usize = 100;

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A `world.toml` as it was opened. Every save starts from it, so undoing a change also restores its text.
#[derive(Debug)]
pub(super) struct Original {
    text: String,
    settings: Settings,
    features: Features,
    /// The features that the text lists, in its order.
    listed: BTreeMap<Kind, Vec<FeatureId>>,
    /// The others, which came from maps.
    mapped: BTreeMap<FeatureId, MapElement>,
}

/// A whole state of a world, which another thread can write.
#[derive(Debug)]
pub(super) struct Snapshot {
    pub(super) original: Arc<Original>,
    pub(super) settings: Arc<Settings>,
    pub(super) features: Features,
    pub(super) strokes: Strokes,
}

/// One table of a list, as it is to be.
enum Entry {
    /// The number of a table in the text.
    Kept(usize),
    Changed {
        number: usize,
        old: Table,
        new: Table,
    },
    Added(Table),
}

impl Original {
    /// `world` has just been opened from `bytes`.
    pub(super) fn new(bytes: &[u8], world: &World) -> Result<Self, Error> {
        let written = Settings::from_toml(bytes)?;
        let features = world.features();
        let mut listed = BTreeMap::<Kind, Vec<FeatureId>>::new();
        for (id, feature) in features.iter().take(written.features().count()) {
            listed.entry(feature.kind()).or_default().push(id);
        }
        // Work rests on overrides of the terrain and on added maps, so they count as changes. Others are not saved.
        let mut settings = without_features(world.settings());
        let layers = std::mem::replace(&mut settings.terrain, written.terrain).layers;
        settings.terrain.layers = layers;
        settings.maps = written.maps;
        let mapped = features.iter().filter_map(|(id, _)| Some((id, world.map_element(id)?.clone()))).collect();
        let mark = if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
        let text = format!("{mark}{}", decode_text(bytes).trim_start_matches(BYTE_ORDER_MARK));
        Ok(Self { text, settings, features, listed, mapped })
    }

    fn listed(&self, kind: Kind) -> &[FeatureId] {
        self.listed.get(&kind).map_or(&[], Vec::as_slice)
    }
}

impl Snapshot {
    /// The original text with the changes since, and with `strokes` as the name of their index.
    pub(super) fn text(&self, strokes: Option<String>) -> Result<String, Error> {
        let mut settings = Settings::clone(&self.settings);
        settings.terrain.strokes = strokes;
        // An element of a map that has been changed is hidden there, and what is left of it is listed here.
        let changed =
            self.original.mapped.iter().filter(|(id, _)| self.features.get(**id) != self.original.features.get(**id));
        let taken_over: BTreeSet<&MapElement> = changed.map(|(_, element)| element).collect();
        taken_over.iter().for_each(|element| settings.maps[element.map].hide.push(element.id.clone()));
        let text = edited(&self.original.text, |root| {
            update_table(root, &to_table(&self.original.settings), &to_table(&settings));
            Kind::ALL.iter().for_each(|&kind| update_list(root, kind.table(), self.entries(kind, &taken_over), true));
        })?;
        Settings::from_toml(text.as_bytes()).map_err(|error| Error::Rewrite(error.to_string()))?;
        Ok(text)
    }

    fn entries(&self, kind: Kind, taken_over: &BTreeSet<&MapElement>) -> Vec<Entry> {
        let original = &self.original;
        let entry = |(id, feature): (FeatureId, &Feature)| match original.features.get(id) {
            Some(old) if original.mapped.get(&id).is_none_or(|element| !taken_over.contains(element)) => {
                let number = original.listed(kind).binary_search(&id).ok()?;
                Some(match old == feature {
                    true => Entry::Kept(number),
                    false => Entry::Changed { number, old: feature_table(old), new: feature_table(feature) },
                })
            }
            _ => {
                let defaults = feature_from(feature, Table::new()).map(|usual| feature_table(&usual));
                Some(Entry::Added(without(feature_table(feature), &defaults.unwrap_or_default())))
            }
        };
        self.features.iter().filter(|(_, feature)| feature.kind() == kind).filter_map(entry).collect()
    }
}

/// `text`, with the changes from `old` to `new` settings, whose features must be the same.
pub(super) fn with_changes(text: &str, old: &Settings, new: &Settings) -> Result<String, Error> {
    edited(text, |root| update_table(root, &to_table(old), &to_table(new)))
}

fn edited(text: &str, edit: impl FnOnce(&mut dyn TableLike)) -> Result<String, Error> {
    let body = text.trim_start_matches(BYTE_ORDER_MARK);
    let ending = ["\r\n", "\r"].into_iter().find(|ending| body.contains(ending)).unwrap_or("\n");
    let unified = body.replace("\r\n", "\n").replace('\r', "\n");
    let typed: Vec<&str> = unified.lines().collect();
    let strict: Vec<String> =
        strict_lines(&unified).zip(&typed).map(|(line, typed)| with_comment(line, typed)).collect();
    let mut document: DocumentMut = (strict.join("\n") + "\n")
        .parse()
        .map_err(|error: toml_edit::TomlError| Error::Rewrite(error.message().into()))?;
    edit(document.as_table_mut());
    let changed: Vec<String> = document.to_string().lines().map(String::from).collect();
    if changed == strict {
        return Ok(text.into());
    }

    let mut lines: Vec<&str> = Vec::new();
    for change in capture_diff_slices(Algorithm::Patience, &strict, &changed) {
        let (tag, old, new) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            lines.extend(&typed[old]);
        } else {
            // A comment outlives the table that it stood over.
            let comments = old.filter(|&at| strict[at].trim_start().starts_with('#') && !changed.contains(&strict[at]));
            lines.extend(comments.map(|at| typed[at]));
            lines.extend(changed[new].iter().map(String::as_str));
        }
    }
    Ok([&text[..text.len() - body.len()], &lines.join(ending), ending].concat())
}

/// Gives a strict line back the indent and the comment that it has lost. A title becomes one.
fn with_comment(strict: String, typed: &str) -> String {
    let indent = if strict.starts_with([' ', '\t']) {
        ""
    } else {
        &typed[..typed.len() - typed.trim_start_matches([' ', '\t']).len()]
    };
    match typed.split_once('#') {
        _ if typed.trim_start().starts_with('#') => typed.into(),
        _ if strict.is_empty() && !typed.trim().is_empty() => format!("# {typed}"),
        Some((before, comment)) if !strict.contains('#') => {
            format!("{indent}{strict}{}#{comment}", &before[before.trim_end().len()..])
        }
        _ => format!("{indent}{strict}"),
    }
}

fn update_table(table: &mut dyn TableLike, old: &Table, new: &Table) {
    old.keys().filter(|key| !new.contains_key(*key)).for_each(|key| _ = table.remove(key));
    for (key, value) in in_order(new).filter(|(key, value)| old.get(*key) != Some(value)) {
        let is_list = |list: &[Value]| list.first().is_some_and(Value::is_table);
        let before = old.get(key);
        match value {
            Value::Table(new) if key != "values" || table.get(key).is_some_and(Item::is_table_like) => {
                if let Some(inner) = table.entry(key).or_insert(Item::Table(last_table())).as_table_like_mut() {
                    update_table(inner, before.and_then(Value::as_table).unwrap_or(&Table::new()), new);
                }
            }
            Value::Array(new) if is_list(new) || before.and_then(Value::as_array).is_some_and(|old| is_list(old)) => {
                // Natural layers are in the settings, but not in the text.
                let old = before.and_then(Value::as_array).filter(|_| list_length(table.get(key)) > 0);
                update_list(table, key, paired(key, old.map_or(&[], Vec::as_slice), new), key != "layers");
            }
            _ => match table.get_mut(key).and_then(Item::as_value_mut) {
                Some(written) => update_value(written, before, value),
                None => _ = table.insert(key, Item::Value(to_written(value))),
            },
        }
    }
}

/// Keeps the spaces and comments round a value, and round each item of a list that stays as long.
fn update_value(written: &mut toml_edit::Value, old: Option<&Value>, new: &Value) {
    if let (Some(list), Some(Value::Array(old)), Value::Array(new)) = (written.as_array_mut(), old, new)
        && list.len() == new.len()
        && old.len() == new.len()
    {
        let changed = list.iter_mut().zip(old).zip(new).filter(|((_, old), new)| old != new);
        return changed.for_each(|((written, old), new)| update_value(written, Some(old), new));
    }
    let decor = written.decor().clone();
    *written = to_written(new);
    *written.decor_mut() = decor;
}

fn list_length(item: Option<&Item>) -> usize {
    match item {
        Some(Item::ArrayOfTables(list)) => list.len(),
        Some(Item::Value(toml_edit::Value::Array(list))) => list.len(),
        _ => 0,
    }
}

/// Pairs off tables that have no ids. Those that are the same stay, and those between them are paired in order.
fn paired(key: &str, old: &[Value], new: &[Value]) -> Vec<Entry> {
    let defaults = match key {
        "layers" => to_table(&Layer::default()),
        "maps" => to_table(&MapSettings::default()),
        "foliage" => to_table(&Foliage::default()),
        _ => Table::new(),
    };
    let table = |value: &Value| value.as_table().cloned().unwrap_or_default();
    let [old_texts, new_texts] = [old, new].map(|list| list.iter().map(Value::to_string).collect::<Vec<_>>());
    let mut entries = Vec::new();
    for change in capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts) {
        let (_, mut numbers, wanted) = change.as_tag_tuple();
        entries.extend(new[wanted].iter().map(|new| match numbers.next() {
            Some(number) => Entry::Changed { number, old: table(&old[number]), new: table(new) },
            None => Entry::Added(without(table(new), &defaults)),
        }));
    }
    entries
}

/// A list that the text lacks goes at its end if it `may_go_last`, and else after its parent.
fn update_list(parent: &mut dyn TableLike, key: &str, entries: Vec<Entry>, may_go_last: bool) {
    let length = list_length(parent.get(key));
    if entries.len() == length && entries.iter().all(|entry| matches!(entry, Entry::Kept(_))) {
        return;
    }
    if entries.is_empty() {
        parent.remove(key);
        return;
    }
    if let Some(list) = parent.get_mut(key).and_then(Item::as_array_mut).filter(|_| length > 0) {
        let written: Vec<toml_edit::Value> = list.iter().cloned().collect();
        list.clear();
        for entry in entries {
            list.push_formatted(match entry {
                Entry::Kept(number) => written[number].clone(),
                Entry::Changed { number, old, new } => {
                    let mut value = written[number].clone();
                    value.as_inline_table_mut().into_iter().for_each(|table| update_table(table, &old, &new));
                    value
                }
                Entry::Added(table) => to_written(&Value::Table(table)),
            });
        }
        return;
    }
    let written = parent.get(key).and_then(Item::as_array_of_tables).cloned().unwrap_or_default();
    let existing = |number: usize| written.get(number).cloned().unwrap_or_default();
    let mut list = ArrayOfTables::new();
    for entry in entries {
        let (mut table, old, new) = match entry {
            Entry::Kept(number) => (existing(number), Table::new(), Table::new()),
            Entry::Changed { number, old, new } => (existing(number), old, new),
            Entry::Added(new) if length == 0 && may_go_last => (last_table(), Table::new(), new),
            Entry::Added(new) => (toml_edit::Table::new(), Table::new(), new),
        };
        update_table(&mut table, &old, &new);
        if list.is_empty() && table.position().is_none() {
            table.set_position(written.get(0).and_then(toml_edit::Table::position));
        }
        list.push(table);
    }
    match parent.get_mut(key).filter(|item| item.is_array_of_tables()) {
        Some(item) => *item = Item::ArrayOfTables(list),
        None => {
            parent.remove(key);
            parent.insert(key, Item::ArrayOfTables(list));
        }
    }
}

/// An empty table that is written after all that the text has.
fn last_table() -> toml_edit::Table {
    let mut table = toml_edit::Table::new();
    table.set_position(Some(isize::MAX));
    table
}

fn without(mut table: Table, defaults: &Table) -> Table {
    table.retain(|key, value| LEADING_KEYS.contains(&key) || defaults.get(key) != Some(value));
    table
}

fn in_order(table: &Table) -> impl Iterator<Item = (&String, &Value)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(key, _)| LEADING_KEYS.iter().position(|leading| leading == key).unwrap_or(usize::MAX));
    entries.into_iter()
}

fn to_written(value: &Value) -> toml_edit::Value {
    match value {
        Value::Boolean(flag) => (*flag).into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::String(text) => text.into(),
        Value::Datetime(time) => (*time).into(),
        Value::Table(table) => {
            toml_edit::InlineTable::from_iter(in_order(table).map(|(key, value)| (key, to_written(value)))).into()
        }
        Value::Array(items) => {
            let mut list: toml_edit::Array = items.iter().map(to_written).collect();
            if items.iter().all(Value::is_array) && list.to_string().len() > LINE_WIDTH {
                list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n    "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            list.into()
        }
    }
}
