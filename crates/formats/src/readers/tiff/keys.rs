//! GeoTIFF's keys, which give the systems of a map and of its heights.

use crate::Warning;
use crate::geo::definition::Definition;
use crate::geo::geokeys::*;
use crate::geo::metadata::Metadata;
use crate::geo::proj::{Datum, Parameters};
use crate::geo::system::{Axes, Body, CoordinateSystem, Method, Projection};
use crate::geo::units::{angle_coded, angle_sized, length_coded, length_in_name};
use crate::geo::vertical::Vertical;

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
                let proj = match projection.method {
                    Method::WebMercator => Definition::from_code(3857).and_then(|whole| whole.system?.proj),
                    _ => self.proj(unit.unwrap_or(1.0)),
                };
                CoordinateSystem { epsg: code, proj, ..CoordinateSystem::projected(unit.unwrap_or(1.0), projection) }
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
        let degrees_per_unit = unit.unwrap_or(if is_in_grads { 0.9 } else { 1.0 });
        CoordinateSystem {
            epsg,
            proj: Some(self.datum().geographic()),
            ..CoordinateSystem::geographic(degrees_per_unit)
        }
    }

    fn datum(&self) -> Datum {
        // An old datum's code is 2000 more than that of its system in degrees.
        let of_datum = self.code(DATUM).filter(|code| (6200..7000).contains(code)).map(|code| code - 2000);
        let spelt_out = || {
            let radius = self.number(SEMI_MAJOR_AXIS)?;
            let by_pole =
                self.number(SEMI_MINOR_AXIS).filter(|&pole| pole < radius).map(|pole| radius / (radius - pole));
            let unit = self.code(ELLIPSOID_UNIT).and_then(length_coded).unwrap_or(1.0);
            let (count, first) = self.find(TO_WGS_84, IN_NUMBERS).unwrap_or_default();
            let shift = self.numbers.get(first.into()..usize::from(first) + usize::from(count)).unwrap_or_default();
            let inverse_flattening = self.number(INVERSE_FLATTENING).or(by_pole).unwrap_or(0.0);
            Some(Datum::new(radius * unit, inverse_flattening, shift, self.number(PRIME_MERIDIAN).unwrap_or(0.0)))
        };
        let coded = self.code(GEOGRAPHIC_SYSTEM).or(of_datum).and_then(Datum::coded);
        coded.or_else(spelt_out).unwrap_or_else(Datum::wgs_84)
    }

    /// A projection that has no code of its own.
    fn proj(&self, metres_per_unit: f64) -> Option<String> {
        if let Some(code @ (16001..=16060 | 16101..=16160)) = self.code(PROJECTION) {
            return Some(self.datum().utm(code % 100, code > 16100));
        }
        // Each method has its own keys for the same things.
        let any = |keys: &[u16]| keys.iter().find_map(|&key| self.number(key));
        let false_origin = [
            any(&[FALSE_ORIGIN_EASTING, CENTRE_EASTING, FALSE_EASTING]),
            any(&[FALSE_ORIGIN_NORTHING, CENTRE_NORTHING, FALSE_NORTHING]),
        ];
        let parameters = Parameters {
            longitude: any(&[POLE_LONGITUDE, FALSE_ORIGIN_LONGITUDE, ORIGIN_LONGITUDE, CENTRE_LONGITUDE]),
            latitude: any(&[FALSE_ORIGIN_LATITUDE, ORIGIN_LATITUDE, CENTRE_LATITUDE]),
            parallels: [self.number(STANDARD_PARALLEL), self.number(SECOND_PARALLEL)],
            scale: any(&[SCALE_AT_ORIGIN, SCALE_AT_CENTRE]),
            false_origin: false_origin.map(|units| units.map(|units| units * metres_per_unit)),
            azimuth: self.number(AZIMUTH),
            grid_angle: self.number(GRID_ANGLE),
        };
        parameters.with_coded_method(self.code(PROJECTION_METHOD)?, &self.datum())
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
