//! A smooth curve through points.
//!
//! Each span between two points is a cubic Bézier. Its tangent at a point bisects the chords that meet there,
//! and its handle is kept short beside a short chord, so uneven points give no loops and little overshoot.
//! Moving a point changes only the two spans on each side of it.

use glam::DVec2;

use super::distinct;

/// The cosine of the most that the curve turns between two samples: 7 degrees.
const STRAIGHT_ENOUGH: f64 = 0.9925;

/// Metres. No turn is sampled more finely.
const FINEST_STEP: f64 = 0.4;

/// A handle is at most this share of the neighbouring chord.
const HANDLE_LIMIT: f64 = 0.6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct CurvePoint {
    pub(crate) position: DVec2,
    /// Of unit length.
    pub(crate) direction: DVec2,
}

pub(crate) struct Curve {
    pub(crate) spans: Vec<Span>,
}

pub(crate) struct Span {
    ends: [CurvePoint; 2],
    handles: [DVec2; 2],
}

impl Curve {
    /// Needs two different points. Unless it `is_smooth`, its spans are straight.
    pub(crate) fn through(points: &[[f64; 2]], is_smooth: bool) -> Self {
        let (points, is_closed) = distinct(points);
        let count = points.len() - usize::from(!is_closed);
        let chord = |span: usize| points[(span + 1) % points.len()] - points[span];
        let bisector =
            |a: DVec2, b: DVec2| (a.normalize() + b.normalize()).try_normalize().unwrap_or(a.perp().normalize());
        let span = |at: usize| {
            let before = (is_smooth && (is_closed || at > 0)).then(|| chord((at + count - 1) % count));
            let after = (is_smooth && (is_closed || at + 1 < count)).then(|| chord((at + 1) % count));
            let own = chord(at);
            let leaving = before.map(|before| bisector(before, own));
            let arriving = after.map(|after| bisector(own, after));
            // A free end has no curvature, as in a natural spline.
            let free = |other: Option<DVec2>| other.map_or(own, |other| 3.0 * own.normalize() - other).normalize();
            let handle = |neighbour: Option<DVec2>| {
                neighbour.map_or(f64::INFINITY, |chord| chord.length() * HANDLE_LIMIT).min(own.length() / 3.0)
            };
            let start = CurvePoint { position: points[at], direction: leaving.unwrap_or(free(arriving)) };
            let end =
                CurvePoint { position: points[(at + 1) % points.len()], direction: arriving.unwrap_or(free(leaving)) };
            let handles =
                [start.position + start.direction * handle(before), end.position - end.direction * handle(after)];
            Span { ends: [start, end], handles }
        };
        Self { spans: (0..count).map(span).collect() }
    }
}

impl Span {
    fn at(&self, t: f64) -> CurvePoint {
        let first = [
            self.ends[0].position.lerp(self.handles[0], t),
            self.handles[0].lerp(self.handles[1], t),
            self.handles[1].lerp(self.ends[1].position, t),
        ];
        let second = [first[0].lerp(first[1], t), first[1].lerp(first[2], t)];
        let direction = (second[1] - second[0]).try_normalize().unwrap_or(self.ends[0].direction);
        CurvePoint { position: second[0].lerp(second[1], t), direction }
    }

    /// Points from one end to the other, both included, at most `step` metres apart and closer in turns.
    pub(crate) fn sample(&self, step: f64) -> Vec<CurvePoint> {
        let hull = [self.ends[0].position, self.handles[0], self.handles[1], self.ends[1].position];
        // No Bézier moves faster than three times the longest side of its hull.
        let speed = 3.0 * hull.windows(2).map(|side| side[0].distance(side[1])).fold(0.0, f64::max);
        let count = (speed / step).ceil().max(1.0);
        let mut points = vec![self.ends[0]];
        for at in 1..=count as usize {
            let range = [(at - 1) as f64 / count, at as f64 / count];
            self.extend_to(if range[1] == 1.0 { self.ends[1] } else { self.at(range[1]) }, range, &mut points);
        }
        points
    }

    fn extend_to(&self, end: CurvePoint, [from, to]: [f64; 2], points: &mut Vec<CurvePoint>) {
        let start = points[points.len() - 1];
        if start.direction.dot(end.direction) < STRAIGHT_ENOUGH && start.position.distance(end.position) > FINEST_STEP {
            let middle = from.midpoint(to);
            self.extend_to(self.at(middle), [from, middle], points);
            self.extend_to(end, [middle, to], points);
        } else {
            points.push(end);
        }
    }
}
