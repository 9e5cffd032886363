//! GeoTIFF's keys, which give the systems of a map and of its heights.

use crate::Warning;
use crate::geo::definition::Definition;
use crate::geo::metadata::Metadata;
use crate::geo::system::{Axes, Body, CoordinateSystem, Method, Projection};
use crate::geo::units::{angle_coded, angle_sized, length_coded, length_in_name};
use crate::geo::vertical::Vertical;

/// Key numbers, from the GeoTIFF specification.
const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const CITATION: u16 = 1026;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ELLIPSOID_UNIT: u16 = 2052;
const ANGULAR_UNIT: u16 = 2054;
const ANGULAR_UNIT_SIZE: u16 = 2055;
const SEMI_MAJOR_AXIS: u16 = 2057;
const PROJECTED_SYSTEM: u16 = 3072;
const PROJECTED_CITATION: u16 = 3073;
const PROJECTION_METHOD: u16 = 3075;
const LINEAR_UNIT: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const STANDARD_PARALLEL: u16 = 3078;
const ORIGIN_LONGITUDE: u16 = 3080;
const ORIGIN_LATITUDE: u16 = 3081;
const FALSE_NORTHING: u16 = 3083;
const CENTRE_LONGITUDE: u16 = 3088;
const CENTRE_LATITUDE: u16 = 3089;
const SCALE_AT_ORIGIN: u16 = 3092;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_CITATION: u16 = 4097;
const VERTICAL_DATUM: u16 = 4098;
const VERTICAL_UNIT: u16 = 4099;

/// Values of those keys.
const MODEL_GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const MERCATOR: u16 = 7;
const EQUIRECTANGULAR: u16 = 17;
const USER_DEFINED: u16 = 32767;

/// The tags in which a key's value may lie.
const IN_DIRECTORY: u16 = 0;
const IN_NUMBERS: u16 = 34736;
const IN_TEXTS: u16 = 34737;

pub(super) struct Keys {
    /// A header of four, then for each key: its number, the tag that holds it, a count and a value or index.
    pub(super) directory: Vec<u16>,
    pub(super) numbers: Vec<f64>,
    pub(super) texts: String,
}

impl Keys {
    /// A key's count, and its value or index, if it lies in `tag`.
    fn find(&self, key: u16, tag: u16) -> Option<(u16, u16)> {
        let entry = self.directory.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[..2] == [key, tag])?;
        Some((entry[2], entry[3]))
    }

    /// `None` also for the codes that mean there is none.
    fn code(&self, key: u16) -> Option<u16> {
        self.find(key, IN_DIRECTORY).map(|(_, code)| code).filter(|code| (1..USER_DEFINED).contains(code))
    }

    fn has(&self, key: u16) -> bool {
        self.find(key, IN_DIRECTORY).is_some_and(|(_, code)| code != 0)
    }

    fn number(&self, key: u16) -> Option<f64> {
        self.numbers.get(usize::from(self.find(key, IN_NUMBERS)?.1)).copied().filter(|number| number.is_finite())
    }

    fn text(&self, key: u16) -> Option<&str> {
        let (length, start) = self.find(key, IN_TEXTS)?;
        let rest = self.texts.get(usize::from(start)..)?;
        Some(rest.get(..usize::from(length)).unwrap_or(rest).trim_end_matches(['|', '\0']))
    }

    /// The column and row that the file's own (0, 0) stands for.
    pub(super) fn first_corner(&self) -> f64 {
        if self.code(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { -0.5 }
    }

    pub(super) fn has_vertical_system(&self) -> bool {
        self.has(VERTICAL_SYSTEM) || self.has(VERTICAL_DATUM) || self.text(VERTICAL_CITATION).is_some()
    }

    pub(super) fn metadata(&self) -> Metadata {
        let coded = self.code(PROJECTED_SYSTEM).and_then(Definition::from_code);
        // ESRI puts a system that the keys cannot hold into a citation.
        let cited = self.texts.split('|').find_map(|text| Definition::parse(text.split_once("ESRI PE String = ")?.1));
        let whole = coded.or(cited).unwrap_or_default();
        let mut warnings = Vec::new();
        let system = self.system(whole.system, &mut warnings);
        let vertical = self.vertical(&mut warnings).or(whole.vertical);
        Metadata { system, vertical, warnings, ..Metadata::default() }
    }

    /// `whole` is what a code or a citation says, which single keys may correct.
    fn system(&self, whole: Option<CoordinateSystem>, warnings: &mut Vec<Warning>) -> Option<CoordinateSystem> {
        let code = self.code(PROJECTED_SYSTEM);
        let unit = self.code(LINEAR_UNIT).and_then(length_coded).or(self.number(LINEAR_UNIT_SIZE));
        let names = [self.compound_names().0, self.text(PROJECTED_CITATION).unwrap_or_default()].join(" ");
        let is_projected = unit.is_some() || self.has(PROJECTED_SYSTEM) || whole.is_some();
        let mut system = match (self.code(MODEL_TYPE), whole) {
            (Some(MODEL_GEOGRAPHIC), _) => self.geographic(),
            (None, _) if !is_projected && self.has(GEOGRAPHIC_SYSTEM) => self.geographic(),
            (_, Some(mut system)) => {
                if let Axes::Projected { metres_per_unit, .. } = &mut system.axes {
                    *metres_per_unit = unit.unwrap_or(*metres_per_unit);
                }
                return Some(system);
            }
            (_, None) => {
                let unit = unit.or(length_in_name(&names));
                let mut projection = self.projection(unit.unwrap_or(1.0));
                if Method::named(&names) == Method::WebMercator {
                    projection.method = Method::WebMercator;
                } else if unit.is_none() {
                    warnings.push(Warning::UnknownSystem(code.or(self.code(LINEAR_UNIT))?));
                }
                CoordinateSystem { epsg: code, ..CoordinateSystem::projected(unit.unwrap_or(1.0), projection) }
            }
        };
        let ellipsoid_unit = self.code(ELLIPSOID_UNIT).and_then(length_coded).unwrap_or(1.0);
        // Some writers give an EPSG ellipsoid's radius in feet, and do not say so.
        if self.code(GEOGRAPHIC_SYSTEM).is_none() {
            system.body = Body::with_radius(self.number(SEMI_MAJOR_AXIS).map(|radius| radius * ellipsoid_unit));
        }
        Some(system)
    }

    fn geographic(&self) -> CoordinateSystem {
        let unit = self.code(ANGULAR_UNIT).and_then(angle_coded).or(self.number(ANGULAR_UNIT_SIZE).map(angle_sized));
        let epsg = self.code(GEOGRAPHIC_SYSTEM);
        // The database does not give a geographic system's unit. These are EPSG's systems in grads.
        let is_in_grads = matches!(epsg, Some(4807 | 4810 | 4811 | 4816 | 4819 | 4821 | 4901 | 4902));
        CoordinateSystem { epsg, ..CoordinateSystem::geographic(unit.unwrap_or(if is_in_grads { 0.9 } else { 1.0 })) }
    }

    fn projection(&self, metres_per_unit: f64) -> Projection {
        Projection {
            method: match self.code(PROJECTION_METHOD) {
                Some(MERCATOR) => Method::Mercator,
                Some(EQUIRECTANGULAR) => Method::Equirectangular,
                _ => Method::Regional,
            },
            central_meridian: self.number(ORIGIN_LONGITUDE).or(self.number(CENTRE_LONGITUDE)),
            standard_parallel: self.number(STANDARD_PARALLEL).unwrap_or(0.0),
            origin_latitude: self.number(ORIGIN_LATITUDE).or(self.number(CENTRE_LATITUDE)).unwrap_or(0.0),
            scale_factor: self.number(SCALE_AT_ORIGIN),
            false_northing: self.number(FALSE_NORTHING).unwrap_or(0.0) * metres_per_unit,
        }
    }

    /// The names of the map's system and of the heights', which the citation joins with a plus.
    fn compound_names(&self) -> (&str, &str) {
        let citation = self.text(CITATION).unwrap_or_default();
        citation.split_once(" + ").unwrap_or((citation, ""))
    }

    fn vertical(&self, warnings: &mut Vec<Warning>) -> Vertical {
        let code = self.code(VERTICAL_SYSTEM);
        let named = || Vertical::from_name(self.text(VERTICAL_CITATION).unwrap_or(self.compound_names().1));
        let mut vertical = code.and_then(Vertical::from_code).unwrap_or_else(named);
        match self.code(VERTICAL_UNIT).map(length_coded) {
            Some(Some(metres)) => vertical.metres_per_unit = Some(metres),
            Some(None) => {
                vertical.metres_per_unit = None;
                warnings.push(Warning::UnknownHeightUnit);
            }
            None if vertical.metres_per_unit.is_none() => warnings.extend(code.map(Warning::UnknownVerticalSystem)),
            None => {}
        }
        vertical
    }
}
