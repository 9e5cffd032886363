//! What a joint is asked to be.

use std::f64::consts::{PI, TAU};

use nalgebra::{Point3, Vector3};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::{require, require_finite};

/// Metres of the longest rope, and of a slider's travel each way.
pub(super) const LONGEST: f64 = 1000.0;

/// Metres of the shortest rope.
pub(super) const SHORTEST_ROPE: f64 = 0.01;

crate::arena::id_type! {
    /// Names a joint.
    JointId
}

/// The motion that a joint leaves free.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum JointKind {
    /// None.
    Fixed,
    /// Turning about an axis.
    Hinge,
    /// Sliding along an axis.
    Slider,
    /// Turning any way about a point.
    Ball,
    /// Any that keeps two points within a distance.
    Rope,
}

/// Ties a body to another, or to the world.
///
/// Its points and its axis are given in the world, with the bodies as they lie when it is
/// [added](crate::Physics::add_joint). From then on it has one *position*, which limits and a motor act on:
///
/// | Kind | Position |
/// |---|---|
/// | Hinge, ball | Radians turned about the axis since it was added, anticlockwise seen from the axis's tip |
/// | Slider | Metres moved along the axis since it was added |
/// | Rope | Metres of rope that are out |
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Joint {
    pub(super) kind: JointKind,
    /// On the body and on its base. Without them it is at the body's origin.
    pub(super) anchors: Option<[Point3<f64>; 2]>,
    pub(super) axis: Vector3<f64>,
    /// Of a rope, in metres.
    pub(super) length: f64,
    /// The least and greatest position. Angles may lie within a turn of 0, and less than a turn apart.
    pub limits: Option<[f64; 2]>,
    /// For a ball: the radians by which the body may lean away from the axis, up to π.
    pub swing_limit: Option<f64>,
    /// What drives the position.
    pub motor: Option<Motor>,
    /// Whether the two bodies still collide with each other. At first only those on a rope do.
    pub bodies_collide: bool,
}

impl Joint {
    fn new(kind: JointKind, anchors: Option<[Point3<f64>; 2]>, axis: Vector3<f64>) -> Self {
        Self { kind, anchors, axis, length: 0.0, limits: None, swing_limit: None, motor: None, bodies_collide: false }
    }

    /// Holds the two as they lie.
    pub fn fixed() -> Self {
        Self::new(JointKind::Fixed, None, Vector3::x())
    }

    /// Turns about an axis through `anchor`, as a gate or a wheel does.
    pub fn hinge(anchor: Point3<f64>, axis: Vector3<f64>) -> Self {
        Self::new(JointKind::Hinge, Some([anchor; 2]), axis)
    }

    /// Slides along an axis without turning, as a lift or a drawer does.
    pub fn slider(axis: Vector3<f64>) -> Self {
        Self::new(JointKind::Slider, None, axis)
    }

    /// Turns any way about `anchor`, as a tow ball or a chain's link does. Its axis points up, unless it is
    /// [given another](Self::about).
    pub fn ball(anchor: Point3<f64>) -> Self {
        Self::new(JointKind::Ball, Some([anchor; 2]), Vector3::y())
    }

    /// Keeps a point of the body within `length` metres of a point of its base. It has no mass, and nothing collides
    /// with it. A motor winds it in and out.
    pub fn rope(on_body: Point3<f64>, on_base: Point3<f64>, length: f64) -> Self {
        Self { length, bodies_collide: true, ..Self::new(JointKind::Rope, Some([on_body, on_base]), Vector3::x()) }
    }

    /// With this axis.
    pub fn about(self, axis: Vector3<f64>) -> Self {
        Self { axis, ..self }
    }

    /// With these [limits](Self::limits).
    pub fn limited(self, least: f64, greatest: f64) -> Self {
        Self { limits: Some([least, greatest]), ..self }
    }

    /// With this [swing limit](Self::swing_limit).
    pub fn swinging(self, radians: f64) -> Self {
        Self { swing_limit: Some(radians), ..self }
    }

    /// With this motor.
    pub fn driven(self, motor: Motor) -> Self {
        Self { motor: Some(motor), ..self }
    }

    /// Which kind it is.
    pub fn kind(&self) -> JointKind {
        self.kind
    }

    pub(super) fn is_angular(&self) -> bool {
        matches!(self.kind, JointKind::Hinge | JointKind::Ball)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        require_finite("a joint's anchor", self.anchors.iter().flatten().flat_map(|anchor| &anchor.coords))?;
        require("the length of a joint's axis", self.axis.norm(), 1e-9..=1e9, "from a billionth to a billion")?;
        if self.kind == JointKind::Fixed && (self.limits.is_some() || self.motor.is_some()) {
            return Err(Error::Joint("a fixed joint takes no limits and no motor: use a hinge or a slider"));
        }
        if self.kind == JointKind::Rope {
            require("a rope's length", self.length, SHORTEST_ROPE..=LONGEST, "from 0.01 to 1000 m")?;
        }
        if let Some(swing) = self.swing_limit {
            if self.kind != JointKind::Ball {
                return Err(Error::Joint("only a ball joint takes a swing limit"));
            }
            require("a joint's swing limit", swing, 0.0..=PI, "from 0 to π radians")?;
        }
        let (range, expected) = match self.kind {
            JointKind::Rope => (0.0..=LONGEST, "from 0 to 1000 m"),
            JointKind::Slider => (-LONGEST..=LONGEST, "within 1000 m of 0"),
            _ => (-TAU..=TAU, "within 2π radians of 0"),
        };
        if let Some([least, greatest]) = self.limits {
            require("a joint's lower limit", least, range.clone(), expected)?;
            require("a joint's upper limit", greatest, range.clone(), expected)?;
            let widest = if self.is_angular() { TAU - 0.01 } else { f64::MAX };
            let expected = "0 or more, and for angles under a turn";
            require("a joint's upper limit less its lower one", greatest - least, 0.0..=widest, expected)?;
        }
        let Some(motor) = self.motor else { return Ok(()) };
        require("a motor's speed", motor.speed, -400.0..=400.0, "within 400 of 0")?;
        require("a motor's greatest force", motor.max_force, 0.0..=1e12, "from 0 to a million million")?;
        motor.target.map_or(Ok(()), |target| require("a motor's target", target, range, expected))
    }
}

/// Drives a joint's position, with no more than a given force.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Motor {
    /// Radians or metres a second. With a target, its sign does not count.
    pub speed: f64,
    /// The position at which it stops and holds.
    pub target: Option<f64>,
    /// Newton metres for a hinge or a ball, and newtons for a slider or a rope.
    pub max_force: f64,
}

impl Motor {
    /// Runs on at `speed`.
    pub fn running(speed: f64, max_force: f64) -> Self {
        Self { speed, target: None, max_force }
    }

    /// Goes to `target` at `speed`, and holds there.
    pub fn to(target: f64, speed: f64, max_force: f64) -> Self {
        Self { speed, target: Some(target), max_force }
    }

    /// Resists any motion, as a brake or a stiff hinge does.
    pub fn friction(force: f64) -> Self {
        Self::running(0.0, force)
    }
}
