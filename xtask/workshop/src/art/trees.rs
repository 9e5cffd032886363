//! Trees with forking limbs, each in three shapes.
//!
//! Sprigs of leaves are scattered over the lobes of a crown. Limbs then reach them by halving that set again and again
//! (Rodkaew and others, "Particle Systems for Plant Modeling", 2003), as thick as the leaves that they feed.

use std::f32::consts::PI;

use super::canvas::{Dice, GOLDEN_TURN};
use super::mesh::{Builder, Point, vertex};
use super::plants::outwards;

/// Sprigs that one twig carries without forking.
const SPRIGS_PER_TWIG: usize = 5;

/// How a tree grows. Lengths are shares of its height.
#[derive(Clone, Copy)]
pub(super) struct Habit {
    pub(super) seed: u32,
    pub(super) trunk_radius: f32,
    /// How far the trunk wanders.
    pub(super) bend: f32,
    /// The height at which the trunk parts into limbs. Without it, it runs to the top and limbs leave its side.
    pub(super) fork: Option<f32>,
    pub(super) lobes: u32,
    pub(super) sprigs_per_lobe: u32,
    /// The heights of the lowest and highest lobe.
    pub(super) span: [f32; 2],
    /// From the trunk to the middle of the farthest lobe.
    pub(super) reach: f32,
    /// A lobe's half width and half height.
    pub(super) lobe: [f32; 2],
    /// A sprig's side.
    pub(super) sprig: f32,
    /// How far a limb climbs for each unit that it reaches out.
    pub(super) climb: f32,
}

/// A plant's leaves and its wood.
pub(super) struct Grown {
    pub(super) leaves: Builder,
    pub(super) wood: Builder,
}

struct Lobe {
    middle: Point,
    sprigs: Vec<Point>,
}

impl Habit {
    pub(super) fn grow(&self) -> Grown {
        let mut dice = Dice::new(self.seed);
        let lobes = self.lobes(&mut dice);
        let sprigs: Vec<Point> = lobes.iter().flat_map(|lobe| &lobe.sprigs).copied().collect();
        let mut wood = Builder::default();
        let top = self.fork.unwrap_or(self.span[1]);
        let taper = if self.fork.is_some() { [0.92, 0.86, 0.84] } else { [0.82, 0.55, 0.1] };
        let rings = [(-0.05, 1.8), (0.03, 1.05), (top * 0.33, taper[0]), (top * 0.66, taper[1]), (top, taper[2])];
        wood.limb(&rings.map(|(y, share)| (self.trunk(y), self.trunk_radius * share)), 7);
        if self.fork.is_some() {
            self.part(&mut wood, self.trunk(top - 0.015), &mut sprigs.clone(), &mut dice);
        } else {
            for Lobe { middle, sprigs } in &lobes {
                let out = (middle - self.trunk(middle.y)).norm();
                self.reach_for(
                    &mut wood,
                    self.trunk((middle.y - out * self.climb).max(0.05)),
                    &mut sprigs.clone(),
                    &mut dice,
                );
            }
        }

        let heart = Point::y() * (self.span[0] * 0.65 + self.span[1] * 0.35);
        let mut leaves = Builder::default();
        for Lobe { middle, sprigs } in &lobes {
            let tone = dice.within(0.88, 1.0);
            for &place in sprigs {
                let out = (place - middle).normalize() + (place - heart).normalize() * 0.7;
                let facing = (out + dice.direction() * 1.1).normalize();
                let up = (out + Point::y() * 0.3 + dice.direction() * 0.7).cross(&facing).cross(&-facing).normalize();
                let side = self.sprig * dice.within(0.8, 1.2);
                leaves.sheet([2, 2], |column, row| {
                    let [u, v] = [column as f32, row as f32];
                    let corner = place + (up.cross(&facing) * (u - 0.5) + up * (v - 0.5)) * side;
                    let normal = (corner - heart).normalize() + (corner - middle).normalize() * 0.8 + Point::y() * 0.35;
                    vertex(corner, normal, [u, 1.0 - v], tone)
                });
            }
        }
        leaves.shade(|point| 0.44 + 0.7 * openness(point, &sprigs, self.sprig));
        wood.shade(|point| 0.45 + 0.55 * openness(point, &sprigs, self.sprig));
        Grown { leaves, wood }
    }

    fn trunk(&self, y: f32) -> Point {
        let phase = self.seed as f32;
        Point::new(
            self.bend * ((y * 5.0 + phase).sin() - phase.sin()),
            y,
            self.bend * 0.7 * ((y * 4.0 + phase).cos() - phase.cos()),
        )
    }

    fn lobes(&self, dice: &mut Dice) -> Vec<Lobe> {
        let [low, high] = self.span;
        let lobe = |number: u32| {
            let rise = number as f32 / (self.lobes - 1) as f32;
            let out = self.reach * (PI * (0.3 + 0.68 * rise)).sin() * dice.within(0.62, 1.15);
            let way = outwards(number as f32 * GOLDEN_TURN + dice.spread(0.07));
            let middle = self.trunk(low + (high - low) * rise + dice.spread(0.02)) + way * out;
            let size = Point::new(self.lobe[0], self.lobe[1], self.lobe[0]) * dice.within(0.7, 1.2);
            let sprig =
                |_| middle + (dice.direction() + Point::y() * 0.25).component_mul(&size) * dice.within(0.5, 1.0);
            Lobe { middle, sprigs: (0..self.sprigs_per_lobe).map(sprig).collect() }
        };
        (0..self.lobes).map(lobe).collect()
    }

    /// A limb from `from` towards these sprigs, which then forks.
    fn reach_for(&self, wood: &mut Builder, from: Point, sprigs: &mut [Point], dice: &mut Dice) {
        let middle = sprigs.iter().sum::<Point>() / sprigs.len() as f32;
        let share = sprigs.len() as f32 / (self.lobes * self.sprigs_per_lobe) as f32;
        let radius = self.trunk_radius * share.powf(0.5) * if self.fork.is_some() { 0.9 } else { 1.15 };
        if sprigs.len() <= SPRIGS_PER_TWIG {
            return wood.limb(&[(from, radius), (middle, radius * 0.25)], 3);
        }
        let length = (middle - from).norm();
        let fork =
            from.lerp(&middle, dice.within(0.42, 0.6)) + dice.direction() * length * 0.1 - Point::y() * length * 0.04;
        wood.limb(&[(from, radius), (fork, radius * 0.76)], if radius > 0.009 { 5 } else { 3 });
        self.part(wood, fork, sprigs, dice);
    }

    /// Two limbs, each for the sprigs on one side of the way that they spread most as seen from `from`.
    fn part(&self, wood: &mut Builder, from: Point, sprigs: &mut [Point], dice: &mut Dice) {
        let mean = sprigs.iter().map(|sprig| (sprig - from).normalize()).sum::<Point>() / sprigs.len() as f32;
        let aside = |sprig: &Point| (sprig - from).normalize() - mean;
        let widest = sprigs.iter().map(aside).max_by(|a, b| a.norm().total_cmp(&b.norm())).unwrap_or(Point::x());
        sprigs.sort_by(|a, b| aside(a).dot(&widest).total_cmp(&aside(b).dot(&widest)));
        let (first, second) = sprigs.split_at_mut((sprigs.len() as f32 * dice.within(0.42, 0.66)) as usize);
        self.reach_for(wood, from, first, dice);
        self.reach_for(wood, from, second, dice);
    }
}

/// The share of the sky that shows from a point, through sprigs of this size.
fn openness(point: Point, sprigs: &[Point], side: f32) -> f32 {
    const RAYS: u32 = 24;
    let clear = |ray: u32| {
        let up = 1.15 * (ray as f32 + 0.5) / RAYS as f32 - 0.15;
        let way = outwards(ray as f32 * GOLDEN_TURN) * (1.0 - up * up).sqrt() + Point::y() * up;
        let in_the_way = |sprig: &&Point| {
            (*sprig - point).dot(&way) > 0.25 * side && (*sprig - point).cross(&way).norm() < 0.45 * side
        };
        0.62f32.powi(sprigs.iter().filter(in_the_way).count() as i32)
    };
    (0..RAYS).map(clear).sum::<f32>() / RAYS as f32
}
