//! A road as it would be with no other.

use glam::DVec2;
use upland_heightfield::{Area, Error, Layout};

use super::grade;
use crate::geometry::lerp;
use crate::ground::{Earthworks, GroundReader};
use crate::network::{Course, smooth};
use crate::{Features, Paving, Road, Support};

/// Metres of a deck's surface over the water: as it is wanted, and at the least.
const CLEARANCE: f64 = 1.5;
const LEAST_CLEARANCE: f64 = 1.0;

/// Metres over water that a road keeps when it runs beside it.
const DRY_MARGIN: f64 = 0.4;

/// Metres beyond a road's shoulder within which water counts as beside it.
pub(super) const WATER_MARGIN: f64 = 2.0;

/// Metres. A bridge goes on until the ground is no farther below it than this.
const TALLEST_ABUTMENT: f64 = 3.0;

/// Metres that a road stays level beyond its paving, so that every triangle under it is nearly so.
pub(super) fn shoulder(layout: Layout) -> f64 {
    (1.1 * layout.spacing(0)).clamp(0.6, 4.0)
}

pub(super) struct Alone {
    pub(super) surface: Paving,
    pub(super) markings: bool,
    /// The most that it may climb or fall from each station to the next.
    pub(super) rises: Vec<f64>,
    /// The deepest cut and the highest fill. Either may be infinite.
    earthworks: [f64; 2],
    is_tunnel: bool,
    pub(super) heights: Vec<f64>,
    /// At each station, the height under which water would reach it.
    pub(super) floors: Vec<f64>,
    /// Under its middle, shaped by water and pads.
    ground: Vec<f64>,
    /// Whether it is off the ground: over it, or in a tunnel.
    is_bridged: Vec<bool>,
}

/// What lies under one station.
struct Footing {
    ground: f64,
    /// The level of water under it, and of water beside it.
    water: Option<f64>,
    water_beside: Option<f64>,
    pad: Option<f64>,
}

impl Alone {
    pub(super) fn fit(features: &Features, course: &Course, road: &Road) -> Result<Self, Error> {
        let mut footings = footings(features, course)?;
        if road.tunnel {
            footings.iter_mut().for_each(|at| *at = Footing { water: None, water_beside: None, ..*at });
        }
        let last = course.last();
        let ground: Vec<f64> = footings.iter().map(|footing| footing.ground).collect();
        let is_clear = |at: usize| (road.bridge || road.tunnel) && at > 0 && at < last;
        let is_bridged: Vec<bool> = (0..=last).map(|at| footings[at].water.is_some() || is_clear(at)).collect();
        let floors = |clearance: f64| -> Vec<f64> {
            let over = |water: Option<f64>, metres: f64| water.map_or(f64::NEG_INFINITY, |level| level + metres);
            footings.iter().map(|at| over(at.water, clearance).max(over(at.water_beside, DRY_MARGIN))).collect()
        };

        let mut pins: Vec<Option<f64>> = (0..=last).map(|at| footings[at].pad.filter(|_| !is_bridged[at])).collect();
        // A road with bounded earthworks is one that the ground is not trusted to fit exactly.
        let mut finest = match road.max_cut.and(road.max_fill).is_some() {
            true => features.site.reader(),
            false => GroundReader::with_spacing(&features.site.ground, 0.0),
        };
        for end in [0, last].into_iter().filter(|&end| !is_bridged[end]) {
            let position = course.points[end].position;
            let works = Earthworks::under_roads(features, Area::around(position.x, position.y, 0.0));
            pins[end] = Some(works.height(position, finest.height(position)?));
        }

        let grade = libm::tan(road.max_slope.to_radians());
        let mut rises: Vec<f64> = course.steps.iter().map(|step| step * grade).collect();
        let earthworks = [road.max_cut, road.max_fill].map(|most| most.unwrap_or(f64::INFINITY));
        let mut wanted = ground.clone();
        span_gaps(&mut wanted, &is_bridged, &course.steps);
        wanted.iter_mut().zip(floors(CLEARANCE)).for_each(|(wanted, floor)| *wanted = wanted.max(floor));
        let mut heights = grade::fitted(&wanted, &rises, &pins);
        if earthworks.iter().any(|most| most.is_finite()) {
            let band = |at: usize| [wanted[at] - earthworks[0], wanted[at] + earthworks[1]];
            grade::confine(&mut heights, &course.steps, band, |_| false);
            grade::allow(&mut rises, &heights);
        }
        grade::lift(&mut heights, floors(CLEARANCE), &rises);
        smooth(&mut heights, &course.steps, smoothing_passes(course), |at| pins[at].is_some());
        let floors = floors(LEAST_CLEARANCE);
        grade::lift(&mut heights, floors.clone(), &rises);
        let Road { surface, markings, tunnel: is_tunnel, .. } = *road;
        Ok(Self { surface, markings, rises, earthworks, is_tunnel, heights, floors, ground, is_bridged })
    }

    pub(super) fn has_bounded_earthworks(&self) -> bool {
        self.earthworks.iter().any(|most| most.is_finite())
    }

    /// The lowest and the highest that a station may be. It takes in the height that the station has alone.
    pub(super) fn band(&self, at: usize) -> [f64; 2] {
        let [cut, fill] = self.earthworks;
        let alone = self.heights[at];
        let ground = if self.is_bridged[at] { alone } else { self.ground[at] };
        [(ground - cut).min(alone), (ground + fill).max(alone)]
    }

    /// What holds up each station, once the road has these heights.
    pub(super) fn supports(&self, course: &Course, heights: &[f64], layout: Layout) -> Vec<Support> {
        if self.is_tunnel {
            return vec![Support::Tunnel; heights.len()];
        }
        let mut is_span = self.is_bridged.clone();
        let is_high = |at: usize| heights[at] - self.ground[at] > TALLEST_ABUTMENT;
        (1..is_span.len()).for_each(|at| is_span[at] |= is_span[at - 1] && is_high(at));
        (1..is_span.len()).rev().for_each(|at| is_span[at - 1] |= is_span[at] && is_high(at - 1));

        // The ground starts to fall up to a cell short of where its filling ends, and the deck must cover that.
        let overlap = DVec2::from(layout.cell_size()).length().min(12.0) + 0.5;
        let mut supports: Vec<Support> =
            is_span.iter().map(|&is_span| if is_span { Support::Span } else { Support::Ground }).collect();
        for edge in (0..course.last()).filter(|&at| is_span[at] != is_span[at + 1]) {
            let (mut at, inland) = if is_span[edge] { (edge + 1, 1) } else { (edge, -1) };
            let mut covered = 0.0;
            while at < is_span.len() && !is_span[at] {
                supports[at] = Support::Abutment;
                let next = at.wrapping_add_signed(inland);
                if covered >= overlap || next >= is_span.len() {
                    break;
                }
                covered += course.steps[at.min(next)];
                at = next;
            }
        }
        supports
    }
}

/// A wide road rides over bumps that a path follows.
fn smoothing_passes(course: &Course) -> u32 {
    (8.0 * course.half_width).clamp(3.0, 32.0) as u32
}

fn footings(features: &Features, course: &Course) -> Result<Vec<Footing>, Error> {
    let mut reader = features.site.reader();
    let beside = course.half_width + shoulder(features.site.ground.layout()) + WATER_MARGIN;
    let mut footings = Vec::with_capacity(course.points.len());
    for run in course.runs() {
        let area = course.bounds(run.clone()).grown(beside);
        let works = Earthworks::under_roads(features, area);
        let pads = features.pads.touching(area);
        let lakes = features.lakes.touching(area);
        let rivers = features.rivers.stretches.touching(area);
        let may_be_wet = |point: DVec2| {
            let near = Area::around(point.x, point.y, beside);
            features.site.sea_level.is_some()
                || lakes.iter().any(|lake| lake.extent().touches(&near))
                || rivers.iter().any(|river| river.may_cover_within(point, beside))
        };
        footings.truncate(*run.start());
        for (at, point) in run.clone().zip(&course.points[run]) {
            let mut water_at = |ahead: f64, aside: f64| -> Result<Option<f64>, Error> {
                let place = point.position + point.direction * ahead + point.direction.perp() * aside;
                let Some(water) = features.water_over(place.into()) else { return Ok(None) };
                Ok((water.level > works.height(place, reader.height(place)?)).then_some(water.level))
            };
            let mut water = None;
            let mut water_beside = None;
            if may_be_wet(point.position) {
                // Halfway to each neighbour too, so that no brook slips between stations.
                let back = at.checked_sub(1).map_or(0.0, |before| course.steps[before]);
                let on = course.steps.get(at).copied().unwrap_or(0.0);
                for ahead in [-back / 2.0, -back / 4.0, 0.0, on / 4.0, on / 2.0] {
                    water = highest(water, water_at(ahead, 0.0)?);
                }
                for side in [-1.0, 1.0] {
                    water = highest(water, water_at(0.0, side * course.half_width)?);
                    water_beside = highest(water_beside, water_at(0.0, side * beside)?);
                }
            }
            let under = pads.iter().filter(|pad| pad.polygon.contains(point.position.into()));
            let pad = under.map(|pad| pad.height).reduce(f64::max);
            let ground = works.height(point.position, reader.height(point.position)?);
            footings.push(Footing { ground, water, water_beside, pad });
        }
    }
    Ok(footings)
}

fn highest(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(f64::max)
}

/// Carries `heights` straight across each run of stations that `is_gap`.
fn span_gaps(heights: &mut [f64], is_gap: &[bool], steps: &[f64]) {
    let firm: Vec<usize> = (0..heights.len()).filter(|&at| !is_gap[at]).collect();
    let (Some(&first), Some(&last)) = (firm.first(), firm.last()) else { return };
    let (start, end) = (heights[first], heights[last]);
    heights[..first].fill(start);
    heights[last..].fill(end);
    for pair in firm.windows(2) {
        let length: f64 = steps[pair[0]..pair[1]].iter().sum();
        let mut travelled = 0.0;
        for at in pair[0] + 1..pair[1] {
            travelled += steps[at - 1];
            heights[at] = lerp(heights[pair[0]], heights[pair[1]], travelled / length);
        }
    }
}
