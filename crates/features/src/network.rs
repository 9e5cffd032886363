//! The courses of roads, or of rivers, and where they run into each other.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;
use upland_heightfield::Area;

use crate::geometry::{Curve, CurvePoint, Quadtree, bounds_of};
use crate::pieces::ById;
use crate::{Error, Fault, FeatureId};

/// The most metres between stations.
pub(crate) const STATION_SPACING: f64 = 3.0;

/// Segments in a run. Runs start afresh at each of a feature's points, so moving one leaves the far runs as they were.
const RUN_SEGMENTS: usize = 16;

/// Metres between the edges of two courses within which they count as meeting.
const MEETING_GAP: f64 = 2.0;

/// Stations near one run. Finding where courses meet costs the square of this.
const MOST_NEAR: usize = 8000;

/// The cosine of the sharpest turn at which one course carries on from the end of another.
const CARRIES_ON: f64 = 0.9;

/// A road or a river as seen on a map.
#[derive(Debug, PartialEq)]
pub(crate) struct Course {
    pub(crate) points: Vec<CurvePoint>,
    /// Metres from each point to the next.
    pub(crate) steps: Vec<f64>,
    pub(crate) half_width: f64,
    /// Whether it passes over or under whatever it meets between its ends.
    is_raised: bool,
    /// The first point of each run, and then the last of all.
    breaks: Vec<usize>,
}

impl Course {
    pub(crate) fn new(through: &[[f64; 2]], half_width: f64, is_raised: bool) -> Self {
        let mut points: Vec<CurvePoint> = Vec::new();
        let mut breaks = Vec::new();
        for span in Curve::through(through, true).spans {
            points.pop();
            let first = points.len();
            points.extend(span.sample(STATION_SPACING));
            breaks.extend((first..points.len() - 1).step_by(RUN_SEGMENTS));
        }
        breaks.push(points.len() - 1);
        let steps = points.windows(2).map(|pair| pair[0].position.distance(pair[1].position).max(1e-6)).collect();
        Self { points, steps, half_width, is_raised, breaks }
    }

    pub(crate) fn runs(&self) -> impl Iterator<Item = RangeInclusive<usize>> {
        self.breaks.windows(2).map(|pair| pair[0]..=pair[1])
    }

    /// Of the middle line of a run.
    pub(crate) fn bounds(&self, run: RangeInclusive<usize>) -> Area {
        bounds_of(self.points[run].iter().map(|point| point.position))
    }

    /// Two runs can meet only if these touch.
    fn meeting_bounds(&self, run: RangeInclusive<usize>) -> Area {
        self.bounds(run).grown(self.half_width + MEETING_GAP / 2.0)
    }

    pub(crate) fn last(&self) -> usize {
        self.points.len() - 1
    }

    fn is_end(&self, at: usize) -> bool {
        at == 0 || at == self.last()
    }

    /// Whether more than `metres` of it lie between two of its points.
    fn are_apart(&self, a: usize, b: usize, metres: f64) -> bool {
        let mut total = 0.0;
        self.steps[a.min(b)..a.max(b)].iter().any(|step| {
            total += step;
            total > metres
        })
    }
}

/// A station that lies on another course, or on a far part of its own, and so must be at its height.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tie {
    pub(crate) own: usize,
    pub(crate) other: FeatureId,
    /// The other's nearest station.
    pub(crate) theirs: usize,
    /// Whether the two are ends, and one simply carries on from the other.
    pub(crate) carries_on: bool,
}

#[derive(Clone)]
pub(crate) struct Network {
    courses: ById<Arc<Course>>,
    runs: Quadtree<(FeatureId, RangeInclusive<usize>)>,
    ties: ById<Arc<Meetings>>,
}

#[derive(Default)]
struct Meetings {
    /// In order along the course.
    ties: Vec<Tie>,
    /// Every course that comes near enough to have a tie to it or from it.
    neighbours: BTreeSet<FeatureId>,
}

impl Network {
    pub(crate) fn new(width: f64) -> Self {
        Self { courses: ById::default(), runs: Quadtree::new(width), ties: ById::default() }
    }

    pub(crate) fn course(&self, id: FeatureId) -> Option<&Arc<Course>> {
        self.courses.get(&id)
    }

    pub(crate) fn ties(&self, id: FeatureId) -> &[Tie] {
        self.ties.get(&id).map_or(&[], |meetings| &meetings.ties)
    }

    pub(crate) fn neighbours(&self, id: FeatureId) -> impl Iterator<Item = FeatureId> {
        self.ties.get(&id).into_iter().flat_map(|meetings| meetings.neighbours.iter().copied())
    }

    /// The courses whose edges come within `margin` metres of any of `areas`, and perhaps a few more.
    pub(crate) fn near(&self, areas: &[Area], margin: f64) -> BTreeSet<FeatureId> {
        let mut found = BTreeSet::new();
        areas.iter().for_each(|area| self.runs.visit(area.grown(margin), |(id, _)| _ = found.insert(*id)));
        found
    }

    /// Replaces or removes courses. Returns them, and all others whose ties may have changed, if they still exist.
    pub(crate) fn set(&mut self, changes: Vec<(FeatureId, Option<Course>)>) -> Result<BTreeSet<FeatureId>, Error> {
        let mut stale = BTreeSet::new();
        let mut placed = Vec::new();
        for (id, course) in changes {
            stale.extend(self.neighbours(id));
            if let Some(old) = self.courses.get(&id) {
                old.runs().for_each(|run| self.runs.remove(old.meeting_bounds(run), |(owner, _)| *owner == id));
            }
            self.courses.remove_mut(&id);
            self.ties.remove_mut(&id);
            if let Some(course) = course {
                course.runs().for_each(|run| self.runs.insert(course.meeting_bounds(run.clone()), (id, run)));
                self.courses.insert_mut(id, Arc::new(course));
                placed.push(id);
            }
        }
        self.find_meetings(&placed)?;
        stale.extend(placed.iter().flat_map(|&id| self.neighbours(id)));
        stale.retain(|id| self.courses.contains_key(id) && placed.binary_search(id).is_err());
        self.find_meetings(&Vec::from_iter(stale.iter().copied()))?;
        stale.extend(placed);
        Ok(stale)
    }

    fn find_meetings(&mut self, ids: &[FeatureId]) -> Result<(), Error> {
        ids.iter().try_for_each(|&id| self.require_room(id))?;
        let found: Vec<Meetings> = ids.par_iter().map(|&id| self.meetings(id)).collect();
        ids.iter().zip(found).for_each(|(&id, meetings)| self.ties.insert_mut(id, Arc::new(meetings)));
        Ok(())
    }

    fn require_room(&self, id: FeatureId) -> Result<(), Error> {
        let course = &self.courses[&id];
        let crowded = course.runs().find(|run| {
            let mut near = 0;
            self.runs.visit(course.meeting_bounds(run.clone()), |(_, other)| near += other.end() - other.start());
            near > MOST_NEAR
        });
        crowded.map_or(Ok(()), |run| Err(Fault::Crowded { at: course.points[*run.start()].position.into() }.of(id)))
    }

    fn meetings(&self, id: FeatureId) -> Meetings {
        let course = &self.courses[&id];
        let mut meetings = Meetings::default();
        // For a station and another course: the squared distance to that course's nearest station, and its number.
        let mut nearest = BTreeMap::<(usize, FeatureId), (f64, usize)>::new();
        for run in course.runs() {
            self.runs.visit(course.meeting_bounds(run.clone()), |(other_id, other_run)| {
                let other = &self.courses[other_id];
                let reach = course.half_width + other.half_width + MEETING_GAP;
                for (own, theirs) in run.clone().flat_map(|own| other_run.clone().map(move |theirs| (own, theirs))) {
                    let squared = course.points[own].position.distance_squared(other.points[theirs].position);
                    if squared > reach * reach
                        || *other_id == id && !course.are_apart(own, theirs, 2.5 * reach)
                        || course.is_raised && !course.is_end(own)
                        || other.is_raised && !other.is_end(theirs)
                    {
                        continue;
                    }
                    let best = nearest.entry((own, *other_id)).or_insert((squared, theirs));
                    if (squared, theirs) < *best {
                        *best = (squared, theirs);
                    }
                }
            });
        }
        for ((own, other_id), (_, theirs)) in nearest {
            meetings.neighbours.insert(other_id);
            let other = &self.courses[&other_id];
            let [here, there] = [course.points[own], other.points[theirs]];
            let is_in_line = other.is_end(theirs) && here.direction.dot(there.direction).abs() > CARRIES_ON;
            // Ways that are joined end to end share one station, and need no level place round it.
            let is_past_end =
                (here.position - there.position).dot(there.direction) * if theirs == 0 { -1.0 } else { 1.0 } > 0.0;
            let reach = course.half_width + other.half_width + MEETING_GAP;
            let is_by_own_end = [0, course.last()].into_iter().any(|end| !course.are_apart(own, end, 1.5 * reach));
            if !(is_in_line && is_past_end && is_by_own_end) || course.is_end(own) {
                meetings.ties.push(Tie { own, other: other_id, theirs, carries_on: is_in_line && course.is_end(own) });
            }
        }
        meetings
    }

    /// These courses, and all that can be reached from them.
    pub(crate) fn connected(&self, mut found: BTreeSet<FeatureId>) -> Vec<FeatureId> {
        let mut open: Vec<FeatureId> = found.iter().copied().collect();
        while let Some(id) = open.pop() {
            open.extend(self.neighbours(id).filter(|&other| found.insert(other)));
        }
        found.into_iter().collect()
    }

    /// Whether each end of a course stops, rather than carrying on as another.
    pub(crate) fn round_ends(&self, id: FeatureId) -> [bool; 2] {
        [0, self.courses[&id].last()].map(|end| !self.ties(id).iter().any(|tie| tie.own == end && tie.carries_on))
    }
}

/// Heights that may each pass another's by only so much.
pub(crate) struct Graph {
    /// For each node: another, and the most by which that one may be higher.
    edges: Vec<Vec<(usize, f64)>>,
}

struct Lowest(f64, usize);

impl Ord for Lowest {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.total_cmp(&self.0)
    }
}

impl PartialOrd for Lowest {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Lowest {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Lowest {}

impl Graph {
    pub(crate) fn new(nodes: usize) -> Self {
        Self { edges: vec![Vec::new(); nodes] }
    }

    /// Lets `high` be at most `rise` over `low`. `rise` is not negative.
    pub(crate) fn limit(&mut self, low: usize, high: usize, rise: f64) {
        self.edges[low].push((high, rise));
    }

    /// The greatest heights that keep every limit and are nowhere over `heights`, by Dijkstra's algorithm.
    pub(crate) fn lowered(&self, mut heights: Vec<f64>) -> Vec<f64> {
        let breaks_a_limit =
            |node: usize| self.edges[node].iter().any(|&(next, rise)| heights[node] + rise < heights[next]);
        let mut open: BinaryHeap<Lowest> =
            (0..heights.len()).filter(|&node| breaks_a_limit(node)).map(|node| Lowest(heights[node], node)).collect();
        while let Some(Lowest(height, node)) = open.pop() {
            for &(next, rise) in &self.edges[node] {
                if height + rise < heights[next] {
                    heights[next] = height + rise;
                    open.push(Lowest(heights[next], next));
                }
            }
        }
        heights
    }

    /// The least that are nowhere under `heights`. Every limit must hold both ways.
    pub(crate) fn raised(&self, heights: &[f64]) -> Vec<f64> {
        self.lowered(heights.iter().map(|height| -height).collect()).into_iter().map(|height| -height).collect()
    }
}

/// Moves each height that is not fixed towards the line between its neighbours, `passes` times. The ends stay.
/// No slope that results is outside the range of those before it.
pub(crate) fn smooth(heights: &mut [f64], steps: &[f64], passes: u32, is_fixed: impl Fn(usize) -> bool) {
    for _ in 0..passes {
        let mut before = heights[0];
        for at in 1..heights.len() - 1 {
            let line = before + (heights[at + 1] - before) * steps[at - 1] / (steps[at - 1] + steps[at]);
            before = heights[at];
            if !is_fixed(at) {
                heights[at] = before.midpoint(line);
            }
        }
    }
}
