//! Laying a world's maps on its survey, and which features came from them.

use std::collections::BTreeSet;

use upland_features::{Feature, FeatureId, Features, Operation};
use upland_heightfield::{Layout, Terrain};
use upland_maps::{Import, Map, Report};

use super::Position;
use crate::document::areas::drop_unknown_names;
use crate::settings::Water;
use crate::stored::files::Files;
use crate::{Error, Settings, World};

/// Metres. Surveys give the sea itself as exactly 0, which must lie under the surface.
const SEA_LEVEL: f64 = 0.5;

/// The element of a map that a feature was made from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct MapElement {
    /// Which of the settings' `maps`, from 0.
    pub map: usize,
    /// What that map's `hide` calls it, such as `way/123`.
    pub id: String,
}

/// What a world's maps gave it.
#[derive(Clone, Default)]
pub(crate) struct Mapped {
    reports: Vec<Report>,
    /// For each feature that they made, in the order of their ids, which follow those that the settings list.
    elements: Vec<MapElement>,
    /// The world's features as it was opened.
    opened: Option<Features>,
}

/// A survey with maps on it.
pub(crate) struct Laid {
    pub(crate) survey: Terrain,
    pub(crate) features: Vec<Feature>,
    pub(crate) mapped: Mapped,
}

/// Reads the maps that `settings` list. If one has a coast and the world no water, it is given a sea.
pub(crate) fn read(settings: &mut Settings, position: &Position, files: &mut Files) -> Result<Vec<Map>, Error> {
    let mut maps = Vec::new();
    for map in &settings.maps {
        let survey = position.get()?;
        maps.push(files.stream(&map.file, |source| Ok(Map::read(source, map, survey)?))?);
    }
    if maps.iter().any(Map::has_coast) {
        settings.water.get_or_insert(Water { level: SEA_LEVEL, ..Water::default() });
    }
    Ok(maps)
}

/// The least power of two by which a survey must be refined for its cells to hold a street or a stream.
pub(crate) fn refinement_for(survey: Layout) -> u32 {
    /// Metres.
    const COARSEST_CELL: f64 = 3.0;
    ((survey.spacing(0) / COARSEST_CELL).ceil().min(64.0) as u32).next_power_of_two()
}

/// The layers and foliage of `settings` must be settled, since areas can name only those.
pub(crate) fn lay(maps: Vec<Map>, survey: Terrain, settings: &Settings) -> Result<Laid, Error> {
    if maps.is_empty() {
        return Ok(Laid { survey, features: Vec::new(), mapped: Mapped::default() });
    }
    let import = Import::new(maps, &survey, settings.water.as_ref().map(|water| water.level))?;
    let mut features = Vec::with_capacity(import.features.len());
    let mut elements = Vec::with_capacity(import.features.len());
    for mut imported in import.features {
        drop_unknown_names(settings, &mut imported.feature);
        features.push(imported.feature);
        elements.push(MapElement { map: imported.map, id: imported.element });
    }
    Ok(Laid { survey: import.survey, features, mapped: Mapped { reports: import.reports, elements, opened: None } })
}

impl Mapped {
    pub(crate) fn opened_as(self, features: &Features) -> Self {
        Self { opened: (!self.elements.is_empty()).then(|| features.clone()), ..self }
    }

    /// Each feature that the maps made, as it was then.
    fn made(&self) -> impl Iterator<Item = (&MapElement, (FeatureId, &Feature))> {
        let features = self.opened.iter().flat_map(|all| all.iter().skip(all.len() - self.elements.len()));
        self.elements.iter().zip(features)
    }
}

impl World {
    /// What was taken from each of its maps, what was skipped, and why. A pack has none.
    pub fn map_reports(&self) -> &[Report] {
        &self.0.mapped.reports
    }

    /// The element of a map that a feature was made from, if it was.
    ///
    /// Such a feature changes by operations as any other does. Once any part of an element is changed or removed,
    /// the world has taken it over: [`current_settings`](Self::current_settings) hides the element, and lists what
    /// is left of it.
    pub fn map_element(&self, id: FeatureId) -> Option<&MapElement> {
        self.0.mapped.elements.get(id.number().checked_sub(self.0.listed_features + 1)? as usize)
    }

    /// The operation that removes a feature, and all others that were made from the same [element](Self::map_element).
    pub fn hiding(&self, id: FeatureId) -> Operation {
        let Some(element) = self.map_element(id) else { return Operation::Remove(id) };
        let features = self.features();
        let parts = self.0.mapped.made().filter(|(own, (id, _))| *own == element && features.get(*id).is_some());
        Operation::Batch(parts.map(|(_, (id, _))| Operation::Remove(id)).collect())
    }

    /// The elements of its maps that operations have changed or removed since it was opened.
    pub(crate) fn changed_map_elements(&self) -> BTreeSet<&MapElement> {
        let features = self.features();
        self.0
            .mapped
            .made()
            .filter(|(_, (id, made))| features.get(*id) != Some(made))
            .map(|(element, _)| element)
            .collect()
    }

    /// Those of its features that its maps still stand for, rather than its settings.
    pub(crate) fn is_mapped(&self, id: FeatureId, changed: &BTreeSet<&MapElement>) -> bool {
        self.map_element(id).is_some_and(|element| !changed.contains(element))
    }
}
