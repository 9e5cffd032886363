//! From the pedals to the forces that the wheels are asked for.

use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::settings::{EngineSettings, VehicleControls};
use crate::Error;
use crate::error::{require, require_finite};

/// Revolutions a minute to a radian a second.
const RPM: f64 = 60.0 / TAU;

/// Metres a second. Under this, the throttle may change the direction, and a vehicle left alone parks.
const CRAWL: f64 = 0.6;

/// Shares of the greatest engine speed at which it changes up: with no throttle, and with all of it.
const SHIFT_POINTS: [f64; 2] = [0.6, 0.95];

/// It changes down once the lower gear would be under this share of that speed, so that it does not hunt.
const SHIFT_GAP: f64 = 0.85;

/// The share of the greatest engine speed over which the limiter fades the torque out.
const LIMITER_BAND: f64 = 0.01;

/// The share of its torque with which an engine at full speed holds the vehicle back, with no throttle.
const ENGINE_BRAKING: f64 = 0.18;

/// The share of its range to which a slipping clutch lets the engine rise.
const LAUNCH: f64 = 0.5;

/// Seconds in which the engine's speed follows the wheels'.
const FLYWHEEL_TIME: f64 = 0.07;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Drivetrain {
    /// From 1, or −1 in reverse.
    pub(super) gear: i32,
    pub(super) rpm: f64,
    /// From 0 to 1.
    pub(super) throttle: f64,
    pub(super) brake: f64,
    /// Seconds until the gear bites.
    shifting: f64,
    /// Whether the brakes hold it until the throttle is next pressed.
    is_parked: bool,
}

/// What the driven wheels are doing.
#[derive(Clone, Copy)]
pub(super) struct Axle {
    /// Metres a second over the ground, forwards.
    pub(super) speed: f64,
    /// Metres a second that wheelspin adds.
    pub(super) wheelspin: f64,
    pub(super) radius: f64,
}

/// Newtons at all the driven tyres together.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    /// Forwards.
    pub(super) force: f64,
    /// Against their rolling.
    pub(super) resistance: f64,
}

impl Drivetrain {
    pub(super) fn at_rest(engine: Option<&EngineSettings>) -> Self {
        let rpm = engine.map_or(0.0, |engine| engine.idle_rpm);
        Self { gear: 1, rpm, throttle: 0.0, brake: 0.0, shifting: 0.0, is_parked: engine.is_some() }
    }

    /// Fails if it could not have come about.
    pub(super) fn check(&self, engine: Option<&EngineSettings>) -> Result<(), Error> {
        let top_gear = engine.map_or(1, |engine| engine.gears.len());
        require("a vehicle's gear", self.gear.into(), -1.0..=top_gear as f64, "one that it has")?;
        require_finite("an engine's state", &[self.rpm, self.throttle, self.brake, self.shifting])
    }

    /// Lets a vehicle that has been set moving roll on.
    pub(super) fn unpark(&mut self) {
        self.is_parked = false;
    }

    /// Without an engine that runs, only the brake works.
    pub(super) fn step(
        &mut self,
        engine: Option<&EngineSettings>,
        controls: VehicleControls,
        axle: Axle,
        seconds: f64,
    ) -> Drive {
        let Some(engine) = engine else {
            self.rpm = 0.0;
            self.throttle = 0.0;
            self.brake = controls.brake;
            return Drive::default();
        };
        let is_opposed = controls.throttle * axle.speed < 0.0 && axle.speed.abs() > CRAWL;
        self.is_parked = controls.throttle == 0.0 && (self.is_parked || axle.speed.abs() < CRAWL / 2.0);
        self.throttle = if is_opposed { 0.0 } else { controls.throttle.abs() };
        self.brake = match () {
            _ if self.is_parked => 1.0,
            _ if is_opposed => controls.brake.max(controls.throttle.abs()),
            _ => controls.brake,
        };
        if self.throttle > 0.0 && (controls.throttle < 0.0) != (self.gear < 0) {
            self.gear = if controls.throttle < 0.0 { -1 } else { 1 };
        }
        let wheel_rpm = axle.speed.abs() / axle.radius * RPM;
        self.shift(engine, wheel_rpm, seconds);

        let ratio = ratio(engine, self.gear);
        let rpm = wheel_rpm * ratio;
        let slipping = engine.idle_rpm + (engine.max_rpm - engine.idle_rpm) * LAUNCH * self.throttle;
        let heard = (rpm + axle.wheelspin / axle.radius * RPM * ratio).max(slipping).min(engine.max_rpm);
        self.rpm += (heard - self.rpm) * seconds / (FLYWHEEL_TIME + seconds);
        if self.shifting > 0.0 {
            self.throttle = 0.0;
            return Drive::default();
        }
        let limiter = ((1.0 - rpm / engine.max_rpm) / LIMITER_BAND).clamp(0.0, 1.0);
        let torque = engine.torque.min(engine.power * RPM / rpm.max(1.0)) * limiter;
        let friction = engine.torque * ENGINE_BRAKING * (rpm / engine.max_rpm).min(1.0);
        Drive {
            force: torque * self.throttle * f64::from(self.gear.signum()) * ratio / axle.radius,
            resistance: friction * (1.0 - self.throttle) * ratio / axle.radius,
        }
    }

    fn shift(&mut self, engine: &EngineSettings, wheel_rpm: f64, seconds: f64) {
        self.shifting = (self.shifting - seconds).max(0.0);
        if self.gear < 0 || self.shifting > 0.0 {
            return;
        }
        let [gentle, hard] = SHIFT_POINTS;
        let effort = self.throttle.max(self.brake);
        let highest = engine.max_rpm * (gentle + (hard - gentle) * effort);
        if wheel_rpm * ratio(engine, self.gear) > highest && (self.gear as usize) < engine.gears.len() {
            self.gear += 1;
            self.shifting = engine.shift_time;
        } else if self.gear > 1 && wheel_rpm * ratio(engine, self.gear - 1) < highest * SHIFT_GAP {
            self.gear -= 1;
        }
    }
}

fn ratio(engine: &EngineSettings, gear: i32) -> f64 {
    let forward = usize::try_from(gear).ok().map(|gear| engine.gears[gear.clamp(1, engine.gears.len()) - 1]);
    forward.unwrap_or(engine.reverse_gear)
}
