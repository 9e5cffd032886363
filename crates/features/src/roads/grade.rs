//! Heights along one road that keep its slope. `rises` is the most that it may climb or fall from each station to the next.

use crate::network::smooth;

/// The greatest heights that keep the slope, and are nowhere over `heights`.
fn lowered(mut heights: Vec<f64>, rises: &[f64]) -> Vec<f64> {
    (0..rises.len()).for_each(|at| heights[at + 1] = heights[at + 1].min(heights[at] + rises[at]));
    (0..rises.len()).rev().for_each(|at| heights[at] = heights[at].min(heights[at + 1] + rises[at]));
    heights
}

/// The least that are nowhere under `heights`.
pub(super) fn raised(mut heights: Vec<f64>, rises: &[f64]) -> Vec<f64> {
    (0..rises.len()).for_each(|at| heights[at + 1] = heights[at + 1].max(heights[at] - rises[at]));
    (0..rises.len()).rev().for_each(|at| heights[at] = heights[at].max(heights[at + 1] - rises[at]));
    heights
}

/// The lowest and the highest that each station can be, with the slope kept from every one of `pins`.
pub(super) fn within_reach(pins: &[Option<f64>], rises: &[f64]) -> [Vec<f64>; 2] {
    let or = |unpinned: f64| pins.iter().map(|pin| pin.unwrap_or(unpinned)).collect();
    [raised(or(f64::NEG_INFINITY), rises), lowered(or(f64::INFINITY), rises)]
}

/// Those whose worst distance from `wanted` is least, which cuts as deep as it fills. They pass through
/// each of `pins` that the slope allows, and midway between any that it does not.
pub(super) fn fitted(wanted: &[f64], rises: &[f64], pins: &[Option<f64>]) -> Vec<f64> {
    let all_cut = lowered(wanted.to_vec(), rises);
    let all_fill = raised(wanted.to_vec(), rises);
    let [floors, ceilings] = within_reach(pins, rises);
    let height = |at: usize| match floors[at] <= ceilings[at] {
        true => all_cut[at].midpoint(all_fill[at]).clamp(floors[at], ceilings[at]),
        false => floors[at].midpoint(ceilings[at]),
    };
    (0..wanted.len()).map(height).collect()
}

/// Lifts `heights`, which keep the slope, over `floors`.
pub(super) fn lift(heights: &mut [f64], floors: Vec<f64>, rises: &[f64]) {
    heights.iter_mut().zip(raised(floors, rises)).for_each(|(height, floor)| *height = height.max(floor));
}

/// Brings each of `heights` that is not fixed within its `band`, whatever slope that takes, and rounds the kinks.
pub(super) fn confine(
    heights: &mut [f64],
    steps: &[f64],
    band: impl Fn(usize) -> [f64; 2],
    is_fixed: impl Fn(usize) -> bool,
) {
    const ROUNDS: u32 = 6;
    for round in 0..=ROUNDS {
        smooth(heights, steps, round.min(2), &is_fixed);
        for (at, height) in heights.iter_mut().enumerate().filter(|(at, _)| !is_fixed(*at)) {
            let [lowest, highest] = band(at);
            *height = height.clamp(lowest, highest);
        }
    }
}

/// Widens `rises` wherever `heights` are steeper, with a little to spare for junctions.
pub(super) fn allow(rises: &mut [f64], heights: &[f64]) {
    const SPARE: f64 = 1.2;
    for (rise, pair) in rises.iter_mut().zip(heights.windows(2)) {
        let needed = (pair[1] - pair[0]).abs();
        if needed > *rise * (1.0 + 1e-6) {
            *rise = needed * SPARE;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_ground_and_any_pins_give_a_road_that_keeps_its_slope(
            stations in prop::collection::vec((-50.0..50.0f64, 0.1..3.0f64, prop::option::weighted(0.1, -50.0..50.0f64)), 2..60),
        ) {
            let wanted: Vec<f64> = stations.iter().map(|station| station.0).collect();
            let steps: Vec<f64> = stations[1..].iter().map(|station| station.1).collect();
            let pins: Vec<Option<f64>> = stations.iter().map(|station| station.2).collect();
            let rises: Vec<f64> = steps.iter().map(|step| step * 0.2).collect();
            let mut heights = fitted(&wanted, &rises, &pins);
            smooth(&mut heights, &steps, 5, |at| pins[at].is_some());
            prop_assert!(heights.windows(2).zip(&rises).all(|(pair, rise)| (pair[1] - pair[0]).abs() <= rise + 1e-9));
        }
    }
}
