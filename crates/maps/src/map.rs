//! A map file that has been read.

use upland_formats::{Georeference, Source};

use crate::element::Element;
use crate::rules::Rules;
use crate::{Error, MapSettings, Report, readers};

/// The part of a map file that lies on a survey.
#[derive(Debug)]
pub struct Map {
    pub(crate) settings: MapSettings,
    pub(crate) rules: Rules,
    pub(crate) elements: Vec<Element>,
    pub(crate) report: Report,
}

impl Map {
    /// Reads a file, whose content decides its format. The file's name in `settings` is not used.
    ///
    /// # Errors
    ///
    /// If it is damaged or of another kind, a rule is faulty, or it misses the survey altogether. Always,
    /// without the `readers` feature.
    pub fn read(source: &Source, settings: &MapSettings, survey: &Georeference) -> Result<Self, Error> {
        settings.check()?;
        let rules = Rules::new(&settings.rules);
        let (elements, report) = readers::read(source, settings, &rules, survey)?;
        Ok(Self { settings: settings.clone(), rules, elements, report })
    }

    /// Whether it has a coastline on the survey or near it, and so needs a sea.
    pub fn has_coast(&self) -> bool {
        self.elements.iter().any(|element| self.rules.get(element.choice.line).is_some_and(|rule| rule.coast))
    }
}
