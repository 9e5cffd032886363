//! Joints: `joint` is what a game asks for, `attached` is one between its bodies, and this is the calls on them.

pub(crate) mod attached;
pub(crate) mod joint;

use std::collections::BTreeSet;

use nalgebra::{Isometry3, Point3};

use self::attached::Attached;
use crate::{BodyId, Error, Joint, JointId, Physics};

impl Physics {
    /// Ties `body` to `base`, or with `None` to the world. Removing either body removes the joint.
    ///
    /// ```
    /// # use upland_heightfield::{Heightfield, Layout};
    /// use nalgebra::{Point3, Vector3};
    /// use upland_physics::{Body, Joint, Motor, Physics, Shape};
    ///
    /// # let mut physics = Physics::new(Heightfield::from_fn(Layout::new(99, 99, [1.0; 2])?, |_, _| 0.0)?.into());
    /// let gate = physics.add_body(Body::new(Shape::cuboid([3.0, 1.2, 0.06])?, Point3::new(51.5, 0.8, 50.0)))?;
    /// let hinge = Joint::hinge(Point3::new(50.0, 0.8, 50.0), Vector3::y()).limited(0.0, 1.5);
    /// let hinge = physics.add_joint(gate, None, hinge)?;
    ///
    /// physics.change_joint(hinge, |hinge| hinge.motor = Some(Motor::to(1.2, 1.0, 2000.0)))?;
    /// (0..180).try_for_each(|_| physics.step(1.0 / 60.0))?;
    /// assert!((physics.joint_position(hinge)? - 1.2).abs() < 0.01);
    /// # Ok::<(), upland_physics::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a body has been removed, the two are the same, or a setting is out of range or does not suit the kind.
    pub fn add_joint(&mut self, body: BodyId, base: Option<BodyId>, joint: Joint) -> Result<JointId, Error> {
        let id = self.joints.insert(Attached::new(joint, body, base, &self.bodies)?);
        for body in self.joints[id].bodies() {
            let joints = &mut self.bodies[body].joints;
            joints.insert(joints.partition_point(|&other| other < id), id);
        }
        self.regroup_in = 0.0;
        Ok(id)
    }

    fn attached(&self, id: JointId) -> Result<&Attached, Error> {
        self.joints.get(id).ok_or(Error::Removed)
    }

    /// A joint.
    pub fn joint(&self, id: JointId) -> Result<&Joint, Error> {
        Ok(&self.attached(id)?.joint)
    }

    /// Every joint.
    pub fn joints(&self) -> impl Iterator<Item = (JointId, &Joint)> {
        self.joints.iter().map(|(id, attached)| (id, &attached.joint))
    }

    /// The body that a joint holds, and its base.
    pub fn joint_bodies(&self, id: JointId) -> Result<(BodyId, Option<BodyId>), Error> {
        self.attached(id).map(|attached| (attached.body, attached.base))
    }

    /// A joint's angle, travel or length of rope, as [`Joint`] defines it. Without limits, an angle is from −π to π.
    pub fn joint_position(&self, id: JointId) -> Result<f64, Error> {
        Ok(self.attached(id)?.position(&self.bodies))
    }

    /// Where a joint now holds its body and its base. A rope is drawn between these.
    pub fn joint_anchors(&self, id: JointId) -> Result<[Point3<f64>; 2], Error> {
        Ok(self.attached(id)?.anchors(&self.bodies))
    }

    /// Changes a joint's limits, its motor, or whether its bodies collide. If the result is not valid, nothing changes.
    pub fn change_joint(&mut self, id: JointId, change: impl FnOnce(&mut Joint)) -> Result<(), Error> {
        let old = *self.joint(id)?;
        let mut new = old;
        change(&mut new);
        new.check()?;
        if new.kind != old.kind || new.anchors != old.anchors || new.axis != old.axis {
            return Err(Error::Joint("a joint keeps its kind, anchors and axis: remove it, and add another"));
        }
        if new != old {
            self.joints[id].joint = new;
            self.take_from_island(id);
        }
        Ok(())
    }

    /// Removes a joint, and lets its bodies go.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        for body in self.attached(id)?.bodies() {
            self.bodies[body].joints.retain(|&other| other != id);
        }
        self.take_from_island(id);
        self.joints.remove(id);
        Ok(())
    }

    /// The next step puts it back, if it is still there.
    fn take_from_island(&mut self, id: JointId) {
        if let Some(island) = self.bodies[self.joints[id].body].home {
            self.islands[island].remove_joint(id);
        }
    }

    /// Puts a body at `pose`, at rest, and takes along all that are joined to it, such as a trailer. Joints to the
    /// world stay where they are.
    pub fn teleport_body(&mut self, id: BodyId, pose: Isometry3<f64>) -> Result<(), Error> {
        let shift = pose * self.body(id)?.pose.inverse();
        let mut joined = BTreeSet::from([id]);
        let mut frontier = vec![id];
        while let Some(body) = frontier.pop() {
            let neighbours = self.bodies[body].joints.iter().flat_map(|&joint| self.joints[joint].bodies());
            frontier.extend(neighbours.filter(|&other| joined.insert(other)));
        }
        let mut moved = Vec::new();
        for other in joined {
            let mut body = self.bodies[other].body.clone();
            body.pose = if other == id { pose } else { shift * body.pose };
            body.velocity.fill(0.0);
            body.spin.fill(0.0);
            self.check(&body)?;
            moved.push((other, body));
        }
        moved.into_iter().try_for_each(|(id, moved)| self.change_body(id, |body| *body = moved))
    }
}
