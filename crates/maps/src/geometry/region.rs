//! Outlines with holes.

use glam::DVec2;
use upland_heightfield::Area;

use super::simplified;

/// Points that a feature's outline may have, with some to spare.
const MAX_POINTS: usize = 16_000;

/// No ring repeats its first point.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) outline: Vec<DVec2>,
    pub(crate) holes: Vec<Vec<DVec2>>,
}

fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn area(ring: &[DVec2]) -> f64 {
    edges(ring).map(|(from, to)| (from - ring[0]).perp_dot(to - ring[0])).sum::<f64>().abs() / 2.0
}

/// The x at which an edge crosses a z, if it does.
fn crossing((from, to): (DVec2, DVec2), z: f64) -> Option<f64> {
    ((from.y > z) != (to.y > z)).then(|| from.x + (z - from.y) / (to.y - from.y) * (to.x - from.x))
}

fn contains(ring: &[DVec2], point: DVec2) -> bool {
    edges(ring).filter_map(|edge| crossing(edge, point.y)).filter(|&x| x > point.x).count() % 2 == 1
}

fn opened(mut ring: Vec<DVec2>) -> Vec<DVec2> {
    ring.dedup();
    if ring.first() == ring.last() {
        ring.pop();
    }
    ring
}

/// Sutherland and Hodgman's algorithm. A ring that leaves and comes back is joined along the border.
fn clip_ring(ring: &[DVec2], area: Area) -> Vec<DVec2> {
    let mut ring = ring.to_vec();
    for (axis, border, inwards) in
        [(0, area.min[0], 1.0), (0, area.max[0], -1.0), (1, area.min[1], 1.0), (1, area.max[1], -1.0)]
    {
        let is_inside = |point: DVec2| (point[axis] - border) * inwards >= 0.0;
        let mut kept = Vec::with_capacity(ring.len());
        for (from, to) in edges(&ring) {
            kept.extend(is_inside(from).then_some(from));
            if is_inside(from) != is_inside(to) {
                let mut cut = from.lerp(to, (border - from[axis]) / (to[axis] - from[axis]));
                cut[axis] = border;
                kept.push(cut);
            }
        }
        ring = kept;
    }
    opened(ring)
}

impl Region {
    /// Rings may repeat their first point.
    pub(crate) fn new(outline: Vec<DVec2>, holes: Vec<Vec<DVec2>>) -> Self {
        Self { outline: opened(outline), holes: holes.into_iter().map(opened).filter(|hole| hole.len() > 2).collect() }
    }

    /// Gives each inner ring to the smallest outer one that it lies in.
    pub(crate) fn nested(outers: Vec<Vec<DVec2>>, inners: Vec<Vec<DVec2>>) -> Vec<Self> {
        let mut regions: Vec<Self> = outers.into_iter().map(|outer| Self::new(outer, Vec::new())).collect();
        regions.sort_by_cached_key(|region| region.area().to_bits());
        let bounds: Vec<Area> = regions.iter().map(Self::bounds).collect();
        for inner in inners.into_iter().map(opened).filter(|inner| inner.len() > 2) {
            let size = area(&inner);
            let point = inner[0].midpoint(inner[1]);
            let holds = |(region, bounds): &(&mut Self, &Area)| {
                bounds.contains(point.x, point.y) && region.area() > size && contains(&region.outline, point)
            };
            if let Some((region, _)) = regions.iter_mut().zip(&bounds).find(holds) {
                region.holes.push(inner);
            }
        }
        regions
    }

    /// Square metres within its outline.
    pub(crate) fn area(&self) -> f64 {
        area(&self.outline)
    }

    pub(crate) fn bounds(&self) -> Area {
        let min = self.outline.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let max = self.outline.iter().copied().fold(DVec2::NEG_INFINITY, DVec2::max);
        Area { min: min.into(), max: max.into() }
    }

    pub(crate) fn middle(&self) -> DVec2 {
        let bounds = self.bounds();
        DVec2::from(bounds.min).midpoint(bounds.max.into())
    }

    /// Its outline and then its holes, each as a line that ends where it starts.
    pub(crate) fn rings(&self) -> impl Iterator<Item = Vec<DVec2>> {
        [&self.outline].into_iter().chain(&self.holes).map(|ring| ring.iter().chain(ring.first()).copied().collect())
    }

    /// The ranges of x that lie inside it at a z.
    pub(crate) fn spans(&self, z: f64) -> Vec<[f64; 2]> {
        let rings = [&self.outline].into_iter().chain(&self.holes);
        let mut crossings: Vec<f64> = rings.flat_map(|ring| edges(ring)).filter_map(|edge| crossing(edge, z)).collect();
        crossings.sort_by(f64::total_cmp);
        crossings.as_chunks().0.to_vec()
    }

    /// The part of it in `within`, with few enough points for a feature. `None` if that is under a square metre.
    pub(crate) fn clipped(&self, within: Area) -> Option<Self> {
        let outline = clip_ring(&self.outline, within);
        // Holes stop short of the outline, so that the two do not touch.
        let holes = self.holes.iter().map(|hole| clip_ring(hole, within.grown(-1.0))).collect();
        let mut region = Self::new(outline, holes);
        let mut tolerance = 0.25;
        while region.outline.len() + region.holes.iter().map(|hole| hole.len() + 3).sum::<usize>() > MAX_POINTS {
            let mut rings: Vec<_> = region.rings().map(|ring| simplified(&ring, tolerance)).collect();
            region = Self::new(rings.remove(0), rings);
            tolerance *= 2.0;
        }
        (region.area() >= 1.0).then_some(region)
    }

    /// One ring that goes round its holes too, reaching each by a slit with no width. Holes are joined from east
    /// to west, each to the nearest edge due east of it (Eberly, "Triangulation by Ear Clipping").
    pub(crate) fn with_slits(&self) -> Vec<DVec2> {
        let east_end = |hole: &[DVec2]| (0..hole.len()).max_by(|&a, &b| hole[a].x.total_cmp(&hole[b].x)).unwrap_or(0);
        let mut holes: Vec<(&[DVec2], usize)> = self.holes.iter().map(|hole| (&hole[..], east_end(hole))).collect();
        holes.sort_by(|a, b| b.0[b.1].x.total_cmp(&a.0[a.1].x));
        let mut ring = self.outline.clone();
        for (hole, start) in holes {
            let point = hole[start];
            let crossings = edges(&ring).enumerate().filter_map(|(at, edge)| Some((at, crossing(edge, point.y)?)));
            let Some((at, x)) = crossings.filter(|(_, x)| *x >= point.x).min_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            let mouth = DVec2::new(x, point.y);
            let round = hole[start..].iter().chain(&hole[..=start]).copied();
            ring.splice(at + 1..at + 1, [mouth].into_iter().chain(round).chain([mouth]));
        }
        ring
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn star(middle: DVec2, radii: &[f64]) -> Vec<DVec2> {
        let turn = std::f64::consts::TAU / radii.len() as f64;
        (0..).zip(radii).map(|(at, radius)| middle + DVec2::from_angle(f64::from(at) * turn) * *radius).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn clipping_and_slits_change_no_point_inside(
            outer in prop::collection::vec(60.0..120.0f64, 12..30),
            inner in prop::collection::vec(3.0..14.0f64, 3..9),
            point in (-68.0..68.0f64, -68.0..68.0f64).prop_map(DVec2::from),
        ) {
            let holes = vec![star(DVec2::new(-20.0, 2.0), &inner), star(DVec2::new(20.0, -3.0), &inner)];
            let region = Region::new(star(DVec2::ZERO, &outer), holes);
            let expected = contains(&region.outline, point) && !region.holes.iter().any(|hole| contains(hole, point));
            let clipped = region.clipped(Area::around(0.0, 0.0, 70.0)).unwrap();
            prop_assert_eq!(contains(&clipped.with_slits(), point), expected);
            prop_assert_eq!(clipped.spans(point.y).iter().any(|[west, east]| (*west..*east).contains(&point.x)), expected);
        }
    }
}
