//! What was taken from a map, what was skipped, and why.

use std::collections::BTreeMap;
use std::fmt;

use upland_features::Kind;

use crate::Format;

/// Different keys that are counted apart among the elements that no rule wants.
const MOST_KEYS: usize = 200;

/// What became of the elements of one map.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The file's format.
    pub format: Format,
    /// How many features of each kind were made.
    pub taken: BTreeMap<Kind, usize>,
    /// How many elements made none, for each reason.
    pub skipped: BTreeMap<Skip, usize>,
    /// How many were used although they lack some nodes, or do not close.
    pub mended: usize,
    /// The entries of its `hide` that name nothing on the survey.
    pub not_hidden: Vec<String>,
    /// Whom to credit for it.
    pub credit: Option<String>,
}

impl Report {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            taken: BTreeMap::new(),
            skipped: BTreeMap::new(),
            mended: 0,
            not_hidden: Vec::new(),
            credit: None,
        }
    }

    pub(crate) fn skip(&mut self, reason: Skip) {
        let is_one_too_many = self.skipped.len() >= MOST_KEYS && !self.skipped.contains_key(&reason);
        let reason = if is_one_too_many && matches!(reason, Skip::NoRule(_)) { Skip::NoRule(None) } else { reason };
        *self.skipped.entry(reason).or_default() += 1;
    }
}

/// Why an element made no feature. It displays as the end of a sentence that begins with a count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Skip {
    /// It lies off the survey. OpenStreetMap's nodes and relations there are not counted.
    OffSurvey,
    /// No rule matches its tags, of which this is the most telling key.
    NoRule(Option<String>),
    /// A rule says to skip it, for this reason.
    ByRule(String),
    /// Its rule is for another shape: a building that is a line, say.
    WrongShape,
    /// The map's settings hide it.
    Hidden,
    /// Too much of it is missing from the file.
    Incomplete,
    /// Its outline crosses itself.
    Crossed,
    /// It is too small or too large to build, or is a label with no name.
    Unusable,
}

impl fmt::Display for Skip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::OffSurvey => write!(f, "off the survey"),
            Self::NoRule(Some(key)) => write!(f, "with no rule for their `{}`", key.escape_debug()),
            Self::NoRule(None) => write!(f, "with no tag that a rule knows"),
            Self::ByRule(reason) => write!(f, "by a rule: {reason}"),
            Self::WrongShape => write!(f, "whose rule is for another shape"),
            Self::Hidden => write!(f, "hidden"),
            Self::Incomplete => write!(f, "with too many nodes or ways missing"),
            Self::Crossed => write!(f, "whose outlines cross themselves"),
            Self::Unusable => write!(f, "too small, too large or with no name"),
        }
    }
}
