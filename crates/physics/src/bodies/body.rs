//! Things that tumble and roll.

use std::sync::Arc;

use nalgebra::{Isometry3, Point3, Vector3};

use crate::bodies::regroup::IslandId;
use crate::error::{require, require_finite};
use crate::landscape::site::Site;
use crate::{Error, Shape};

slotmap::new_key_type! {
    /// Names a body.
    pub struct BodyId;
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
        }
    }

    /// Moving at this velocity.
    pub fn moving(self, velocity: Vector3<f64>) -> Self {
        Self { velocity, ..self }
    }

    /// Where its origin is.
    pub fn position(&self) -> Point3<f64> {
        self.pose.translation.vector.into()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        require_finite("a body's pose", self.pose.translation.vector.iter().chain(&self.pose.rotation.coords))?;
        require("a body's speed", self.velocity.norm(), 0.0..=400.001, "at most 400 m/s")?;
        require("a body's spin", self.spin.norm(), 0.0..=1e6, "at most a million radians a second")?;
        require("a body's density", self.density, 0.01..=1e5, "from 0.01 to 100,000")?;
        require("a body's friction", self.friction, 0.0..=100.0, "from 0 to 100")?;
        require("a body's bounce", self.bounce, 0.0..=1.0, "from 0 to 1")?;
        require("a body's spin damping", self.spin_damping, 0.0..=1000.0, "from 0 to 1000")?;
        if self.shape.is_mesh() { Err(Error::MovingMesh) } else { Ok(()) }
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
}

impl Tracked {
    pub(crate) fn new(body: Body) -> Self {
        Self { reach: body.shape.reach(), body, home: None, site: None, is_below: false }
    }

    /// Metres within which it may touch something in a step.
    pub(crate) fn sweep(&self, seconds: f64) -> f64 {
        self.reach + 1.0 + 1.5 * self.body.velocity.norm() * seconds
    }
}
