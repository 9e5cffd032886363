//! Lakes, areas and buildings.

use glam::DVec2;
use upland_features::{Building, Lake, Roof, Zone};

use super::{Outcome, Site, name};
use crate::element::Element;
use crate::geometry::{Region, along, length, to_points};
use crate::rules::values;
use crate::{Error, Rule, Skip};

/// Metres past the map's edge at which outlines are cut, so that no shore or fading shows there.
const OVERHANG: f64 = 30.0;

/// Points of a shore at which its height is read, at most.
const MAX_SHORE_POINTS: f64 = 2000.0;

/// The share of its shore that is lower than a lake. Surveys see trees and blur hillsides, and so err upwards.
const LOW_SHORE: f64 = 0.3;

pub(super) fn add(element: &Element, rule: &Rule, site: &Site, outcome: &mut Outcome) -> Result<(), Error> {
    for whole in &element.shape.regions {
        let Some(region) = on_map(whole, site) else {
            outcome.skip = Some(if whole.area() < 1.0 { Skip::Unusable } else { Skip::OffSurvey });
            continue;
        };
        if let Some(usual) = &rule.lake {
            let mut lake: Lake = usual.clone();
            name(element, &mut lake.name);
            let Some(level) = lake.level.or(shore_level(&region, site)?) else {
                outcome.skip = Some(Skip::OffSurvey);
                continue;
            };
            lake.level = Some((level * 100.0).round() / 100.0);
            lake.depth = lake.depth.min((region.area().sqrt() / 8.0).max(0.5));
            lake.outline = to_points(&region.outline);
            lake.islands = region.holes.iter().map(|hole| to_points(hole)).collect();
            if !outcome.add(lake.clone()) && !lake.islands.is_empty() {
                lake.islands.clear();
                outcome.add(lake);
            }
        } else if let Some(usual) = &rule.area {
            let mut area: Zone = usual.clone();
            name(element, &mut area.name);
            area.edge = area.edge.min(region.area().sqrt() / 4.0);
            area.outline = region.with_slits().into_iter().map(Into::into).collect();
            if !outcome.add(area.clone()) && !region.holes.is_empty() {
                area.outline = to_points(&region.outline);
                outcome.add(area);
            }
        } else if let Some(usual) = &rule.building {
            if site.has_ground(whole.middle())? {
                outcome.add(building(element, usual, whole));
            } else {
                outcome.skip = Some(Skip::OffSurvey);
            }
        }
    }
    Ok(())
}

pub(super) fn on_map(region: &Region, site: &Site) -> Option<Region> {
    region.clipped(site.area)?;
    region.clipped(site.area.grown(OVERHANG))
}

/// Points round a lake and its islands, where those are on the map.
pub(super) fn shore(region: &Region, site: &Site) -> Vec<DVec2> {
    let total: f64 = region.rings().map(|ring| length(&ring)).sum();
    let step = (site.cell / 3.0).min(total / 12.0).max(total / MAX_SHORE_POINTS);
    region.rings().flat_map(|ring| along(&ring, step)).filter(|point| site.area.contains(point.x, point.y)).collect()
}

/// `None` if it is all over holes.
pub(super) fn shore_level(region: &Region, site: &Site) -> Result<Option<f64>, Error> {
    let mut heights = Vec::new();
    for point in shore(region, site) {
        heights.extend(site.height(point)?);
    }
    heights.sort_by(f64::total_cmp);
    match heights.get((heights.len() as f64 * LOW_SHORE) as usize) {
        Some(&height) => Ok(Some(height)),
        None => site.height(region.middle()),
    }
}

fn building(element: &Element, usual: &Building, footprint: &Region) -> Building {
    /// Square metres: under which a building is a shed, over which it is a block, and over which its roof is flat.
    const SHED: f64 = 30.0;
    const BLOCK: f64 = 220.0;
    const HALL: f64 = 900.0;

    let tag = |keys: &[&str]| keys.iter().find_map(|key| element.tags.get(key));
    let area = footprint.area();
    let mut building = usual.clone();
    name(element, &mut building.name);
    building.outline = to_points(&footprint.outline);
    building.roof = match tag(&["roof:shape"]) {
        Some("flat") => Roof::Flat,
        Some("hipped" | "half-hipped" | "pyramidal" | "mansard" | "dome") => Roof::Hipped,
        Some(_) => Roof::Gabled,
        None if area > HALL => Roof::Flat,
        None => building.roof,
    };
    building.color = tag(&["building:colour", "building:color"]).and_then(values::color).or(building.color);
    building.roof_color = tag(&["roof:colour", "roof:color"]).and_then(values::color).or(building.roof_color);

    let storeys = tag(&["building:levels", "levels", "storeys"]).and_then(values::number);
    let storeys = storeys.map(|count| count.round().clamp(1.0, 200.0) as u32);
    // A map's height includes the roof.
    let eaves = tag(&["height", "building:height"]).and_then(values::metres).map(|height| {
        let usual = if building.roof == Roof::Flat { 0.0 } else { (height / 4.0).min(3.0) };
        (height - tag(&["roof:height"]).and_then(values::metres).unwrap_or(usual)).clamp(2.0, 1000.0)
    });
    if storeys.is_some() || eaves.is_some() {
        building.storeys = storeys;
        building.height = eaves;
    } else if building.height.is_none() {
        building.storeys.get_or_insert(1 + u32::from(area > SHED) + u32::from(area > BLOCK));
    }
    building
}
