//! From the elements of maps to the features of a world.
//!
//! `fit` bends the survey, over the sparse `offsets` that it adds. `lines`, `outlines` and `trails` make the features,
//! and `setback` takes buildings off the roads.

mod fit;
mod lines;
mod offsets;
mod outlines;
mod setback;
mod trails;

use glam::DVec2;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use upland_features::{Fault, Feature};
use upland_heightfield::{Area, Terrain};

use crate::element::Element;
use crate::geometry::{Region, rounded};
use crate::rules::Rules;
use crate::{Error, Map, Report, Skip};

/// The value of a marker whose name is shown on the map and the compass: a whole number from 1, for a hut, to 6, for a
/// city.
pub const LABEL: &str = "label";

/// The values of the markers along a trail: its name, and their order along it.
pub const TRAIL: &str = "trail";
/// See [`TRAIL`].
pub const TRAIL_STEP: &str = "step";

/// All that some maps give to a world.
#[derive(Debug)]
#[non_exhaustive]
pub struct Import {
    /// The survey, bent to agree with the maps. Hiding an element does not change it.
    pub survey: Terrain,
    /// Each passes its [check](Feature::check). Those of one element follow each other.
    pub features: Vec<Imported>,
    /// One for each map, in order.
    pub reports: Vec<Report>,
}

/// A feature, and where it came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The number of its map, from 0.
    pub map: usize,
    /// What the map's [`hide`](crate::MapSettings::hide) calls its element, such as `way/123`.
    pub element: String,
    /// What was made.
    pub feature: Feature,
}

/// The ground that features are made for.
struct Site<'a> {
    survey: &'a Terrain,
    area: Area,
    /// Metres between the survey's samples, which is how far it can be trusted.
    cell: f64,
}

impl<'a> Site<'a> {
    fn new(survey: &'a Terrain) -> Self {
        Self { survey, area: survey.layout().area(), cell: survey.layout().spacing(0) }
    }

    /// At the nearest point of the map. `None` over a hole.
    fn height(&self, point: DVec2) -> Result<Option<f64>, Error> {
        let [x, z] = self.survey.layout().clamp(point.x, point.y);
        Ok(self.survey.ground_at(x, z)?.map(|ground| ground.height))
    }

    fn has_ground(&self, point: DVec2) -> Result<bool, Error> {
        Ok(self.area.contains(point.x, point.y) && self.height(point)?.is_some())
    }
}

/// What one element has given so far.
#[derive(Default)]
struct Outcome {
    features: Vec<Feature>,
    /// Why the last part that gave nothing did not.
    skip: Option<Skip>,
}

impl Outcome {
    fn add(&mut self, feature: impl Into<Feature>) -> bool {
        let feature = feature.into();
        let checked = feature.check();
        match checked {
            Ok(()) => self.features.push(feature),
            Err(Fault::Crossed { .. }) => self.skip = Some(Skip::Crossed),
            Err(_) => self.skip = Some(Skip::Unusable),
        }
        checked.is_ok()
    }
}

impl Import {
    /// Lays maps on a `survey` that has not been refined, and whose sea is at `sea_level`.
    ///
    /// # Errors
    ///
    /// If a tile cannot be loaded.
    pub fn new(maps: Vec<Map>, survey: &Terrain, sea_level: Option<f64>) -> Result<Self, Error> {
        let survey = fit::fitted(&Site::new(survey), &maps, sea_level)?;
        let site = Site::new(&survey);
        let mut outcomes = Vec::new();
        for map in &maps {
            let convert = |element| convert(element, &map.rules, &site);
            outcomes.push(map.elements.par_iter().map(convert).collect::<Result<Vec<_>, _>>()?);
        }
        trails::add_paths(&maps, &mut outcomes, &site)?;
        let streets = setback::Streets::new(outcomes.iter().flatten().flat_map(|outcome| &outcome.features));
        outcomes.par_iter_mut().flatten().flat_map_iter(|outcome| &mut outcome.features).for_each(|feature| {
            if let Feature::Building(building) = feature {
                streets.set_back(building);
            }
        });

        let mut features = Vec::new();
        let mut reports = Vec::new();
        for (number, (map, outcomes)) in maps.into_iter().zip(outcomes).enumerate() {
            let hidden: FxHashSet<String> = map.settings.hide.iter().map(|id| element_id(id)).collect();
            let mut report = map.report;
            if !hidden.is_empty() {
                let ids: FxHashSet<String> = map.elements.iter().map(|element| element_id(&element.id)).collect();
                report.not_hidden =
                    map.settings.hide.iter().filter(|id| !ids.contains(&element_id(id))).cloned().collect();
            }
            for (element, outcome) in map.elements.into_iter().zip(outcomes) {
                if !hidden.is_empty() && hidden.contains(&element_id(&element.id)) {
                    report.skip(Skip::Hidden);
                } else if !outcome.features.is_empty() {
                    report.mended += usize::from(element.shape.is_incomplete);
                    for feature in outcome.features {
                        *report.taken.entry(feature.kind()).or_default() += 1;
                        features.push(Imported { map: number, element: element.id.clone(), feature });
                    }
                } else if !map.rules.get(element.choice.line).is_some_and(|rule| rule.coast) {
                    let usual = if element.shape.is_incomplete { Skip::Incomplete } else { Skip::WrongShape };
                    report.skip(outcome.skip.unwrap_or(usual));
                }
            }
            reports.push(report);
        }
        Ok(Self { survey, features, reports })
    }
}

/// `way/12` for that, for `Way 12`, and for the address of its page on OpenStreetMap.
fn element_id(typed: &str) -> String {
    let id =
        typed.split_once("openstreetmap.org/").map_or(typed, |(_, page)| page.split(['#', '?']).next().unwrap_or(page));
    id.trim().to_lowercase().replace(' ', "/")
}

fn convert(element: &Element, rules: &Rules, site: &Site) -> Result<Outcome, Error> {
    let mut outcome = Outcome::default();
    if element.shape.is_trail {
        trails::add_markers(element, site, &mut outcome)?;
        return Ok(outcome);
    }
    if let Some(rule) = rules.get(element.choice.line) {
        lines::add(element, rule, site, &mut outcome)?;
    }
    if let Some(rule) = rules.get(element.choice.outline) {
        outlines::add(element, rule, site, &mut outcome)?;
    }
    let shape = &element.shape;
    let largest = shape.regions.iter().max_by(|a, b| a.area().total_cmp(&b.area()));
    let middle = largest.map(Region::middle).or(shape.lines.first().and_then(|line| line.get(line.len() / 2).copied()));
    for marker in rules.get(element.choice.marker).iter().flat_map(|rule| &rule.marker) {
        for &point in shape.points.iter().chain(&middle) {
            let mut marker = marker.clone();
            marker.position = Some(rounded(point).into());
            name(element, &mut marker.name);
            if marker.name.is_empty() && marker.values.contains_key(LABEL) {
                outcome.skip.get_or_insert(Skip::Unusable);
            } else if site.has_ground(point)? {
                outcome.add(marker);
            } else {
                outcome.skip = Some(Skip::OffSurvey);
            }
        }
    }
    Ok(outcome)
}

fn name(element: &Element, name: &mut String) {
    if let Some(own) = element.tags.get("name").or(element.tags.get("ref")) {
        own.clone_into(name);
    }
}
