//! The bodies and other walkers round a walker, as they stood when the step began.

use nalgebra::{Point3, Vector2};
use rustc_hash::FxHashMap;

use super::Walker;
use crate::arena::Arena;
use crate::bodies::body::Tracked;
use crate::{BodyId, CollisionGroups, WalkerId};

/// Metres across a square of a grid.
const SQUARE: f64 = 4.0;

/// A thing that reaches further than this, in metres, is tried for every walker.
const LARGE: f64 = 16.0;

/// Things by the squares that they reach into.
struct Grid<T> {
    squares: FxHashMap<[i32; 2], Vec<T>>,
    large: Vec<T>,
}

impl<T: Copy + Ord> Grid<T> {
    fn new(things: impl Iterator<Item = (T, Point3<f64>, f64)>) -> Self {
        let mut grid = Self { squares: FxHashMap::default(), large: Vec::new() };
        for (thing, at, reach) in things {
            match reach > LARGE {
                true => grid.large.push(thing),
                false => squares(at, reach).for_each(|square| grid.squares.entry(square).or_default().push(thing)),
            }
        }
        grid
    }

    /// Those that may be within `reach`, in order.
    fn near(&self, at: Point3<f64>, reach: f64) -> Vec<T> {
        let mut found = self.large.clone();
        if !self.squares.is_empty() {
            found.extend(squares(at, reach).filter_map(|square| self.squares.get(&square)).flatten());
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

fn squares(at: Point3<f64>, reach: f64) -> impl Iterator<Item = [i32; 2]> {
    let span = move |at: f64| ((at - reach) / SQUARE).floor() as i32..=((at + reach) / SQUARE).floor() as i32;
    span(at.z).flat_map(move |z| span(at.x).map(move |x| [x, z]))
}

/// A walker that blocks others.
struct Blocker {
    id: WalkerId,
    feet: Point3<f64>,
    radius: f64,
    height: f64,
    groups: CollisionGroups,
}

/// Finds each walker's [`Neighbours`]. All see the same moment, so their order and threads do not matter.
pub(crate) struct Crowd<'a> {
    bodies: &'a Arena<BodyId, Tracked>,
    body_grid: Grid<BodyId>,
    blockers: Vec<Blocker>,
    blocker_grid: Grid<usize>,
    seconds: f64,
}

/// A line that a walker's feet keep to one side of.
pub(super) struct Boundary {
    /// Towards the walker's side.
    pub(super) normal: Vector2<f64>,
    pub(super) point: Vector2<f64>,
}

#[derive(Default)]
pub(crate) struct Neighbours<'a> {
    /// Those that stop or bear it.
    pub(super) bodies: Vec<(BodyId, &'a Tracked)>,
    /// One for each walker that blocks it: the two share the gap between them, and so never overlap. These are the
    /// cells of Zhou, Wang, Bandyopadhyay and Schwager, "Fast, On-line Collision Avoidance for Dynamic Vehicles Using
    /// Buffered Voronoi Cells".
    pub(super) boundaries: Vec<Boundary>,
}

impl<'a> Crowd<'a> {
    pub(crate) fn new(walkers: &Arena<WalkerId, Walker>, bodies: &'a Arena<BodyId, Tracked>, seconds: f64) -> Self {
        let blocking = walkers.iter().filter(|(_, walker)| walker.settings.blocks_walkers && walker.vehicle.is_none());
        let blockers: Vec<Blocker> = blocking
            .map(|(id, Walker { position, settings, .. })| Blocker {
                id,
                feet: *position,
                radius: settings.radius,
                height: settings.height,
                groups: settings.groups,
            })
            .collect();
        let blocker_grid = Grid::new(blockers.iter().enumerate().map(|(at, other)| (at, other.feet, other.radius)));
        let placed = bodies.iter().map(|(id, tracked)| (id, tracked.body.position(), tracked.sweep(seconds)));
        Self { bodies, body_grid: Grid::new(placed), blockers, blocker_grid, seconds }
    }

    #[inline]
    pub(crate) fn around(&self, id: WalkerId, walker: &Walker) -> Neighbours<'a> {
        let mut neighbours = Neighbours::default();
        if self.bodies.is_empty() && self.blockers.is_empty() {
            return neighbours;
        }
        let Walker { position: feet, settings, .. } = walker;
        let speed = walker.velocity.norm().max(settings.walk_speed).max(settings.run_speed);
        let reach = settings.radius + 2.0 * speed * self.seconds;
        for body in self.body_grid.near(*feet, reach) {
            let tracked = &self.bodies[body];
            let is_near =
                (tracked.body.position() - feet).norm() < tracked.sweep(self.seconds) + reach + settings.height;
            if is_near && settings.groups.meet(tracked.body.groups) && walker.finds_solid(body, tracked) {
                neighbours.bodies.push((body, tracked));
            }
        }
        if !settings.blocks_walkers {
            return neighbours;
        }
        for other in self.blocker_grid.near(*feet, reach).into_iter().map(|at| &self.blockers[at]) {
            let apart = (feet - other.feet).xz();
            let is_level = feet.y < other.feet.y + other.height && other.feet.y < feet.y + settings.height;
            if other.id != id && is_level && apart.norm() < reach + other.radius && settings.groups.meet(other.groups) {
                let side = if id < other.id { -Vector2::x() } else { Vector2::x() };
                let normal = apart.try_normalize(1e-9).unwrap_or(side);
                let gap = apart.norm() - settings.radius - other.radius;
                neighbours.boundaries.push(Boundary { normal, point: feet.xz().coords - normal * gap / 2.0 });
            }
        }
        neighbours
    }
}
