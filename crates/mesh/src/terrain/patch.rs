//! The mesh for one square of terrain, at several levels of detail.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use nalgebra::Point3;
use upland_heightfield::Tile;
use upland_stream::Footprint;

use crate::simplify::fit::{EXACT, Effort, Fit};
use crate::simplify::grid::{Grid, Sample};
use crate::simplify::thin::{Post, Thinning};
use crate::terrain::outline::Square;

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
    /// Finest first.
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
        fit.refine();
        let (grid, mut thinning) = (builder.grid(), Thinning::new(&fit));
        for step in 0..steps {
            let tolerance = tolerance.max(EXACT) * (step as f32 / 4.0).exp2();
            let is_coarser = thinning.coarsen(tolerance);
            if is_coarser || step == 0 {
                let on_ground = |corners: &[u32; 3]| {
                    let [column, row] = grid.cell_under(corners.map(|at| thinning.posts()[at as usize].sample));
                    !is_hole(column, row)
                };
                let triangles = thinning.triangles().filter(|corners| !tile.has_holes() || on_ground(corners));
                builder.add_step(thinning.posts(), triangles, if is_coarser { tolerance } else { fit.error() });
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
        let samples = zs.iter().flat_map(|&z| xs.iter().map(move |&x| [x, z]));
        let posts: Vec<Post> = samples.map(|sample| Post { sample, height: grid.height(sample) }).collect();
        let (mut triangles, mut error, width) = (Vec::new(), 0.0f32, xs.len() as u32);
        for a in (0..zs.len() as u32 - 1).flat_map(|z| (0..width - 1).map(move |x| z * width + x)) {
            let (first, last) = (posts[a as usize].sample, posts[(a + width + 1) as usize].sample);
            let middle = [0, 1].map(|axis| first[axis].midpoint(last[axis]));
            if !tile.is_hole(square.first[0] + u32::from(middle[0]), square.first[1] + u32::from(middle[1])) {
                triangles.extend([[a, a + width, a + 1], [a + 1, a + width, a + width + 1]]);
            }
            // An estimate, which only sets the depth of skirts.
            error = error.max(2.0 * (grid.height(middle) - grid.height(first)).abs());
        }
        builder.add_step(&posts, triangles.into_iter(), error);
        builder.mesh.has_every_sample = step == 1;
        builder.finish(step == 1)
    }

    /// The coarsest step within `metres` of the true ground, or else the finest.
    pub(crate) fn step_within(&self, metres: f32) -> &Step {
        self.steps.iter().rfind(|step| step.error <= metres).unwrap_or(&self.steps[0])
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
    /// Where each post is in the buffer, once it is used. One on a seam is followed by its copy at the hem.
    slots: Vec<Option<u16>>,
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

    /// The [sides](Grid::sides) that are not the map's border.
    fn seams(&self) -> u8 {
        let (extent, last) = (self.tile.layout().extent(), self.square.last(self.tile));
        let (west, north) = (self.mesh.origin.x > 0.0, self.mesh.origin.z > 0.0);
        let (east, south) = (self.tile.x(last[0] as i32) < extent[0], self.tile.z(last[1] as i32) < extent[1]);
        u8::from(west) | u8::from(north) << 1 | u8::from(east) << 2 | u8::from(south) << 3
    }

    fn add_step(&mut self, posts: &[Post], triangles: impl Iterator<Item = [u32; 3]>, error: f32) {
        self.slots.resize(posts.len(), None);
        // Neighbouring triangles come together, so that vertex caches hold their corners.
        let mut ordered: Vec<(u16, [u32; 3])> =
            triangles.map(|corners| (morton(posts[corners[0] as usize].sample), corners)).collect();
        ordered.sort_unstable_by_key(|(key, _)| *key);
        let (grid, seams, start, mut skirt) = (self.grid(), self.seams(), self.mesh.indices.len(), Vec::new());
        for (_, corners) in ordered {
            let [a, b, c] = corners.map(|at| {
                let (post, at) = (posts[at as usize], at as usize);
                let seams = grid.sides(post.sample) & seams;
                let slot = self.slots[at].unwrap_or_else(|| self.add_vertex(post, seams != 0));
                self.slots[at] = Some(slot);
                (slot, seams)
            });
            self.mesh.indices.extend([a.0, b.0, c.0]);
            for ((from, _), (to, _)) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from.1 & to.1 != 0) {
                skirt.extend([to, from, from + 1, to, from + 1, to + 1]);
            }
        }
        self.mesh.indices.append(&mut skirt);
        self.mesh.steps.push(Step { indices: start..self.mesh.indices.len(), error: error + self.tile.bounds().error });
    }

    fn add_vertex(&mut self, post: Post, has_hem: bool) -> u16 {
        let ([x, _, z], slot) = (self.position(post.sample), self.mesh.vertices.len() as u16);
        let position = [x, post.height, z];
        self.mesh.vertices.push(PatchVertex { position, hem: 0.0 });
        self.mesh.vertices.extend(has_hem.then_some(PatchVertex { position, hem: 1.0 }));
        slot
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use upland_heightfield::{Heightfield, Layout, Terrain};

    use super::*;

    fn hills([columns, rows]: [u32; 2], seed: u32) -> Terrain {
        let height = |x: u32, z: u32| {
            let bump = ((x * 7919 + z * z * 47 + x * z * seed) % 97) as f32 / 97.0;
            (x as f32 / 11.0).sin() * (z as f32 / 17.0).cos() * 20.0 + bump
        };
        Heightfield::from_fn(Layout::new(columns, rows, [2.0, 3.0]).unwrap(), height).unwrap().into()
    }

    fn surface<'a>(mesh: &'a PatchMesh, step: &Step) -> impl Iterator<Item = [Point3<f64>; 3]> + use<'a> {
        let triangles = mesh.indices[step.indices.clone()].as_chunks::<3>().0.iter();
        let corners = triangles.map(|corners| corners.map(|at| mesh.vertices[usize::from(at)]));
        corners.map(|corners| corners.map(|corner| Point3::from(corner.position).cast()))
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        /// Past 129 samples, the root is a coarser tile whose last cells may be cut short.
        #[test]
        fn every_step_covers_its_tile_once_within_its_error(size in [2u32..200, 2..90], tolerance in 0.05f32..2.0, seed in 0u32..97) {
            let terrain = hills(size, seed);
            let (layout, tile) = (terrain.layout(), terrain.tile(terrain.layout().root()).unwrap());
            let mesh = PatchMesh::fitted(&tile, Square::WHOLE, tolerance, 9);
            prop_assert!(mesh.steps[0].error <= tolerance + tile.bounds().error);
            for step in &mesh.steps {
                let mut covered = 0.0;
                for [a, b, c] in surface(&mesh, step) {
                    let area = (b - a).cross(&(c - a)).y / 2.0;
                    prop_assert!(area > 0.0);
                    covered += area;
                    for (i, j) in (0..=8u32).flat_map(|i| (0..=8 - i).map(move |j| (i, j))) {
                        let point = a + ((b - a) * f64::from(i) + (c - a) * f64::from(j)) / 8.0;
                        let [x, z] = layout.clamp(point.x, point.z);
                        let stray = (tile.ground_at(x, z).unwrap().height - point.y).abs();
                        prop_assert!(stray <= f64::from(step.error - tile.bounds().error) + 1e-3, "{stray} at {point}");
                    }
                }
                prop_assert!((covered - layout.extent().iter().product::<f64>()).abs() < 1e-6);
            }
        }
    }

    #[test]
    fn thinning_leaves_about_half_of_a_greedy_mesh() {
        let terrain = hills([129, 129], 1);
        let tile = terrain.tile(terrain.layout().root()).unwrap();
        let mesh = PatchMesh::fitted(&tile, Square::WHOLE, 1.0, 5);
        let mut greedy = Fit::new(Builder::new(&tile, Square::WHOLE).grid(), 2.0, Effort::Thorough);
        greedy.refine();
        let [thinned, greedy] = [surface(&mesh, mesh.step_within(2.0)).count(), greedy.triangles(|_, _| false).count()];
        assert!(thinned * 10 < greedy * 6, "{thinned} of {greedy}");
    }
}
