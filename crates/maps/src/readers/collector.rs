//! Keeping what lies on the survey, and counting the rest.

use glam::DVec2;
use upland_formats::Georeference;

use crate::element::{Element, Shape, Tags};
use crate::geometry::rounded;
use crate::rules::{Choice, Rules};
use crate::{Error, Format, Report, Skip};

/// Metres round the survey within which elements are read, since a line may cross it between two far points.
const MARGIN: f64 = 1000.0;

/// Of one file, on the survey and in that margin.
pub(super) const MAX_POINTS: usize = 30_000_000;

/// The least and greatest `[longitude, latitude]` of some places.
#[derive(Clone, Copy)]
pub(super) struct Extent([[f64; 2]; 2]);

impl Extent {
    pub(super) const EMPTY: Self = Self([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]]);

    pub(super) fn add(&mut self, place: [f64; 2]) {
        let [least, most] = self.0;
        self.0 = [[0, 1].map(|axis| least[axis].min(place[axis])), [0, 1].map(|axis| most[axis].max(place[axis]))];
    }

    fn touches(self, other: Self) -> bool {
        let [[west, south], [east, north]] = self.0;
        let [[other_west, other_south], [other_east, other_north]] = other.0;
        let is_beside = |turn: f64| west + turn <= other_east && east + turn >= other_west;
        south <= other_north && north >= other_south && [0.0, -360.0, 360.0].into_iter().any(is_beside)
    }
}

pub(super) struct Collector<'a> {
    rules: &'a Rules,
    survey: &'a Georeference,
    near: Extent,
    /// Of the whole file.
    extent: Extent,
    has_any_near: bool,
    points: usize,
    elements: Vec<Element>,
    pub(super) report: Report,
}

impl<'a> Collector<'a> {
    pub(super) fn new(format: Format, rules: &'a Rules, survey: &'a Georeference) -> Self {
        Self {
            rules,
            survey,
            near: Extent(survey.bounds(MARGIN)),
            extent: Extent::EMPTY,
            has_any_near: false,
            points: 0,
            elements: Vec::new(),
            report: Report::new(format),
        }
    }

    /// Whether the box round some of the file's places comes near the survey.
    pub(super) fn is_near(&mut self, places: impl IntoIterator<Item = [f64; 2]>) -> Result<bool, Error> {
        let mut own = Extent::EMPTY;
        for place in places {
            if !(place[0].abs() <= 360.0 && place[1].abs() <= 90.0) {
                return Err(match self.report.format {
                    Format::GeoJson => Error::NotDegrees(place),
                    format => Error::damaged(format, format!("{place:?} is not a longitude and a latitude")),
                });
            }
            own.add(place);
            self.extent.add(place);
        }
        let is_near = own.touches(self.near);
        self.has_any_near |= is_near;
        Ok(is_near)
    }

    pub(super) fn point(&self, place: [f64; 2]) -> Option<DVec2> {
        self.survey.to_point(place).map(|point| rounded(point.into()))
    }

    pub(super) fn choose(&self, tags: &Tags) -> Choice {
        self.rules.choose(tags)
    }

    /// Counts an element for which no rule makes anything.
    pub(super) fn pass_over(&mut self, tags: &Tags, choice: Choice) {
        let reason = self.rules.get(choice.skip).and_then(|rule| rule.skip.clone());
        self.report.skip(reason.map_or_else(|| Skip::NoRule(tags.telling_key().map(String::from)), Skip::ByRule));
    }

    pub(super) fn keep(&mut self, id: String, tags: Tags, shape: Shape, choice: Choice) -> Result<(), Error> {
        let rings = shape.regions.iter().flat_map(|region| region.holes.iter().chain([&region.outline]));
        self.points += shape.points.len() + rings.chain(&shape.lines).map(Vec::len).sum::<usize>();
        if self.points > MAX_POINTS {
            return Err(Error::TooLarge(MAX_POINTS));
        }
        self.elements.push(Element { id, tags, shape, choice });
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(Vec<Element>, Report), Error> {
        let [least, most] = self.extent.0;
        let survey = self.survey.bounds(0.0);
        if least[0] > most[0] {
            Err(Error::NoPositions(self.report.format))
        } else if self.has_any_near && self.extent.touches(Extent(survey)) {
            Ok((self.elements, self.report))
        } else {
            Err(upland_formats::Error::misses("the map", self.extent.0, survey).into())
        }
    }
}
