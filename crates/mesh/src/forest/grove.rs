//! The trees on one square of ground, sorted for culling.

use bytemuck::{Pod, Zeroable};
use nalgebra::{Point3, Vector3};
use upland_heightfield::{Area, Error, Layout, Placements};
use upland_stream::Footprint;

use crate::Bounds;

/// Metres across the smallest plot.
const SMALLEST: f64 = 16.0;

/// A grove's own quadtree is this deep, which gives 8 x 8 blocks.
const DEPTH: u32 = 3;

/// Trees stand on ground with this many cells across their plot: about as fine as what is drawn there.
const GROUND_CELLS: f64 = 256.0;

/// Metres. Plots up to this wide can be walked in, and stand on the true ground.
const EXACT_WIDTH: f64 = 128.0;

/// One tree to draw, laid out as a GPU takes it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Instance {
    /// The middle of its foot, in metres from the forest's [origin](crate::ForestLod::origin).
    pub position: [f32; 3],
    /// Metres from foot to top.
    pub height: f32,
    /// Radians about Y.
    pub yaw: f32,
    /// From −1 (darker) to 1 (lighter).
    pub tint: f32,
    /// How much of the sun the hills hide from it, from 0 to 1.
    pub shade: f32,
}

impl Instance {
    /// The box round a tree that reaches `reach` heights to each side.
    #[inline]
    pub(crate) fn bounds(&self, origin: Point3<f64>, reach: f32) -> Bounds {
        let (foot, side) = (origin + Vector3::from(self.position).cast(), f64::from(self.height * reach));
        Bounds { min: foot - Vector3::new(side, 0.0, side), max: foot + Vector3::new(side, self.height.into(), side) }
    }
}

/// A square of the quadtree that forests are loaded by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Plot {
    level: u8,
    at: [u64; 2],
}

impl Plot {
    /// The least plot that holds a map, border included.
    pub(crate) fn covering([x, z]: [f64; 2]) -> Self {
        Self { level: ((x.max(z) / SMALLEST) as u64 + 1).next_power_of_two().ilog2() as u8, at: [0, 0] }
    }

    pub(crate) fn is_smallest(self) -> bool {
        self.level == 0
    }

    pub(crate) fn width(self) -> f64 {
        SMALLEST * (1u64 << self.level) as f64
    }

    pub(crate) fn area(self) -> Area {
        Area { min: self.at.map(|at| at as f64 * self.width()), max: self.at.map(|at| (at + 1) as f64 * self.width()) }
    }

    pub(crate) fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at.map(|at| at / 2) }
    }

    /// Nearest first.
    pub(crate) fn quarters_from(self, eye: Point3<f64>) -> [Self; 4] {
        let nearest = nearest_quarter(self.area().min.map(|at| at + self.width() / 2.0), eye) as u64;
        [0, 1, 2, 3].map(|turn| nearest ^ turn).map(|which| Self {
            level: self.level - 1,
            at: [2 * self.at[0] + (which & 1), 2 * self.at[1] + (which >> 1)],
        })
    }
}

/// Bit 0 is east, and bit 1 south.
fn nearest_quarter([x, z]: [f64; 2], eye: Point3<f64>) -> usize {
    usize::from(eye.x > x) | usize::from(eye.z > z) << 1
}

/// Some trees close together, tallest first.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub(crate) bounds: &'a Bounds,
    pub(crate) trees: &'a [Instance],
}

pub(crate) struct Grove {
    plot: Plot,
    pub(crate) origin: Point3<f64>,
    trees: Vec<Instance>,
    /// A quadtree in which the children of `n` start at `4n + 1`: bounds, and the range of trees.
    nodes: Vec<Option<(Bounds, [u32; 2])>>,
}

const FIRST_BLOCK: usize = ((1 << (2 * DEPTH)) - 1) / 3;

impl Grove {
    pub(crate) fn load(placements: &dyn Placements, layout: Layout, plot: Plot, reach: f32) -> Result<Self, Error> {
        let (area, mut found) = (plot.area(), Vec::new());
        let level =
            if plot.width() <= EXACT_WIDTH { 0 } else { layout.level_with_spacing(plot.width() / GROUND_CELLS) };
        placements.within(area, level, &mut found)?;
        let origin = Point3::new(area.min[0], 0.0, area.min[1]);
        let per_block = f64::from(1 << DEPTH) / plot.width();
        let mut trees: Vec<(usize, Instance)> = (found.iter().filter(|tree| tree.height > 0.0))
            .map(|tree| {
                let position = tree.position - origin;
                let [x, z] = [position.x, position.z].map(|at| ((at * per_block) as usize).min((1 << DEPTH) - 1));
                let block = (0..DEPTH).map(|bit| (x >> bit & 1 | (z >> bit & 1) << 1) << (2 * bit)).sum();
                (
                    block,
                    Instance {
                        position: position.cast().into(),
                        height: tree.height,
                        yaw: tree.yaw,
                        tint: tree.tint,
                        shade: tree.shade,
                    },
                )
            })
            .collect();
        trees.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.height.total_cmp(&a.1.height)));

        let mut nodes = vec![None; if trees.is_empty() { 1 } else { 4 * FIRST_BLOCK + 1 }];
        let merge = |node: &mut Option<(Bounds, [u32; 2])>, (bounds, range): (Bounds, [u32; 2])| {
            *node =
                Some(node.map_or((bounds, range), |(so_far, [start, _])| (so_far.union(bounds), [start, range[1]])));
        };
        for (at, (block, tree)) in trees.iter().enumerate() {
            merge(&mut nodes[FIRST_BLOCK + block], (tree.bounds(origin, reach), [at as u32, at as u32 + 1]));
        }
        for child in (1..nodes.len()).rev() {
            if let Some(node) = nodes[child] {
                merge(&mut nodes[(child - 1) / 4], node);
            }
        }
        Ok(Self { plot, origin, trees: trees.iter().map(|(_, tree)| *tree).collect(), nodes })
    }

    /// Calls `each` with the blocks that show, nearest first. `within` is its plot or a quarter of it.
    pub(crate) fn visit(
        &self,
        within: Plot,
        eye: Point3<f64>,
        shows: &impl Fn(&Bounds) -> bool,
        each: &mut impl FnMut(Block),
    ) {
        let node = if within == self.plot { 0 } else { 1 + (within.at[0] % 2 + within.at[1] % 2 * 2) as usize };
        self.visit_node(node, eye, shows, each);
    }

    fn visit_node(
        &self,
        node: usize,
        eye: Point3<f64>,
        shows: &impl Fn(&Bounds) -> bool,
        each: &mut impl FnMut(Block),
    ) {
        let Some(Some((bounds, [start, end]))) = self.nodes.get(node) else { return };
        if !shows(bounds) {
            return;
        }
        if node >= FIRST_BLOCK {
            return each(Block { bounds, trees: &self.trees[*start as usize..*end as usize] });
        }
        let nearest = nearest_quarter(bounds.centre().xz().into(), eye);
        (0..4).for_each(|turn| self.visit_node(4 * node + 1 + (nearest ^ turn), eye, shows, each));
    }
}

impl Footprint for Grove {
    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(self.trees.as_slice()) + size_of_val(self.nodes.as_slice())
    }
}
