//! Things that tumble and roll.

use std::sync::Arc;

use nalgebra::{Isometry3, Point3, Vector3};
use rapier3d::dynamics::MassProperties;

use crate::bodies::regroup::IslandId;
use crate::convert::widen;
use crate::error::{require, require_finite};
use crate::landscape::site::Site;
use crate::{CollisionGroups, Error, JointId, Shape, Vehicle};

/// Metres. This keeps a car to one size of site, whatever its speed.
const LEAST_VEHICLE_SWEEP: f64 = 6.0;

crate::arena::id_type! {
    /// Names a body.
    BodyId
}

/// A rigid body. It is as dense as wood, and a little springy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Body {
    /// Anything but a mesh.
    pub shape: Shape,
    /// Where it is, and how it is turned.
    pub pose: Isometry3<f64>,
    /// Metres a second, up to 400.
    pub velocity: Vector3<f64>,
    /// Radians a second, about each axis.
    pub spin: Vector3<f64>,
    /// Kilograms to a cubic metre. It floats under 1000.
    pub density: f64,
    /// From 0, for ice, upwards.
    pub friction: f64,
    /// The share of its speed that a bounce keeps, from 0 to 1.
    pub bounce: f64,
    /// How fast its spin dies away, each second. This is what brings a ball to rest.
    pub spin_damping: f64,
    /// What it collides with.
    pub groups: CollisionGroups,
    /// Whether it keeps to its velocity and spin whatever it meets, as a moving platform does. It then turns about
    /// its origin, and passes through the ground.
    pub is_kinematic: bool,
}

impl Body {
    /// At rest at a point.
    pub fn new(shape: Shape, position: Point3<f64>) -> Self {
        let (velocity, spin) = Default::default();
        Self {
            shape,
            pose: position.into(),
            velocity,
            spin,
            density: 600.0,
            friction: 0.7,
            bounce: 0.25,
            spin_damping: 0.8,
            groups: CollisionGroups::default(),
            is_kinematic: false,
        }
    }

    /// Moving at this velocity.
    pub fn moving(self, velocity: Vector3<f64>) -> Self {
        Self { velocity, ..self }
    }

    /// The same, but [kinematic](Self::is_kinematic).
    pub fn kinematic(self) -> Self {
        Self { is_kinematic: true, ..self }
    }

    /// With the density that gives its shape this mass.
    pub fn weighing(self, kilograms: f64) -> Self {
        Self { density: kilograms / self.shape.volume(), ..self }
    }

    /// Kilograms.
    pub fn mass(&self) -> f64 {
        self.density * self.shape.volume()
    }

    pub(crate) fn mass_properties(&self) -> MassProperties {
        self.shape.to_rapier().mass_properties(self.density as f32)
    }

    /// Whether the two are the same but for their velocity and spin.
    pub(crate) fn differs_only_in_motion(&self, other: &Self) -> bool {
        let settings = |body: &Self| {
            let Self {
                shape: _,
                velocity: _,
                spin: _,
                pose,
                density,
                friction,
                bounce,
                spin_damping,
                groups,
                is_kinematic,
            } = *body;
            (pose, density, friction, bounce, spin_damping, groups, is_kinematic)
        };
        self.shape.is_same(&other.shape) && settings(self) == settings(other)
    }

    /// Where its origin is.
    pub fn position(&self) -> Point3<f64> {
        self.pose.translation.vector.into()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require_finite("a body's pose", self.pose.translation.vector.iter().chain(&self.pose.rotation.coords))?;
        require("the length of a body's rotation", self.pose.rotation.coords.norm(), 0.999..=1.001, "1")?;
        if self.shape.is_mesh() {
            return Err(Error::MovingMesh);
        }
        require("a body's speed", self.velocity.norm(), 0.0..=400.001, "at most 400 m/s")?;
        require("a body's spin", self.spin.norm(), 0.0..=1e6, "at most a million radians a second")?;
        require("a body's density", self.density, 0.01..=1e5, "from 0.01 to 100,000")?;
        require("a body's friction", self.friction, 0.0..=100.0, "from 0 to 100")?;
        require("a body's bounce", self.bounce, 0.0..=1.0, "from 0 to 1")?;
        require("a body's spin damping", self.spin_damping, 0.0..=1000.0, "from 0 to 1000")
    }
}

/// A body, and where it is being simulated.
pub(crate) struct Tracked {
    pub(crate) body: Body,
    pub(crate) reach: f64,
    pub(crate) home: Option<IslandId>,
    pub(crate) site: Option<Arc<Site>>,
    /// Whether it has gone down a hole, and is beneath the terrain.
    pub(crate) is_below: bool,
    pub(crate) mass: f64,
    /// In its own frame.
    pub(crate) centre_of_mass: Point3<f64>,
    /// As the last step began.
    pub(crate) pose_before: Isometry3<f64>,
    /// In order.
    pub(crate) joints: Vec<JointId>,
    /// Its wheels and engine, if it is a chassis.
    pub(crate) vehicle: Option<Box<Vehicle>>,
    /// What wheels and walkers do to it in the next step.
    pub(crate) push: Option<Push>,
}

/// Newtons through a body's centre of mass, and newton metres about that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Push {
    pub(crate) force: Vector3<f64>,
    pub(crate) torque: Vector3<f64>,
}

impl Tracked {
    pub(crate) fn new(body: Body) -> Self {
        let properties = body.mass_properties();
        Self {
            reach: body.shape.reach(),
            home: None,
            site: None,
            is_below: false,
            mass: properties.mass().into(),
            centre_of_mass: widen(properties.local_com).into(),
            pose_before: body.pose,
            joints: Vec::new(),
            vehicle: None,
            push: None,
            body,
        }
    }

    /// Makes it a chassis, whose mass is the vehicle's.
    pub(crate) fn set_vehicle(&mut self, vehicle: Box<Vehicle>) {
        self.mass = vehicle.settings().mass;
        self.centre_of_mass = vehicle.settings().centre_of_mass.into();
        self.vehicle = Some(vehicle);
    }

    /// Adds newtons at a point of the world to its next step.
    pub(crate) fn push_at(&mut self, point: Point3<f64>, force: Vector3<f64>) {
        let push = self.push.get_or_insert_default();
        push.force += force;
        push.torque += (point - self.body.pose * self.centre_of_mass).cross(&force);
    }

    /// Whether nothing holds or drives it.
    pub(crate) fn is_loose(&self) -> bool {
        !self.body.is_kinematic && self.joints.is_empty()
    }

    /// Metres a second, of the part of it that is at a point of the world.
    pub(crate) fn velocity_at(&self, point: Point3<f64>) -> Vector3<f64> {
        let pivot = if self.body.is_kinematic { self.body.position() } else { self.body.pose * self.centre_of_mass };
        self.body.velocity + self.body.spin.cross(&(point - pivot))
    }

    /// Metres within which it may touch something in a step.
    pub(crate) fn sweep(&self, seconds: f64) -> f64 {
        let sweep = self.reach + 1.0 + 1.5 * self.body.velocity.norm() * seconds;
        if self.vehicle.is_some() { sweep.max(LEAST_VEHICLE_SWEEP) } else { sweep }
    }

    /// Seconds ahead for which its ground is loaded.
    pub(crate) fn lookahead(&self) -> f64 {
        if self.vehicle.is_some() { 1.0 } else { 0.25 }
    }

    /// Whether rapier moves it. A chassis that is clear of everything needs no island.
    pub(crate) fn needs_island(&self) -> bool {
        !self.vehicle.as_ref().is_some_and(|vehicle| vehicle.is_clear())
    }
}
