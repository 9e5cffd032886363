//! The forces at the tyres, found together by sequential impulses.
//!
//! Springs and tyres are soft constraints (Catto, "Soft Constraints: Reinventing the Spring", GDC 2011), so they are
//! stable at any step. A tyre is a spring along the ground that relaxes as it rolls (Pacejka, "Tire and Vehicle
//! Dynamics", on relaxation length). At speed that gives a force in proportion to the slip angle, and at rest it
//! holds without creeping. We depart from him in cutting the force off at the friction circle, with no peak.
//!
//! Everything here is in the vehicle's frame.

use glam::{DVec2, DVec3};

use super::chassis::Chassis;
use super::frame::Motion;

const ITERATIONS: usize = 4;

/// A tyre that both turns and brakes may be asked for this many times its grip sideways, before the two are
/// scaled down together. Over 1, steering wins.
const STEERING_PRIORITY: f64 = 1.5;

/// The share of its grip that a locked, sliding tyre has.
const SLIDING: f64 = 0.8;

/// One direction at one point, in which an impulse acts.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub(super) direction: DVec3,
    lever: DVec3,
    /// The change of velocity and of spin for a unit of impulse.
    response: Motion,
    /// That of the point's own speed.
    inverse_mass: f64,
    /// Of the surface, along the direction.
    surface_speed: f64,
    /// The impulse is `preload - stiffness * speed`, for the speed that results.
    preload: f64,
    stiffness: f64,
    /// Newton seconds, so far.
    pub(super) impulse: f64,
}

impl Row {
    /// At `arm` from the centre of mass, against a surface that has `velocity`.
    #[inline]
    pub(super) fn new(chassis: &Chassis, arm: DVec3, direction: DVec3, velocity: DVec3) -> Self {
        let lever = arm.cross(direction);
        let response = Motion { velocity: direction / chassis.mass, spin: lever / chassis.inertia };
        Self {
            direction,
            lever,
            response,
            inverse_mass: chassis.mass.recip() + lever.dot(response.spin),
            surface_speed: velocity.dot(direction),
            preload: 0.0,
            stiffness: 0.0,
            impulse: 0.0,
        }
    }

    /// With a force of `force - damping * speed` for `seconds`. The search starts from a force of `guess`.
    #[inline]
    pub(super) fn soft(self, force: f64, damping: f64, guess: f64, seconds: f64) -> Self {
        Self { preload: force * seconds, stiffness: damping * seconds, impulse: guess * seconds, ..self }
    }

    #[inline]
    pub(super) fn speed(&self, motion: &Motion) -> f64 {
        self.direction.dot(motion.velocity) + self.lever.dot(motion.spin) - self.surface_speed
    }

    /// The impulse that its spring gives, if nothing limits it.
    #[inline]
    fn wanted(&self, speed: f64) -> f64 {
        (self.preload - self.stiffness * (speed - self.inverse_mass * self.impulse))
            / (1.0 + self.stiffness * self.inverse_mass)
    }

    #[inline]
    fn push(&self, impulse: f64, motion: &mut Motion) {
        motion.velocity += self.response.velocity * impulse;
        motion.spin += self.response.spin * impulse;
    }

    #[inline]
    fn set(&mut self, impulse: f64, motion: &mut Motion) {
        self.push(impulse - self.impulse, motion);
        self.impulse = impulse;
    }
}

/// A wheel on a surface. Limits are impulses, in newton seconds.
pub(super) struct Contact {
    pub(super) spring: Row,
    pub(super) ahead: Row,
    pub(super) aside: Row,
    /// The bump stop keeps the spring's speed over this.
    pub(super) least_speed: f64,
    pub(super) friction: f64,
    /// A greater load gives no more grip, so that a hard landing does not trip the vehicle.
    pub(super) greatest_load: f64,
    pub(super) drive: f64,
    /// Of the brake and rolling resistance together.
    pub(super) resistance: f64,
    pub(super) grip: Grip,
}

/// How a tyre shares its grip between its two directions.
#[derive(Clone, Copy)]
pub(super) enum Grip {
    /// Both are scaled down together.
    Shared,
    /// Cornering comes first, but this share is always there for driving and braking.
    Cornering(f64),
    /// The wheel does not turn, and drags against its sliding.
    Locked,
}

impl Contact {
    /// Stretches the tyre by what the last step did not foresee, such as a trailer's pull. That would otherwise
    /// drag a parked vehicle along.
    pub(super) fn correct(&mut self, expected_velocity: [f64; 2], actual: &Motion) {
        for (row, expected) in [&mut self.ahead, &mut self.aside].into_iter().zip(expected_velocity) {
            row.preload -= row.stiffness * (row.speed(actual) - expected);
        }
    }

    #[inline]
    fn solve(&mut self, motion: &mut Motion) {
        let speed = self.spring.speed(motion);
        let stop = self.spring.impulse + (self.least_speed - speed) / self.spring.inverse_mass;
        self.spring.set(self.spring.wanted(speed).max(stop).max(0.0), motion);

        let limit = self.friction * self.spring.impulse.min(self.greatest_load);
        let ahead = self.ahead.wanted(self.ahead.speed(motion));
        let aside = self.aside.wanted(self.aside.speed(motion));
        let rolling = ahead.clamp(self.drive - self.resistance, self.drive + self.resistance);
        let within = |impulse: f64, most: f64| impulse.clamp(-most, most);
        let (wanted, limit) = match self.grip {
            Grip::Shared => (DVec2::new(within(rolling, limit), within(aside, limit * STEERING_PRIORITY)), limit),
            Grip::Cornering(share) => {
                let aside = within(aside, limit);
                let left = (limit * limit - aside * aside).sqrt().max(limit * share);
                (DVec2::new(within(rolling, left), aside), limit)
            }
            Grip::Locked => (DVec2::new(ahead, aside), limit * SLIDING),
        };
        let squared = wanted.length_squared();
        let impulse = if squared > limit * limit { wanted * (limit / squared.sqrt()) } else { wanted };
        self.ahead.set(impulse.x, motion);
        self.aside.set(impulse.y, motion);
    }
}

/// Changes `motion` by the impulses of all the wheels. With `roll_rate`, a rider holds the spin about Z to that.
#[inline]
pub(super) fn solve(contacts: &mut [Option<Contact>], motion: &mut Motion, roll_rate: Option<f64>) {
    for contact in contacts.iter().flatten() {
        for row in [&contact.spring, &contact.ahead, &contact.aside] {
            row.push(row.impulse, motion);
        }
    }
    for iteration in 0..ITERATIONS {
        // Going back and forth favours neither side.
        let all = contacts.iter_mut().flatten();
        match iteration % 2 {
            0 => all.for_each(|contact| contact.solve(motion)),
            _ => all.rev().for_each(|contact| contact.solve(motion)),
        }
        motion.spin.z = roll_rate.unwrap_or(motion.spin.z);
    }
}
