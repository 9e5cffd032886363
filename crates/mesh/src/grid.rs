//! A rectangle of true ground, and how far a triangle strays from it.
//!
//! Two surfaces of triangles are farthest apart at a sample, or where their edges cross. Measuring
//! both gives the true error; samples alone can miss three quarters of it.

use crate::triangulation::area;

/// A sample's column and row.
pub(crate) type Sample = [u16; 2];

/// Column, row and height of a mesh's vertex.
pub(crate) type Corner = ([f64; 2], f32);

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

impl Grid<'_> {
    #[inline]
    pub(crate) fn position(&self, sample: Sample) -> [f64; 2] {
        [0, 1].map(|axis| least(f64::from(sample[axis]), self.end[axis]))
    }

    #[inline]
    pub(crate) fn height(&self, [column, row]: Sample) -> f32 {
        self.heights[usize::from(row) * self.stride + usize::from(column)]
    }

    /// The worst of every `step`-th sample in every `step`-th row of a triangle. A cut last column
    /// or row lies on the border, where [`scan_edge`](Self::scan_edge) covers it.
    pub(crate) fn scan_inside(&self, mut corners: [Corner; 3], step: usize) -> Stray {
        for (i, j) in [(0, 1), (1, 2), (0, 1)] {
            if corners[i].0[1] > corners[j].0[1] {
                corners.swap(i, j);
            }
        }
        let [(top, base), (middle, second), (bottom, third)] = corners;
        let (rise, per_area) = ([second - base, third - base].map(f64::from), area(top, middle, bottom).recip());
        let east = (rise[0] * (bottom[1] - top[1]) - rise[1] * (middle[1] - top[1])) * per_area;
        let south = (rise[1] * (middle[0] - top[0]) - rise[0] * (bottom[0] - top[0])) * per_area;
        let lean =
            |from: [f64; 2], to: [f64; 2]| if to[1] > from[1] { (to[0] - from[0]) / (to[1] - from[1]) } else { 0.0 };
        let (long, upper, lower) = (lean(top, bottom), lean(top, middle), lean(middle, bottom));

        let mut worst = Stray::default();
        let mut row = ceiling(top[1]) + step / 2;
        while row as f64 <= bottom[1] {
            let z = row as i32 as f64;
            let one = top[0] + long * (z - top[1]);
            let other = middle[0] + (z - middle[1]) * if z < middle[1] { upper } else { lower };
            let (left, right) = if one < other { (one, other) } else { (other, one) };
            let (first, last) = (ceiling(left) + step / 2, (right + SLACK) as i32 as usize);
            if first <= last {
                let start = (east * (first as i32 as f64 - top[0]) + south * (z - top[1])) as f32;
                let line = &self.heights[row * self.stride + first..=row * self.stride + last];
                if let Some((metres, at)) = scan_line(line, step, base, [start, east as f32], worst.metres) {
                    worst = Stray { metres, samples: [[(first + at) as u16, row as u16]; 2] };
                }
            }
            row += step;
        }
        worst
    }

    /// Raises `worst` to the greatest distance where an edge of the mesh crosses a true edge.
    pub(crate) fn scan_edge(&self, (from, base): Corner, (to, height): Corner, worst: &mut Stray) {
        let (along, rise) = ([to[0] - from[0], to[1] - from[1]], height - base);
        // At `t` along our edge, and `part` of the way along the true edge from `a` to `b`.
        let mut compare = |t: f64, a: [usize; 2], b: [usize; 2], part: f64| {
            let [a, b] = [a, b].map(|sample| sample.map(|at| at as u16));
            let (start, end) = (self.height(a), self.height(b));
            let metres = ((start - base) + part as f32 * (end - start) - t as f32 * rise).abs();
            if metres > worst.metres {
                *worst = Stray { metres, samples: if part < 0.5 { [a, b] } else { [b, a] } };
            }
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
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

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
