//! From a survey's coordinates to metres on the ground.

use crate::{Assumption, HeightUnit, MapUnit, Warning};

/// WGS 84: metres from the centre to the equator, and the square of the eccentricity.
const EQUATOR_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_141_317;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum System {
    Unknown,
    /// With this many metres to a unit.
    Projected(f64),
    Degrees,
    WebMercator,
}

/// Where a grid lies, with x east and y north.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placing {
    /// The first stored sample.
    pub(crate) origin: [f64; 2],
    /// To the next column and row. The second is negative when north comes first.
    pub(crate) step: [f64; 2],
    pub(crate) system: System,
}

impl Placing {
    /// Settles the system, and notes any guess.
    pub(crate) fn resolve(
        &mut self,
        unit: Option<MapUnit>,
        assumptions: &mut Vec<Assumption>,
        warnings: &mut Vec<Warning>,
    ) {
        let is_on_globe = self.origin[0].abs() <= 360.0 && self.origin[1].abs() <= 90.5;
        self.system = match (unit, self.system) {
            (Some(MapUnit::Metres), _) => System::Projected(1.0),
            (Some(MapUnit::Feet), _) => System::Projected(HeightUnit::Feet.metres()),
            (Some(MapUnit::UsFeet), _) => System::Projected(HeightUnit::UsFeet.metres()),
            (Some(MapUnit::Degrees), _) => System::Degrees,
            (None, System::Unknown) if is_on_globe && self.step[0].abs() < 0.02 => {
                warnings.push(Warning::Degrees);
                System::Degrees
            }
            (None, System::Unknown) => {
                assumptions.push(Assumption::MapInMetres);
                System::Projected(1.0)
            }
            (None, known) => known,
        };
    }

    /// Metres between samples along x and z, at the middle of a map with this many rows. Saved
    /// edits name it, so it must be the same on every platform.
    pub(crate) fn cell_size(&self, rows: u32) -> [f64; 2] {
        let middle = self.origin[1] + self.step[1] * f64::from(rows - 1) / 2.0;
        let metres = match self.system {
            System::Unknown => [1.0; 2],
            System::Projected(unit) => [unit; 2],
            System::WebMercator => [libm::cosh(middle / EQUATOR_RADIUS).recip(); 2],
            System::Degrees => {
                let (sine, cosine) = libm::sincos(middle.to_radians());
                let flattening = 1.0 - ECCENTRICITY_SQUARED * sine * sine;
                let across = EQUATOR_RADIUS / flattening.sqrt();
                [across * cosine, across * (1.0 - ECCENTRICITY_SQUARED) / flattening].map(f64::to_radians)
            }
        };
        [0, 1].map(|axis| self.step[axis].abs() * metres[axis])
    }
}

/// The map's system and the heights' unit in metres, from a `.prj` file or a citation: well-known
/// text, or ESRI's older list of keywords.
pub(crate) fn parse_projection(text: &str) -> (System, Option<f64>) {
    let text: String = text.to_uppercase().split_whitespace().collect();
    let (map, heights) =
        ["VERT_CS[", "VERTCS[", "VERTCRS["].iter().find_map(|name| text.split_once(name)).unwrap_or((&text, ""));
    // The last unit of a system is its own; earlier ones belong to the system that it is made from.
    let unit = |part: &str| {
        part.rsplit_once("UNIT[")?.1.split([',', ']']).nth(1)?.parse::<f64>().ok().filter(|&unit| unit > 0.0)
    };
    let has = |names: &[&str]| names.iter().any(|name| map.contains(name));
    let feet = HeightUnit::UsFeet.metres();
    let system = if has(&["PSEUDO-MERCATOR", "PSEUDO_MERCATOR", "WEB_MERCATOR", "MERCATOR_AUXILIARY_SPHERE"]) {
        System::WebMercator
    } else if has(&["PROJCS[", "PROJCRS["]) {
        System::Projected(unit(map).unwrap_or(1.0))
    } else if has(&["GEOGCS[", "GEOGCRS[", "GEODCRS[", "PROJECTIONGEOGRAPHIC"]) {
        System::Degrees
    } else if map.starts_with("PROJECTION") {
        System::Projected(if map.replace("ZUNITS", "").contains("UNITSFEET") { feet } else { 1.0 })
    } else {
        System::Unknown
    };
    (system, unit(heights).or(has(&["ZUNITSFEET"]).then_some(feet)))
}
