//! What a world says of each of its maps.

use serde::{Deserialize, Serialize};

use crate::{Error, Rule};

/// One of a world's `[[maps]]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MapSettings {
    /// OpenStreetMap as `.osm.pbf`, `.osm` or `.osm.gz`; GeoJSON; or GPX.
    pub file: String,
    /// What everything in a GeoJSON file is, whatever its properties say.
    pub kind: Option<MapKind>,
    /// The coordinate system of a GeoJSON file, in place of what it says or WGS 84.
    pub crs: Option<String>,
    /// Whom to credit. Without it, OpenStreetMap's contributors for their data, and otherwise nobody.
    pub credit: Option<String>,
    /// Whether a coarse survey is bent to agree with this map's water and roads.
    pub fit_survey: bool,
    /// Elements that are left out, such as `way/123`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    /// These come before the [usual ones](crate::DEFAULT_RULES).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<Rule>,
}

impl Default for MapSettings {
    fn default() -> Self {
        Self {
            file: String::new(),
            kind: None,
            crs: None,
            credit: None,
            fit_survey: true,
            hide: Vec::new(),
            rules: Vec::new(),
        }
    }
}

impl MapSettings {
    /// For this file, with defaults for the rest.
    pub fn of(file: impl Into<String>) -> Self {
        Self { file: file.into(), ..Self::default() }
    }

    /// Fails if a rule does nothing, or would make features that are out of range.
    pub fn check(&self) -> Result<(), Error> {
        (1..)
            .zip(&self.rules)
            .try_for_each(|(number, rule)| rule.check().map_err(|problem| Error::Rule { number, problem }))
    }
}

/// What a whole file may be said to hold. Each stands for one of OpenStreetMap's tags, to which the rules then apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum MapKind {
    Road,
    Track,
    Path,
    River,
    Stream,
    Lake,
    Coast,
    Woods,
    Field,
    Rock,
    Glacier,
    Town,
    Building,
    Wall,
    Fence,
    Hedge,
    Name,
}

impl MapKind {
    /// The key and value that it stands for.
    pub fn tag(self) -> (&'static str, &'static str) {
        match self {
            Self::Road => ("highway", "unclassified"),
            Self::Track => ("highway", "track"),
            Self::Path => ("highway", "path"),
            Self::River => ("waterway", "river"),
            Self::Stream => ("waterway", "stream"),
            Self::Lake => ("natural", "water"),
            Self::Coast => ("natural", "coastline"),
            Self::Woods => ("natural", "wood"),
            Self::Field => ("landuse", "meadow"),
            Self::Rock => ("natural", "bare_rock"),
            Self::Glacier => ("natural", "glacier"),
            Self::Town => ("landuse", "residential"),
            Self::Building => ("building", "yes"),
            Self::Wall => ("barrier", "wall"),
            Self::Fence => ("barrier", "fence"),
            Self::Hedge => ("barrier", "hedge"),
            Self::Name => ("place", "village"),
        }
    }
}
