//! Where a visitor to a real place begins.

use std::collections::BTreeMap;

use upland_features::{Feature, Features, Paving, Support, Way};
use upland_heightfield::Area;

use crate::{Error, Start, World};

/// Metres along each side of the squares in which houses are counted.
const NEIGHBOURHOOD: f64 = 200.0;

/// Metres from the middle of a town within which a street is sought.
const STREET_REACH: f64 = 300.0;

fn yaw([east, south]: [f64; 2]) -> f64 {
    libm::atan2(-east, -south)
}

impl World {
    /// The `[x, z]` of the start that its settings give by longitude and latitude, if they do.
    pub(crate) fn start_by_lonlat(&self) -> Result<Option<[f64; 2]>, Error> {
        let Some(place) = self.settings().walker.start_lonlat else { return Ok(None) };
        let georeference = self.georeference()?;
        let point =
            georeference.to_point(place).filter(|&[x, z]| self.terrain().layout().area().grown(0.5).contains(x, z));
        Ok(Some(point.ok_or_else(|| upland_formats::Error::misses("the start", [place; 2], georeference.bounds(0.0)))?))
    }

    /// In a world with maps: the head of a trail, or a street among the most houses, or one in the greatest place.
    pub(crate) fn start_on_map(&self) -> Option<Start> {
        if self.map_reports().is_empty() {
            return None;
        }
        if let Some(&[[x, z], next, ..]) = self.trails().first().map(|trail| &trail.points[..]) {
            return Some(Start { x, z, yaw: yaw([next[0] - x, next[1] - z]) });
        }
        let features = self.features();
        let places = self.labels().into_iter().map(|label| label.position);
        most_built_up(&features).into_iter().chain(places).find_map(|middle| street_near(&features, middle))
    }
}

fn most_built_up(features: &Features) -> Option<[f64; 2]> {
    let mut squares = BTreeMap::<[i64; 2], Vec<[f64; 2]>>::new();
    for (_, feature) in features.iter().filter(|(_, feature)| matches!(feature, Feature::Building(_))) {
        let corner = feature.points()[0];
        squares.entry(corner.map(|part| (part / NEIGHBOURHOOD).floor() as i64)).or_default().push(corner);
    }
    let houses = squares.into_values().max_by_key(Vec::len)?;
    Some([0, 1].map(|axis| houses.iter().map(|house| house[axis]).sum::<f64>() / houses.len() as f64))
}

/// Facing along it, towards the middle.
fn street_near(features: &Features, middle: [f64; 2]) -> Option<Start> {
    let is_built_on = |point @ [x, z]: [f64; 2]| {
        features.buildings_in(Area::around(x, z, 0.0)).iter().any(|it| it.polygon.signed_distance(point, 2.0) < 2.0)
    };
    let distance = |[x, z]: [f64; 2]| libm::hypot(middle[0] - x, middle[1] - z);
    let mut streets = features.roads_in(Area::around(middle[0], middle[1], STREET_REACH));
    streets.retain(|road| matches!(road.way(), Way::Road { surface: Paving::Asphalt, .. }));
    let stations = streets.iter().flat_map(|road| road.stations());
    let open = stations.filter(|station| station.support == Support::Ground && !is_built_on(station.position));
    // A little short of the middle, so that there are houses ahead.
    let miss = |position| (distance(position) - NEIGHBOURHOOD / 4.0).abs() + distance(position) / 2.0;
    let station = open.min_by(|a, b| miss(a.position).total_cmp(&miss(b.position)))?;
    let [x, z] = station.position;
    let towards = (middle[0] - x) * station.direction[0] + (middle[1] - z) * station.direction[1];
    Some(Start { x, z, yaw: yaw(station.direction.map(|part| part * towards.signum())) })
}
