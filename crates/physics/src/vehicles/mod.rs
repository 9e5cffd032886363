//! Things on wheels.
//!
//! A vehicle is a body with `settings`. In each step `dynamics` casts its wheels into its `surroundings`, asks the
//! `drivetrain` what the engine gives, and has the `solver` find the forces at the tyres. `fleet` then moves it: by
//! rapier if its chassis may touch anything, and otherwise by those forces alone.

mod chassis;
mod drivetrain;
mod dynamics;
pub(crate) mod fleet;
mod frame;
pub(crate) mod materials;
mod placing;
mod seats;
pub(crate) mod settings;
mod solver;
pub(crate) mod stored;
mod surroundings;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use rapier3d::dynamics::MassProperties;
use serde::{Deserialize, Serialize};

use self::chassis::Chassis;
use self::drivetrain::Drivetrain;
use self::frame::to_point;
use crate::{Body, GroundMaterial, Shape, VehicleControls, VehicleSettings, WheelSettings};

/// What makes a [body](Body) roll on wheels. The body is its chassis, and the body's id names both.
///
/// Left alone it comes to rest and parks, and then holds on any slope that its tyres can. It stays on the map. In
/// deep water its engine stops, and it sinks.
///
/// ```
/// use upland_heightfield::{Heightfield, Layout};
/// use upland_physics::{Physics, VehicleControls, VehicleSettings};
///
/// let plain = Heightfield::from_fn(Layout::new(200, 200, [2.0, 2.0])?, |_, _| 0.0)?;
/// let mut physics = Physics::new(plain.into());
/// let car = physics.add_vehicle([200.0, 350.0], 0.0, VehicleSettings::default())?;
///
/// physics.vehicle_mut(car)?.controls = VehicleControls::new(1.0, 0.0);
/// (0..300).try_for_each(|_| physics.step(1.0 / 60.0))?;
/// assert!(physics.vehicle(car)?.speed() > 100.0 / 3.6 && physics.body(car)?.position().z < 280.0);
/// # Ok::<(), upland_physics::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Vehicle {
    /// What it does in each step.
    pub controls: VehicleControls,
    pub(crate) settings: VehicleSettings,
    pub(crate) state: VehicleState,
    chassis: Chassis,
}

/// All that changes as a vehicle goes, besides its body and its controls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct VehicleState {
    wheels: Vec<Wheel>,
    drivetrain: Drivetrain,
    /// From −1 to 1. It follows the control.
    steering: f64,
    /// Radians.
    lock: f64,
    /// Metres a second, forwards.
    speed: f64,
    /// Seconds for which rapier is still to move it. At 0 it is in no island.
    contact_time: f64,
}

/// One wheel, as of the last step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wheel {
    /// Metres that its hub is above its [place at rest](WheelSettings::position).
    pub compression: f64,
    /// Radians to the right.
    pub steer: f64,
    /// Radians that it has rolled forwards, from 0 to a whole turn.
    pub rotation: f64,
    /// Metres a second at which its tread goes round, forwards.
    pub speed: f64,
    /// Metres a second at which its tread slides over the ground, beyond what a gripping tyre does.
    pub skid: f64,
    /// Newtons with which it presses on the ground. It is 0 in the air.
    pub load: f64,
    /// What it last touched.
    pub material: GroundMaterial,
    /// Newtons on the tyre, forwards and to the right.
    force: [f64; 2],
    /// Metres a second at which those were expected to leave it moving over the ground.
    expected_velocity: [f64; 2],
    /// The part of its speed that is wheelspin.
    wheelspin: f64,
    /// Metres that it may roll before its material is looked up again.
    material_range: f64,
}

impl VehicleState {
    fn at_rest(settings: &VehicleSettings) -> Self {
        Self {
            wheels: vec![Wheel::default(); settings.wheels.len()],
            drivetrain: Drivetrain::at_rest(settings.engine.as_ref()),
            steering: 0.0,
            lock: settings.max_steer,
            speed: 0.0,
            contact_time: 0.0,
        }
    }
}

impl Vehicle {
    /// At rest. The settings must have been checked.
    pub(crate) fn new(settings: VehicleSettings, shape: &Shape) -> Self {
        let chassis = Chassis::new(&settings, shape);
        Self { controls: VehicleControls::default(), state: VehicleState::at_rest(&settings), settings, chassis }
    }

    /// Its build.
    pub fn settings(&self) -> &VehicleSettings {
        &self.settings
    }

    /// Its wheels, in the order of its settings.
    pub fn wheels(&self) -> &[Wheel] {
        &self.state.wheels
    }

    /// Where each wheel's hub is in the vehicle's frame, and how the wheel is turned.
    pub fn wheel_poses(&self) -> impl Iterator<Item = Isometry3<f64>> {
        let pose = |(wheel, settings): (&Wheel, &WheelSettings)| {
            let hub = Vector3::from(settings.position) + Vector3::y() * wheel.compression;
            let steer = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), -wheel.steer);
            Isometry3::from_parts(
                hub.into(),
                steer * UnitQuaternion::from_axis_angle(&Vector3::x_axis(), -wheel.rotation),
            )
        };
        self.state.wheels.iter().zip(&self.settings.wheels).map(pose)
    }

    /// Metres a second, the way that it faces. It is negative in reverse.
    pub fn speed(&self) -> f64 {
        self.state.speed
    }

    /// From 1, or −1 in reverse.
    pub fn gear(&self) -> i32 {
        self.state.drivetrain.gear
    }

    /// Its engine's revolutions a minute.
    pub fn rpm(&self) -> f64 {
        self.state.drivetrain.rpm
    }

    /// How hard its engine pulls, from 0 to 1. It is 0 while the throttle brakes, and during a change of gear.
    pub fn engine_load(&self) -> f64 {
        self.state.drivetrain.throttle
    }

    /// How hard it brakes, from 0 to 1. It is 1 when parked.
    pub fn braking(&self) -> f64 {
        self.state.drivetrain.brake
    }

    /// Whether any wheel bears weight.
    pub fn is_grounded(&self) -> bool {
        self.state.wheels.iter().any(|wheel| wheel.load > 0.0)
    }

    /// Radians that full steering turns the wheels at this speed. It is a little more than the tyres can follow, so
    /// that a key can be held down through a fast bend.
    pub fn steering_lock(&self) -> f64 {
        self.state.lock
    }

    /// Metres from the axle that it turns about to its farthest wheel that steers.
    pub fn wheelbase(&self) -> f64 {
        self.chassis.wheelbase
    }

    /// The least and greatest corner of a box round its chassis, in its own frame.
    pub fn bounds(&self) -> [Point3<f64>; 2] {
        self.chassis.bounds.map(to_point)
    }

    /// Whether its chassis is clear of everything, and so in no island.
    pub(crate) fn is_clear(&self) -> bool {
        self.state.contact_time <= 0.0
    }

    pub(crate) fn mass_properties(&self) -> MassProperties {
        self.chassis.mass_properties()
    }

    /// Takes in a change that a game has made to its body.
    pub(crate) fn follow(&mut self, body: &Body) {
        self.chassis = Chassis::new(&self.settings, &body.shape);
        self.state.wheels.iter_mut().for_each(|wheel| wheel.material_range = 0.0);
        self.follow_motion(body);
    }

    /// The same, for a change of its velocity alone.
    pub(crate) fn follow_motion(&mut self, body: &Body) {
        self.state.speed = body.velocity.dot(&(body.pose.rotation * -Vector3::z()));
        self.state.drivetrain.unpark();
    }
}
