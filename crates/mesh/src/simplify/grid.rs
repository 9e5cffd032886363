//! A rectangle of true ground, and how far a triangle strays from it.
//!
//! Two surfaces of triangles are farthest apart at a sample, or where their edges cross. Measuring
//! both gives the true error; samples alone can miss three quarters of it.

use crate::extremes::lower;
use crate::simplify::triangulation::{Point, area};

/// A sample's column and row.
pub(crate) type Sample = [u16; 2];

/// Column, row and height of a mesh's vertex.
pub(crate) type Corner = (Point, f32);

#[derive(Clone, Copy)]
pub(crate) struct Grid<'a> {
    pub(crate) heights: &'a [f32],
    pub(crate) stride: usize,
    pub(crate) cells: [usize; 2],
    /// Where the last column and row lie, in cells: short of `cells` if the map's border cuts them.
    pub(crate) end: [f64; 2],
}

/// The greatest distance found so far, and the samples that would mend it, best first.
#[derive(Clone, Copy, Default)]
pub(crate) struct Stray {
    pub(crate) metres: f32,
    pub(crate) samples: [Sample; 2],
}

/// Where an edge of the mesh crosses a true edge.
pub(crate) struct Crossing {
    /// From 0 at the start of the mesh's edge to 1 at its end.
    pub(crate) along: f32,
    /// Metres by which the true ground is higher.
    pub(crate) above: f32,
    /// The true edge's ends, nearest first.
    samples: [Sample; 2],
}

/// How a triangle rises from its first corner.
pub(crate) struct Plane {
    origin: Point,
    /// To each column, and to each row.
    rise: [f64; 2],
}

impl Plane {
    #[inline]
    pub(crate) fn through([(a, base), (b, second), (c, third)]: [Corner; 3]) -> Self {
        let (rise, per_area) = ([second - base, third - base].map(f64::from), area(a, b, c).recip());
        let east = (rise[0] * (c[1] - a[1]) - rise[1] * (b[1] - a[1])) * per_area;
        let south = (rise[1] * (b[0] - a[0]) - rise[0] * (c[0] - a[0])) * per_area;
        Self { origin: a, rise: [east, south] }
    }

    /// Its rise up to a sample, and from there to the next.
    #[inline]
    pub(crate) fn along_row(&self, sample: Sample) -> [f32; 2] {
        let [x, z] = [0, 1].map(|axis| self.rise[axis] * (f64::from(sample[axis]) - self.origin[axis]));
        [(x + z) as f32, self.rise[0] as f32]
    }
}

impl Grid<'_> {
    #[inline]
    pub(crate) fn position(&self, sample: Sample) -> [f64; 2] {
        [0, 1].map(|axis| lower(f64::from(sample[axis]), self.end[axis]))
    }

    #[inline]
    pub(crate) fn height(&self, [column, row]: Sample) -> f32 {
        self.heights[usize::from(row) * self.stride + usize::from(column)]
    }

    /// The true ground's height at any point of the grid.
    #[inline]
    pub(crate) fn height_between(&self, [x, z]: Point) -> f32 {
        let ((column, east), (row, south)) = (self.locate(0, x), self.locate(1, z));
        let at = |dx: usize, dz: usize| self.heights[(row + dz) * self.stride + column + dx];
        // From the cell's diagonal, the corner on this side of it pulls the ground.
        let (side, beyond) = (usize::from(east + south > 1.0), (east + south - 1.0) as f32);
        let [east, south] = [east, south].map(|part| part as f32 - beyond.max(0.0));
        let corner = at(side, side);
        corner + (at(1, 0) - corner) * east + (at(0, 1) - corner) * south
    }

    /// A bit for each side that a sample lies on: west, north, east and south.
    pub(crate) fn sides(&self, sample: Sample) -> u8 {
        let [x, z] = sample.map(usize::from);
        u8::from(x == 0) | u8::from(z == 0) << 1 | u8::from(x == self.cells[0]) << 2 | u8::from(z == self.cells[1]) << 3
    }

    /// The cell under the middle of a triangle.
    pub(crate) fn cell_under(&self, corners: [Sample; 3]) -> [usize; 2] {
        let [a, b, c] = corners.map(|corner| self.position(corner));
        [0, 1].map(|axis| ((a[axis] + b[axis] + c[axis]) / 3.0) as usize)
    }

    /// The worst of every `step`-th sample in every `step`-th row of a triangle. A cut last column
    /// or row lies on the border, where [`scan_edge`](Self::scan_edge) covers it.
    pub(crate) fn scan_inside(&self, corners: [Corner; 3], step: usize) -> Stray {
        let (plane, mut worst) = (Plane::through(corners), Stray::default());
        for (first, line) in self.rows_inside(corners.map(|corner| corner.0), step) {
            if let Some((metres, at)) = scan_line(line, step, corners[0].1, plane.along_row(first), worst.metres) {
                worst = Stray { metres, samples: [[first[0] + at as u16, first[1]]; 2] };
            }
        }
        worst
    }

    /// The part of every `step`-th row that is in a triangle: its first sample, and its heights.
    #[inline]
    pub(crate) fn rows_inside(&self, mut corners: [Point; 3], step: usize) -> impl Iterator<Item = (Sample, &[f32])> {
        for (i, j) in [(0, 1), (1, 2), (0, 1)] {
            if corners[i][1] > corners[j][1] {
                corners.swap(i, j);
            }
        }
        let [top, middle, bottom] = corners;
        let lean = |from: Point, to: Point| if to[1] > from[1] { (to[0] - from[0]) / (to[1] - from[1]) } else { 0.0 };
        let (long, upper, lower) = (lean(top, bottom), lean(top, middle), lean(middle, bottom));
        let rows = std::iter::successors(Some(ceiling(top[1]) + step / 2), move |row| Some(row + step));
        rows.take_while(move |&row| row <= bottom[1] as i32 as usize).filter_map(move |row| {
            let z = row as i32 as f64;
            let one = top[0] + long * (z - top[1]);
            let other = middle[0] + (z - middle[1]) * if z < middle[1] { upper } else { lower };
            let (left, right) = if one < other { (one, other) } else { (other, one) };
            let (first, last) = (ceiling(left) + step / 2, (right + SLACK) as i32 as usize);
            let start = row * self.stride;
            (first <= last).then(|| ([first as u16, row as u16], &self.heights[start + first..=start + last]))
        })
    }

    /// Raises `worst` to the greatest distance where an edge of the mesh crosses a true edge.
    pub(crate) fn scan_edge(&self, from: Corner, to: Corner, worst: &mut Stray) {
        self.each_crossing(from, to, |Crossing { above, samples, .. }| {
            if above.abs() > worst.metres {
                *worst = Stray { metres: above.abs(), samples };
            }
        });
    }

    /// Calls `visit` wherever an edge of the mesh crosses a true edge.
    #[inline]
    pub(crate) fn each_crossing(&self, (from, base): Corner, (to, height): Corner, mut visit: impl FnMut(Crossing)) {
        let (along, rise) = ([to[0] - from[0], to[1] - from[1]], height - base);
        // At `t` along our edge, and `part` of the way along the true edge from `a` to `b`.
        let mut compare = |t: f64, a: [usize; 2], b: [usize; 2], part: f64| {
            let [a, b] = [a, b].map(|sample| sample.map(|at| at as u16));
            let (start, end) = (self.height(a), self.height(b));
            let above = (start - base) + part as f32 * (end - start) - t as f32 * rise;
            visit(Crossing { along: t as f32, above, samples: if part < 0.5 { [a, b] } else { [b, a] } });
        };
        for (t, column) in crossings(from[0], to[0]) {
            let (row, part) = self.locate(1, from[1] + t * along[1]);
            compare(t, [column, row], [column, row + 1], part);
        }
        for (t, row) in crossings(from[1], to[1]) {
            let (column, part) = self.locate(0, from[0] + t * along[0]);
            compare(t, [column, row], [column + 1, row], part);
        }
        let whole = self.end.map(|end| end as i32 as usize);
        for (t, sum) in crossings(from[0] + from[1], to[0] + to[1]) {
            let (column, part) = self.locate(0, from[0] + t * along[0]);
            if column < whole[0] && column < sum && sum - column <= whole[1] {
                compare(t, [column, sum - column], [column + 1, sum - column - 1], part);
            }
        }
        // The diagonals of cut cells are out of line with the rest.
        for axis in (0..2).filter(|&axis| from[axis].max(to[axis]) > whole[axis] as f64) {
            let [low, high] = [from[1 - axis], to[1 - axis]].map(|at| self.locate(1 - axis, at).0);
            for other in low.min(high)..=low.max(high) {
                let [column, row] = if axis == 0 { [whole[0], other] } else { [other, whole[1]] };
                let (a, b) = ([column, row + 1], [column + 1, row]);
                let [p, q] = [a, b].map(|sample| self.position(sample.map(|at| at as u16)));
                let (ours, theirs) = ([area(p, q, from), area(p, q, to)], [area(from, to, p), area(from, to, q)]);
                if ours[0] * ours[1] < 0.0 && theirs[0] * theirs[1] < 0.0 {
                    compare(ours[0] / (ours[0] - ours[1]), a, b, theirs[0] / (theirs[0] - theirs[1]));
                }
            }
        }
    }

    /// The cell at a coordinate, and the fraction across it.
    #[inline]
    fn locate(&self, axis: usize, at: f64) -> (usize, f64) {
        let (cell, last) = (at as i32, self.cells[axis] as i32 - 1);
        if cell < last {
            (cell as usize, at - f64::from(cell))
        } else {
            (last as usize, (at - f64::from(last)) / (self.end[axis] - f64::from(last)))
        }
    }
}

/// Cells. Rounding must not lose a sample that lies on an edge.
const SLACK: f64 = 1e-9;

#[inline]
fn ceiling(value: f64) -> usize {
    (value + (1.0 - SLACK)) as i32 as usize
}

/// Each whole number strictly between `from` and `to`, with how far along it lies.
#[inline]
fn crossings(from: f64, to: f64) -> impl Iterator<Item = (f64, usize)> {
    let (low, high) = if from < to { (from, to) } else { (to, from) };
    let per_unit = (to - from).recip();
    (low as i32 + 1..ceiling(high) as i32).map(move |at| ((f64::from(at) - from) * per_unit, at as usize))
}

/// The farthest of `line` from `base + start + slope · index`, if it is farther than `record`.
#[inline]
fn scan_line(line: &[f32], step: usize, base: f32, [start, slope]: [f32; 2], record: f32) -> Option<(f32, usize)> {
    let (mut worst, mut at) = ((record, usize::MAX), 0);
    let (mut plane, climb) = (start, slope * step as f32);
    while at < line.len() {
        let metres = (line[at] - base - plane).abs();
        worst = if metres > worst.0 { (metres, at) } else { worst };
        at += step;
        // Restarting from the exact value keeps rounding from adding up along a long row.
        plane = if at % 16 == 0 { start + slope * at as f32 } else { plane + climb };
    }
    (worst.1 != usize::MAX).then_some(worst)
}
