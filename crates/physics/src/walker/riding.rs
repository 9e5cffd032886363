//! A walker among bodies: which ones are solid to it, how it presses on them, and how they carry it.
//!
//! It steps as if what it stands on were still. Once the bodies have moved, it is taken along.

use nalgebra::{Isometry3, Point3, Vector2, Vector3};

use super::neighbours::{Boundary, Neighbours};
use super::surroundings::Surroundings;
use super::{FASTEST_ESCAPE, Support, Walker};
use crate::BodyId;
use crate::arena::Arena;
use crate::bodies::body::Tracked;
use crate::convert::{local_pose, widen};
use crate::fixture::Fixtures;
use crate::physics::GRAVITY;

/// A loose body whose reach is under this many of the walker's radii is kicked, and never stood on.
const SMALLEST_FOOTHOLD: f64 = 1.25;

/// The share of its weight with which a walker pushes.
const STRENGTH: f64 = 0.8;

/// A body bears at most this many times its own mass. More would shake it, since a load is not solved with its contacts.
const HEAVIEST_LOAD: f64 = 8.0;

/// A push at a body's edge moves it as if it had about this share of its mass.
const EFFECTIVE_MASS: f64 = 0.25;

/// Metres within which the walker touches a body.
const TOUCHING: f64 = 0.05;

/// How a walker met a body that is solid to it, in this step.
pub(crate) struct Encounter {
    pub(crate) body: BodyId,
    pub(crate) touches: bool,
    /// Where it pressed, and with how many newtons.
    pub(crate) point: Point3<f64>,
    pub(crate) force: Vector3<f64>,
}

impl Walker {
    /// The body that it stands on.
    pub fn standing_on(&self) -> Option<BodyId> {
        self.standing_on
    }

    /// The metres a second that it has from the body that it stands on, or has jumped off. Its
    /// [own velocity](Self::velocity) comes on top of this.
    pub fn carried_velocity(&self) -> Vector3<f64> {
        self.carried
    }

    /// Whether a body stops and bears it. Any other is shoved aside, and has no effect on the walker.
    pub(super) fn finds_solid(&self, id: BodyId, tracked: &Tracked) -> bool {
        if !tracked.is_loose() || tracked.vehicle.is_some() || tracked.mass > self.settings.shoving_limit {
            return true;
        }
        let top = || {
            let shape = tracked.body.shape.to_rapier();
            f64::from(shape.compute_aabb(&local_pose(&tracked.body.pose, self.position)).maxs.y)
        };
        let is_foothold = !tracked.body.shape.is_ball() && tracked.reach >= SMALLEST_FOOTHOLD * self.settings.radius;
        is_foothold && (!self.is_grounded() || self.standing_on == Some(id) || top() <= self.settings.step_height)
    }

    /// What is left of `way` among the walkers that block it.
    #[inline]
    pub(super) fn past_walkers(
        &mut self,
        boundaries: &[Boundary],
        mut way: Vector2<f64>,
        seconds: f64,
    ) -> Vector2<f64> {
        const PASSES: usize = 4;
        let start = self.position.xz().coords;
        // Metres that it may go towards a boundary. From beyond one, it must come back.
        let room = |boundary: &Boundary| (start - boundary.point).dot(&boundary.normal).max(-FASTEST_ESCAPE * seconds);
        for _ in 0..PASSES {
            for boundary in boundaries {
                let excess = -way.dot(&boundary.normal) - room(boundary);
                if excess > 0.0 {
                    way += boundary.normal * excess;
                    self.deflect(way, boundary.normal);
                }
            }
        }
        // In a tight corner those passes do not settle, so it goes only as far as all of them allow.
        let share = |boundary: &Boundary| {
            let closing = -way.dot(&boundary.normal);
            if closing > 1e-9 && room(boundary) > -1e-6 { room(boundary).max(0.0) / closing } else { 1.0 }
        };
        way * boundaries.iter().map(share).fold(1.0, f64::min)
    }

    /// Notes its weight on the body that it stands on, and its push on those that it walks into.
    #[inline]
    pub(super) fn press_on(&mut self, neighbours: &Neighbours, fixtures: &Fixtures, seconds: f64) {
        self.encounters.clear();
        let Some(site) = self.site.as_deref().filter(|_| !neighbours.bodies.is_empty()) else { return };
        let around = Surroundings::new(site, fixtures, &self.settings, self.max_rise, self.position, 0.0);
        let speed = if self.controls.run { self.settings.run_speed } else { self.settings.walk_speed };
        let wish = self.controls.direction();
        for &(id, tracked) in &neighbours.bodies {
            let mut encounter = Encounter { body: id, touches: true, point: self.position, force: Vector3::zeros() };
            if self.standing_on == Some(id) {
                encounter.force.y = -self.settings.mass.min(HEAVIEST_LOAD * tracked.mass) * GRAVITY;
            } else if let Some(contact) = around.contact_with(&tracked.body, self.position, TOUCHING) {
                encounter.point = site.origin + widen(contact.point2);
                let inwards = widen(contact.normal1).xz();
                let effort = wish.dot(&inwards).max(0.0);
                let yielding = (tracked.velocity_at(encounter.point) - self.carried).xz().dot(&inwards);
                let needed = EFFECTIVE_MASS * tracked.mass * (effort * speed - yielding).max(0.0) / seconds;
                let push = inwards * needed.min(effort * STRENGTH * self.settings.mass * GRAVITY);
                encounter.force = Vector3::new(push.x, 0.0, push.y);
            } else {
                encounter.touches = false;
            }
            self.encounters.push(encounter);
        }
    }

    /// Takes it along with what it stands on, after the bodies' step.
    #[inline]
    pub(crate) fn be_carried(&mut self, bodies: &Arena<BodyId, Tracked>, fixtures: &Fixtures, seconds: f64) {
        if self.standing_on.is_none() && self.carried == Vector3::zeros() {
            self.rode_on = None;
            return;
        }
        let before = self.carried;
        let moved = |from: &Isometry3<f64>, to: &Isometry3<f64>| to * from.inverse_transform_point(&self.position);
        let shift = match self.standing_on.map(|id| &bodies[id]) {
            Some(tracked) => moved(&tracked.pose_before, &tracked.body.pose) - self.position,
            None if matches!(self.support, Support::Air) => before * seconds,
            None => Vector3::zeros(),
        };
        self.carried = shift / seconds;
        if self.standing_on.is_none() && matches!(self.support, Support::Air) {
            self.velocity.y += std::mem::take(&mut self.carried.y);
        } else if std::mem::replace(&mut self.rode_on, self.standing_on) != self.standing_on {
            // On new footing it keeps its speed over the ground, until its feet have taken up the difference.
            self.velocity.x += before.x - self.carried.x;
            self.velocity.z += before.z - self.carried.z;
        }
        self.rode_on = self.standing_on;
        let Some(site) = self.site.clone() else { return };
        let settings = self.settings;
        let mut around = Surroundings::new(&site, fixtures, &settings, self.max_rise, self.position, shift.norm());
        around.is_below = self.is_below;
        around.ignore(&self.escape.ignored);
        let level = self.past_solids(&around, shift.xz());
        if level != shift.xz() {
            self.carried = Vector3::new(level.x / seconds, self.carried.y, level.y / seconds);
        }
        self.position += Vector3::new(level.x, shift.y, level.y);
        self.come_up(&site);
    }
}
