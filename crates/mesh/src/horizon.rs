//! What the hills hide.
//!
//! The ground is solid, so from above it everything behind and below a line on it is hidden. For
//! each column of a level picture, the horizon holds the steepest such line of sight so far.

use nalgebra::{Point3, Vector3};

use crate::extremes::{higher, lower};
use crate::{Bounds, View};

pub(crate) const COLUMNS: usize = 256;

/// Horizons are also kept by depth: four to each doubling, from 4 m to 65 km.
const RINGS: usize = 56;
const FIRST_RING: f32 = 4.0;

/// A camera that looks down or up so far that its picture spreads wider than this has no horizon.
const MAX_SPREAD: f64 = 4.0;

/// Metres. Nearer points have no steady place in the picture.
const MIN_DEPTH: f32 = 0.25;

/// Pixels. Drawn ground may lie a little under the true ground.
const MARGIN: f64 = 1.0;

/// The skyline that terrain makes from one view, for skipping what lies behind it.
#[derive(Clone, Debug, Default)]
pub struct Horizon {
    eye: Point3<f64>,
    /// The level direction of view, as x and z.
    ahead: [f32; 2],
    columns_per_spread: f32,
    rises: [f32; 2],
    margin: f32,
    is_possible: bool,
    is_active: bool,
    /// Rise per depth at each column boundary: of all ground so far, then of each ring.
    lines: Vec<[f32; COLUMNS + 1]>,
}

/// A point's column, rise per depth, and depth.
type Projected = [f32; 3];

impl Horizon {
    /// Whether the box is wholly behind the terrain last selected.
    #[inline]
    pub fn hides(&self, bounds: &Bounds) -> bool {
        self.extent(bounds)
            .is_some_and(|extent| self.line_before(extent.depth).is_some_and(|line| extent.is_under(line)))
    }

    /// The rise per depth under which terrain hides all that is `depth` ahead, at each side of each column.
    #[inline]
    pub(crate) fn line_before(&self, depth: f32) -> Option<&[f32; COLUMNS + 1]> {
        ring(depth).checked_sub(1).filter(|_| self.is_active).map(|nearer| &self.lines[1 + nearer])
    }

    /// The least and greatest rise per depth in the picture.
    pub(crate) fn rises(&self) -> [f32; 2] {
        self.rises
    }

    /// An offset on the map, as one to the right and one ahead.
    #[inline]
    pub(crate) fn level(&self, x: f32, z: f32) -> [f32; 2] {
        [z * self.ahead[0] - x * self.ahead[1], x * self.ahead[0] + z * self.ahead[1]]
    }

    /// The column of a point that is this far to the right for each metre ahead.
    #[inline]
    pub(crate) fn column(&self, across: f32) -> f32 {
        across * self.columns_per_spread + COLUMNS as f32 / 2.0
    }

    /// The reverse, for a column's left side.
    #[inline]
    pub(crate) fn across(&self, column: usize) -> f32 {
        (column as f32 - COLUMNS as f32 / 2.0) / self.columns_per_spread
    }

    /// Starts with nothing hidden, until the eye is known to be [above the ground](Self::activate).
    pub(crate) fn begin(&mut self, view: &View) {
        (self.is_possible, self.is_active, self.eye) = (false, false, view.eye);
        let Some(to_world) = view.to_camera.try_inverse().filter(|_| view.drawn_back == 0.0) else { return };
        let Some(ahead) = (to_world * Vector3::z()).xz().try_normalize(1e-9) else { return };
        let corners = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|(x, y)| {
            let corner = to_world * Vector3::new(x * view.spread.x, y * view.spread.y, 1.0);
            corner / corner.xz().dot(&ahead).max(1e-9)
        });
        let spread = corners.iter().map(|corner| corner.xz().perp(&ahead).abs()).fold(0.0, f64::max);
        let rises = corners.map(|corner| corner.y as f32).into_iter();
        self.rises = [rises.clone().fold(f32::MAX, lower), rises.fold(f32::MIN, higher)];
        self.is_possible = spread <= MAX_SPREAD;
        self.ahead = ahead.cast().into();
        (self.columns_per_spread, self.margin) = ((COLUMNS as f64 / 2.0 / spread) as f32, (MARGIN / view.focal) as f32);
        self.lines.clear();
        self.lines.resize(1 + RINGS, [f32::NEG_INFINITY; COLUMNS + 1]);
    }

    pub(crate) fn activate(&mut self) {
        self.is_active = self.is_possible;
    }

    /// Hides nothing more this frame: through a hole, the ground is not solid.
    pub(crate) fn abandon(&mut self) {
        (self.is_possible, self.is_active) = (false, false);
    }

    /// As [`hides`](Self::hides), for a box that is behind all the ground added so far.
    #[inline]
    pub(crate) fn hides_next(&self, bounds: &Bounds) -> bool {
        self.extent(bounds).is_some_and(|extent| extent.is_under(&self.lines[0]))
    }

    /// Adds a line that lies on or under the ground, as offsets from `origin`.
    pub(crate) fn add(&mut self, origin: Point3<f64>, line: impl Iterator<Item = [f32; 3]>) {
        if !self.is_active {
            return;
        }
        let offset = (origin - self.eye).cast::<f32>();
        let mut last: Projected = [0.0; 3];
        for [x, y, z] in line {
            let point = self.project(offset.x + x, offset.y + y, offset.z + z);
            if point[2] > MIN_DEPTH && last[2] > MIN_DEPTH {
                self.add_segment(if last[0] < point[0] { [last, point] } else { [point, last] });
            }
            last = point;
        }
    }

    /// Lets each ring take in the nearer ones.
    pub(crate) fn finish(&mut self) {
        for ring in (2..=RINGS).filter(|_| self.is_active) {
            let (nearer, farther) = self.lines.split_at_mut(ring);
            farther[0].iter_mut().zip(&nearer[ring - 1]).for_each(|(rise, &nearer)| *rise = higher(*rise, nearer));
        }
    }

    #[inline]
    fn add_segment(&mut self, [left, right]: [Projected; 2]) {
        let (first, end) = ((left[0] + 1.0) as usize, ((right[0] + 1.0) as usize).min(COLUMNS + 1));
        if first >= end {
            return;
        }
        let slope = (right[1] - left[1]) / (right[0] - left[0]);
        let (all, rings) = self.lines.split_at_mut(1);
        let ring = &mut rings[ring(higher(left[2], right[2]))];
        let mut rise = left[1] + slope * (first as f32 - left[0]) - self.margin;
        for (all, ring) in all[0][first..end].iter_mut().zip(&mut ring[first..end]) {
            (*all, *ring) = (higher(*all, rise), higher(*ring, rise));
            rise += slope;
        }
    }

    #[inline]
    fn project(&self, x: f32, y: f32, z: f32) -> Projected {
        let [right, depth] = self.level(x, z);
        let per_depth = depth.recip();
        [self.column(right * per_depth), y * per_depth, depth]
    }

    #[inline]
    fn extent(&self, bounds: &Bounds) -> Option<Extent> {
        if !self.is_active {
            return None;
        }
        let (low, high) = ((bounds.min - self.eye).cast::<f32>(), (bounds.max - self.eye).cast::<f32>());
        let (mut left, mut right, mut top, mut depth) = (f32::MAX, f32::MIN, f32::MIN, f32::MAX);
        for (x, z) in [(low.x, low.z), (high.x, low.z), (low.x, high.z), (high.x, high.z)] {
            let point = self.project(x, high.y, z);
            (left, right) = (lower(left, point[0]), higher(right, point[0]));
            (top, depth) = (higher(top, point[1]), lower(depth, point[2]));
        }
        let columns = [(left as usize).min(COLUMNS), ((right + 1.0) as usize).min(COLUMNS)];
        (depth > MIN_DEPTH).then_some(Extent { columns, top, depth })
    }
}

struct Extent {
    columns: [usize; 2],
    top: f32,
    depth: f32,
}

impl Extent {
    #[inline]
    fn is_under(&self, line: &[f32; COLUMNS + 1]) -> bool {
        line.get(self.columns[0]..=self.columns[1]).is_some_and(|line| line.iter().all(|&rise| self.top < rise))
    }
}

/// A float's bits grow as its logarithm does.
#[inline]
fn ring(depth: f32) -> usize {
    (depth.to_bits().saturating_sub(FIRST_RING.to_bits()) as usize >> 21).min(RINGS - 1)
}
