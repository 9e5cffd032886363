//! From an element's tags to the features that it stands for.
//!
//! `defaults.toml` has the usual rules, and `values` reads the measures and colours that tags hold.

pub(crate) mod values;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use upland_features::{Building, Feature, Lake, Marker, Paving, River, Road, Row, Zone};

use crate::element::Tags;

/// The usual rules, as TOML in the form that `[[maps.rules]]` takes.
pub const DEFAULT_RULES: &str = include_str!("defaults.toml");

#[derive(Deserialize)]
struct Defaults {
    /// The values of the tag `surface` that stand for each paving.
    surfaces: BTreeMap<Paving, Vec<String>>,
    rules: Vec<Rule>,
}

static DEFAULTS: LazyLock<Defaults> = LazyLock::new(|| toml::from_str(DEFAULT_RULES).expect("a test reads them"));

/// What elements with certain tags become. Each feature is given without its place, and an element's own name,
/// width, surface, height and the like then take the place of what the rule says.
///
/// An element can be one kind of line, one kind of outline and a marker at once. For each, the first rule that
/// matches counts, and a rule that skips it ends the search.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Rule {
    /// All of these must match, in any letter case.
    pub tags: BTreeMap<String, TagValues>,
    /// Leaves it out, for this reason.
    pub skip: Option<String>,
    /// Makes a road of a line.
    pub road: Option<Road>,
    /// Makes a river of a line.
    pub river: Option<River>,
    /// Makes a row of a line, or round an outline.
    pub row: Option<Row>,
    /// Makes a line the coast, with the land on its left.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub coast: bool,
    /// Makes a lake of an outline.
    pub lake: Option<Lake>,
    /// Makes an area of an outline.
    pub area: Option<Zone>,
    /// Makes a building of an outline.
    pub building: Option<Building>,
    /// Puts a marker at a point, or in the middle of anything else.
    pub marker: Option<Marker>,
}

/// The values that a tag may have. `"*"` is any but `no`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a value in quotes, or a list of them")]
#[non_exhaustive]
pub enum TagValues {
    /// Just this.
    One(String),
    /// Any of these.
    Any(Vec<String>),
}

impl TagValues {
    fn list(&self) -> &[String] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Any(values) => values,
        }
    }
}

impl Rule {
    fn matches(&self, tags: &Tags) -> bool {
        self.tags.iter().all(|(key, values)| {
            tags.get(key).is_some_and(|own| {
                values.list().iter().any(|value| value.eq_ignore_ascii_case(own) || value == "*" && tags.affirms(key))
            })
        })
    }

    fn is_for_lines(&self) -> bool {
        self.road.is_some() || self.river.is_some() || self.row.is_some() || self.coast
    }

    fn is_for_outlines(&self) -> bool {
        self.lake.is_some() || self.area.is_some() || self.building.is_some()
    }

    /// Its features, each in some harmless place.
    fn samples(&self) -> Vec<Feature> {
        let line = vec![[0.0, 0.0], [10.0, 0.0]];
        let outline = vec![[0.0, 0.0], [10.0, 0.0], [0.0, 10.0]];
        let mut rule = self.clone();
        rule.road.iter_mut().for_each(|road| road.points.clone_from(&line));
        rule.river.iter_mut().for_each(|river| river.points.clone_from(&line));
        rule.row.iter_mut().for_each(|row| row.points.clone_from(&line));
        rule.lake.iter_mut().for_each(|lake| lake.outline.clone_from(&outline));
        rule.area.iter_mut().for_each(|area| area.outline.clone_from(&outline));
        rule.building.iter_mut().for_each(|building| building.outline.clone_from(&outline));
        rule.marker.iter_mut().for_each(|marker| marker.position = Some([0.0; 2]));
        let Self { road, river, row, lake, area, building, marker, .. } = rule;
        let lines = [road.map(Feature::from), river.map(Feature::from), row.map(Feature::from)];
        let others =
            [lake.map(Feature::from), area.map(Feature::from), building.map(Feature::from), marker.map(Feature::from)];
        lines.into_iter().chain(others).flatten().collect()
    }

    pub(crate) fn check(&self) -> Result<(), String> {
        let lines = [self.road.is_some(), self.river.is_some(), self.row.is_some(), self.coast];
        let outlines = [self.lake.is_some(), self.area.is_some(), self.building.is_some()];
        let [lines, outlines] =
            [&lines[..], &outlines[..]].map(|kinds| kinds.iter().filter(|&&is_given| is_given).count());
        let makes_something = lines + outlines > 0 || self.marker.is_some();
        if makes_something == self.skip.is_some() {
            return Err(
                "needs either `skip`, or one of road, river, row, coast, lake, area, building and marker".into()
            );
        }
        if lines.max(outlines) > 1 {
            return Err("makes two things of one line or outline: keep one of them".into());
        }
        self.samples().iter().try_for_each(Feature::check).map_err(|fault| format!("is out of range: {fault}"))
    }
}

/// A map's own rules, and then the usual ones.
#[derive(Debug)]
pub(crate) struct Rules(Vec<Rule>);

/// The numbers of the rules that count for one element.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Choice {
    pub(crate) line: Option<usize>,
    pub(crate) outline: Option<usize>,
    pub(crate) marker: Option<usize>,
    pub(crate) skip: Option<usize>,
}

impl Choice {
    pub(crate) fn makes_something(self) -> bool {
        self.line.or(self.outline).or(self.marker).is_some()
    }
}

impl Rules {
    pub(crate) fn new(own: &[Rule]) -> Self {
        Self([own, &DEFAULTS.rules].concat())
    }

    pub(crate) fn choose(&self, tags: &Tags) -> Choice {
        let mut choice = Choice::default();
        for (number, rule) in self.0.iter().enumerate().filter(|(_, rule)| rule.matches(tags)) {
            if rule.skip.is_some() {
                return Choice { skip: Some(number), ..choice };
            }
            choice.line = choice.line.or(rule.is_for_lines().then_some(number));
            choice.outline = choice.outline.or(rule.is_for_outlines().then_some(number));
            choice.marker = choice.marker.or(rule.marker.is_some().then_some(number));
        }
        choice
    }

    pub(crate) fn get(&self, number: Option<usize>) -> Option<&Rule> {
        self.0.get(number?)
    }
}

/// What a value of the tag `surface` stands for.
pub(crate) fn paving(surface: &str) -> Option<Paving> {
    let is_listed = |values: &[String]| values.iter().any(|value| value.eq_ignore_ascii_case(surface));
    DEFAULTS.surfaces.iter().find(|(_, values)| is_listed(values)).map(|(paving, _)| *paving)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_rules_are_sound() {
        for rule in &DEFAULTS.rules {
            assert_eq!(rule.check(), Ok(()), "{rule:?}");
        }
    }
}
