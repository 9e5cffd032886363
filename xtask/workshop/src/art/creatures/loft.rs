//! Skinned surfaces that are stretched over a row of rings.

use std::f32::consts::TAU;
use std::sync::Arc;

use anyhow::Result;
use upland_mesh::{BoneId, Deformer, Geometry, Influence, Part, RigPart, Skin, Vertex};

use super::Point;

pub(super) type Color = [u8; 3];

/// A cross-section, square to the line through its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Ring {
    middle: Point,
    /// Along the loft's sideways axis, and across that.
    radii: [f32; 2],
    /// It follows the first bone, and by `share` the second.
    bones: [BoneId; 2],
    share: f32,
    /// From here to the next ring. `None` goes on as before.
    color: Option<Color>,
}

pub(super) fn ring(middle: [f32; 3], radii: [f32; 2], bone: BoneId) -> Ring {
    Ring { middle: middle.into(), radii, bones: [bone; 2], share: 0.0, color: None }
}

impl Ring {
    pub(super) fn shared(self, other: BoneId, share: f32) -> Self {
        Self { bones: [self.bones[0], other], share, ..self }
    }

    pub(super) fn colored(self, color: Color) -> Self {
        Self { color: Some(color), ..self }
    }
}

/// How a loft's rings are drawn.
#[derive(Clone, Copy)]
pub(super) struct Section {
    sides: usize,
    /// 2 for an ellipse, and more for a rounded box.
    squareness: f32,
    sideways: Point,
}

impl Section {
    pub(super) fn round(sides: usize) -> Self {
        Self { sides, squareness: 2.0, sideways: Point::x() }
    }

    pub(super) fn boxy(sides: usize, squareness: f32) -> Self {
        Self { squareness, ..Self::round(sides) }
    }

    /// For a loft that itself runs along X.
    pub(super) fn crosswise(self) -> Self {
        Self { sideways: Point::z(), ..self }
    }

    fn points(&self, ring: &Ring, along: Point) -> Vec<Point> {
        let across = along.cross(&self.sideways).normalize();
        let sideways = across.cross(&along).normalize();
        let point = |side: usize| {
            let (sine, cosine) = (TAU * side as f32 / self.sides as f32).sin_cos();
            let [u, v] = [cosine, sine].map(|part| part.abs().powf(2.0 / self.squareness).copysign(part));
            ring.middle + sideways * u * ring.radii[0] + across * v * ring.radii[1]
        };
        (0..self.sides).map(point).collect()
    }
}

#[derive(Default)]
pub(super) struct Lofts {
    vertices: Vec<Vertex>,
    influences: Vec<[Influence; 2]>,
    triangles: Vec<[u32; 3]>,
}

impl Lofts {
    /// A smooth tube through the rings, closed at both ends.
    pub(super) fn add(&mut self, section: Section, rings: &[Ring]) {
        let last = rings.len() - 1;
        let along = |at: usize| {
            let legs = [(at.saturating_sub(1), at), (at, (at + 1).min(last))];
            let ways =
                legs.into_iter().filter_map(|(from, to)| (rings[to].middle - rings[from].middle).try_normalize(1e-6));
            ways.sum::<Point>().normalize()
        };
        let mut grid: Vec<Vec<Point>> = (0..=last).map(|at| section.points(&rings[at], along(at))).collect();
        // Each end closes on a point, a little farther out.
        let tip = |at: usize, way: f32| {
            rings[at].middle + along(at) * way * 0.25 * rings[at].radii[0].min(rings[at].radii[1])
        };
        grid.insert(0, vec![tip(0, -1.0); section.sides]);
        grid.push(vec![tip(last, 1.0); section.sides]);
        let normal = |row: usize, side: usize| match row {
            0 => -along(0),
            _ if row == last + 2 => along(last),
            _ => {
                let round =
                    grid[row][(side + 1) % section.sides] - grid[row][(side + section.sides - 1) % section.sides];
                let onward = (grid[row + 1][side] - grid[row][side]).normalize()
                    + (grid[row][side] - grid[row - 1][side]).normalize();
                round.cross(&onward).normalize()
            }
        };
        let mut color = rings[0].color.unwrap_or([255; 3]);
        let mut previous = None;
        for (row, points) in grid.iter().enumerate() {
            let ring = &rings[row.saturating_sub(1).min(last)];
            // A ring at which the colour changes is made twice, for a crisp edge.
            for own in [Some(color), ring.color.filter(|&own| own != color)].into_iter().flatten() {
                let first = self.vertices.len() as u32;
                for (side, point) in points.iter().enumerate() {
                    let [red, green, blue] = own;
                    let vertex = Vertex::new((*point).into()).with_normal(normal(row, side).into());
                    self.vertices.push(vertex.with_color([red, green, blue, 255]));
                    let influence = |at: usize, weight| Influence { joint: ring.bones[at].index() as u32, weight };
                    self.influences.push([influence(0, 1.0 - ring.share), influence(1, ring.share)]);
                }
                if let Some(before) = previous.replace(first).filter(|_| own == color) {
                    self.join(before, first, section.sides as u32, [row > 1, row < last + 2]);
                }
                color = own;
            }
        }
    }

    /// Two rows of vertices. One that is a point has no width.
    fn join(&mut self, before: u32, after: u32, sides: u32, has_width: [bool; 2]) {
        for side in 0..sides {
            let next = (side + 1) % sides;
            self.triangles.extend(has_width[0].then_some([before + side, before + next, after + next]));
            self.triangles.extend(has_width[1].then_some([before + side, after + next, after + side]));
        }
    }

    /// An ellipsoid.
    pub(super) fn ball(&mut self, middle: [f32; 3], [x, y, z]: [f32; 3], bone: BoneId, color: Color) {
        let slice = |degrees: f32| {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            ring((Point::from(middle) + Point::y() * y * sine).into(), [x * cosine, z * cosine], bone).colored(color)
        };
        self.add(Section::round(8), &[-62.0, -22.0, 22.0, 62.0].map(slice));
    }

    /// Gives each vertex so far the colour that `paint` makes of its own, its place and its normal.
    pub(super) fn paint(&mut self, paint: impl Fn(Point, Point, Point) -> Point) {
        for vertex in &mut self.vertices {
            let own = Point::from_fn(|at, _| vertex.color[at].into());
            let painted = paint(own, vertex.position.into(), vertex.normal.into());
            vertex.color = painted.push(255.0).map(|part| part.round() as u8).into();
        }
    }

    /// Whatever reaches under the floor is pressed flat on it.
    pub(super) fn finish(mut self, node: BoneId, skin: &Arc<Skin>) -> Result<RigPart> {
        self.vertices.iter_mut().for_each(|vertex| vertex.position[1] = vertex.position[1].max(0.0));
        let geometry = Geometry::new(self.vertices, self.triangles)?;
        let deformer = Deformer::new(&geometry).with_skin(Arc::clone(skin), |vertex| self.influences[vertex])?;
        Ok(RigPart::deformed(Part::new(geometry), node, deformer))
    }
}
