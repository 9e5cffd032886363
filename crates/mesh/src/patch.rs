//! The mesh for one square of terrain, at several levels of detail.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use nalgebra::Point3;
use upland_heightfield::Tile;
use upland_stream::Footprint;

use crate::fit::{Effort, Fit};
use crate::grid::{Grid, Sample};
use crate::outline::Square;

/// Lines across a patch each way that serve as its horizon, and the pieces in each.
const RIDGES: usize = 8;

/// Cells along a stand-in mesh.
const ROUGH_CELLS: usize = 16;

/// A corner of terrain, laid out as a GPU takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct PatchVertex {
    /// Metres from the mesh's [origin](PatchMesh::origin).
    pub position: [f32; 3],
    /// 1 at the hem of the skirt that closes seams, else 0. Lower the vertex by this times
    /// [`Patch::skirt`](crate::Patch::skirt).
    pub hem: f32,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) indices: Range<usize>,
    /// Metres from the true ground.
    pub(crate) error: f32,
}

/// Buffers for a square of terrain. They never change, so a renderer can upload them once.
#[derive(Debug)]
pub struct PatchMesh {
    origin: Point3<f64>,
    vertices: Vec<PatchVertex>,
    indices: Vec<u16>,
    /// Coarsest first.
    steps: Vec<Step>,
    /// Lines under the ground: those that run east, then those that run south.
    ridges: [Vec<[[f32; 3]; RIDGES + 1]>; 2],
    pub(crate) has_holes: bool,
    has_every_sample: bool,
}

impl PatchMesh {
    /// The point that positions are measured from.
    pub fn origin(&self) -> Point3<f64> {
        self.origin
    }

    /// The vertex buffer.
    pub fn vertices(&self) -> &[PatchVertex] {
        &self.vertices
    }

    /// Triangles, counter-clockwise from outside, for every level of detail.
    /// [`Patch::indices`](crate::Patch::indices) picks one.
    pub fn indices(&self) -> &[u16] {
        &self.indices
    }

    /// Whether it has a vertex for each pixel of its paint, which can then be read at the vertices alone.
    pub fn has_every_sample(&self) -> bool {
        self.has_every_sample
    }

    /// Meshes within `tolerance` metres of the tile, and `steps - 1` more, of which every fourth is twice as coarse.
    pub(crate) fn fitted(tile: &Tile, square: Square, tolerance: f32, steps: usize) -> Self {
        let mut builder = Builder::new(tile, square);
        let is_hole = |x: usize, z: usize| tile.is_hole(square.first[0] + x as u32, square.first[1] + z as u32);
        let mut fit = Fit::new(builder.grid(), tolerance, Effort::Thorough);
        if tile.has_holes() {
            fit.outline_holes(is_hole);
        }
        let mut used = 0;
        for step in (0..steps).rev() {
            fit.refine(step);
            if fit.vertices().len() > used {
                used = fit.vertices().len();
                builder.add_step(fit.vertices(), fit.triangles(is_hole), fit.error());
            }
        }
        builder.finish(true)
    }

    /// Every one of the tile's own triangles.
    pub(crate) fn whole(tile: &Tile, square: Square) -> Self {
        Self::regular(tile, square, 1)
    }

    /// A grid that takes microseconds, to stand in until the fitted mesh is ready.
    pub(crate) fn rough(tile: &Tile, square: Square) -> Self {
        Self::regular(tile, square, (square.size as usize / ROUGH_CELLS).max(1))
    }

    fn regular(tile: &Tile, square: Square, step: usize) -> Self {
        let mut builder = Builder::new(tile, square);
        let grid = builder.grid();
        let [xs, zs] =
            grid.cells.map(|cells| (0..cells).step_by(step).chain([cells]).map(|at| at as u16).collect::<Vec<_>>());
        let samples: Vec<Sample> = zs.iter().flat_map(|&z| xs.iter().map(move |&x| [x, z])).collect();
        let (mut triangles, mut error, width) = (Vec::new(), 0.0f32, xs.len() as u32);
        for a in (0..zs.len() as u32 - 1).flat_map(|z| (0..width - 1).map(move |x| z * width + x)) {
            let (first, last) = (samples[a as usize], samples[(a + width + 1) as usize]);
            let middle = [0, 1].map(|axis| first[axis].midpoint(last[axis]));
            if !tile.is_hole(square.first[0] + u32::from(middle[0]), square.first[1] + u32::from(middle[1])) {
                triangles.extend([[a, a + width, a + 1], [a + 1, a + width, a + width + 1]]);
            }
            // An estimate, which only sets the depth of skirts.
            error = error.max(2.0 * (grid.height(middle) - grid.height(first)).abs());
        }
        builder.add_step(&samples, triangles.into_iter(), error);
        builder.mesh.has_every_sample = step == 1;
        builder.finish(step == 1)
    }

    /// The coarsest step within `metres` of the true ground, or else the finest.
    pub(crate) fn step_within(&self, metres: f32) -> &Step {
        self.steps.iter().find(|step| step.error <= metres).unwrap_or(&self.steps[self.steps.len() - 1])
    }

    /// The lines that lie most across the sight of one who is at `eye`.
    pub(crate) fn ridges_from(&self, eye: Point3<f64>) -> &[[[f32; 3]; RIDGES + 1]] {
        let [width, _, depth] = self.ridges[0].last().map_or([0.0; 3], |line| line[RIDGES]).map(f64::from);
        let (east, south) = (self.origin.x + width / 2.0 - eye.x, self.origin.z + depth / 2.0 - eye.z);
        &self.ridges[usize::from(east.abs() > south.abs())]
    }
}

impl Footprint for PatchMesh {
    fn bytes(&self) -> usize {
        // A renderer holds a copy of both buffers.
        2 * (size_of_val(self.vertices()) + size_of_val(self.indices())) + 2048
    }
}

struct Builder<'a> {
    tile: &'a Tile,
    square: Square,
    cells: [usize; 2],
    mesh: PatchMesh,
    /// Where each of the fit's vertices is in the buffer, and its copy at the hem if it has one.
    slots: Vec<(u16, Option<u16>)>,
}

impl<'a> Builder<'a> {
    fn new(tile: &'a Tile, square: Square) -> Self {
        let mesh = PatchMesh {
            origin: Point3::new(tile.x(square.first[0] as i32), 0.0, tile.z(square.first[1] as i32)),
            vertices: Vec::new(),
            indices: Vec::new(),
            steps: Vec::new(),
            ridges: Default::default(),
            has_holes: tile.has_holes(),
            has_every_sample: false,
        };
        let cells = [0, 1].map(|axis| (square.last(tile)[axis] - square.first[axis]) as usize);
        Self { tile, square, cells, mesh, slots: Vec::new() }
    }

    fn grid(&self) -> Grid<'a> {
        let (tile, [x, z], last) = (self.tile, self.square.first.map(|at| at as usize), self.square.last(self.tile));
        let (stride, cell) = (tile.stride(), tile.layout().cell_size());
        let metres = [tile.x(last[0] as i32) - self.mesh.origin.x, tile.z(last[1] as i32) - self.mesh.origin.z];
        let end = [0, 1].map(|axis| (metres[axis] / cell[axis]).round() / f64::from(1u32 << tile.key().level));
        Grid { heights: &tile.samples()[(z + 1) * stride + x + 1..], stride, cells: self.cells, end }
    }

    fn position(&self, sample: Sample) -> [f32; 3] {
        let [x, z] = [0, 1].map(|axis| self.square.first[axis] as i32 + i32::from(sample[axis]));
        let origin = self.mesh.origin;
        [(self.tile.x(x) - origin.x) as f32, self.tile.sample(x, z), (self.tile.z(z) - origin.z) as f32]
    }

    /// A bit for each side that a sample lies on, unless that side is the map's border.
    fn seams(&self, [x, z]: Sample) -> u8 {
        let (extent, last) = (self.tile.layout().extent(), self.square.last(self.tile));
        let west = x == 0 && self.mesh.origin.x > 0.0;
        let north = z == 0 && self.mesh.origin.z > 0.0;
        let east = usize::from(x) == self.cells[0] && self.tile.x(last[0] as i32) < extent[0];
        let south = usize::from(z) == self.cells[1] && self.tile.z(last[1] as i32) < extent[1];
        u8::from(west) | u8::from(north) << 1 | u8::from(east) << 2 | u8::from(south) << 3
    }

    fn add_step(&mut self, samples: &[Sample], triangles: impl Iterator<Item = [u32; 3]>, error: f32) {
        for &sample in &samples[self.slots.len()..] {
            let (position, slot) = (self.position(sample), self.mesh.vertices.len() as u16);
            self.mesh.vertices.push(PatchVertex { position, hem: 0.0 });
            let hem = (self.seams(sample) != 0).then_some(slot + 1);
            self.mesh.vertices.extend(hem.map(|_| PatchVertex { position, hem: 1.0 }));
            self.slots.push((slot, hem));
        }
        // Neighbouring triangles come together, so that vertex caches hold their corners.
        let mut ordered: Vec<(u16, [u32; 3])> =
            triangles.map(|corners| (morton(samples[corners[0] as usize]), corners)).collect();
        ordered.sort_unstable_by_key(|(key, _)| *key);
        let (start, mut skirt) = (self.mesh.indices.len(), Vec::new());
        for (_, corners) in ordered {
            self.mesh.indices.extend(corners.map(|corner| self.slots[corner as usize].0));
            for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (corners[a] as usize, corners[b] as usize)) {
                if let ((from, Some(from_hem)), (to, Some(to_hem))) = (self.slots[a], self.slots[b])
                    && self.seams(samples[a]) & self.seams(samples[b]) != 0
                {
                    skirt.extend([to, from, from_hem, to, from_hem, to_hem]);
                }
            }
        }
        self.mesh.indices.append(&mut skirt);
        self.mesh.steps.push(Step { indices: start..self.mesh.indices.len(), error: error + self.tile.bounds().error });
    }

    fn finish(mut self, with_ridges: bool) -> PatchMesh {
        for axis in (0..2).filter(|_| with_ridges) {
            let at = |line: usize| ((2 * line + 1) * self.cells[1 - axis] / (2 * RIDGES)) as u16;
            self.mesh.ridges[axis] = (0..RIDGES).map(|line| self.ridge(axis, at(line))).collect();
        }
        self.mesh.vertices.shrink_to_fit();
        self.mesh.indices.shrink_to_fit();
        self.mesh
    }

    /// A line along `axis` that never rises above the true ground.
    fn ridge(&self, axis: usize, across: u16) -> [[f32; 3]; RIDGES + 1] {
        let point =
            |along: usize| self.position(if axis == 0 { [along as u16, across] } else { [across, along as u16] });
        let knot = |knot: usize| knot * self.cells[axis] / RIDGES;
        let mut line: [[f32; 3]; RIDGES + 1] = std::array::from_fn(|at| point(knot(at)));
        let mut sag = [0.0f32; RIDGES + 1];
        for piece in 0..RIDGES {
            let (from, to) = (line[piece], line[piece + 1]);
            let slope = (to[1] - from[1]) / (to[2 * axis] - from[2 * axis]);
            let dips = (knot(piece) + 1..knot(piece + 1))
                .map(point)
                .map(|at| from[1] + slope * (at[2 * axis] - from[2 * axis]) - at[1]);
            let deepest = dips.fold(0.0, f32::max);
            (sag[piece], sag[piece + 1]) = (sag[piece].max(deepest), deepest);
        }
        line.iter_mut().zip(sag).for_each(|(point, sag)| point[1] -= sag + self.tile.bounds().error);
        line
    }
}

fn morton(sample: Sample) -> u16 {
    let [x, z] = sample.map(|at| {
        let at = (at | at << 4) & 0x0f0f;
        let at = (at | at << 2) & 0x3333;
        (at | at << 1) & 0x5555
    });
    x | z << 1
}
