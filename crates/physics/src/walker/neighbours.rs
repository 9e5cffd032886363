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

/// With no more walkers than this, trying each for every body costs less than putting far bodies in the grid.
const FEW: usize = 8;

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

/// Metres from its feet that a walker may reach in a step.
fn reach(walker: &Walker, seconds: f64) -> f64 {
    let speed = walker.velocity.norm().max(walker.settings.walk_speed).max(walker.settings.run_speed);
    walker.settings.radius + 2.0 * speed * seconds
}

fn is_near(walker: &Walker, tracked: &Tracked, seconds: f64) -> bool {
    (tracked.body.position() - walker.position).norm()
        < tracked.sweep(seconds) + reach(walker, seconds) + walker.settings.height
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
        let on_foot: Vec<&Walker> = walkers.values().filter(|walker| walker.vehicle.is_none()).take(FEW + 1).collect();
        let matters =
            |tracked: &Tracked| on_foot.len() > FEW || on_foot.iter().any(|walker| is_near(walker, tracked, seconds));
        let placed = bodies
            .iter()
            .filter(|(_, tracked)| matters(tracked))
            .map(|(id, tracked)| (id, tracked.body.position(), tracked.sweep(seconds)));
        Self { bodies, body_grid: Grid::new(placed), blockers, blocker_grid, seconds }
    }

    #[inline]
    pub(crate) fn around(&self, id: WalkerId, walker: &Walker) -> Neighbours<'a> {
        let mut neighbours = Neighbours::default();
        if self.bodies.is_empty() && self.blockers.is_empty() {
            return neighbours;
        }
        let Walker { position: feet, settings, .. } = walker;
        let reach = reach(walker, self.seconds);
        for body in self.body_grid.near(*feet, reach) {
            let tracked = &self.bodies[body];
            if is_near(walker, tracked, self.seconds)
                && settings.groups.meet(tracked.body.groups)
                && walker.finds_solid(body, tracked)
            {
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
