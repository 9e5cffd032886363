//! A survey's coordinate system, and how its units become metres on the ground.
//!
//! Projections are measured on a sphere: Mercator's stretches both ways by 1 / cos(latitude), and the
//! equirectangular only along x.

use std::f64::consts::TAU;
use std::fmt;

use super::units::{FOOT, US_FOOT};
use crate::MapUnit;

/// WGS 84: metres from the centre to the equator, and the square of the eccentricity.
const EARTH_RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_141_317;

/// A projection whose scale is off by less than this share is taken as stated, as national grids are.
const TOLERATED_STRETCH: f64 = 0.01;

/// The coordinate system that a survey states for its map positions. It displays as a short description.
#[derive(Clone, Debug, PartialEq)]
pub struct CoordinateSystem {
    pub(crate) axes: Axes,
    pub(crate) body: Body,
    pub(crate) epsg: Option<u16>,
    /// As a PROJ string, if it is stated in full. The unit of `axes` counts, and not the string's.
    pub(crate) proj: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Axes {
    /// Longitude and latitude.
    Geographic { degrees_per_unit: f64 },
    /// East and north.
    Projected { metres_per_unit: f64, projection: Projection },
}

/// What a map is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Body {
    /// Always measured as WGS 84, from which other datums' cells differ by about 0.01%.
    Earth,
    /// Measured as a sphere of this many metres, as planetary maps are.
    Other { radius: f64 },
}

impl Body {
    /// By the metres from its centre to its equator.
    pub(crate) fn with_radius(radius: Option<f64>) -> Self {
        match radius {
            Some(radius) if radius.is_normal() && radius > 0.0 && (radius / EARTH_RADIUS - 1.0).abs() > 0.01 => {
                Self::Other { radius }
            }
            _ => Self::Earth,
        }
    }

    fn radius(self) -> f64 {
        match self {
            Self::Earth => EARTH_RADIUS,
            Self::Other { radius } => radius,
        }
    }
}

/// As much of a projection as decides the size of a cell, and whether two tiles can be joined.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Projection {
    pub(crate) method: Method,
    /// Degrees.
    pub(crate) central_meridian: Option<f64>,
    /// The degrees of latitude at which a cylinder has its stated scale.
    pub(crate) standard_parallel: f64,
    /// Degrees.
    pub(crate) origin_latitude: f64,
    pub(crate) scale_factor: Option<f64>,
    /// Metres.
    pub(crate) false_northing: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Method {
    /// Any that is made for a region, and is nearly true to scale there.
    #[default]
    Regional,
    WebMercator,
    Mercator,
    Equirectangular,
}

impl Method {
    /// From the name of a method, or of a whole system, in any dialect.
    pub(crate) fn named(name: &str) -> Self {
        let name: String = name.to_lowercase().chars().filter(char::is_ascii_alphabetic).collect();
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if has(&["pseudomercator", "webmerc", "mercatorauxiliarysphere"]) {
            Self::WebMercator
        } else if name.starts_with("merc") {
            Self::Mercator
        } else if name == "eqc" || has(&["equirectangular", "equidistantcylindrical", "platecarr", "simplecylindrical"])
        {
            Self::Equirectangular
        } else {
            Self::Regional
        }
    }
}

impl Projection {
    /// Metres of ground to a metre of map along `[x, y]`, at a northing in metres.
    fn ground_scale(&self, northing: f64, radius: f64) -> [f64; 2] {
        let at_equator = self.scale_factor.unwrap_or(1.0) * libm::cos(self.standard_parallel.to_radians());
        let radians = (northing - self.false_northing) / radius;
        let scale = match self.method {
            Method::WebMercator => return [libm::cosh(northing / radius).recip(); 2],
            // Writers disagree on what a cylinder's origin means, unless it is on the equator.
            _ if self.origin_latitude != 0.0 => [1.0; 2],
            Method::Mercator => [(at_equator * libm::cosh(radians / at_equator)).recip(); 2],
            Method::Equirectangular => [libm::cos(radians) / at_equator, 1.0],
            Method::Regional => [1.0; 2],
        };
        if (scale[0] - 1.0).abs() > TOLERATED_STRETCH { scale } else { [1.0; 2] }
    }
}

impl CoordinateSystem {
    pub(crate) fn geographic(degrees_per_unit: f64) -> Self {
        Self { axes: Axes::Geographic { degrees_per_unit }, body: Body::Earth, epsg: None, proj: None }
    }

    pub(crate) fn projected(metres_per_unit: f64, projection: Projection) -> Self {
        Self { axes: Axes::Projected { metres_per_unit, projection }, body: Body::Earth, epsg: None, proj: None }
    }

    /// On this body, in a unit that the user gives, and with no projection to correct for.
    pub(crate) fn in_unit(unit: MapUnit, body: Body) -> Self {
        let system = match unit {
            MapUnit::Metres => Self::projected(1.0, Projection::default()),
            MapUnit::Feet => Self::projected(FOOT, Projection::default()),
            MapUnit::UsFeet => Self::projected(US_FOOT, Projection::default()),
            MapUnit::Degrees => Self::geographic(1.0),
        };
        Self { body, ..system }
    }

    /// Its code in the EPSG dataset, if the survey gives one.
    pub fn epsg(&self) -> Option<u32> {
        self.epsg.map(u32::from)
    }

    /// Metres on the ground for steps along `[x, y]`, at `y`. Saved edits name the result, so it
    /// must be the same on every platform, and in every version.
    pub(crate) fn ground_lengths(&self, step: [f64; 2], y: f64) -> [f64; 2] {
        match self.axes {
            Axes::Projected { metres_per_unit, projection } => {
                let scale = projection.ground_scale(y * metres_per_unit, self.body.radius());
                [0, 1].map(|axis| step[axis].abs() * metres_per_unit * scale[axis])
            }
            Axes::Geographic { degrees_per_unit } => {
                let (sine, cosine) = libm::sincos((y * degrees_per_unit).to_radians());
                let eccentricity_squared = if self.body == Body::Earth { ECCENTRICITY_SQUARED } else { 0.0 };
                let flattening = 1.0 - eccentricity_squared * sine * sine;
                let across = self.body.radius() / flattening.sqrt();
                let radii = [across * cosine, across * (1.0 - eccentricity_squared) / flattening];
                [0, 1].map(|axis| (step[axis] * degrees_per_unit).abs() * radii[axis].to_radians())
            }
        }
    }

    /// The units of x after which the map comes round to the same place, if it does.
    pub(crate) fn circumference(&self) -> Option<f64> {
        match self.axes {
            Axes::Geographic { degrees_per_unit } => Some(360.0 / degrees_per_unit),
            Axes::Projected { metres_per_unit, projection } => {
                (projection.method == Method::WebMercator).then(|| TAU * self.body.radius() / metres_per_unit)
            }
        }
    }

    /// Whether a position means the same place in both, but for the few metres between datums.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-7 * a.abs().max(b.abs());
        let have_like_axes = match (self.axes, other.axes) {
            (Axes::Geographic { degrees_per_unit: a }, Axes::Geographic { degrees_per_unit: b }) => is_near(a, b),
            (
                Axes::Projected { metres_per_unit: unit, projection: own },
                Axes::Projected { metres_per_unit: other_unit, projection: other },
            ) => {
                let meridians = own.central_meridian.zip(other.central_meridian);
                is_near(unit, other_unit) && own.method == other.method && meridians.is_none_or(|(a, b)| is_near(a, b))
            }
            _ => false,
        };
        have_like_axes && is_near(self.body.radius(), other.body.radius())
    }
}

impl fmt::Display for CoordinateSystem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(code) = self.epsg {
            write!(f, "EPSG:{code}, ")?;
        }
        match self.axes {
            Axes::Geographic { .. } => write!(f, "longitude and latitude")?,
            Axes::Projected { metres_per_unit: 1.0, .. } => write!(f, "projected, in metres")?,
            Axes::Projected { metres_per_unit, .. } => write!(f, "projected, in units of {metres_per_unit:.7} m")?,
        }
        match self.body {
            Body::Earth => Ok(()),
            Body::Other { radius } => write!(f, ", on a body of radius {:.1} km", radius / 1000.0),
        }
    }
}
