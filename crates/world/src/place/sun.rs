//! Dates, and where the sun stands.

use std::fmt;
use std::str::FromStr;

use libm::{asin, atan2, cos, sin};
use nalgebra::{UnitVector3, Vector3};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Error, World};

/// A day of the Gregorian calendar, written as `2026-06-21`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Date(toml::value::Date);

impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = text.trim().parse::<toml::value::Datetime>().ok().filter(|parsed| parsed.time.is_none());
        parsed.and_then(|parsed| parsed.date).map(Self).ok_or_else(|| Error::Setting {
            name: "date",
            expected: "a year, a month and a day, such as 2026-06-21",
            value: format!("{text:?}"),
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Date {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Date {
    /// With quotes or without.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text,
            toml::Value::Datetime(date) => date.to_string(),
            other => other.to_string(),
        };
        text.parse().map_err(serde::de::Error::custom)
    }
}

impl Date {
    /// From noon on 1 January 2000 to its start, in universal time (Fliegel and Van Flandern, 1968).
    fn days(self) -> f64 {
        let [year, month, day] = [i32::from(self.0.year), self.0.month.into(), self.0.day.into()];
        let early = (month - 14) / 12;
        let julian = 1461 * (year + 4800 + early) / 4 + 367 * (month - 2 - 12 * early) / 12
            - 3 * ((year + 4900 + early) / 100) / 4
            + day
            - 32_075;
        f64::from(julian - 2_451_545) - 0.5
    }
}

/// East, up and north, `days` after noon on 1 January 2000. It is the Astronomical Almanac's short formula, which is
/// good to 0.01 degrees from 1950 to 2050. The air's refraction is left out.
fn towards_sun(days: f64, [longitude, latitude]: [f64; 2]) -> [f64; 3] {
    let anomaly = (357.528 + 0.985_600_3 * days).to_radians();
    let ecliptic = (280.460 + 0.985_647_4 * days + 1.915 * sin(anomaly) + 0.020 * sin(2.0 * anomaly)).to_radians();
    let obliquity = (23.439 - 4e-7 * days).to_radians();
    let right_ascension = atan2(cos(obliquity) * sin(ecliptic), cos(ecliptic));
    let declination = asin(sin(obliquity) * sin(ecliptic));
    let hour_angle = (280.460_618_37 + 360.985_647_366_29 * days + longitude).to_radians() - right_ascension;
    let latitude = latitude.to_radians();
    [
        -cos(declination) * sin(hour_angle),
        sin(latitude) * sin(declination) + cos(latitude) * cos(declination) * cos(hour_angle),
        cos(latitude) * sin(declination) - sin(latitude) * cos(declination) * cos(hour_angle),
    ]
}

impl World {
    /// The way to the real sun from the middle of the map, at an `hour` of the date in its settings. `None` if they
    /// have no date. The clock is `utc_offset` hours ahead of universal time, or else keeps local mean time.
    pub fn sun(&self, hour: f32) -> Option<UnitVector3<f32>> {
        let view = &self.settings().view;
        let georeference = self.georeference().ok()?;
        let middle = georeference.extent().map(|side| side / 2.0);
        let place = georeference.to_lonlat(middle)?;
        let universal = f64::from(hour) - view.utc_offset.unwrap_or(place[0] / 15.0);
        let [east, up, north] = towards_sun(view.date?.days() + universal / 24.0, place);
        let (turn_sine, turn_cosine) = libm::sincos(georeference.north(middle));
        let way = Vector3::new(east * turn_cosine - north * turn_sine, up, -north * turn_cosine - east * turn_sine);
        Some(UnitVector3::new_normalize(way.cast()))
    }
}
