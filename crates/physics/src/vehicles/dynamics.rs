//! One step of one vehicle: from its controls and what its wheels touch, to its new motion.

use std::f64::consts::TAU;

use glam::DVec3;
use smallvec::SmallVec;
use upland_heightfield::WaterSurface;

use super::drivetrain::{Axle, Drive};
use super::frame::{Frame, Motion};
use super::solver::{Contact, Grip, Row, solve};
use super::surroundings::{Hit, Support, Surroundings};
use super::{Vehicle, VehicleControls};
use crate::physics::GRAVITY;
use crate::{BodyId, Error, GroundMaterial, GroundMaterials};

/// Kilograms to a cubic metre.
const AIR_DENSITY: f64 = 1.2;

/// Radians of slip at which a tyre gives all its grip.
const PEAK_SLIP: f64 = 0.075;

/// Metres that a tyre rolls in taking up a new slip.
const RELAXATION_LENGTH: f64 = 0.1;

/// Radians of steering that are allowed beyond what the tightest bend at this speed needs.
const SPARE_LOCK: f64 = 0.035;

/// The steering returns to straight this many times as fast as it leaves it.
const CENTRING: f64 = 2.0;

/// Metres a second under which a vehicle is not helped out of a slide.
const SLOWEST_SLIDE: f64 = 3.0;

/// Metres a second under which a vehicle stands still.
const STANDSTILL: f64 = 0.1;

/// A tyre's grip grows with its load up to this many times its load at rest.
const GREATEST_LOAD: f64 = 3.0;

/// A wheel that is past its bump stop comes back in about this many seconds, at no more than so many metres a second.
/// So a kerb lifts a vehicle, and does not throw it.
const RECOVERY_TIME: f64 = 0.08;
const FASTEST_RECOVERY: f64 = 0.6;

/// Metres a second by which a tyre outruns the ground when it is asked for twice its grip, and the seconds that takes.
const WHEELSPIN: f64 = 9.0;
const WHEELSPIN_TIME: f64 = 0.15;

/// Metres that a wheel rolls between looks at the ground's material.
const MATERIAL_RANGE: f64 = 1.0;

/// Metres of water that wet a tyre.
const PUDDLE: f64 = 0.03;

/// Under water: the share of its weight that a vehicle loses, and how fast it slows each second.
const BUOYANCY: f64 = 0.7;
const WATER_DRAG: f64 = 2.5;

/// The share of its height that must be under water to stop its engine.
const DROWNING: f64 = 0.7;

/// A rider leans by at most this sine, and closes on the lean that is wanted in about this many seconds.
const GREATEST_LEAN: f64 = 0.5;
const LEANING_TIME: f64 = 0.2;

/// Most vehicles need no allocation.
type PerWheel<T> = SmallVec<[T; 4]>;

/// All that acts on a vehicle, besides its controls.
pub(super) struct Conditions<'a> {
    pub(super) surroundings: &'a Surroundings<'a>,
    pub(super) materials: Option<&'a dyn GroundMaterials>,
    pub(super) water: Option<WaterSurface>,
    pub(super) seconds: f64,
}

/// A force, in newtons, with which a wheel presses on a body at a point.
pub(super) struct Reaction {
    pub(super) body: BodyId,
    pub(super) point: DVec3,
    pub(super) force: DVec3,
}

impl Vehicle {
    /// Its motion at the end of the step, with gravity, if its chassis touches nothing.
    pub(super) fn step(
        &mut self,
        frame: &Frame,
        motion: Motion,
        conditions: &Conditions,
        reactions: &mut Vec<Reaction>,
    ) -> Result<Motion, Error> {
        let seconds = conditions.seconds;
        let controls = self.controls.clamped();
        let hits = self.cast_wheels(frame, conditions)?;
        let ground_velocity = hits.iter().flatten().next().map_or(DVec3::ZERO, |hit| hit.velocity);
        let relative =
            Motion { velocity: frame.local(motion.velocity - ground_velocity), spin: frame.local(motion.spin) };
        self.state.speed = -relative.velocity.z;
        let curvature = self.steer(controls, relative, seconds);

        let sunk = conditions.water.map_or(0.0, |water| self.sunk_share(frame, water));
        let engine = self.settings.engine.as_ref().filter(|_| sunk < DROWNING);
        let axle = self.axle();
        let drive = self.state.drivetrain.step(engine, controls, axle, seconds);

        let velocity = self.coast(motion.velocity, conditions.water, sunk, seconds);
        let mut local = Motion { velocity: frame.local(velocity), spin: relative.spin };
        let mut contacts = self.contacts(frame, &hits, curvature, drive, seconds);
        if self.state.speed.abs() < STANDSTILL {
            let actual = Motion { velocity: frame.local(motion.velocity), spin: relative.spin };
            for (contact, wheel) in contacts.iter_mut().zip(&self.state.wheels).filter(|(_, wheel)| wheel.load > 0.0) {
                contact.iter_mut().for_each(|contact| contact.correct(wheel.expected_velocity, &actual));
            }
        }
        let is_ridden = self.chassis.is_single_track && hits.iter().any(Option::is_some);
        solve(&mut contacts, &mut local, is_ridden.then(|| self.roll_rate(frame, motion, seconds)));

        for (at, contact) in contacts.iter().enumerate() {
            self.roll_wheel(at, contact.as_ref(), &local, seconds);
            if let (Some(contact), Some(Hit { support: Support::Body(body), .. })) = (contact, hits[at]) {
                let rows = [&contact.spring, &contact.ahead, &contact.aside];
                let impulse: DVec3 = rows.iter().map(|row| row.direction * row.impulse).sum();
                let point = frame.point(self.contact_point(at));
                reactions.push(Reaction { body, point, force: frame.axes * -impulse / seconds });
            }
        }
        Ok(Motion { velocity: frame.axes * local.velocity, spin: frame.axes * local.spin })
    }

    /// Radians a second of the springs.
    fn spring_rate(&self) -> f64 {
        TAU * self.settings.spring_frequency
    }

    /// Where a wheel touches, in the vehicle's frame.
    fn contact_point(&self, at: usize) -> DVec3 {
        let wheel = &self.settings.wheels[at];
        DVec3::from(wheel.position) + DVec3::Y * (self.state.wheels[at].compression - wheel.radius)
    }

    /// Sets each wheel's compression and material. A hit's distance is then how far it is past its bump stop.
    fn cast_wheels(&mut self, frame: &Frame, conditions: &Conditions) -> Result<PerWheel<Option<Hit>>, Error> {
        let travel = self.settings.travel;
        // A spring has no force left once it is longer by as much as the vehicle's weight shortens it.
        let droop = GRAVITY / self.spring_rate().powi(2);
        let down = -frame.axes.y_axis;
        let mut hits = PerWheel::new();
        for (wheel, settings) in self.state.wheels.iter_mut().zip(&self.settings.wheels) {
            // From the top of the tyre, so that a step is seen before the wheel is inside it.
            let rest = travel + 2.0 * settings.radius;
            let from = frame.point(settings.position.into()) - down * (travel + settings.radius);
            let hit = conditions.surroundings.cast(from, down, rest + droop);
            let compression = hit.map_or(-droop, |hit| rest - hit.distance);
            wheel.compression = compression.min(travel);
            wheel.material_range -= (wheel.speed.abs() + wheel.skid) * conditions.seconds;
            if let Some(hit) = hit.filter(|_| wheel.material_range <= 0.0) {
                wheel.material = material(from + down * hit.distance, hit.support, conditions)?;
                wheel.material_range = MATERIAL_RANGE;
            }
            hits.push(hit.map(|hit| Hit { distance: compression - travel, ..hit }));
        }
        Ok(hits)
    }

    /// Turns the steering. Returns the curvature that the wheels are set for: 1 over the radius, to the right.
    fn steer(&mut self, controls: VehicleControls, motion: Motion, seconds: f64) -> f64 {
        let Self { settings, state, chassis, .. } = self;
        let change = controls.steer - state.steering;
        let most = seconds / settings.steer_time * if change * state.steering < 0.0 { CENTRING } else { 1.0 };
        state.steering += change.clamp(-most, most);

        let steered = state.wheels.iter().zip(&settings.wheels).filter(|(_, settings)| settings.steers);
        let friction = steered.map(|(wheel, settings)| settings.friction * wheel.material.grip()).fold(0.0, f64::max);
        let needed = chassis.wheelbase * friction * GRAVITY / (state.speed * state.speed).max(1e-6);
        state.lock = (needed + SPARE_LOCK).min(settings.max_steer);

        let mut angle = state.steering * state.lock;
        if state.speed > SLOWEST_SLIDE {
            let slip = motion.at(DVec3::Z * (chassis.pivot - chassis.centre_of_mass.z)).x / state.speed;
            angle += settings.stability * (slip - slip.clamp(-PEAK_SLIP, PEAK_SLIP));
        }
        libm::tan(angle.clamp(-settings.max_steer, settings.max_steer)) / chassis.wheelbase
    }

    fn axle(&self) -> Axle {
        let mut radius = 0.0;
        let mut wheelspin = 0.0;
        let mut count = 0.0;
        for (wheel, settings) in self.state.wheels.iter().zip(&self.settings.wheels).filter(|(_, it)| it.is_driven) {
            radius += settings.radius;
            wheelspin += wheel.wheelspin.abs();
            count += 1.0;
        }
        let speed = self.state.speed;
        match count > 0.0 {
            true => Axle { speed, wheelspin: wheelspin / count, radius: radius / count },
            false => Axle { speed, wheelspin: 0.0, radius: self.settings.wheels[0].radius },
        }
    }

    /// The share of the chassis's height that is under water.
    fn sunk_share(&self, frame: &Frame, water: WaterSurface) -> f64 {
        let [min, max] = self.chassis.bounds;
        ((water.level - frame.point(min.midpoint(max)).y) / (max.y - min.y) + 0.5).clamp(0.0, 1.0)
    }

    /// Its velocity after gravity, air and water have acted.
    fn coast(&self, velocity: DVec3, water: Option<WaterSurface>, sunk: f64, seconds: f64) -> DVec3 {
        let air = 0.5 * AIR_DENSITY * self.settings.drag_area * velocity.length() / self.settings.mass * seconds;
        let drag = WATER_DRAG * sunk * seconds;
        let flow = water.map_or(DVec3::ZERO, |water| DVec3::new(water.flow[0], 0.0, water.flow[1]));
        (velocity + flow * drag) / (1.0 + air + drag) - DVec3::Y * GRAVITY * (1.0 - BUOYANCY * sunk) * seconds
    }

    /// The spin about its own Z that brings a single-track vehicle to the lean at which its bend balances it.
    fn roll_rate(&self, frame: &Frame, motion: Motion, seconds: f64) -> f64 {
        let pull = self.state.speed * motion.spin.y / GRAVITY;
        let wanted = (pull / (1.0 + pull * pull).sqrt()).clamp(-GREATEST_LEAN, GREATEST_LEAN);
        (wanted - frame.axes.x_axis.y) / (LEANING_TIME + seconds)
    }

    fn contacts(
        &mut self,
        frame: &Frame,
        hits: &[Option<Hit>],
        curvature: f64,
        drive: Drive,
        seconds: f64,
    ) -> PerWheel<Option<Contact>> {
        // Drive and brakes are shared out by load, as locking differentials and a brake balance would.
        let weight = |at: usize| match hits[at] {
            Some(_) => self.state.wheels[at].load + 0.01 * GRAVITY * self.chassis.mounts[at].sprung_mass,
            None => 0.0,
        };
        let handbrake = self.controls.handbrake;
        let is_driven = |at: usize| {
            let wheel = &self.settings.wheels[at];
            wheel.is_driven && !(handbrake && wheel.has_handbrake)
        };
        let all_weight: f64 = (0..hits.len()).map(weight).sum();
        let driven_weight: f64 = (0..hits.len()).filter(|&at| is_driven(at)).map(weight).sum();
        let brake_force = self.state.drivetrain.brake * self.settings.brake_force;

        let mut contacts = PerWheel::new();
        let mut headings = PerWheel::new();
        for (at, hit) in hits.iter().enumerate() {
            let heading = self.heading(at, curvature);
            headings.push(heading);
            contacts.push(hit.map(|hit| {
                let driven_share = if is_driven(at) { weight(at) / driven_weight } else { 0.0 };
                let mut contact = self.contact(at, frame, hit, heading, seconds);
                contact.drive = drive.force * driven_share * seconds;
                contact.resistance +=
                    (drive.resistance * driven_share + brake_force * weight(at) / all_weight) * seconds;
                contact
            }));
        }
        for (wheel, heading) in self.state.wheels.iter_mut().zip(headings) {
            wheel.steer = if heading.x == 0.0 { 0.0 } else { libm::asin(heading.x) };
        }
        contacts
    }

    /// The way that a wheel points: square to the line from the middle of the bend, as Ackermann's steering has it.
    fn heading(&self, at: usize, curvature: f64) -> DVec3 {
        let wheel = &self.settings.wheels[at];
        if !wheel.steers {
            return DVec3::NEG_Z;
        }
        let [x, _, z] = wheel.position;
        DVec3::new(curvature * (self.chassis.pivot - z), 0.0, -(1.0 - curvature * x).max(0.1)).normalize()
    }

    /// A wheel's constraints, as it rolls freely.
    fn contact(&self, at: usize, frame: &Frame, hit: Hit, heading: DVec3, seconds: f64) -> Contact {
        let wheel = &self.state.wheels[at];
        let settings = &self.settings.wheels[at];
        let mount = self.chassis.mounts[at];
        let weight = mount.sprung_mass * GRAVITY;
        let normal = frame.local(hit.normal);
        let ahead = (heading - normal * heading.dot(normal)).normalize();
        let arm = self.contact_point(at) - self.chassis.centre_of_mass;
        let surface_velocity = frame.local(hit.velocity);
        let row = |arm, direction| Row::new(&self.chassis, arm, direction, surface_velocity);

        let stiffness = mount.sprung_mass * self.spring_rate().powi(2);
        let damping = 2.0 * self.settings.damping_ratio * mount.sprung_mass * self.spring_rate();
        let twist = mount.opposite.map_or(0.0, |other| wheel.compression - self.state.wheels[other].compression);
        let spring_force = weight + stiffness * (wheel.compression + self.settings.anti_roll * twist);

        let friction = settings.friction * wheel.material.grip();
        let is_locked = self.controls.handbrake && settings.has_handbrake;
        // The damping that one step of the tyre's spring amounts to, and the share of its last force that is left.
        let tyre = friction * weight / (PEAK_SLIP * RELAXATION_LENGTH) * seconds;
        let rolled = if is_locked { 0.0 } else { self.state.speed.abs() * seconds };
        let kept = RELAXATION_LENGTH / (RELAXATION_LENGTH + rolled);
        // A rider takes up what would roll the vehicle.
        let arm = if self.chassis.is_single_track { DVec3::Z * arm.z } else { arm };
        let [forwards, rightwards] = wheel.force;
        Contact {
            spring: row(arm, normal).soft(spring_force, damping + stiffness * seconds, wheel.load, seconds),
            ahead: row(arm, ahead).soft(forwards, tyre, forwards, seconds),
            aside: row(arm, ahead.cross(normal)).soft(rightwards * kept, tyre * kept, rightwards, seconds),
            least_speed: match hit.distance > 0.0 {
                true => (hit.distance / (RECOVERY_TIME + seconds)).min(FASTEST_RECOVERY),
                false => hit.distance / seconds,
            },
            friction,
            greatest_load: GREATEST_LOAD * weight * seconds,
            drive: 0.0,
            resistance: wheel.material.rolling_resistance() * wheel.load.min(GREATEST_LOAD * weight) * seconds,
            grip: match () {
                _ if is_locked => Grip::Locked,
                _ if settings.steers => Grip::Shared,
                _ => Grip::Cornering(1.0 - self.settings.stability),
            },
        }
    }

    /// Keeps a wheel's forces for the next step, and works out how it turns and skids.
    fn roll_wheel(&mut self, at: usize, contact: Option<&Contact>, motion: &Motion, seconds: f64) {
        let wheel = &mut self.state.wheels[at];
        let settings = &self.settings.wheels[at];
        let drivetrain = &self.state.drivetrain;
        let excess = match contact {
            Some(contact) => contact.drive.abs() / (contact.friction * contact.spring.impulse).max(1e-9) - 1.0,
            None if settings.is_driven => drivetrain.throttle,
            None => 0.0,
        };
        let wheelspin = WHEELSPIN * excess.clamp(0.0, 1.0) * f64::from(drivetrain.gear.signum());
        wheel.wheelspin += (wheelspin - wheel.wheelspin) * seconds / (WHEELSPIN_TIME + seconds);

        let ground_speed = contact.map_or(self.state.speed, |contact| contact.ahead.speed(motion));
        let is_locked = self.controls.handbrake && settings.has_handbrake;
        wheel.speed = if is_locked { 0.0 } else { ground_speed + wheel.wheelspin };
        wheel.rotation = (wheel.rotation + wheel.speed / settings.radius * seconds).rem_euclid(TAU);
        wheel.load = contact.map_or(0.0, |contact| contact.spring.impulse / seconds);
        wheel.force =
            contact.map_or([0.0; 2], |contact| [contact.ahead.impulse / seconds, contact.aside.impulse / seconds]);
        wheel.expected_velocity = [ground_speed, contact.map_or(0.0, |contact| contact.aside.speed(motion))];
        wheel.skid = contact.filter(|_| wheel.load > 0.0).map_or(0.0, |contact| {
            let sideways = (contact.aside.speed(motion).abs() - PEAK_SLIP * ground_speed.abs()).max(0.0);
            (sideways * sideways + (wheel.speed - ground_speed).powi(2)).sqrt()
        });
    }
}

fn material(point: DVec3, support: Support, conditions: &Conditions) -> Result<GroundMaterial, Error> {
    if conditions.water.is_some_and(|water| water.level > point.y + PUDDLE) {
        return Ok(GroundMaterial::Water);
    }
    let Some(materials) = conditions.materials else { return Ok(GroundMaterial::default()) };
    match (materials.road_at(point.x, point.z), support) {
        (Some(paving), _) => Ok(paving),
        (None, Support::Ground) => Ok(materials.ground_at(point.x, point.z)?),
        (None, _) => Ok(GroundMaterial::Rock),
    }
}
