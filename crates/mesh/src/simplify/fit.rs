//! Greedy refinement: the sample that strays most becomes a vertex, until none strays too far.
//!
//! This is Garland and Heckbert's greedy insertion ("Fast Polygonal Approximation of Terrains and Height Fields", 1995),
//! except that the error is also measured where edges cross the true ones. Most triangles are soon replaced, so a new one is only probed. Those that seem good enough are
//! then measured exactly.

use std::ops::Range;

use crate::simplify::grid::{Corner, Grid, Sample, Stray};
use crate::simplify::triangulation::{NONE, Triangulation, area};

/// Metres. Finer tolerances than this are lost in the rounding of heights.
pub(crate) const EXACT: f32 = 0.0005;

/// Triangles queue by error, in this many buckets to each doubling.
const BUCKETS_PER_OCTAVE: u32 = 8;

/// How hard to look for the best vertex. Either way the error bound is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effort {
    /// Probes large triangles at a few samples.
    #[default]
    Fast,
    /// Looks at every sample, for the fewest triangles.
    Thorough,
}

#[derive(Clone, Copy, Default)]
struct Rating {
    stray: Stray,
    bucket: u16,
    measured: bool,
}

pub(crate) struct Fit<'a> {
    grid: Grid<'a>,
    tolerance: f32,
    effort: Effort,
    mesh: Triangulation,
    vertices: Vec<Sample>,
    heights: Vec<f32>,
    hole_outlines: Range<usize>,
    is_vertex: Vec<bool>,
    ratings: Vec<Rating>,
    /// Bucket 0, within the tolerance, stays empty. An entry counts only while its triangle's rating agrees.
    buckets: Vec<Vec<u32>>,
    top: usize,
    unmeasured: Vec<u32>,
    changed: Vec<u32>,
}

impl<'a> Fit<'a> {
    /// Two triangles over `grid`, which will be refined as far as `tolerance` metres.
    pub(crate) fn new(grid: Grid<'a>, tolerance: f32, effort: Effort) -> Self {
        let [x, z] = grid.cells.map(|cells| cells as u16);
        let mut fit = Self {
            tolerance: tolerance.max(EXACT),
            effort,
            mesh: Triangulation::new(grid.end),
            vertices: Vec::new(),
            heights: Vec::new(),
            hole_outlines: 0..0,
            is_vertex: vec![false; (grid.cells[0] + 1) * (grid.cells[1] + 1)],
            ratings: vec![Rating::default(); 2],
            buckets: Vec::new(),
            top: 0,
            unmeasured: vec![0, 1],
            changed: Vec::new(),
            grid,
        };
        [[0, 0], [x, 0], [0, z], [x, z]].into_iter().for_each(|sample| fit.note_vertex(sample));
        fit
    }

    /// Makes a vertex of every sample on the edge of a hole, so that no triangle crosses one.
    pub(crate) fn outline_holes(&mut self, is_hole: impl Fn(usize, usize) -> bool) {
        let ([columns, rows], first) = (self.grid.cells, self.vertices.len());
        for (column, row) in (0..=rows).flat_map(|row| (0..=columns).map(move |column| (column, row))) {
            let (xs, zs) = ([column.max(1) - 1, column.min(columns - 1)], [row.max(1) - 1, row.min(rows - 1)]);
            let holes = zs.iter().flat_map(|&z| xs.map(|x| is_hole(x, z))).filter(|&hole| hole).count();
            let sample = [column as u16, row as u16];
            if holes % 4 != 0 && !self.is_vertex[self.slot(sample)] {
                self.insert(sample, self.mesh.corners.len() as u32 - 1);
            }
        }
        self.hole_outlines = first..self.vertices.len();
    }

    /// Refines until the error is at most the tolerance.
    pub(crate) fn refine(&mut self) {
        loop {
            while let Some(triangle) = self.pop() {
                let samples = self.ratings[triangle as usize].stray.samples;
                // Only rounding can blame a sample that is a vertex already.
                let Some(&sample) = samples.iter().find(|&&sample| !self.is_vertex[self.slot(sample)]) else {
                    continue;
                };
                self.insert(sample, triangle);
                if !self.changed.contains(&triangle) {
                    self.probe(triangle);
                }
            }
            if self.unmeasured.is_empty() {
                return;
            }
            let mut unmeasured = std::mem::take(&mut self.unmeasured);
            unmeasured.drain(..).for_each(|triangle| self.measure(triangle));
            self.unmeasured = unmeasured;
        }
    }

    /// The greatest vertical distance from the grid, in metres, after [`refine`](Self::refine).
    pub(crate) fn error(&self) -> f32 {
        self.ratings.iter().map(|rating| rating.stray.metres).fold(0.0, f32::max)
    }

    pub(crate) fn grid(&self) -> Grid<'a> {
        self.grid
    }

    pub(crate) fn triangulation(&self) -> &Triangulation {
        &self.mesh
    }

    /// Which vertices were made to [outline holes](Self::outline_holes).
    pub(crate) fn hole_outlines(&self) -> &Range<usize> {
        &self.hole_outlines
    }

    pub(crate) fn vertices(&self) -> &[Sample] {
        &self.vertices
    }

    /// The triangles outside holes, counter-clockwise from above.
    pub(crate) fn triangles(&self, is_hole: impl Fn(usize, usize) -> bool) -> impl Iterator<Item = [u32; 3]> {
        let on_ground = move |corners: &&[u32; 3]| {
            let [column, row] = self.grid.cell_under(corners.map(|corner| self.vertices[corner as usize]));
            !is_hole(column, row)
        };
        self.mesh.corners.iter().filter(on_ground).map(|&[a, b, c]| [a, c, b])
    }

    fn slot(&self, [column, row]: Sample) -> usize {
        usize::from(row) * (self.grid.cells[0] + 1) + usize::from(column)
    }

    fn note_vertex(&mut self, sample: Sample) {
        let slot = self.slot(sample);
        self.is_vertex[slot] = true;
        self.vertices.push(sample);
        self.heights.push(self.grid.height(sample));
    }

    fn insert(&mut self, sample: Sample, near: u32) {
        self.note_vertex(sample);
        self.mesh.insert(self.grid.position(sample), near, &mut self.changed);
        // A new triangle counts as measured until it is probed, which lists it.
        self.ratings.resize(self.mesh.corners.len(), Rating { measured: true, ..Rating::default() });
        for at in 0..self.changed.len() {
            self.probe(self.changed[at]);
        }
    }

    #[inline]
    fn corners(&self, triangle: u32) -> [Corner; 3] {
        self.mesh.corners[triangle as usize].map(|at| (self.mesh.points[at as usize], self.heights[at as usize]))
    }

    /// Samples between probes. Below 2 the triangle is scanned in full.
    fn probe_step(&self, [a, b, c]: [Corner; 3]) -> usize {
        match self.effort {
            Effort::Fast => (((area(a.0, b.0, c.0) as f32).sqrt() / 5.0) as usize).max(1),
            Effort::Thorough => 1,
        }
    }

    fn probe(&mut self, triangle: u32) {
        if self.ratings[triangle as usize].measured {
            self.unmeasured.push(triangle);
        }
        let corners = self.corners(triangle);
        self.rate(triangle, self.grid.scan_inside(corners, self.probe_step(corners)), false);
    }

    fn measure(&mut self, triangle: u32) {
        let corners = self.corners(triangle);
        let probed = self.ratings[triangle as usize].stray;
        let mut stray = if self.probe_step(corners) > 1 || self.vertices.len() == 4 {
            self.grid.scan_inside(corners, 1)
        } else {
            probed
        };
        for (side, twin) in self.mesh.twins[triangle as usize].into_iter().enumerate() {
            // A shared edge falls to whichever of its triangles is measured last.
            if twin == NONE || self.ratings[twin as usize / 3].measured {
                self.grid.scan_edge(corners[side], corners[(side + 1) % 3], &mut stray);
            }
        }
        self.rate(triangle, stray, true);
    }

    fn rate(&mut self, triangle: u32, stray: Stray, measured: bool) {
        // A float's bits grow as its logarithm does: 23 of them to each doubling of this square.
        let excess = (stray.metres / self.tolerance).powi(2).to_bits().saturating_sub(1f32.to_bits());
        let bucket = excess.div_ceil((1 << 24) / BUCKETS_PER_OCTAVE) as usize;
        self.ratings[triangle as usize] = Rating { stray, bucket: bucket as u16, measured };
        if bucket > 0 {
            if bucket >= self.buckets.len() {
                self.buckets.resize_with(bucket + 1, Vec::new);
            }
            self.buckets[bucket].push(triangle);
            self.top = self.top.max(bucket);
        }
    }

    fn pop(&mut self) -> Option<u32> {
        while self.top > 0 {
            match self.buckets[self.top].pop() {
                Some(triangle) if usize::from(self.ratings[triangle as usize].bucket) == self.top => {
                    return Some(triangle);
                }
                Some(_) => {}
                None => self.top -= 1,
            }
        }
        None
    }
}
