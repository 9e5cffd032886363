//! Between a system's positions and WGS 84.

use std::sync::Arc;

use proj4rs::Proj;
use proj4rs::adaptors::transform_xy;

use super::proj::{WGS_84, term, terms};
use super::system::{Axes, Body, CoordinateSystem};
use crate::Error;

/// NAD27's mean shift over the United States, which is good to about 10 m. Its exact one needs grid files.
const NAD_27: &str = "+ellps=clrk66 +towgs84=-8,160,176";

/// Metres from the centre to the equator of WGS 84 and GRS 80. Datums on those agree to a metre or two.
const MODERN_RADIUS: f64 = 6_378_137.0;

/// Converts the positions of one [`CoordinateSystem`] to and from `[longitude, latitude]`, in degrees of WGS 84.
/// Clones are cheap.
#[derive(Clone)]
pub struct Projector {
    system: CoordinateSystem,
    /// The system without its unit, and WGS 84.
    projections: Arc<[Proj; 2]>,
    /// The metres or radians in that unit.
    unit: f64,
}

impl Projector {
    /// Prepares a system.
    ///
    /// # Errors
    ///
    /// If the system is not stated in full, or uses a projection that is not known.
    pub fn new(system: &CoordinateSystem) -> Result<Self, Error> {
        let unknown = |cause: &dyn std::fmt::Display| Error::UnknownProjection(format!("{system}: {cause}"));
        let (unit, text) = match (system.axes, system.proj.as_deref()) {
            (Axes::Geographic { degrees_per_unit }, text) => (degrees_per_unit.to_radians(), text.unwrap_or(WGS_84)),
            (Axes::Projected { metres_per_unit, .. }, Some(text)) => (metres_per_unit, text),
            (Axes::Projected { .. }, None) => return Err(unknown(&"its projection is not stated, or is a rare one")),
        };
        let mut text =
            terms(text, &["units", "to_meter", "vunits", "vto_meter"], false).replace("+datum=NAD27", NAD_27);
        if term(&text, "nadgrids") != Some("@null") {
            text = terms(&text, &["nadgrids"], false);
        }
        let parse = |text: &str| Proj::from_proj_string(text).map_err(|error| unknown(&error));
        Ok(Self { system: system.clone(), projections: Arc::new([parse(&text)?, parse(WGS_84)?]), unit })
    }

    /// The system whose positions it converts.
    pub fn system(&self) -> &CoordinateSystem {
        &self.system
    }

    /// `None` where the projection has no answer.
    pub fn to_lonlat(&self, [x, y]: [f64; 2]) -> Option<[f64; 2]> {
        let [own, wgs_84] = &*self.projections;
        let (longitude, latitude) = transform_xy(own, wgs_84, x * self.unit, y * self.unit).ok()?;
        let longitude = longitude.to_degrees();
        let wrapped = if longitude.abs() > 180.0 { (longitude + 180.0).rem_euclid(360.0) - 180.0 } else { longitude };
        Some([wrapped, latitude.to_degrees()]).filter(|&place| is_on_globe(place))
    }

    /// The other way. `None` off the globe, or where the projection has no answer.
    pub fn to_position(&self, place: [f64; 2]) -> Option<[f64; 2]> {
        let [own, wgs_84] = &*self.projections;
        let [longitude, latitude] = is_on_globe(place).then_some(place)?.map(f64::to_radians);
        let (x, y) = transform_xy(wgs_84, own, longitude, latitude).ok()?;
        Some([x / self.unit, y / self.unit]).filter(|position| position.iter().all(|part| part.is_finite()))
    }

    /// Whether it is on an old datum with no stated shift from WGS 84, which may be some hundred metres.
    pub fn lacks_datum_shift(&self) -> bool {
        let text = self.system.proj.as_deref().unwrap_or(WGS_84);
        let is_stated = ["towgs84", "datum", "nadgrids"].iter().any(|key| term(text, key).is_some());
        !is_stated && self.system.body == Body::Earth && (self.ellipsoid()[0] - MODERN_RADIUS).abs() > 3.0
    }

    /// Metres from the centre to the equator, and to a pole.
    pub(crate) fn ellipsoid(&self) -> [f64; 2] {
        self.projections[0].ellipse_parameters().into()
    }
}

fn is_on_globe([longitude, latitude]: [f64; 2]) -> bool {
    longitude.abs() <= 360.0 && latitude.abs() <= 90.0
}

impl PartialEq for Projector {
    fn eq(&self, other: &Self) -> bool {
        self.system == other.system
    }
}

impl std::fmt::Debug for Projector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Projector").field(&self.system).finish()
    }
}
