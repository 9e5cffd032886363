//! Roads, rivers and rows.

use glam::DVec2;
use upland_features::{Paving, River, Road, Row};

use super::{Outcome, Site, name};
use crate::element::{Element, Tags};
use crate::geometry::{along, clip_line, length, simplified, to_points, with_tight_corners};
use crate::rules::{paving, values};
use crate::{Error, Rule, Skip};

/// Points in one feature. A longer line becomes several.
const MAX_POINTS: usize = 4000;

/// Metres to a lane, and for both verges.
const LANE: f64 = 3.1;
const VERGES: f64 = 1.0;

/// Metres. A road narrower than this has one lane, and no line down its middle.
const NARROWEST_MARKED: f64 = 5.5;

/// Metres. A shorter culvert stays open, and the road over it becomes a bridge.
const LONGEST_CULVERT: f64 = 60.0;

pub(super) fn add(element: &Element, rule: &Rule, site: &Site, outcome: &mut Outcome) -> Result<(), Error> {
    let shape = &element.shape;
    let fenced = shape.regions.iter().filter(|_| rule.row.is_some() && shape.lines.is_empty());
    for line in shape.lines.iter().cloned().chain(fenced.flat_map(|region| region.rings())) {
        outcome.skip.get_or_insert(Skip::OffSurvey);
        for part in parts_on_ground(&line, site)? {
            if let Some(usual) = &rule.road {
                outcome.add(road(element, usual, &part, site));
            } else if let Some(usual) = &rule.river {
                if is_piped(element) {
                    outcome.skip = Some(Skip::ByRule("in a pipe or a tunnel".into()));
                } else {
                    outcome.add(river(element, usual, downhill(part, site)?, site));
                }
            } else if let Some(usual) = &rule.row {
                let mut row: Row = usual.clone();
                name(element, &mut row.name);
                row.points = to_points(&part);
                outcome.add(row);
            }
        }
    }
    Ok(())
}

/// The parts of a line that are on the map, and not over its holes.
pub(super) fn parts_on_ground(line: &[DVec2], site: &Site) -> Result<Vec<Vec<DVec2>>, Error> {
    let mut parts = Vec::new();
    for clipped in clip_line(line, site.area) {
        let mut part: Vec<DVec2> = Vec::new();
        for (at, pair) in clipped.windows(2).enumerate() {
            let points = along(pair, (2.0 * site.cell).max(20.0));
            for &point in &points[usize::from(at > 0).min(points.len())..] {
                if site.has_ground(point)? {
                    part.push(point);
                } else {
                    parts.push(std::mem::take(&mut part));
                }
            }
        }
        parts.push(part);
    }
    let divided = |part: Vec<DVec2>| {
        let part = simplified(&part, 0.02);
        let starts = (0..part.len().saturating_sub(1)).step_by(MAX_POINTS);
        starts.map(|first| part[first..part.len().min(first + MAX_POINTS + 1)].to_vec()).collect::<Vec<_>>()
    };
    Ok(parts.into_iter().flat_map(divided).collect())
}

pub(super) fn is_tunnel(tags: &Tags) -> bool {
    tags.affirms("tunnel") && !matches!(tags.get("tunnel"), Some("building_passage" | "avalanche_protector"))
}

pub(super) fn is_piped(element: &Element) -> bool {
    is_tunnel(&element.tags) && element.shape.lines.iter().map(|line| length(line)).sum::<f64>() > LONGEST_CULVERT
}

pub(super) fn road(element: &Element, usual: &Road, line: &[DVec2], site: &Site) -> Road {
    let tags = &element.tags;
    let mut road = usual.clone();
    name(element, &mut road.name);
    let by_lanes = tags.get("lanes").and_then(values::number).map(|lanes| lanes * LANE + VERGES);
    let stated = tags.get("width").and_then(values::metres).or(by_lanes);
    road.width = stated.map_or(road.width, |width| width.clamp(0.8, 60.0));
    road.surface = tags.get("surface").and_then(paving).unwrap_or(road.surface);
    road.markings &= road.surface == Paving::Asphalt && road.width >= NARROWEST_MARKED;
    road.tunnel |= is_tunnel(tags) && !road.bridge;
    road.bridge |= tags.affirms("bridge") && !road.tunnel;
    if !road.bridge && !road.tunnel {
        // A highway is cut through what a path climbs over. Where the survey is fine, it shows the true cutting.
        let most = (road.width * 0.6).clamp(0.6, 4.5).min(1.0 + site.cell * 0.1);
        road.max_cut.get_or_insert(most);
        road.max_fill.get_or_insert(most * 0.75);
    }
    road.points = to_points(&with_tight_corners(line, (road.width * 0.25).max(0.4)));
    road
}

fn river(element: &Element, usual: &River, line: Vec<DVec2>, site: &Site) -> River {
    let mut river = usual.clone();
    name(element, &mut river.name);
    if let Some(width) = element.tags.get("width").and_then(values::metres) {
        let width = width.clamp(0.5, 500.0);
        river.depth = (river.depth * (width / river.width).sqrt()).clamp(0.2, 50.0);
        river.width = width;
    }
    river.max_cut.get_or_insert((site.cell * 0.07).clamp(2.0, 6.0));
    river.points = to_points(&with_tight_corners(&line, (river.width * 0.25).max(1.0)));
    river
}

/// A stream is drawn from its source, unless it climbs by more than the survey could be wrong.
pub(super) fn downhill(mut line: Vec<DVec2>, site: &Site) -> Result<Vec<DVec2>, Error> {
    let ends = site.height(line[0])?.zip(site.height(line[line.len() - 1])?);
    if ends.is_some_and(|(source, mouth)| mouth - source > 1.0 + site.cell * 0.3) {
        line.reverse();
    }
    Ok(line)
}
