//! Where a map lies on the globe.

use serde::{Deserialize, Serialize};

use super::definition::Definition;
use super::metadata::Affine;
use super::projector::Projector;
use super::system::{Axes, CoordinateSystem};
use crate::Error;

/// Points along each side of a map at which its bounds on the globe are measured.
const POINTS_PER_SIDE: u32 = 32;

/// Where a map lies on the globe. Points are `[x, z]`, in metres from its north-west sample, so refining and
/// subsampling do not change it. Places are `[longitude, latitude]`, in degrees of WGS 84.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Georeference {
    projector: Projector,
    /// From points to the system's positions.
    affine: Affine,
    extent: [f64; 2],
}

impl Georeference {
    pub(crate) fn new(projector: Projector, affine: Affine, extent: [f64; 2]) -> Self {
        Self { projector, affine, extent }
    }

    /// For a map of `extent` metres whose middle is at `[longitude, latitude]`, and whose +X is east there.
    ///
    /// # Errors
    ///
    /// If that is not on the globe.
    pub fn centred(place: [f64; 2], extent: [f64; 2]) -> Result<Self, Error> {
        require_centre(place)?;
        let [longitude, latitude] = place;
        let system = format!("+proj=tmerc +lon_0={longitude} +lat_0={latitude} +datum=WGS84").parse()?;
        let affine = Affine { origin: [-extent[0] / 2.0, extent[1] / 2.0], across: [1.0, 0.0], down: [0.0, -1.0] };
        Ok(Self::new(Projector::new(&system)?, affine, extent))
    }

    /// The system of the survey that the map came from.
    pub fn projector(&self) -> &Projector {
        &self.projector
    }

    /// The map's size along `[x, z]`, in metres.
    pub fn extent(&self) -> [f64; 2] {
        self.extent
    }

    pub(crate) fn affine(&self) -> Affine {
        self.affine
    }

    /// The place of a point, on the map or near it.
    pub fn to_lonlat(&self, point: [f64; 2]) -> Option<[f64; 2]> {
        self.projector.to_lonlat(self.affine.position(point))
    }

    /// The point of a place, which may be off the map. Places on the far side of the globe may have none.
    pub fn to_point(&self, place: [f64; 2]) -> Option<[f64; 2]> {
        let [mut x, y] = self.projector.to_position(place)?;
        // A map may run across 180 degrees.
        if let Some(circumference) = self.projector.system().circumference() {
            let [middle, _] = self.affine.position(self.extent.map(|side| side / 2.0));
            x += ((middle - x) / circumference).round() * circumference;
        }
        Some(self.affine.inverse([x, y]))
    }

    /// The south-west and north-east corners of a box that holds the map and `margin` metres round it. Across
    /// 180 degrees, one longitude goes beyond that, so the west is always the lesser.
    pub fn bounds(&self, margin: f64) -> [[f64; 2]; 2] {
        let [middle, _] = self.to_lonlat(self.extent.map(|side| side / 2.0)).unwrap_or_default();
        let mut least = [f64::INFINITY; 2];
        let mut most = [f64::NEG_INFINITY; 2];
        let along = (0..=POINTS_PER_SIDE).map(|at| f64::from(at) / f64::from(POINTS_PER_SIDE));
        for shares in along.flat_map(|share| [[share, 0.0], [share, 1.0], [0.0, share], [1.0, share]]) {
            let point = [0, 1].map(|axis| shares[axis] * (self.extent[axis] + 2.0 * margin) - margin);
            let Some([longitude, latitude]) = self.to_lonlat(point) else { continue };
            let place = [longitude + ((middle - longitude) / 360.0).round() * 360.0, latitude];
            least = [0, 1].map(|axis| least[axis].min(place[axis]));
            most = [0, 1].map(|axis| most[axis].max(place[axis]));
        }
        let is_inside =
            |point: [f64; 2]| (0..2).all(|axis| (-margin..=self.extent[axis] + margin).contains(&point[axis]));
        for pole in [-90.0, 90.0].into_iter().filter(|&pole| self.to_point([middle, pole]).is_some_and(is_inside)) {
            least = [middle - 180.0, least[1].min(pole)];
            most = [middle + 180.0, most[1].max(pole)];
        }
        [least, most]
    }

    /// The yaw, in radians left of −Z, at which true north lies from a point.
    pub fn north(&self, point: [f64; 2]) -> f64 {
        /// Degrees: about 10 m.
        const STEP: f64 = 1e-4;
        let ahead = self.to_lonlat(point).and_then(|[longitude, latitude]| self.to_point([longitude, latitude + STEP]));
        ahead.map_or(0.0, |[x, z]| libm::atan2(point[0] - x, point[1] - z))
    }
}

fn require_centre([longitude, latitude]: [f64; 2]) -> Result<(), Error> {
    (longitude.abs() <= 180.0 && latitude.abs() <= 90.0).then_some(()).ok_or_else(|| Error::Setting {
        name: "centre",
        expected: "a longitude within 180 degrees of zero, and then a latitude within 90",
        value: format!("{longitude},{latitude}"),
    })
}

/// As packs hold it.
#[derive(Serialize, Deserialize)]
struct Stored {
    proj: String,
    epsg: Option<u16>,
    /// The metres or degrees in a unit of position.
    unit: f64,
    origin: [f64; 2],
    along_x: [f64; 2],
    along_z: [f64; 2],
    extent: [f64; 2],
}

impl From<Georeference> for Stored {
    fn from(Georeference { projector, affine, extent }: Georeference) -> Self {
        let system = projector.system();
        let (Axes::Geographic { degrees_per_unit: unit } | Axes::Projected { metres_per_unit: unit, .. }) = system.axes;
        let proj = system.proj.clone().unwrap_or_else(|| super::proj::WGS_84.into());
        Self {
            proj,
            epsg: system.epsg,
            unit,
            origin: affine.origin,
            along_x: affine.across,
            along_z: affine.down,
            extent,
        }
    }
}

impl TryFrom<Stored> for Georeference {
    type Error = Error;

    fn try_from(stored: Stored) -> Result<Self, Error> {
        let affine = Affine { origin: stored.origin, across: stored.along_x, down: stored.along_z };
        let system = Definition::from_proj(&stored.proj).and_then(|definition| definition.system);
        let mut system: CoordinateSystem = system
            .filter(|_| affine.is_invertible() && stored.unit.is_normal())
            .ok_or(Error::UnknownProjection(stored.proj))?;
        system.epsg = stored.epsg;
        let (Axes::Geographic { degrees_per_unit: unit } | Axes::Projected { metres_per_unit: unit, .. }) =
            &mut system.axes;
        *unit = stored.unit;
        Ok(Self { projector: Projector::new(&system)?, affine, extent: stored.extent })
    }
}
