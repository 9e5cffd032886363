//! Someone at the wheel, who follows a line.
//!
//! Speed is planned once: the most that each bend and crest allows, and then a pass from the end for braking (Kapania,
//! Subosits and Gerdes, "A Sequential Two-Step Algorithm for Fast Generation of Vehicle Racing Trajectories", 2016).
//! Steering is the line's own curvature, plus a critically damped return to it, and it is held to the rate of turn
//! that those ask for.

use nalgebra::{Point3, Vector2, Vector3};
use upland_physics::{Body, BodyId, Physics, Vehicle, VehicleControls, VehicleSettings};

use super::line::{DrivingLine, Waypoint};
use crate::{Error, TICK};

const GRAVITY: f64 = 9.81;

/// Metres a second. It takes no bend slower.
const CRAWL: f64 = 2.5;

/// Metres a second that each metre of a road's width allows.
const SPEED_PER_WIDTH: f64 = 7.0;

/// The shares of its weight that it lets a crest take off the wheels, and a dip add.
const CREST_LIFT: f64 = 0.55;
const DIP_LOAD: f64 = 0.8;

/// Speed times the height of a bump, in square metres a second, that it puts up with.
const JOLT: f64 = 0.7;

/// Metres a second, each second. It counts on this much braking, however steep the descent.
const LEAST_BRAKING: f64 = 0.5;

/// Seconds ahead at which it reads the line's curvature, and the planned speed.
const STEERING_LEAD: f64 = 0.05;
const PEDAL_LEAD: f64 = 0.25;

/// Seconds, for each metre a second, by which a vehicle's path lags its steering on asphalt.
const TYRE_LAG: f64 = 0.004;

/// The share more steering that a bend needs, for each square of a metre a second.
const UNDERSTEER: f64 = 0.000_25;

/// How hard it steers against turning too fast or too slowly, once it is over this many metres a second.
const TURN_GAIN: f64 = 1.5;
const SLOW: f64 = 5.0;

/// It returns to the line over this many metres, and as many as it covers in so many seconds on asphalt.
const RETURN_LENGTH: f64 = 2.5;
const RETURN_TIME: f64 = 0.4;

/// Radians. It heads back to the line no more steeply.
const STEEPEST_RETURN: f64 = 0.8;

/// Shares of a pedal for each metre a second that it is off its speed.
const THROTTLE_GAIN: f64 = 0.8;
const BRAKE_GAIN: f64 = 0.6;

/// It brakes with at most this share of its grip, and may always use this share of that, however hard it steers.
const PEDAL_GRIP: f64 = 0.95;
const LEAST_PEDAL: f64 = 0.55;

/// Metres off the line that it thinks nothing of. Farther off, it slows.
const TOLERANCE: f64 = 0.6;

/// Under this speed for so many seconds, it is stuck, and backs up for so many.
const STUCK_SPEED: f64 = 0.4;
const STUCK_TIME: f64 = 1.2;
const BACKING_TIME: f64 = 1.6;

/// Radians off the line's way at which it backs up to turn, once it is also past the edge of the road.
const WRONG_WAY: f64 = 0.7;

/// Metres from the end at which it has arrived.
const ARRIVAL: f64 = 1.5;

/// How hard a driver goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DriverSettings {
    /// The share of its tyres' grip that it uses, from 0.05 to 1: 0.6. Everyday traffic uses about 0.3.
    pub pace: f64,
    /// Metres a second, from 1 up: 50.
    pub top_speed: f64,
}

impl Default for DriverSettings {
    fn default() -> Self {
        Self { pace: 0.6, top_speed: 50.0 }
    }
}

/// Follows a [`DrivingLine`] at a speed that suits its bends, crests, bumps, width and surface, and stops at its end. It
/// backs up when it is stuck, or a turn is too tight. It does not look out for other traffic.
///
/// ```
/// use upland_heightfield::{Heightfield, Layout};
/// use upland_physics::VehicleSettings;
/// use upland_sim::{Driver, DriverSettings, DrivingLine, Simulation};
/// use upland_world::features::{Operation, Road};
/// use upland_world::{Settings, World};
///
/// let plain = Heightfield::from_fn(Layout::new(200, 200, [2.0; 2])?, |_, _| 0.0)?;
/// let world = World::new(plain.into(), Settings::default())?;
/// let road = world.apply(Operation::add(Road::through([[50.0, 50.0], [300.0, 80.0], [250.0, 300.0]])))?.ids()[0];
/// let line = DrivingLine::along_road(&world, road)?;
///
/// let mut sim = Simulation::new(world)?;
/// let car = sim.physics_mut().add_vehicle([50.0, 50.0], line.at(0.0).yaw(), VehicleSettings::default())?;
/// let mut driver = Driver::new(line, car, DriverSettings::default());
/// while !driver.has_arrived() {
///     driver.drive(sim.physics_mut())?;
///     sim.tick()?;
/// }
/// assert!(sim.time() < 40.0);
/// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Driver {
    line: DrivingLine,
    vehicle: BodyId,
    settings: DriverSettings,
    /// Metres a second at each waypoint. It is empty until the vehicle is first seen.
    speeds: Vec<f64>,
    progress: f64,
    /// Where the vehicle was at the last tick.
    position: Option<Point3<f64>>,
    /// Seconds.
    stuck_for: f64,
    backing_for: f64,
}

impl Driver {
    /// For a vehicle that is on or near the line, anywhere along it. Settings are brought within their ranges.
    pub fn new(line: DrivingLine, vehicle: BodyId, settings: DriverSettings) -> Self {
        let pace = if settings.pace > 0.05 { settings.pace.min(1.0) } else { 0.05 };
        let settings = DriverSettings { pace, top_speed: settings.top_speed.max(1.0) };
        Self {
            line,
            vehicle,
            settings,
            speeds: Vec::new(),
            progress: 0.0,
            position: None,
            stuck_for: 0.0,
            backing_for: 0.0,
        }
    }

    /// What it follows.
    pub fn line(&self) -> &DrivingLine {
        &self.line
    }

    /// What it drives.
    pub fn vehicle(&self) -> BodyId {
        self.vehicle
    }

    /// Metres along its line.
    pub fn progress(&self) -> f64 {
        self.progress
    }

    /// Whether it is at the end of its line.
    pub fn has_arrived(&self) -> bool {
        self.position.is_some() && self.progress > self.line.length() - ARRIVAL
    }

    /// Sets its vehicle's controls. Call it before each tick.
    ///
    /// # Errors
    ///
    /// If the vehicle has been removed.
    pub fn drive(&mut self, physics: &mut Physics) -> Result<(), Error> {
        /// Metres in a tick that only a vehicle that has been put somewhere else can cover.
        const JUMP: f64 = 8.0;
        let body = physics.body(self.vehicle)?;
        let vehicle = physics.vehicle(self.vehicle)?;
        if self.speeds.is_empty() {
            self.speeds = plan(self.line.waypoints(), vehicle.settings(), self.settings);
        }
        let position = body.position();
        self.progress = match self.position.replace(position) {
            Some(before) if (position - before).norm() < JUMP => self.line.follow(position, self.progress),
            _ => self.line.locate(position),
        };
        let controls = self.decide(vehicle, body);
        physics.vehicle_mut(self.vehicle)?.controls = controls;
        Ok(())
    }

    fn decide(&mut self, vehicle: &Vehicle, body: &Body) -> VehicleControls {
        if self.has_arrived() {
            return VehicleControls::default().braking(1.0);
        }
        let speed = vehicle.speed();
        let here = self.line.at(self.progress);
        let offset = here.offset(body.position());
        // At a crawl the way that it faces says where it will go, and at speed the way that it is going.
        let facing = (body.pose.rotation * -Vector3::z()).xz();
        let course = facing * CRAWL + body.velocity.xz() * f64::from(u8::from(speed > 0.0));
        let way = Vector2::from(here.direction);
        let astray = libm::atan2(way.perp(&course), way.dot(&course));

        let length = RETURN_LENGTH + RETURN_TIME * speed.abs() / here.material.grip().sqrt();
        let wanted = (-offset / (2.0 * length)).clamp(-STEEPEST_RETURN, STEEPEST_RETURN);
        let forwards = speed.max(0.0);
        let lead = STEERING_LEAD + TYRE_LAG * forwards / here.material.grip();
        let curvature = self.line.at(self.progress + lead * forwards).curvature + 2.0 * (wanted - astray) / length;
        let lacking_turn = (curvature * speed + body.spin.y) * forwards / (speed * speed + SLOW * SLOW);
        let curvature = curvature * (1.0 + UNDERSTEER * speed * speed) + TURN_GAIN * lacking_turn;
        let steer = libm::atan(curvature * vehicle.wheelbase()) / vehicle.steering_lock().max(1e-3);

        let is_running_wide = astray.abs() > WRONG_WAY && astray * offset > 0.0 && offset.abs() > here.width / 2.0;
        self.stuck_for = if speed.abs() < STUCK_SPEED { self.stuck_for + TICK } else { 0.0 };
        self.backing_for -= TICK;
        if self.backing_for < -BACKING_TIME && (self.stuck_for > STUCK_TIME || is_running_wide && speed < 2.0 * CRAWL) {
            self.backing_for = BACKING_TIME;
        }
        if self.backing_for > 0.0 {
            let steer = if speed > 0.0 { steer } else { -steer };
            return VehicleControls::new(((-CRAWL - speed) * THROTTLE_GAIN).min(0.0), steer).clamped();
        }

        let planned = self.speed_at(self.progress).min(self.speed_at(self.progress + PEDAL_LEAD * speed.max(0.0)));
        let lost = (offset.abs() - TOLERANCE).max(0.0) / 2.0 + (astray.abs() - 0.15).max(0.0) * 3.0;
        let lacking = (planned / (1.0 + lost)).max(planned.min(CRAWL)) - speed;
        // The pedals get the grip that steering leaves.
        let settings = vehicle.settings();
        let grip = PEDAL_GRIP * least_friction(settings) * here.material.grip() * GRAVITY;
        let cornering = curvature * speed * speed / grip.max(0.01);
        let left = (1.0 - cornering * cornering).max(LEAST_PEDAL * LEAST_PEDAL).sqrt();
        let brake = (-lacking * BRAKE_GAIN).min(left * grip * settings.mass / settings.brake_force);
        VehicleControls::new((lacking * THROTTLE_GAIN).clamp(0.0, left * left), steer).braking(brake).clamped()
    }

    fn speed_at(&self, distance: f64) -> f64 {
        let (at, share) = self.line.piece(distance);
        self.speeds[at] + (self.speeds[at + 1] - self.speeds[at]) * share
    }
}

fn least_friction(vehicle: &VehicleSettings) -> f64 {
    vehicle.wheels.iter().map(|wheel| wheel.friction).fold(f64::INFINITY, f64::min)
}

/// Metres a second at each waypoint.
fn plan(waypoints: &[Waypoint], vehicle: &VehicleSettings, settings: DriverSettings) -> Vec<f64> {
    let last = waypoints.len() - 1;
    let tyres = least_friction(vehicle);
    // A tall vehicle overturns before it slides. One on a single track leans instead.
    let half_track = vehicle.wheels.iter().map(|wheel| wheel.position[0].abs()).fold(0.0, f64::max);
    let tipping =
        if half_track > 0.05 { 0.8 * half_track / vehicle.centre_of_mass[1].max(0.01) } else { f64::INFINITY };
    let friction = |at: usize| ((tyres * waypoints[at].material.grip()).min(tipping) * settings.pace).max(0.01);
    let slope = |from: usize, to: usize| {
        (waypoints[to].position.y - waypoints[from].position.y)
            / (waypoints[to].distance - waypoints[from].distance).max(0.1)
    };
    // The curvature of its profile, over two pieces each way: springs take up anything shorter.
    let dip = |at: usize| {
        let [before, after] = [at.saturating_sub(2), (at + 2).min(last)];
        let span = waypoints[after].distance - waypoints[before].distance;
        if before < at && at < after { 2.0 * (slope(at, after) - slope(before, at)) / span.max(0.1) } else { 0.0 }
    };
    let limit = |at: usize| {
        let crest = (-dip(at)).max(1e-9);
        let bend = friction(at) / (waypoints[at].curvature.abs() + friction(at) * crest);
        let fastest = (GRAVITY * bend.min(CREST_LIFT / crest).min(DIP_LOAD / dip(at).max(1e-9))).sqrt();
        let roughness =
            waypoints[at.saturating_sub(2)..=at].iter().map(|waypoint| waypoint.roughness).fold(0.0, f64::max);
        fastest.min(JOLT / roughness).min(SPEED_PER_WIDTH * waypoints[at].width).max(CRAWL).min(settings.top_speed)
    };
    let mut speeds: Vec<f64> = (0..=last).map(limit).collect();
    speeds[last] = speeds[last].min(1.0);
    for at in (0..last).rev() {
        let squared = speeds[at + 1] * speeds[at + 1];
        let grip = friction(at) * (GRAVITY + squared * dip(at).min(0.0)).max(0.0);
        let sideways = squared * waypoints[at].curvature;
        let tyres = (grip * grip - sideways * sideways).max(0.0).sqrt();
        let braking = tyres.min(settings.pace * vehicle.brake_force / vehicle.mass) + GRAVITY * slope(at, at + 1);
        let step = waypoints[at + 1].distance - waypoints[at].distance;
        speeds[at] = speeds[at].min((squared + 2.0 * braking.max(LEAST_BRAKING) * step).sqrt());
    }
    speeds
}
