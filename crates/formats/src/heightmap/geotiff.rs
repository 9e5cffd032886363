//! The tags that give an exported GeoTIFF its place.

use crate::Georeference;
use crate::geo::geokeys::*;
use crate::geo::metadata::Affine;
use crate::geo::proj::{Parameters, term};
use crate::geo::system::Axes;
use crate::geo::units::length_code;

/// EPSG's codes for the metre, and for WGS 84 in degrees.
const METRE: u16 = 9001;
const WGS_84: u16 = 4326;

pub(super) struct GeoTags {
    /// From columns and rows to positions.
    pub(super) samples: Affine,
    pub(super) directory: Vec<u16>,
    pub(super) numbers: Vec<f64>,
}

impl GeoTags {
    /// With no place, the map is in metres from its first sample.
    pub(super) fn new(place: Option<&Georeference>, cell: [f64; 2]) -> Self {
        let mut keys = KeyList::default();
        keys.code(RASTER_TYPE, PIXEL_IS_POINT);
        keys.code(VERTICAL_UNIT, METRE);
        let samples = match place {
            Some(place) => {
                keys.system(place);
                place.affine().scaled(cell)
            }
            None => {
                keys.code(MODEL_TYPE, MODEL_PROJECTED);
                keys.code(LINEAR_UNIT, METRE);
                Affine { origin: [0.0; 2], across: [cell[0], 0.0], down: [0.0, -cell[1]] }
            }
        };
        keys.entries.sort_unstable();
        let header = [1, 1, 0, keys.entries.len() as u16];
        Self { samples, directory: [&header, keys.entries.as_flattened()].concat(), numbers: keys.numbers }
    }
}

#[derive(Default)]
struct KeyList {
    entries: Vec<[u16; 4]>,
    numbers: Vec<f64>,
}

impl KeyList {
    fn code(&mut self, key: u16, code: u16) {
        self.entries.push([key, IN_DIRECTORY, 1, code]);
    }

    fn numbers(&mut self, key: u16, numbers: &[f64]) {
        if !numbers.is_empty() {
            self.entries.push([key, IN_NUMBERS, numbers.len() as u16, self.numbers.len() as u16]);
            self.numbers.extend(numbers);
        }
    }

    fn system(&mut self, place: &Georeference) {
        let system = place.projector().system();
        match system.axes {
            Axes::Geographic { degrees_per_unit } => {
                self.code(MODEL_TYPE, MODEL_GEOGRAPHIC);
                if degrees_per_unit != 1.0 {
                    self.code(ANGULAR_UNIT, USER_DEFINED);
                    self.numbers(ANGULAR_UNIT_SIZE, &[degrees_per_unit.to_radians()]);
                }
                match system.epsg {
                    Some(code) => self.code(GEOGRAPHIC_SYSTEM, code),
                    None => self.datum(place),
                }
            }
            Axes::Projected { metres_per_unit, .. } => {
                self.code(MODEL_TYPE, MODEL_PROJECTED);
                self.code(PROJECTED_SYSTEM, system.epsg.unwrap_or(USER_DEFINED));
                let unit = length_code(metres_per_unit);
                self.code(LINEAR_UNIT, unit.unwrap_or(USER_DEFINED));
                self.numbers(LINEAR_UNIT_SIZE, unit.is_none().then_some(metres_per_unit).as_slice());
                if system.epsg.is_none() {
                    self.datum(place);
                    self.projection(system.proj.as_deref().unwrap_or_default(), metres_per_unit);
                }
            }
        }
    }

    fn datum(&mut self, place: &Georeference) {
        let proj = place.projector().system().proj.as_deref().unwrap_or(crate::geo::proj::WGS_84);
        // PROJ's names for datums, and the EPSG code of a system on each.
        let named = [("WGS84", WGS_84), ("NAD83", 4269), ("NAD27", 4267), ("OSGB36", 4277), ("potsdam", 4314)];
        let named = named.iter().chain(&[("hermannskogel", 4312), ("ire65", 4299), ("nzgd49", 4272), ("GGRS87", 4121)]);
        if let Some((_, code)) = named.into_iter().find(|(name, _)| term(proj, "datum") == Some(name)) {
            return self.code(GEOGRAPHIC_SYSTEM, *code);
        }
        let [equator, pole] = place.projector().ellipsoid();
        [GEOGRAPHIC_SYSTEM, DATUM, ELLIPSOID].into_iter().for_each(|key| self.code(key, USER_DEFINED));
        self.numbers(SEMI_MAJOR_AXIS, &[equator]);
        self.numbers(SEMI_MINOR_AXIS, &[pole]);
        let listed = |key| -> Vec<f64> {
            term(proj, key).into_iter().flat_map(|list| list.split(',')).filter_map(|part| part.parse().ok()).collect()
        };
        self.numbers(TO_WGS_84, &listed("towgs84"));
        self.numbers(PRIME_MERIDIAN, &listed("pm"));
    }

    fn projection(&mut self, proj: &str, metres_per_unit: f64) {
        let Some((method, parameters)) = Parameters::of(proj) else { return };
        let [easting, northing] = parameters.false_origin.map(|metres| metres.map(|metres| metres / metres_per_unit));
        self.code(PROJECTION, USER_DEFINED);
        self.code(PROJECTION_METHOD, method);
        let numbers = [
            (STANDARD_PARALLEL, parameters.parallels[0]),
            (SECOND_PARALLEL, parameters.parallels[1]),
            (ORIGIN_LONGITUDE, parameters.longitude),
            (ORIGIN_LATITUDE, parameters.latitude),
            (FALSE_EASTING, easting),
            (FALSE_NORTHING, northing),
            (SCALE_AT_ORIGIN, parameters.scale),
            (AZIMUTH, parameters.azimuth),
            (GRID_ANGLE, parameters.grid_angle),
        ];
        numbers.into_iter().for_each(|(key, number)| self.numbers(key, number.as_slice()));
    }
}
