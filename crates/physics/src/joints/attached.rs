//! A joint between its bodies, and what rapier is told of it.

use std::f64::consts::{PI, TAU};

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use rapier3d::dynamics::{GenericJoint, JointAxesMask, JointAxis};
use serde::{Deserialize, Serialize};

use super::joint::{LONGEST, SHORTEST_ROPE};
use crate::arena::Arena;
use crate::bodies::body::Tracked;
use crate::convert::local_pose;
use crate::snapshot::StoredPose;
use crate::{BodyId, Error, Joint, JointKind, Motor};

/// The share of the way to its target that a motor asks for in one step. All of it would overshoot.
const APPROACH: f64 = 0.5;

/// rapier's motors are dampers. One this stiff is bounded by its greatest force alone.
const MOTOR_DAMPING: f32 = 1e9;

/// Metres of slack within which a rope counts as taut.
const TAUT: f64 = 0.01;

type Bodies = Arena<BodyId, Tracked>;

pub(crate) struct Attached {
    pub(crate) joint: Joint,
    pub(crate) body: BodyId,
    /// `None` is the world.
    pub(crate) base: Option<BodyId>,
    /// The joint's place on each of the two, with its axis along x.
    on_body: Isometry3<f64>,
    on_base: Isometry3<f64>,
}

impl Attached {
    pub(super) fn new(joint: Joint, body: BodyId, base: Option<BodyId>, bodies: &Bodies) -> Result<Self, Error> {
        let mut attached = Self { joint, body, base, on_body: Isometry3::identity(), on_base: Isometry3::identity() };
        attached.check_parts(bodies)?;
        let [body_pose, base_pose] = attached.frames(bodies);
        let anchors = joint.anchors.unwrap_or([body_pose.translation.vector.into(); 2]);
        let turn = UnitQuaternion::rotation_between(&Vector3::x(), &joint.axis)
            .unwrap_or_else(|| UnitQuaternion::from_axis_angle(&Vector3::y_axis(), PI));
        attached.on_body = body_pose.inv_mul(&Isometry3::from_parts(anchors[0].into(), turn));
        attached.on_base = base_pose.inv_mul(&Isometry3::from_parts(anchors[1].into(), turn));
        attached.check_reach(bodies).map(|()| attached)
    }

    fn check_parts(&self, bodies: &Bodies) -> Result<(), Error> {
        self.joint.check()?;
        if self.base == Some(self.body) {
            return Err(Error::Joint("a joint needs two different bodies, or one and the world"));
        }
        self.bodies().try_for_each(|id| bodies.get(id).map(drop).ok_or(Error::Removed))
    }

    /// Joined bodies share one origin, which is precise only nearby.
    fn check_reach(&self, bodies: &Bodies) -> Result<(), Error> {
        let [on_body, on_base] = self.anchors(bodies);
        let arms = [Some(self.on_body), self.base.map(|_| self.on_base)].into_iter().flatten();
        let mut lengths = arms.map(|arm| arm.translation.vector.norm()).chain([(on_body - on_base).norm() / 2.0]);
        match lengths.all(|length| length <= LONGEST) {
            true => Ok(()),
            false => Err(Error::Joint("a joint must be within 1000 m of its bodies: give its anchor in the world")),
        }
    }

    pub(crate) fn bodies(&self) -> impl Iterator<Item = BodyId> + use<> {
        [self.body].into_iter().chain(self.base)
    }

    /// In the world: on the body, and on its base.
    fn frames(&self, bodies: &Bodies) -> [Isometry3<f64>; 2] {
        let on_base = self.base.map_or(self.on_base, |base| bodies[base].body.pose * self.on_base);
        [bodies[self.body].body.pose * self.on_body, on_base]
    }

    pub(super) fn anchors(&self, bodies: &Bodies) -> [Point3<f64>; 2] {
        self.frames(bodies).map(|frame| frame.translation.vector.into())
    }

    pub(super) fn position(&self, bodies: &Bodies) -> f64 {
        let [on_body, on_base] = self.frames(bodies);
        let relative = on_base.inv_mul(&on_body);
        match self.joint.kind {
            JointKind::Fixed => 0.0,
            JointKind::Slider => relative.translation.x,
            JointKind::Rope => self.joint.length,
            JointKind::Hinge | JointKind::Ball => {
                let middle = self.joint.limits.map_or(0.0, |[least, greatest]| least.midpoint(greatest));
                middle + wrapped(2.0 * libm::atan2(relative.rotation.i, relative.rotation.w) - middle)
            }
        }
    }

    /// The speed that its motor asks for in this step.
    pub(crate) fn motor_speed(&self, bodies: &Bodies, seconds: f64) -> f64 {
        let Some(motor) = self.joint.motor else { return 0.0 };
        let position = self.position(bodies);
        let [least, greatest] = self.range();
        let way = match motor.target {
            Some(target) if self.joint.is_angular() && self.joint.limits.is_none() => wrapped(target - position),
            Some(target) => target.clamp(least, greatest) - position,
            // A motor that pressed on against a limit would bend it.
            None if motor.speed > 0.0 => (greatest - position).max(0.0),
            None => (least - position).min(0.0),
        };
        (way * APPROACH / seconds).clamp(-motor.speed.abs(), motor.speed.abs())
    }

    fn range(&self) -> [f64; 2] {
        match self.joint.kind {
            JointKind::Rope => self.joint.limits.unwrap_or([0.0, LONGEST]).map(|limit| limit.max(SHORTEST_ROPE)),
            _ => self.joint.limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]),
        }
    }

    fn slack(&self, bodies: &Bodies) -> f64 {
        let [on_body, on_base] = self.anchors(bodies);
        self.joint.length - (on_body - on_base).norm()
    }

    /// After a step, a winch pays out rope, or takes in what its pull has left slack.
    pub(crate) fn wind(&mut self, bodies: &Bodies, seconds: f64) {
        if self.joint.kind == JointKind::Rope && self.joint.motor.is_some() {
            let change = self.motor_speed(bodies, seconds) * seconds;
            self.joint.length += change.max(-self.slack(bodies).max(0.0));
        }
    }

    /// For one step. Its first body is the base, or a fixed one at `origin`.
    pub(crate) fn to_rapier(&self, bodies: &Bodies, origin: Point3<f64>, seconds: f64) -> GenericJoint {
        let (locked, axis) = match self.joint.kind {
            JointKind::Fixed => (JointAxesMask::LOCKED_FIXED_AXES, JointAxis::LinX),
            JointKind::Hinge => (JointAxesMask::LOCKED_REVOLUTE_AXES, JointAxis::AngX),
            JointKind::Slider => (JointAxesMask::LOCKED_PRISMATIC_AXES, JointAxis::LinX),
            JointKind::Ball => (JointAxesMask::LOCKED_SPHERICAL_AXES, JointAxis::AngX),
            JointKind::Rope => (JointAxesMask::empty(), JointAxis::LinX),
        };
        let mut joint = GenericJoint::new(locked);
        joint.local_frame1 = local_pose(&self.on_base, if self.base.is_some() { Point3::origin() } else { origin });
        joint.local_frame2 = local_pose(&self.on_body, Point3::origin());
        joint.contacts_enabled = self.joint.bodies_collide;
        let speed = self.motor_speed(bodies, seconds);
        let mut motor = self.joint.motor;
        if self.joint.kind == JointKind::Rope {
            joint.coupled_axes = JointAxesMask::LIN_AXES;
            joint.set_limits(axis, [0.0, (self.joint.length + speed.max(0.0) * seconds) as f32]);
            // A rope can only pull.
            motor = motor.filter(|_| speed < 0.0 && self.slack(bodies) < TAUT);
        } else if let Some(limits) = self.joint.limits {
            joint.set_limits(axis, limits.map(|limit| limit as f32));
        }
        if let Some(swing) = self.joint.swing_limit {
            joint.coupled_axes = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
            joint.set_limits(JointAxis::AngY, [0.0, swing as f32]);
        }
        if let Some(motor) = motor {
            joint.set_motor_velocity(axis, speed as f32, MOTOR_DAMPING);
            joint.set_motor_max_force(axis, motor.max_force as f32);
        }
        joint
    }
}

/// The same angle, from −π to π.
fn wrapped(radians: f64) -> f64 {
    (radians + PI).rem_euclid(TAU) - PI
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredJoint {
    kind: JointKind,
    body: BodyId,
    base: Option<BodyId>,
    on_body: StoredPose,
    on_base: StoredPose,
    /// As they were given.
    anchors: Option<[[f64; 3]; 2]>,
    axis: [f64; 3],
    length: f64,
    limits: Option<[f64; 2]>,
    swing_limit: Option<f64>,
    motor: Option<Motor>,
    bodies_collide: bool,
}

impl StoredJoint {
    pub(crate) fn new(attached: &Attached) -> Self {
        let Joint { kind, anchors, axis, length, limits, swing_limit, motor, bodies_collide } = attached.joint;
        Self {
            kind,
            body: attached.body,
            base: attached.base,
            on_body: attached.on_body.into(),
            on_base: attached.on_base.into(),
            anchors: anchors.map(|anchors| anchors.map(Into::into)),
            axis: axis.into(),
            length,
            limits,
            swing_limit,
            motor,
            bodies_collide,
        }
    }

    pub(crate) fn restore(&self, bodies: &Bodies) -> Result<Attached, Error> {
        let Self { kind, body, base, length, limits, swing_limit, motor, bodies_collide, .. } = *self;
        let anchors = self.anchors.map(|anchors| anchors.map(Into::into));
        let joint = Joint { kind, anchors, axis: self.axis.into(), length, limits, swing_limit, motor, bodies_collide };
        let attached =
            Attached { joint, body, base, on_body: self.on_body.restore()?, on_base: self.on_base.restore()? };
        attached.check_parts(bodies).map(|()| attached)
    }
}
