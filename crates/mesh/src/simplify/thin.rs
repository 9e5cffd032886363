//! Edge collapse: two vertices become one wherever some height for it keeps the mesh within its error.
//!
//! Greedy refinement leaves many vertices that later ones made needless, and all of them on the true
//! ground. A vertex that may stand over or under the ground uses the error on both sides. Together
//! these halve the triangles.

use smallvec::SmallVec;

use crate::extremes::{higher, lower};
use crate::simplify::fit::Fit;
use crate::simplify::grid::{Corner, Grid, Plane, Sample};
use crate::simplify::triangulation::{NONE, Point, area};

/// Twice a new triangle's area must pass this share of its longer spoke, squared. Slivers are slow to draw.
const LEAST_SHAPE: f64 = 0.15;

/// A vertex over or under a sample.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Post {
    pub(crate) sample: Sample,
    pub(crate) height: f32,
}

/// A vertex's neighbours, in the turning order of positive areas. On the border, one is [`NONE`].
type Ring = SmallVec<[u32; 12]>;

struct Node {
    /// Where it now is in [`Thinning::posts`].
    post: u32,
    corner: Corner,
    /// Empty once it is merged into another.
    ring: Ring,
    is_pinned: bool,
}

pub(crate) struct Thinning<'a> {
    grid: Grid<'a>,
    nodes: Vec<Node>,
    posts: Vec<Post>,
}

impl<'a> Thinning<'a> {
    /// Starts from a refined mesh. The outlines of its holes stay as they are.
    pub(crate) fn new(fit: &Fit<'a>) -> Self {
        let (grid, mesh) = (fit.grid(), fit.triangulation());
        let posts: Vec<Post> =
            fit.vertices().iter().map(|&sample| Post { sample, height: grid.height(sample) }).collect();
        let node = |(at, edge): (usize, u32)| Node {
            post: at as u32,
            corner: (mesh.points[at], posts[at].height),
            ring: mesh.neighbours(edge).collect(),
            is_pinned: fit.hole_outlines().contains(&at),
        };
        Self { grid, nodes: mesh.first_edges().into_iter().enumerate().map(node).collect(), posts }
    }

    /// Collapses the edges that it can, shortest first, keeping the triangles that change within
    /// `tolerance` metres. Tells whether any did.
    pub(crate) fn coarsen(&mut self, tolerance: f32) -> bool {
        let (made, mut edges) = (self.posts.len(), Vec::new());
        for (a, node) in (0..).zip(&self.nodes).filter(|(_, node)| !node.is_pinned) {
            for &b in node.ring.iter().filter(|&&b| b < a && !self.nodes[b as usize].is_pinned) {
                edges.push((length_squared(node.corner.0, self.point(b)) as u32, [a, b]));
            }
        }
        edges.sort_by_key(|edge| edge.0);
        edges.into_iter().for_each(|(_, ends)| self.collapse(ends, tolerance));
        self.posts.len() > made
    }

    /// In the order of their making, so an earlier mesh uses the first of them.
    pub(crate) fn posts(&self) -> &[Post] {
        &self.posts
    }

    /// Counter-clockwise from above.
    pub(crate) fn triangles(&self) -> impl Iterator<Item = [u32; 3]> {
        (0..).zip(&self.nodes).flat_map(move |(a, node)| {
            let own = rims(&node.ring).filter(move |&[b, c]| a < b && a < c);
            own.map(move |[b, c]| [a, c, b].map(|at| self.nodes[at as usize].post))
        })
    }

    fn point(&self, node: u32) -> Point {
        self.nodes[node as usize].corner.0
    }

    fn collapse(&mut self, [a, b]: [u32; 2], tolerance: f32) {
        let Some(ring) = self.ring_round([a, b]) else { return };
        let [from, to] = [a, b].map(|at| self.posts[self.nodes[at as usize].post as usize].sample);
        let (middle, sides) =
            ([0, 1].map(|axis| from[axis].midpoint(to[axis])), self.grid.sides(from) | self.grid.sides(to));
        let places = Some(middle).filter(|middle| ![from, to].contains(middle)).into_iter().chain([from, to]);
        let mut places = places.filter(|&place| self.grid.sides(place) == sides);
        let Some(post) = places.find_map(|place| self.post_at(place, &ring, tolerance)) else { return };

        for neighbour in ring.iter().filter(|&&at| at != NONE) {
            let theirs = &mut self.nodes[*neighbour as usize].ring;
            match theirs.iter().position(|&at| at == b) {
                Some(at) if theirs.contains(&a) => drop(theirs.remove(at)),
                Some(at) => theirs[at] = a,
                None => {}
            }
        }
        let corner = (self.grid.position(post.sample), post.height);
        self.nodes[a as usize] = Node { post: self.posts.len() as u32, corner, ring, is_pinned: false };
        self.nodes[b as usize].ring.clear();
        self.posts.push(post);
    }

    /// The neighbours of an edge's ends, if it is still there.
    fn ring_round(&self, [a, b]: [u32; 2]) -> Option<Ring> {
        let mut merged = Ring::new();
        for (end, other) in [(a, b), (b, a)] {
            let ring = &self.nodes[end as usize].ring;
            let at = ring.iter().position(|&at| at == other)?;
            merged.extend(ring[at + 1..].iter().chain(&ring[..at]).copied());
            // The other end's ring starts with this one.
            merged.pop();
        }
        Some(merged)
    }

    /// A post at `sample` that can be joined to all of `ring`, as near the ground as it can be.
    fn post_at(&self, sample: Sample, ring: &Ring, tolerance: f32) -> Option<Post> {
        let (centre, ground) = (self.grid.position(sample), self.grid.height(sample));
        let is_sound = |[b, c]: [Point; 2]| {
            area(centre, b, c) > LEAST_SHAPE * length_squared(centre, b).max(length_squared(centre, c))
        };
        if !rims(ring).all(|rim| is_sound(rim.map(|at| self.point(at)))) {
            return None;
        }
        let mut lifts = Lifts { tolerance, least: -tolerance, most: tolerance };
        let spokes = || ring.iter().filter(|&&at| at != NONE).map(|&at| self.nodes[at as usize].corner);
        // Most posts fail, and a point or two on each spoke shows that for most of those.
        for along in [0.5, 0.25] {
            for (end, height) in spokes() {
                let point = [0, 1].map(|axis| centre[axis] + (end[axis] - centre[axis]) * f64::from(along));
                lifts.keep(self.grid.height_between(point) - ground - (height - ground) * along, 1.0 - along);
            }
            if lifts.is_empty() {
                return None;
            }
        }
        for [b, c] in rims(ring).map(|rim| rim.map(|at| self.nodes[at as usize].corner)) {
            let surface = Plane::through([(centre, ground), b, c]);
            let share = Plane::through([(centre, 1.0), (b.0, 0.0), (c.0, 0.0)]);
            for (first, heights) in self.grid.rows_inside([centre, b.0, c.0], 1) {
                let ([rise, slope], [loss, fall]) = (surface.along_row(first), share.along_row(first));
                for (at, height) in (0u8..).map(f32::from).zip(heights) {
                    lifts.keep(height - ground - (rise + slope * at), 1.0 + loss + fall * at);
                }
                if lifts.is_empty() {
                    return None;
                }
            }
        }
        for spoke in spokes() {
            self.grid
                .each_crossing((centre, ground), spoke, |crossing| lifts.keep(crossing.above, 1.0 - crossing.along));
            if lifts.is_empty() {
                return None;
            }
        }
        Some(Post { sample, height: ground + 0f32.clamp(lifts.least, lifts.most) })
    }
}

/// The metres by which a vertex may be raised from the ground.
struct Lifts {
    tolerance: f32,
    least: f32,
    most: f32,
}

impl Lifts {
    /// Narrows them for a point where the ground is `above` the mesh, and which rises by `share` of the lift.
    #[inline]
    fn keep(&mut self, above: f32, share: f32) {
        // The rim does not move, but rounding can put its share on either side of zero.
        let per_share = higher(share, 1e-6).recip();
        self.least = higher(self.least, (above - self.tolerance) * per_share);
        self.most = lower(self.most, (above + self.tolerance) * per_share);
    }

    fn is_empty(&self) -> bool {
        self.least > self.most
    }
}

/// The far edge of each triangle round a vertex.
fn rims(ring: &[u32]) -> impl Iterator<Item = [u32; 2]> {
    let next = ring.iter().skip(1).chain(ring.first());
    ring.iter().zip(next).map(|(&b, &c)| [b, c]).filter(|rim| !rim.contains(&NONE))
}

fn length_squared(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).powi(2) + (a[1] - b[1]).powi(2)
}
