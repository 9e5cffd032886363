//! Outlines on the map. A ring runs clockwise there, so `perp` of an edge points inwards.

use glam::DVec2;

/// Each edge of a ring.
pub(crate) fn edges(ring: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..ring.len()).map(|at| [ring[at], ring[(at + 1) % ring.len()]])
}

/// Square metres.
pub(crate) fn area(ring: &[DVec2]) -> f64 {
    edges(ring).map(|[from, to]| (from - ring[0]).perp_dot(to - ring[0])).sum::<f64>() / 2.0
}

pub(crate) fn triangles(ring: &[DVec2]) -> Vec<[DVec2; 3]> {
    let mut corners: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(ring.iter().map(|&corner| (corner - ring[0]).to_array()), &[], &mut corners);
    corners.as_chunks().0.iter().map(|triangle: &[usize; 3]| triangle.map(|at| ring[at])).collect()
}

/// A ring with each edge moved `metres` outwards. Sharp corners reach at most twice as far.
pub(crate) fn widened(ring: &[DVec2], metres: f64) -> Vec<DVec2> {
    let outwards: Vec<DVec2> = edges(ring).map(|[from, to]| (from - to).perp().normalize_or_zero()).collect();
    let corner = |at: usize| ring[at] + mitre(outwards[(at + ring.len() - 1) % ring.len()], outwards[at]) * metres;
    (0..ring.len()).map(corner).collect()
}

/// The offset that is 1 along each of two unit normals, but no longer than 2.
pub(crate) fn mitre(a: DVec2, b: DVec2) -> DVec2 {
    (a + b) / (1.0 + a.dot(b)).max(0.5)
}

/// The part of a convex polygon where `depth` is not negative, by Sutherland and Hodgman's algorithm.
pub(crate) fn clipped<T: Copy>(polygon: &[T], depth: impl Fn(T) -> f64, lerp: impl Fn(T, T, f64) -> T) -> Vec<T> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (at, &from) in polygon.iter().enumerate() {
        let to = polygon[(at + 1) % polygon.len()];
        let [start, end] = [from, to].map(&depth);
        kept.extend((start >= 0.0).then_some(from));
        kept.extend((start * end < 0.0).then(|| lerp(from, to, start / (start - end))));
    }
    kept
}
