//! A Delaunay triangulation of a rectangle, grown one point at a time.
//!
//! Distances are measured with a slight skew, which makes each cell's true diagonal its shorter
//! one. So a true edge is in the triangulation as soon as both its ends are.

pub(crate) const NONE: u32 = u32::MAX;

pub(crate) type Point = [f64; 2];

/// Edge `3t + i` of triangle `t` runs from its corner `i` to the next. Areas in (x, z) are positive.
pub(crate) struct Triangulation {
    pub(crate) points: Vec<Point>,
    pub(crate) corners: Vec<[u32; 3]>,
    /// The same edge in the neighbouring triangle, or [`NONE`] on the border.
    pub(crate) twins: Vec<[u32; 3]>,
    unchecked: Vec<u32>,
}

/// An edge of the polygon round a new point: its ends, and its twin outside.
type Rim = (u32, u32, u32);

impl Triangulation {
    /// Two triangles on the points `[0, 0]`, `[x, 0]`, `[0, z]` and `[x, z]`.
    pub(crate) fn new([x, z]: Point) -> Self {
        Self {
            points: vec![[0.0, 0.0], [x, 0.0], [0.0, z], [x, z]],
            corners: vec![[1, 2, 0], [2, 1, 3]],
            twins: vec![[3, NONE, NONE], [0, NONE, NONE]],
            unchecked: Vec::new(),
        }
    }

    /// Adds a point that is not there yet, searching from triangle `near`. Lists the triangles that changed.
    pub(crate) fn insert(&mut self, point: Point, near: u32, changed: &mut Vec<u32>) {
        let (triangle, on_edge) = self.locate(point, near);
        let new = self.points.len() as u32;
        self.points.push(point);
        let (edge, next) = (3 * triangle + on_edge.unwrap_or(0), self.corners.len() as u32);
        let (first, second) = (self.rim(edge, 1), self.rim(edge, 2));
        match (on_edge, self.twin(edge)) {
            (None, _) => self.fan(new, &[first, second, self.rim(edge, 0)], &[triangle, next, next + 1]),
            (Some(_), NONE) => self.fan(new, &[first, second], &[triangle, next]),
            (Some(_), twin) => {
                let rim = [first, second, self.rim(twin, 1), self.rim(twin, 2)];
                self.fan(new, &rim, &[triangle, twin / 3, next, next + 1]);
            }
        }
        changed.clone_from(&self.unchecked);
        while let Some(triangle) = self.unchecked.pop() {
            if let Some(neighbour) = self.flip_if_needed(triangle) {
                changed.push(neighbour);
                self.unchecked.extend([triangle, neighbour]);
            }
        }
    }

    /// An edge that leaves each point: for one on the border, the edge along it.
    pub(crate) fn first_edges(&self) -> Vec<u32> {
        let mut firsts = vec![NONE; self.points.len()];
        for (edge, &from) in (0..).zip(self.corners.as_flattened()) {
            if firsts[from as usize] == NONE || self.twin(edge) == NONE {
                firsts[from as usize] = edge;
            }
        }
        firsts
    }

    /// The points round the start of one of the [first edges](Self::first_edges), with a [`NONE`] for the outside.
    pub(crate) fn neighbours(&self, first: u32) -> impl Iterator<Item = u32> {
        let next = move |&edge: &u32| Some(self.rim(edge, 2).2).filter(|&next| next != first && next != NONE);
        let ahead = std::iter::successors(Some(first), next).map(|edge| self.rim(edge, 2).0);
        let is_open = self.twin(first) == NONE;
        ahead.chain([NONE, self.rim(first, 0).1].into_iter().filter(move |_| is_open))
    }

    /// The triangle that holds a point, and the edge that the point lies on, if any.
    fn locate(&self, point: Point, mut triangle: u32) -> (u32, Option<u32>) {
        loop {
            let [a, b, c] = self.corners[triangle as usize].map(|corner| self.points[corner as usize]);
            let sides = [area(a, b, point), area(b, c, point), area(c, a, point)];
            match sides.iter().position(|&side| side < 0.0) {
                Some(edge) => triangle = self.twins[triangle as usize][edge] / 3,
                None => return (triangle, sides.iter().position(|&side| side == 0.0).map(|edge| edge as u32)),
            }
        }
    }

    fn twin(&self, edge: u32) -> u32 {
        self.twins.as_flattened()[edge as usize]
    }

    /// The edge that comes `steps` after `edge` in its triangle.
    fn rim(&self, edge: u32, steps: u32) -> Rim {
        let (triangle, side) = ((edge / 3) as usize, ((edge + steps) % 3) as usize);
        (self.corners[triangle][side], self.corners[triangle][(side + 1) % 3], self.twins[triangle][side])
    }

    /// Joins `centre` to each edge of `rim`. Two edges make an open fan on the border; more close it.
    fn fan(&mut self, centre: u32, rim: &[Rim], slots: &[u32]) {
        let (count, last) = (slots[slots.len() - 1] as usize + 1, rim.len() - 1);
        self.corners.resize(count, [0; 3]);
        self.twins.resize(count, [NONE; 3]);
        for (at, (&edge, &slot)) in rim.iter().zip(slots).enumerate() {
            let (after, before) = (if at == last { 0 } else { at + 1 }, if at == 0 { last } else { at - 1 });
            let after = if last == 1 && at == 1 { NONE } else { 3 * slots[after] + 2 };
            let before = if last == 1 && at == 0 { NONE } else { 3 * slots[before] + 1 };
            self.set(slot, edge, centre, [after, before]);
        }
        self.unchecked.extend(slots);
    }

    #[inline]
    fn set(&mut self, triangle: u32, (from, to, outside): Rim, centre: u32, [after, before]: [u32; 2]) {
        self.corners[triangle as usize] = [from, to, centre];
        self.twins[triangle as usize] = [outside, after, before];
        for (side, twin) in [outside, after, before].into_iter().enumerate() {
            if twin != NONE {
                self.twins.as_flattened_mut()[twin as usize] = 3 * triangle + side as u32;
            }
        }
    }

    /// Flips the edge opposite the new point unless it is Delaunay. Returns the neighbour if it did.
    fn flip_if_needed(&mut self, triangle: u32) -> Option<u32> {
        let ([a, b, centre], [twin, after, before]) = (self.corners[triangle as usize], self.twins[triangle as usize]);
        if twin == NONE {
            return None;
        }
        let (first, neighbour) = (self.rim(twin, 1), twin / 3);
        if !in_circle([a, b, centre, first.1].map(|corner| self.points[corner as usize])) {
            return None;
        }
        let second = self.rim(twin, 2);
        self.set(triangle, first, centre, [3 * neighbour + 2, before]);
        self.set(neighbour, second, centre, [after, 3 * triangle + 1]);
        Some(neighbour)
    }
}

/// Twice the signed area. Exact for the grid's coordinates.
#[inline]
pub(crate) fn area(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

#[inline]
fn in_circle([a, b, c, point]: [Point; 4]) -> bool {
    let [a, b, c] = [a, b, c].map(|[x, z]| [x - point[0], z - point[1]]);
    let length = |[x, z]: Point| x * x + z * z + x * z / 8.0;
    let cross = |p: Point, q: Point| p[0] * q[1] - p[1] * q[0];
    length(a) * cross(b, c) + length(b) * cross(c, a) + length(c) * cross(a, b) > 0.0
}
