//! What a vehicle is like, and what it is asked to do.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::require;

/// What a vehicle is asked to do. Values that are not numbers count as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VehicleControls {
    /// From −1 (back) to 1. Against the way that it is rolling, this brakes first, so two keys do for both pedals.
    pub throttle: f64,
    /// From −1 (left) to 1, as a share of the [lock](crate::Vehicle::steering_lock) that its speed allows.
    pub steer: f64,
    /// From 0 to 1.
    pub brake: f64,
    /// Whether to lock the wheels that have a handbrake.
    pub handbrake: bool,
}

impl VehicleControls {
    /// With no brakes.
    pub fn new(throttle: f64, steer: f64) -> Self {
        Self { throttle, steer, ..Self::default() }
    }

    /// The same, with the brake pressed by this share.
    pub fn braking(self, brake: f64) -> Self {
        Self { brake, ..self }
    }

    /// With each value a number within its range.
    pub fn clamped(self) -> Self {
        let within = |value: f64, least: f64| if value.is_finite() { value.clamp(least, 1.0) } else { 0.0 };
        Self {
            throttle: within(self.throttle, -1.0),
            steer: within(self.steer, -1.0),
            brake: within(self.brake, 0.0),
            handbrake: self.handbrake,
        }
    }
}

/// One wheel, with its spring and tyre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WheelSettings {
    /// Of its hub in the vehicle's frame, when that stands on level ground.
    pub position: [f64; 3],
    /// Metres.
    pub radius: f64,
    /// Whether it turns with the steering. Its angle follows from its place, so that no tyre scrubs.
    pub steers: bool,
    /// Whether the engine turns it: true.
    pub is_driven: bool,
    /// Whether the handbrake locks it.
    pub has_handbrake: bool,
    /// Its tyre's coefficient of friction on asphalt. A road tyre has about 0.9, and a racing slick 1.5.
    pub friction: f64,
}

impl WheelSettings {
    /// A wheel that steers, with a friction of 1.1.
    pub fn front(position: [f64; 3], radius: f64) -> Self {
        Self { position, radius, steers: true, is_driven: true, has_handbrake: false, friction: 1.1 }
    }

    /// A wheel with a handbrake. Its friction is 1.2, so that a vehicle at its limit runs wide rather than spinning.
    pub fn rear(position: [f64; 3], radius: f64) -> Self {
        Self { position, radius, steers: false, is_driven: true, has_handbrake: true, friction: 1.2 }
    }
}

/// An engine with an automatic gearbox.
///
/// It gives its whole `torque` up to the speed at which that makes its `power`, and that power from there to `max_rpm`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EngineSettings {
    /// Newton metres: 340.
    pub torque: f64,
    /// Watts: 160,000.
    pub power: f64,
    /// Revolutions a minute: 900.
    pub idle_rpm: f64,
    /// Revolutions a minute: 7200.
    pub max_rpm: f64,
    /// Turns of the engine to one of the wheels, in each forward gear from the first: six, from 12.5 to 3.5.
    pub gears: Vec<f64>,
    /// The same in reverse: 14.
    pub reverse_gear: f64,
    /// Seconds without drive at each change up: 0.15.
    pub shift_time: f64,
}

impl Default for EngineSettings {
    fn default() -> Self {
        Self {
            torque: 340.0,
            power: 160_000.0,
            idle_rpm: 900.0,
            max_rpm: 7200.0,
            gears: vec![12.5, 8.7, 6.5, 5.1, 4.2, 3.5],
            reverse_gear: 14.0,
            shift_time: 0.15,
        }
    }
}

/// A vehicle's build. The default is a rally car 4 m long, with four driven wheels.
///
/// Places are in the vehicle's own frame, in metres: +X is to its right, +Y is up, and it faces −Z. The origin is
/// on the ground beneath it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct VehicleSettings {
    /// Kilograms: 1250.
    pub mass: f64,
    /// The lower it is, the harder the vehicle is to overturn: 0.42 m up.
    pub centre_of_mass: [f64; 3],
    /// Points whose convex hull is the chassis. It must be clear of the ground.
    pub hull: Vec<[f32; 3]>,
    /// From 1 to 64. If all are in one line from front to back, the vehicle balances, and leans into bends.
    pub wheels: Vec<WheelSettings>,
    /// A trailer has none.
    pub engine: Option<EngineSettings>,
    /// Newtons at all the tyres together, with the brake fully pressed: 15,000. The wheels never lock.
    pub brake_force: f64,
    /// Radians that a wheel in the middle of the front axle would turn at most: 36 degrees.
    pub max_steer: f64,
    /// Seconds that the steering takes from straight to full lock: 0.25. This is what makes keys smooth.
    pub steer_time: f64,
    /// How often it would bounce in a second: 1.6. A saloon has 1.2, and a racing car 3.
    pub spring_frequency: f64,
    /// As a share of the damping that just stops all bouncing: 0.55.
    pub damping_ratio: f64,
    /// Metres that a wheel can rise before it meets its bump stop: 0.17.
    pub travel: f64,
    /// The stiffness of the bar between each pair of wheels, as a share of their springs': 0.5.
    pub anti_roll: f64,
    /// Its drag coefficient times its frontal area, in square metres: 0.85.
    pub drag_area: f64,
    /// From 0 to 1, how much it helps in a slide, by steering into it and easing the rear wheels: 0.7.
    pub stability: f64,
}

impl Default for VehicleSettings {
    fn default() -> Self {
        // Half the width, the height, and the place along it. The ends slope up, to clear the foot of a ramp.
        let outline = [
            [0.82, 0.26, -1.35],
            [0.82, 0.26, 1.35],
            [0.74, 0.42, -2.0],
            [0.76, 0.46, 1.95],
            [0.74, 0.75, -1.95],
            [0.78, 0.95, 1.95],
            [0.88, 0.8, -1.3],
            [0.88, 0.8, 1.35],
            [0.58, 1.42, -0.1],
            [0.58, 1.42, 1.3],
        ];
        Self {
            mass: 1250.0,
            centre_of_mass: [0.0, 0.42, -0.05],
            hull: outline.into_iter().flat_map(|[x, y, z]| [[-x, y, z], [x, y, z]]).collect(),
            wheels: vec![
                WheelSettings::front([-0.78, 0.33, -1.25], 0.33),
                WheelSettings::front([0.78, 0.33, -1.25], 0.33),
                WheelSettings::rear([-0.78, 0.33, 1.25], 0.33),
                WheelSettings::rear([0.78, 0.33, 1.25], 0.33),
            ],
            engine: Some(EngineSettings::default()),
            brake_force: 15_000.0,
            max_steer: 36f64.to_radians(),
            steer_time: 0.25,
            spring_frequency: 1.6,
            damping_ratio: 0.55,
            travel: 0.17,
            anti_roll: 0.5,
            drag_area: 0.85,
            stability: 0.7,
        }
    }
}

impl VehicleSettings {
    /// Fails if any is out of range.
    pub(crate) fn check(&self) -> Result<(), Error> {
        let place = |name, place: [f64; 3]| {
            place.into_iter().try_for_each(|at| require(name, at, -50.0..=50.0, "within 50 m of the vehicle's origin"))
        };
        require("a vehicle's mass", self.mass, 1.0..=1e6, "from 1 to 1,000,000 kg")?;
        place("a vehicle's centre of mass", self.centre_of_mass)?;
        require("the number of a hull's points", self.hull.len() as f64, 4.0..=100_000.0, "from 4 to 100,000")?;
        self.hull.iter().try_for_each(|point| place("a point of a vehicle's hull", point.map(f64::from)))?;
        require("the number of wheels", self.wheels.len() as f64, 1.0..=64.0, "from 1 to 64")?;
        for wheel in &self.wheels {
            place("a wheel's position", wheel.position)?;
            require("a wheel's radius", wheel.radius, 0.02..=5.0, "from 0.02 to 5 m")?;
            require("a tyre's friction", wheel.friction, 0.0..=10.0, "from 0 to 10")?;
        }
        require("the brake force", self.brake_force, 0.0..=1e8, "from 0 to 100,000,000 N")?;
        require("the steering's greatest angle", self.max_steer.to_degrees(), 0.0..=70.0, "from 0 to 70 degrees")?;
        require("the steering's time", self.steer_time, 0.0..=10.0, "from 0 to 10 s")?;
        require("the springs' frequency", self.spring_frequency, 0.5..=10.0, "from 0.5 to 10 Hz")?;
        require("the damping ratio", self.damping_ratio, 0.05..=2.0, "from 0.05 to 2")?;
        require("the wheels' travel", self.travel, 0.01..=2.0, "from 0.01 to 2 m")?;
        require("the anti-roll bars' stiffness", self.anti_roll, 0.0..=1.0, "from 0 to 1")?;
        require("the drag area", self.drag_area, 0.0..=1000.0, "from 0 to 1000 square metres")?;
        require("the stability", self.stability, 0.0..=1.0, "from 0 to 1")?;
        self.engine.iter().try_for_each(EngineSettings::check)
    }
}

impl EngineSettings {
    fn check(&self) -> Result<(), Error> {
        require("an engine's torque", self.torque, 0.01..=1e7, "from 0.01 to 10,000,000 N m")?;
        require("an engine's power", self.power, 1.0..=1e8, "from 1 to 100,000,000 W")?;
        require("an engine's greatest speed", self.max_rpm, 100.0..=50_000.0, "from 100 to 50,000 rpm")?;
        require("an engine's idle speed", self.idle_rpm, 0.0..=self.max_rpm / 2.0, "from 0 to half its greatest")?;
        require("the number of gears", self.gears.len() as f64, 1.0..=32.0, "from 1 to 32")?;
        let mut most = 1000.0;
        for &gear in &self.gears {
            require("a gear's ratio", gear, 0.1..=most, "from 0.1 to 1000, and no more than that of the gear before")?;
            most = gear;
        }
        require("the reverse gear's ratio", self.reverse_gear, 0.1..=1000.0, "from 0.1 to 1000")?;
        require("the time of a gear change", self.shift_time, 0.0..=5.0, "from 0 to 5 s")
    }
}
