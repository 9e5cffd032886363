//! Bending a survey to agree with what maps know: lakes are level, rivers fall, roads keep their slopes, and the
//! coast is at sea level.
//!
//! A 90 m survey misses a valley's floor by tens of metres. A feature that made up for that with its own banks would
//! be a canyon or a wall, whereas moving the survey's samples spreads the change over a cell each way. The idea is
//! that of drainage enforcement (Hutchinson, "A new procedure for gridding elevation and stream line data", Journal
//! of Hydrology, 1989). We solve it more simply, by projecting onto each condition in turn, as in Kaczmarz's method.

use glam::DVec2;
use rustc_hash::FxHashMap;
use upland_heightfield::{Area, Terrain};

use super::offsets::{Offsets, Probe};
use super::{Site, lines, outlines};
use crate::geometry::{Region, along, clip_line, distance_to_segment, length};
use crate::{Error, Map};

/// Metres. A survey with finer cells is trusted as it is, but for its coast.
const FINEST_BENT: f64 = 8.0;

/// No sample moves by more than this share of a cell's width, or by more than so many metres.
const MOST_SHARE: f64 = 0.4;
const MOST_METRES: f64 = 40.0;

const ROUNDS: u32 = 24;

/// Probes to a cell along a line.
const PROBES_PER_CELL: f64 = 3.0;

/// The share of each correction that is made. Roads give way to water.
const WATER_STEP: f64 = 0.6;
const ROAD_STEP: f64 = 0.3;

/// Where a river climbs, this share is mended by cutting. Surveys see trees and blur valleys, and so err upwards.
const CUT_SHARE: f64 = 0.8;

/// Degrees. Anything that may be steeper is a path, which says little of the ground.
const STEEPEST_ROAD: f64 = 16.0;

/// Rise per metre of the shore and the sea's bed, and the metres that each goes to.
const BEACH_SLOPE: f64 = 0.06;
const BEACH_HEIGHT: f64 = 1.5;
const SEA_DEPTH: f64 = 4.0;

/// The coast decides which ground is wet for this many metres, but for at least 3 cells and at most 40.
const COAST_REACH: f64 = 300.0;

enum Condition {
    /// The most that it may climb or fall from each probe to the next.
    Road {
        probes: Vec<Probe>,
        rise: f64,
    },
    River {
        probes: Vec<Probe>,
    },
    /// `limit` is in metres, since a pond is no reason to reshape a hill.
    Level {
        probes: Vec<Probe>,
        height: f64,
        limit: f64,
    },
}

pub(super) fn fitted(site: &Site, maps: &[Map], sea_level: Option<f64>) -> Result<Terrain, Error> {
    let mut offsets = Offsets::new(site.survey);
    let limit = (site.cell * MOST_SHARE).min(MOST_METRES);
    let is_coarse = site.cell >= FINEST_BENT;
    let step = site.cell / PROBES_PER_CELL;
    let mut conditions = Vec::new();
    let mut coasts = Vec::new();
    for map in maps.iter().filter(|map| map.settings.fit_survey) {
        for element in map.elements.iter().filter(|element| !element.shape.is_trail) {
            let rule = map.rules.get(element.choice.line);
            if rule.is_some_and(|rule| rule.coast) {
                coasts.extend(element.shape.lines.iter().cloned());
                let islands = element.shape.regions.iter().filter(|_| element.shape.lines.is_empty());
                coasts.extend(islands.flat_map(Region::rings));
            }
            if !is_coarse {
                continue;
            }
            for line in element.shape.lines.iter().flat_map(|line| clip_line(line, site.area)) {
                if rule.is_some_and(|rule| rule.river.is_some()) && !lines::is_piped(element) {
                    let probes = probes(&along(&lines::downhill(line, site)?, step), &mut offsets)?;
                    conditions.push(Condition::River { probes });
                } else if let Some(road) = rule.and_then(|rule| rule.road.as_ref())
                    && road.max_slope <= STEEPEST_ROAD
                {
                    let is_off_ground = lines::is_tunnel(&element.tags) || element.tags.affirms("bridge");
                    let points = if is_off_ground { vec![line[0], line[line.len() - 1]] } else { along(&line, step) };
                    let rise =
                        length(&line) / (points.len().max(2) - 1) as f64 * libm::tan(road.max_slope.to_radians());
                    conditions.push(Condition::Road { probes: probes(&points, &mut offsets)?, rise });
                }
            }
            let Some(lake) = map.rules.get(element.choice.outline).and_then(|rule| rule.lake.as_ref()) else {
                continue;
            };
            for region in element.shape.regions.iter().filter_map(|region| outlines::on_map(region, site)) {
                let Some(height) = lake.level.or(outlines::shore_level(&region, site)?) else { continue };
                let mut probes = probes(&outlines::shore(&region, site), &mut offsets)?;
                for sample in samples_inside(&region, site) {
                    probes.push(offsets.sample(sample)?);
                }
                conditions.push(Condition::Level { probes, height, limit: limit.min(region.area().sqrt() / 2.0) });
            }
        }
    }
    if let Some(level) = sea_level {
        part_land_from_sea(&coasts, level, site, &mut offsets)?;
        for line in coasts.iter().filter(|_| is_coarse).flat_map(|line| clip_line(line, site.area)) {
            conditions.push(Condition::Level {
                probes: probes(&along(&line, step), &mut offsets)?,
                height: level,
                limit,
            });
        }
    }
    // The last has the last word.
    conditions.sort_by_key(|condition| match condition {
        Condition::Road { .. } => 0,
        Condition::River { .. } => 1,
        Condition::Level { .. } => 2,
    });
    for _ in 0..ROUNDS {
        conditions.iter().for_each(|condition| condition.approach(&mut offsets, limit));
    }
    if let Some(level) = sea_level {
        part_land_from_sea(&coasts, level, site, &mut offsets)?;
    }
    Ok(offsets.into_terrain()?)
}

fn probes(points: &[DVec2], offsets: &mut Offsets) -> Result<Vec<Probe>, Error> {
    points.iter().map(|&point| Ok(offsets.probe(point)?)).collect()
}

impl Condition {
    fn approach(&self, offsets: &mut Offsets, limit: f64) {
        let (Self::Road { probes, .. } | Self::River { probes } | Self::Level { probes, .. }) = self;
        let heights: Vec<f64> = probes.iter().map(|&probe| offsets.height(probe)).collect();
        let between = |[ahead, back]: [f64; 2], cut_share: f64| -> Vec<f64> {
            let all_cut = lowered(heights.clone(), ahead, back);
            let all_fill = lowered(heights.iter().map(|height| -height).collect(), back, ahead);
            all_cut.iter().zip(all_fill).map(|(cut, fill)| cut * cut_share - fill * (1.0 - cut_share)).collect()
        };
        let (targets, step, limit) = match *self {
            Self::Road { rise, .. } => (between([rise; 2], 0.5), ROAD_STEP, limit),
            Self::River { .. } => (between([0.0, f64::INFINITY], CUT_SHARE), WATER_STEP, limit),
            Self::Level { height, limit, .. } => (vec![height; probes.len()], WATER_STEP, limit),
        };
        for ((&probe, target), before) in probes.iter().zip(targets).zip(heights) {
            if (target - before).abs() > 0.01 {
                offsets.approach(probe, target, step, limit);
            }
        }
    }
}

/// The greatest heights that are nowhere over `heights`, and rise by at most so much on each step ahead, and back.
fn lowered(mut heights: Vec<f64>, ahead: f64, back: f64) -> Vec<f64> {
    (1..heights.len()).for_each(|at| heights[at] = heights[at].min(heights[at - 1] + ahead));
    (1..heights.len()).rev().for_each(|at| heights[at - 1] = heights[at - 1].min(heights[at] + back));
    heights
}

/// The columns or rows between two distances along an axis.
fn samples_between(site: &Site, axis: usize, [from, to]: [f64; 2]) -> std::ops::Range<u32> {
    let layout = site.survey.layout();
    let [first, end] =
        [from, to].map(|metres| ((metres / layout.cell_size()[axis]).ceil() as u32).min(layout.cells()[axis] + 1));
    first..end
}

fn samples_inside(region: &Region, site: &Site) -> Vec<[u32; 2]> {
    let bounds = region.bounds();
    let mut samples = Vec::new();
    for row in samples_between(site, 1, [bounds.min[1], bounds.max[1]]) {
        for span in region.spans(f64::from(row) * site.survey.layout().cell_size()[1]) {
            samples.extend(samples_between(site, 0, span).map(|column| [column, row]));
        }
    }
    samples
}

/// Lowers samples to the right of the nearest coast under the sea, and raises those to its left over it. Extracts cut
/// coasts short, so no outline is sought, and farther off the survey decides.
fn part_land_from_sea(coasts: &[Vec<DVec2>], level: f64, site: &Site, offsets: &mut Offsets) -> Result<(), Error> {
    let reach = COAST_REACH.clamp(3.0 * site.cell, 40.0 * site.cell);
    let cell = DVec2::from(site.survey.layout().cell_size());
    // For each sample: its distance from the coast, and that from the nearest segment's line, which is positive on land.
    let mut nearest = FxHashMap::<[u32; 2], [f64; 2]>::default();
    let parts = coasts.iter().flat_map(|coast| clip_line(coast, site.area.grown(reach)));
    for part in parts.map(|part| crate::geometry::simplified(&part, site.cell / 8.0)) {
        for pair in part
            .windows(2)
            .flat_map(|pair| along(pair, reach).windows(2).map(|pair| [pair[0], pair[1]]).collect::<Vec<_>>())
        {
            let bounds = Area { min: pair[0].min(pair[1]).into(), max: pair[0].max(pair[1]).into() }.grown(reach);
            let [columns, rows] = [0, 1].map(|axis| samples_between(site, axis, [bounds.min[axis], bounds.max[axis]]));
            for sample in rows.flat_map(|row| columns.clone().map(move |column| [column, row])) {
                let point = DVec2::from(sample.map(f64::from)) * cell;
                let distance = distance_to_segment(point, pair[0], pair[1]);
                let inland = (point - pair[0]).perp_dot((pair[1] - pair[0]).normalize_or_zero());
                if distance < reach {
                    let best = nearest.entry(sample).or_insert([distance, inland]);
                    // Beside a corner both segments are as near, and the one that faces the sample knows its side.
                    if distance < best[0] - 1e-6 || distance < best[0] + 1e-6 && inland.abs() > best[1].abs() {
                        *best = [distance, inland];
                    }
                }
            }
        }
    }
    for (sample, [distance, inland]) in nearest {
        let probe = offsets.sample(sample)?;
        let height = offsets.height(probe) - level;
        let wanted = match inland > 0.0 {
            true => height.max((distance * BEACH_SLOPE).min(BEACH_HEIGHT)),
            false => height.min(-(distance * BEACH_SLOPE).min(SEA_DEPTH)),
        };
        offsets.approach(probe, level + wanted, 1.0, MOST_METRES);
    }
    Ok(())
}
