//! Exact rays over a min/max pyramid.
//!
//! The walk is a DDA that climbs a level on leaving a block and descends on touching one, after Tevs,
//! Ihrke and Seidel's maximum mipmaps (2008). In a cell it compares the ray's height with the
//! surface's on entry, at the diagonal and on exit. Those values are continuous from cell to cell,
//! so no ray slips between triangles.

use nalgebra::Point3;

use crate::surface::cell::Cell;
use crate::{Ray, RayHit};

/// Metres within which a ray counts as touching. Far above the rounding of `f64` at 1,000 km.
pub(crate) const TOUCH: f64 = 1e-6;

/// The smallest blocks are 4 x 4 cells. Finer ones would cost four times the memory.
const BASE: u32 = 2;

/// A rectangle of finest-level samples.
pub(crate) struct Grid<'a> {
    pub heights: &'a [f32],
    pub stride: usize,
    pub cells: [u32; 2],
    pub cell_size: [f64; 2],
    pub origin: [f64; 2],
    /// A row of bits for each row of cells.
    pub holes: Option<&'a [u128]>,
}

#[derive(Clone)]
struct Level {
    width: usize,
    spans: Vec<[f32; 2]>,
}

#[derive(Clone)]
pub(crate) struct Pyramid(Vec<Level>);

const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

fn merge(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [if b[0] < a[0] { b[0] } else { a[0] }, if b[1] > a[1] { b[1] } else { a[1] }]
}

impl Pyramid {
    pub(crate) fn build(grid: &Grid<'_>) -> Self {
        let [columns, rows] = grid.cells.map(|cells| cells as usize);
        let block = 1 << BASE;
        let mut level = Level { width: columns.div_ceil(block), spans: Vec::new() };
        let mut strip = vec![EMPTY; columns + 1];
        for top in (0..rows).step_by(block) {
            strip.fill(EMPTY);
            for row in top..=(top + block).min(rows) {
                for (span, &height) in strip.iter_mut().zip(&grid.heights[row * grid.stride..]) {
                    *span = merge(*span, [height; 2]);
                }
            }
            let span_from = |left: usize| strip[left..=(left + block).min(columns)].iter().copied().fold(EMPTY, merge);
            level.spans.extend((0..columns).step_by(block).map(span_from));
        }
        let mut levels = Vec::new();
        while level.spans.len() > 1 {
            let width = level.width.div_ceil(2);
            let mut spans = vec![EMPTY; width * (level.spans.len() / level.width).div_ceil(2)];
            for (z, row) in level.spans.chunks_exact(level.width).enumerate() {
                for (x, &span) in row.iter().enumerate() {
                    let above = &mut spans[z / 2 * width + x / 2];
                    *above = merge(*above, span);
                }
            }
            levels.push(std::mem::replace(&mut level, Level { width, spans }));
        }
        levels.push(level);
        Self(levels)
    }

    pub(crate) fn cast(&self, grid: &Grid<'_>, ray: &Ray) -> Option<RayHit> {
        let top = self.0.len() - 1;
        let [low, high] = self.0[top].spans[0].map(f64::from);
        let far = [0, 1].map(|axis| grid.origin[axis] + f64::from(grid.cells[axis]) * grid.cell_size[axis]);
        let [mut enter, end] = ray.clip(
            Point3::new(grid.origin[0] - TOUCH, low - TOUCH, grid.origin[1] - TOUCH),
            Point3::new(far[0] + TOUCH, high + TOUCH, far[1] + TOUCH),
        )?;
        let path = Path::new(grid, ray);
        let mut cell = [0, 1].map(|axis| path.cell_at(axis, enter));
        // Short rays and rays that start near the ground would only descend from the top.
        let mut level = top.min(2);
        loop {
            let shift = level as u32 + BASE;
            let block = cell.map(|at| at >> shift);
            let exits = [0, 1].map(|axis| path.exit(axis, block[axis], shift));
            let leave = exits[0].min(exits[1]).min(end);
            let Level { width, spans } = &self.0[level];
            let [low, high] = spans[block[1] as usize * width + block[0] as usize].map(f64::from);
            let (from, to) = (path.height(enter), path.height(leave));
            if (from.min(to) <= high + TOUCH) & (from.max(to) >= low - TOUCH) {
                if level > 0 {
                    level -= 1;
                    continue;
                }
                if let Some(hit) = path.cross_cells(cell, enter, leave) {
                    return Some(hit);
                }
            }
            if leave >= end {
                return None;
            }
            // Step over the nearer wall. Neither coordinate ever moves backwards, so the walk ends.
            let (axis, other) = if exits[0] <= exits[1] { (0, 1) } else { (1, 0) };
            let next = path.beyond(axis, block[axis], shift)?;
            let crossed_parent = (next ^ cell[axis]) >> (shift + 1) != 0;
            let (first, last) = (block[other] << shift, ((block[other] + 1) << shift) - 1);
            let ahead = if path.rising[other] { (cell[other], last) } else { (first, cell[other]) };
            cell[other] = path.cell_at(other, leave).max(ahead.0).min(ahead.1);
            cell[axis] = next;
            enter = leave;
            level = (level + usize::from(crossed_parent)).min(top);
        }
    }
}

/// A ray in the grid's coordinates, where cells are one unit wide.
struct Path<'a> {
    grid: &'a Grid<'a>,
    ray: &'a Ray,
    start: [f64; 2],
    speed: [f64; 2],
    slowness: [f64; 2],
    rising: [bool; 2],
}

impl<'a> Path<'a> {
    fn new(grid: &'a Grid<'a>, ray: &'a Ray) -> Self {
        let start = [0, 1].map(|axis| (ray.origin()[axis * 2] - grid.origin[axis]) / grid.cell_size[axis]);
        let speed = [0, 1].map(|axis| ray.direction()[axis * 2] / grid.cell_size[axis]);
        Self { grid, ray, start, speed, slowness: speed.map(f64::recip), rising: speed.map(|speed| speed >= 0.0) }
    }

    fn height(&self, distance: f64) -> f64 {
        self.ray.origin().y + self.ray.direction().y * distance
    }

    fn cell_at(&self, axis: usize, distance: f64) -> u32 {
        ((self.start[axis] + self.speed[axis] * distance) as u32).min(self.grid.cells[axis] - 1)
    }

    /// The distance at which the ray leaves a block of `1 << shift` cells along one axis.
    fn exit(&self, axis: usize, block: u32, shift: u32) -> f64 {
        if self.slowness[axis].is_infinite() {
            return f64::INFINITY;
        }
        (f64::from((block + u32::from(self.rising[axis])) << shift) - self.start[axis]) * self.slowness[axis]
    }

    /// The first cell past such a block, if the grid has one.
    fn beyond(&self, axis: usize, block: u32, shift: u32) -> Option<u32> {
        let next = if self.rising[axis] { (block + 1) << shift } else { (block << shift).wrapping_sub(1) };
        (next < self.grid.cells[axis]).then_some(next)
    }

    fn cross_cells(&self, mut cell: [u32; 2], mut enter: f64, end: f64) -> Option<RayHit> {
        loop {
            let exits = [0, 1].map(|axis| self.exit(axis, cell[axis], 0));
            let leave = exits[0].min(exits[1]).min(end).max(enter);
            if let Some(hit) = self.cross_cell(cell, enter, leave) {
                return Some(hit);
            }
            if leave >= end {
                return None;
            }
            let axis = usize::from(exits[1] < exits[0]);
            cell[axis] = self.beyond(axis, cell[axis], 0)?;
            enter = leave;
        }
    }

    fn cross_cell(&self, [column, row]: [u32; 2], enter: f64, leave: f64) -> Option<RayHit> {
        let grid = self.grid;
        let cell = Cell::at(grid.heights, row as usize * grid.stride + column as usize, grid.stride);
        let highest = cell.0.into_iter().fold(EMPTY, |span, height| merge(span, [height; 2]))[1];
        if self.height(enter).min(self.height(leave)) > f64::from(highest) + TOUCH
            || grid.holes.is_some_and(|holes| holes[row as usize] >> column & 1 == 1)
        {
            return None;
        }
        let corner = [self.start[0] - f64::from(column), self.start[1] - f64::from(row)];
        let across = |distance: f64| [0, 1].map(|axis| corner[axis] + self.speed[axis] * distance);
        let clearance = |distance: f64| self.height(distance) - cell.height(across(distance));
        let diagonal = ((1.0 - corner[0] - corner[1]) / (self.speed[0] + self.speed[1])).max(enter).min(leave);
        [[enter, diagonal], [diagonal, leave]].into_iter().find_map(|[from, to]| {
            let (before, after) = (clearance(from), clearance(to));
            if before.min(after) > TOUCH || before.max(after) < -TOUCH {
                return None;
            }
            let distance = from + (to - from) * (before / (before - after)).clamp(0.0, 1.0).max(0.0);
            let normal = cell.ground(across((from + to) / 2.0), grid.cell_size).normal();
            Some(RayHit { distance, point: self.ray.point_at(distance), normal })
        })
    }
}
