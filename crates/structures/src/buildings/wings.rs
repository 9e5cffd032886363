//! Dividing a footprint into parts that each suit one ridge.

use glam::DVec2;

use crate::plane::{area, edges};

/// A ring with more corners than this stays whole, which bounds the work.
const MOST_CORNERS: usize = 32;

/// A ring that fills this share of its rectangle stays whole.
const COMPACT: f64 = 0.88;

/// Square metres.
const SMALLEST_WING: f64 = 6.0;

/// The least rectangle round a ring, of those that lie along one of its longest edges.
pub(super) struct Rectangle {
    pub(super) middle: DVec2,
    /// Its longer way, of unit length.
    pub(super) along: DVec2,
    pub(super) half_length: f64,
    pub(super) half_width: f64,
}

impl Rectangle {
    pub(super) fn round(ring: &[DVec2]) -> Self {
        const TRIED: usize = 6;
        let mut sides: Vec<DVec2> = edges(ring).map(|[from, to]| to - from).collect();
        sides.sort_by(|a, b| b.length_squared().total_cmp(&a.length_squared()));
        let fitted = sides.iter().take(TRIED).map(|side| Self::along(ring, side.normalize_or(DVec2::X)));
        fitted.min_by(|a, b| a.area().total_cmp(&b.area())).expect("a ring has edges")
    }

    fn along(ring: &[DVec2], along: DVec2) -> Self {
        let turned =
            ring.iter().map(|&corner| DVec2::new((corner - ring[0]).dot(along), along.perp_dot(corner - ring[0])));
        let [min, max] = turned.fold([DVec2::ZERO; 2], |[min, max], corner| [min.min(corner), max.max(corner)]);
        let half = (max - min) / 2.0;
        Self {
            middle: ring[0] + along.rotate(min + half),
            along: if half.x >= half.y { along } else { along.perp() },
            half_length: half.max_element(),
            half_width: half.min_element(),
        }
    }

    fn area(&self) -> f64 {
        4.0 * self.half_length * self.half_width
    }
}

/// Cuts across it from its inner corners, the shortest cut first, until each part is nearly a rectangle.
pub(super) fn split(ring: Vec<DVec2>) -> Vec<Vec<DVec2>> {
    if ring.len() > MOST_CORNERS || area(&ring) >= COMPACT * Rectangle::round(&ring).area() {
        return vec![ring];
    }
    let mut best: Option<(f64, [Vec<DVec2>; 2])> = None;
    for at in 0..ring.len() {
        let turned: Vec<DVec2> = ring[at..].iter().chain(&ring[..at]).copied().collect();
        let arriving = (turned[0] - turned[ring.len() - 1]).normalize_or_zero();
        let leaving = (turned[1] - turned[0]).normalize_or_zero();
        if arriving.perp_dot(leaving) < -0.5 {
            let cuts = [arriving, -leaving].into_iter().filter_map(|direction| cut(&turned, direction));
            best = best.into_iter().chain(cuts).min_by(|a, b| a.0.total_cmp(&b.0));
        }
    }
    match best {
        Some((_, halves)) => halves.into_iter().flat_map(split).collect(),
        None => vec![ring],
    }
}

/// The length of the cut from a ring's first corner, and the two rings that it leaves.
fn cut(ring: &[DVec2], direction: DVec2) -> Option<(f64, [Vec<DVec2>; 2])> {
    let crossings = (1..ring.len() - 1).filter_map(|at| {
        let [from, to] = [ring[at], ring[at + 1]].map(|corner| corner - ring[0]);
        let share = direction.perp_dot(from) / direction.perp_dot(from - to);
        let length = from.lerp(to, share).dot(direction);
        ((-1e-9..=1.0 + 1e-9).contains(&share) && length > 0.0).then_some((length, at))
    });
    let (length, at) = crossings.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let end = ring[0] + direction * length;
    let mut halves = [[&ring[..=at], &[end]].concat(), [&[ring[0], end], &ring[at + 1..]].concat()];
    halves.iter_mut().for_each(|half| half.dedup_by(|next, kept| next.distance(*kept) < 0.01));
    halves.iter().all(|half| area(half) >= SMALLEST_WING).then_some((length, halves))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn wings_cover_the_footprint_once(radii in prop::collection::vec(3.0..30.0f64, 3..24)) {
            let turn = std::f64::consts::TAU / radii.len() as f64;
            let star: Vec<DVec2> = (0..).zip(&radii).map(|(at, radius)| DVec2::from_angle(f64::from(at) * turn) * *radius).collect();
            let total: f64 = split(star.clone()).iter().map(|wing| area(wing).abs()).sum();
            prop_assert!((total - area(&star)).abs() < 0.5);
        }
    }

    #[test]
    fn an_l_has_two_rectangles() {
        let ring = [[0.0, 0.0], [14.0, 0.0], [14.0, 8.0], [6.0, 8.0], [6.0, 16.0], [0.0, 16.0]].map(DVec2::from);
        let mut areas: Vec<f64> = split(ring.into()).iter().map(|wing| Rectangle::round(wing).area()).collect();
        areas.sort_by(f64::total_cmp);
        assert_eq!(areas, [48.0, 112.0]);
    }
}
