//! Measuring a walk or a run: which way and how fast it goes, and when each foot is down.
//!
//! While a foot is down it moves back under the body at just the speed that the body should go.

use std::ops::Range;

use nalgebra::{Point3, Vector3};
use upland_model::{Clip, SkeletonPose};

use super::feet::{self, Foot};

/// Poses that a cycle is measured at.
const SAMPLES: usize = 96;

/// A foot is down within this share of the model's height of its lowest.
const DOWN: f32 = 0.015;

/// So is one within this share, if it keeps pace with the ground. Few clips keep a planted foot quite level.
const NEARLY_DOWN: f32 = 0.04;

/// Heights a second. A clip whose feet show less than the least is taken to go at the usual speed.
const LEAST_SPEED: f32 = 0.1;
const USUAL_SPEED: f32 = 0.8;

/// When a foot is down, in shares of a cycle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stance {
    pub(super) middle: f32,
    pub(super) length: f32,
    /// Where it lands, in the model's space.
    pub(super) landing: Point3<f32>,
}

/// Lengths are in the model's units. Every gait's phase is 0 in the middle of the first foot's stance.
#[derive(Debug)]
pub(super) struct Gait {
    clip: Clip,
    /// How many the clip holds: a whole number.
    cycles: f32,
    /// The share of the clip at which the phase is 0.
    start: f32,
    pub(super) speed: f32,
    /// For each foot.
    pub(super) stances: Vec<Stance>,
}

/// A foot at one moment.
#[derive(Clone, Copy)]
struct Sample {
    /// Its lowest point.
    point: Point3<f32>,
    /// That point's, over the ground.
    velocity: Vector3<f32>,
    /// Over its own lowest, as a share of the model's height.
    clearance: f32,
}

/// A clip, with the path of each foot through it.
pub(super) struct Paths {
    clip: Clip,
    feet: Vec<Vec<Sample>>,
}

impl Paths {
    pub(super) fn of(clip: Clip, feet: &[Foot], height: f32, pose: &mut SkeletonPose) -> Self {
        let step = clip.duration() / SAMPLES as f32;
        pose.reset();
        let soles_at = |sample: usize| {
            clip.sample(sample as f32 * step, pose);
            feet.iter().map(|foot| foot.sole_in(pose)).collect()
        };
        let soles: Vec<Vec<[Point3<f32>; 4]>> = (0..=SAMPLES).map(soles_at).collect();
        let path = |foot: usize| {
            let floor = soles.iter().flat_map(|all| all[foot]).map(|point| point.y).fold(f32::MAX, f32::min);
            let sample = |pair: &[Vec<[Point3<f32>; 4]>]| {
                let lowest = feet::lowest(&pair[0][foot]);
                let point = pair[0][foot][lowest];
                let moved = pair[1][foot][lowest] - point;
                let velocity = Vector3::new(moved.x, 0.0, moved.z) / step;
                Sample { point, velocity, clearance: (point.y - floor) / height }
            };
            soles.windows(2).map(sample).collect()
        };
        Self { feet: (0..feet.len()).map(path).collect(), clip }
    }

    fn low(&self) -> impl Iterator<Item = &Sample> {
        self.feet.iter().flatten().filter(|sample| sample.clearance < DOWN)
    }

    /// The axis along which it goes, if its feet are clear about that.
    pub(super) fn forward(&self) -> Option<Vector3<f32>> {
        let ways = self.low().filter_map(|sample| sample.velocity.try_normalize(0.0));
        let mean = -ways.sum::<Vector3<f32>>() / self.low().count() as f32;
        let axis = mean.iamax();
        (mean[axis].abs() > 0.5).then(|| Vector3::ith(axis, mean[axis].signum()))
    }

    /// The lowest that any foot goes.
    pub(super) fn floor(&self) -> Option<f32> {
        self.low().map(|sample| sample.point.y).reduce(f32::min)
    }

    /// `rank` is 0 for the clip that should be slowest.
    pub(super) fn into_gait(self, forward: Vector3<f32>, height: f32, rank: usize) -> Gait {
        let pace = |sample: &Sample| -sample.velocity.dot(&forward);
        let mut paces: Vec<f32> = self.low().map(pace).filter(|&pace| pace > 0.0).collect();
        paces.sort_by(f32::total_cmp);
        let measured = paces.get(paces.len() / 2).copied().filter(|&speed| speed > LEAST_SPEED * height);
        let speed = measured.unwrap_or(USUAL_SPEED * height * (1 + rank) as f32);
        let is_down = |sample: &Sample| {
            sample.clearance < DOWN && pace(sample) > 0.25 * speed
                || sample.clearance < NEARLY_DOWN && pace(sample) > 0.6 * speed
        };
        let runs: Vec<Vec<Range<usize>>> = self.feet.iter().map(|path| runs(path, is_down)).collect();
        let cycles = runs.iter().map(Vec::len).min().unwrap_or(1).max(1) as f32;
        let middle_of = |run: &Range<usize>| (run.start + run.end) as f32 / (2 * SAMPLES) as f32;
        let start = runs.first().and_then(|first| first.first()).map_or(0.0, middle_of);
        let stance = |(runs, path): (&Vec<Range<usize>>, &Vec<Sample>)| {
            let run = runs.first().cloned().unwrap_or_default();
            Stance {
                middle: ((middle_of(&run) - start) * cycles).rem_euclid(1.0),
                length: run.len() as f32 / SAMPLES as f32 * cycles,
                landing: path[run.start].point,
            }
        };
        let stances = runs.iter().zip(&self.feet).map(stance).collect();
        Gait { clip: self.clip, cycles, start, speed, stances }
    }
}

/// The runs of samples in which a foot is down, longest first, leaving out mere scuffs. One may go round the end.
fn runs(path: &[Sample], is_down: impl Fn(&Sample) -> bool) -> Vec<Range<usize>> {
    let is_down = |at: usize| is_down(&path[at % SAMPLES]);
    // A stray sample or two do not end a run.
    let is_down = |at: usize| (at..=at + 2).any(is_down) && (at + SAMPLES - 2..=at + SAMPLES).any(is_down);
    let starts = (0..SAMPLES).filter(|&at| is_down(at) && !is_down(at + SAMPLES - 1));
    let mut runs: Vec<_> = starts.map(|start| start..start + (start..).take_while(|&at| is_down(at)).count()).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let longest = runs.first().map_or(0, |run| run.len());
    runs.retain(|run| 4 * run.len() >= 3 * longest);
    runs
}

impl Gait {
    /// How far it goes in a cycle.
    pub(super) fn stride(&self) -> f32 {
        self.speed * self.clip.duration() / self.cycles
    }

    /// `phase` counts cycles.
    pub(super) fn sample(&self, phase: f64, pose: &mut SkeletonPose) {
        let share = (phase / f64::from(self.cycles) + f64::from(self.start)).rem_euclid(1.0) as f32;
        self.clip.sample(share * self.clip.duration(), pose);
    }
}
