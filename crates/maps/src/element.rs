//! What every reader gives.

use glam::DVec2;

use crate::geometry::Region;
use crate::rules::Choice;

/// Characters of a key or a value that are kept. It is OpenStreetMap's own limit.
const MAX_TEXT: usize = 255;

/// One thing on a map, in the world's metres.
#[derive(Debug)]
pub(crate) struct Element {
    /// Such as `way/123`. It stays the same when other elements come and go, if the file has ids.
    pub(crate) id: String,
    pub(crate) tags: Tags,
    pub(crate) shape: Shape,
    pub(crate) choice: Choice,
}

/// A closed way is both a line and a region, and its rules choose.
#[derive(Debug, Default)]
pub(crate) struct Shape {
    pub(crate) points: Vec<DVec2>,
    pub(crate) lines: Vec<Vec<DVec2>>,
    pub(crate) regions: Vec<Region>,
    /// Whether its lines are a recorded or planned journey.
    pub(crate) is_trail: bool,
    /// Whether parts of it are missing from the file.
    pub(crate) is_incomplete: bool,
}

/// Keys in lower case, and their values.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tags(Vec<(String, String)>);

impl Tags {
    pub(crate) fn push(&mut self, key: &str, value: &str) {
        let tidy =
            |text: &str| text.trim().chars().filter(|letter| !letter.is_control()).take(MAX_TEXT).collect::<String>();
        let value = tidy(value);
        if !value.is_empty() {
            self.0.push((tidy(key).to_lowercase(), value));
        }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value.as_str())
    }

    /// Whether it has the key, with any value but a denial.
    pub(crate) fn affirms(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| !["no", "false", "0", "f"].iter().any(|no| value.eq_ignore_ascii_case(no)))
    }

    /// The key that best says what it is, if any says more than who made it or what it is called.
    pub(crate) fn telling_key(&self) -> Option<&str> {
        const MAIN: [&str; 16] = [
            "highway",
            "building",
            "waterway",
            "natural",
            "landuse",
            "barrier",
            "railway",
            "aerialway",
            "power",
            "amenity",
            "shop",
            "tourism",
            "leisure",
            "boundary",
            "man_made",
            "piste:type",
        ];
        const SILENT: [&str; 9] = ["name", "source", "created_by", "note", "fixme", "type", "id", "fid", "osm_"];
        let keys = || self.0.iter().map(|(key, _)| key.as_str());
        let main = MAIN.into_iter().find(|main| self.get(main).is_some());
        main.or_else(|| keys().find(|key| !SILENT.iter().any(|silent| key.starts_with(silent))))
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Tags {
    fn from_iter<T: IntoIterator<Item = (&'a str, &'a str)>>(pairs: T) -> Self {
        let mut tags = Self::default();
        pairs.into_iter().for_each(|(key, value)| tags.push(key, value));
        tags
    }
}
