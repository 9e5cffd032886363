//! A journey as markers to follow, and as a path wherever no road carries it.

use glam::DVec2;
use rustc_hash::FxHashSet;
use upland_features::{Feature, Marker, Value};

use super::lines::{parts_on_ground, road};
use super::{Outcome, Site, TRAIL, TRAIL_STEP};
use crate::element::Element;
use crate::geometry::{along, length, rounded, simplified};
use crate::{Error, Map, Skip};

/// Metres by which a receiver wanders.
const JITTER: f64 = 3.0;

/// Metres along each side of a square. A journey is on a road if one passes through its square or the next.
const SQUARE: f64 = 12.0;

/// Metres. A shorter way off the road is the receiver's error.
const SHORTEST_PATH: f64 = 40.0;

fn parts(element: &Element, site: &Site) -> Result<Vec<Vec<DVec2>>, Error> {
    let mut parts = Vec::new();
    for line in &element.shape.lines {
        parts.extend(parts_on_ground(&simplified(line, JITTER), site)?);
    }
    Ok(parts)
}

pub(super) fn add_markers(element: &Element, site: &Site, outcome: &mut Outcome) -> Result<(), Error> {
    let name = element.tags.get("name").unwrap_or("Trail");
    outcome.skip = Some(Skip::OffSurvey);
    for (step, point) in (0..).zip(parts(element, site)?.concat()) {
        let mut marker = Marker::at(rounded(point).into(), "");
        marker.values.insert(TRAIL.into(), Value::Text(name.into()));
        marker.values.insert(TRAIL_STEP.into(), Value::Integer(step));
        outcome.add(marker);
    }
    Ok(())
}

fn square(point: DVec2) -> [i64; 2] {
    point.to_array().map(|metres| (metres / SQUARE).floor() as i64)
}

/// `outcomes` are those of each element of each map.
pub(super) fn add_paths(maps: &[Map], outcomes: &mut [Vec<Outcome>], site: &Site) -> Result<(), Error> {
    if !maps.iter().flat_map(|map| &map.elements).any(|element| element.shape.is_trail) {
        return Ok(());
    }
    let mut trodden = FxHashSet::default();
    for feature in outcomes.iter().flatten().flat_map(|outcome| &outcome.features) {
        if let Feature::Road(road) = feature {
            let line: Vec<DVec2> = road.points.iter().map(|&point| point.into()).collect();
            trodden.extend(along(&line, SQUARE / 2.0).into_iter().map(square));
        }
    }
    for (map, outcomes) in maps.iter().zip(outcomes) {
        for (element, outcome) in map.elements.iter().zip(outcomes).filter(|(element, _)| element.shape.is_trail) {
            let Some(usual) = map.rules.get(element.choice.line).and_then(|rule| rule.road.as_ref()) else { continue };
            for part in parts(element, site)? {
                for path in untrodden(&along(&part, SQUARE / 4.0), &mut trodden) {
                    outcome.add(road(element, usual, &simplified(&path, 0.5), site));
                }
            }
        }
    }
    Ok(())
}

/// The runs of closely spaced points that no road follows, and that the journey has not followed before.
fn untrodden(points: &[DVec2], trodden: &mut FxHashSet<[i64; 2]>) -> Vec<Vec<DVec2>> {
    /// Points behind the traveller that do not count as trodden yet, and that a path goes on for to meet its road.
    const LAG: usize = 24;
    const OVERLAP: usize = 6;
    let mut runs: Vec<[usize; 2]> = Vec::new();
    for (at, &point) in points.iter().enumerate() {
        let [x, z] = square(point);
        if !(-1..=1).any(|east| (-1..=1).any(|south| trodden.contains(&[x + east, z + south]))) {
            match runs.last_mut().filter(|run| at <= run[1] + 2 * OVERLAP) {
                Some(run) => run[1] = at,
                None => runs.push([at; 2]),
            }
        }
        trodden.extend(at.checked_sub(LAG).map(|behind| square(points[behind])));
    }
    runs.retain(|&[first, last]| length(&points[first..=last]) >= SHORTEST_PATH.min(length(points) / 2.0));
    runs.iter()
        .map(|[first, last]| points[first.saturating_sub(OVERLAP)..points.len().min(last + OVERLAP + 1)].to_vec())
        .collect()
}
