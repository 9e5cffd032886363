//! Lines of straight segments.

use glam::DVec2;
use upland_heightfield::Area;

use super::distance_to_segment;

/// Points that are simplified together. It bounds the worst case, which is quadratic.
const RUN: usize = 1024;

pub(crate) fn length(line: &[DVec2]) -> f64 {
    line.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
}

/// Evenly spaced points from one end to the other, at most `step` apart.
pub(crate) fn along(line: &[DVec2], step: f64) -> Vec<DVec2> {
    let total = length(line);
    let step = total / (total / step).ceil();
    let mut points = Vec::new();
    let mut travelled = 0.0;
    for pair in line.windows(2) {
        let segment = pair[0].distance(pair[1]);
        while points.len() as f64 * step < (travelled + segment).min(total - step / 2.0) {
            points.push(pair[0].lerp(pair[1], (points.len() as f64 * step - travelled) / segment));
        }
        travelled += segment;
    }
    points.extend(line.last());
    points
}

/// The parts of a line that lie in an area, by Liang and Barsky's test of each segment.
pub(crate) fn clip_line(line: &[DVec2], area: Area) -> Vec<Vec<DVec2>> {
    let mut parts: Vec<Vec<DVec2>> = Vec::new();
    let mut is_open = false;
    for pair in line.windows(2).filter(|pair| pair[0] != pair[1]) {
        let way = pair[1] - pair[0];
        let mut enters = 0f64;
        let mut leaves = 1f64;
        for axis in 0..2 {
            let [a, b] = [area.min[axis], area.max[axis]].map(|edge| (edge - pair[0][axis]) / way[axis]);
            if way[axis] != 0.0 {
                enters = enters.max(a.min(b));
                leaves = leaves.min(a.max(b));
            } else if !(area.min[axis]..=area.max[axis]).contains(&pair[0][axis]) {
                leaves = -1.0;
            }
        }
        if enters >= leaves {
            is_open = false;
            continue;
        }
        let at = |share: f64| pair[0].lerp(pair[1], share).clamp(area.min.into(), area.max.into());
        match parts.last_mut().filter(|_| is_open) {
            Some(part) => part.push(at(leaves)),
            None => parts.push(vec![at(enters), at(leaves)]),
        }
        is_open = leaves == 1.0;
    }
    parts
}

/// With only the points that it needs to stay within `tolerance` metres (Douglas and Peucker, 1973).
pub(crate) fn simplified(line: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    let Some(last) = line.len().checked_sub(1) else { return Vec::new() };
    let mut is_kept = vec![false; line.len()];
    is_kept[last] = true;
    let mut open: Vec<[usize; 2]> = (0..last).step_by(RUN).map(|from| [from, (from + RUN).min(last)]).collect();
    while let Some([from, to]) = open.pop() {
        is_kept[from] = true;
        let distances = (from + 1..to).map(|at| (distance_to_segment(line[at], line[from], line[to]), at));
        if let Some((distance, at)) = distances.max_by(|a, b| a.0.total_cmp(&b.0))
            && distance > tolerance
        {
            open.extend([[from, at], [at, to]]);
        }
    }
    line.iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(point, _)| *point).collect()
}

/// With points added beside its corners, so that a smooth curve through them all strays by at most about
/// `tolerance` metres from its segments.
pub(crate) fn with_tight_corners(line: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    /// A cubic that leaves both ends of a chord at a slant strays by this share of its length times their sine.
    const BULGE: f64 = 0.25;
    let reach = |at: usize| {
        let [before, after] = [line[at] - line[at.saturating_sub(1)], line[(at + 1).min(line.len() - 1)] - line[at]];
        let half_turn_sine =
            before.try_normalize().zip(after.try_normalize()).map_or(0.0, |(a, b)| a.distance(b) / 2.0);
        tolerance / (BULGE * half_turn_sine)
    };
    let mut points = line[..line.len().min(1)].to_vec();
    for (at, pair) in line.windows(2).enumerate() {
        let chord = pair[0].distance(pair[1]);
        let [first, second] = [reach(at), reach(at + 1)].map(|reach| reach / chord);
        let shares = match [first, second].map(|share| share < 0.4) {
            [true, true] => vec![first, 1.0 - second],
            [true, false] => vec![first],
            [false, true] => vec![1.0 - second],
            [false, false] if first.min(second) < 1.0 => vec![0.5],
            [false, false] => Vec::new(),
        };
        points.extend(shares.into_iter().map(|share| pair[0].lerp(pair[1], share)).chain([pair[1]]));
    }
    points
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn lines() -> impl Strategy<Value = Vec<DVec2>> {
        prop::collection::vec((-50.0..150.0f64, -50.0..150.0f64).prop_map(DVec2::from), 2..40)
    }

    fn distance(point: DVec2, line: &[DVec2]) -> f64 {
        line.windows(2).map(|pair| distance_to_segment(point, pair[0], pair[1])).fold(f64::INFINITY, f64::min)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn clipping_keeps_just_what_is_inside(line in lines()) {
            let area = Area { min: [0.0; 2], max: [100.0; 2] };
            let parts = clip_line(&line, area);
            prop_assert!(parts.iter().flatten().all(|point| point.min_element() >= 0.0 && point.max_element() <= 100.0 && distance(*point, &line) < 1e-9));
            for point in along(&line, 7.0).into_iter().filter(|point| area.grown(-0.01).contains(point.x, point.y)) {
                prop_assert!(parts.iter().any(|part| distance(point, part) < 1e-9));
            }
        }

        #[test]
        fn simplifying_keeps_its_tolerance(line in lines(), tolerance in 0.1..80.0f64) {
            let simple = simplified(&line, tolerance);
            prop_assert!(line.iter().all(|&point| distance(point, &simple) <= tolerance));
        }
    }
}
