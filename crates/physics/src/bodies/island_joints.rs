//! The joints of one rapier world.

use rapier3d::prelude::*;

use crate::arena::Arena;
use crate::bodies::body::Tracked;
use crate::bodies::island::Island;
use crate::joints::attached::Attached;
use crate::{BodyId, JointId};

/// Substeps that joined bodies get besides rapier's four. With fewer, a loaded chain stretches.
const EXTRA_SUBSTEPS: usize = 16;

/// Radians or metres a second that a motor must ask for to keep its bodies awake.
const IDLE_SPEED: f64 = 1e-3;

impl Island {
    /// Adds the joints that its bodies lack, and sets motors for this step. Joined bodies must share the island.
    pub(super) fn follow_joints(
        &mut self,
        bodies: &Arena<BodyId, Tracked>,
        joints: &Arena<JointId, Attached>,
        seconds: f64,
    ) {
        if joints.is_empty() {
            return;
        }
        // rapier drops a joint along with either of its bodies.
        self.joints.retain(|_, handle| self.world.impulse_joints.contains(*handle));
        for (&body, &rigid) in &self.bodies {
            for &id in bodies[body].joints.iter().filter(|&&id| joints[id].body == body) {
                let attached = &joints[id];
                let data = || attached.to_rapier(bodies, self.origin, seconds);
                match self.joints.get(&id) {
                    Some(_) if attached.joint.motor.is_none() => {}
                    Some(&handle) => {
                        let wakes = attached.motor_speed(bodies, seconds).abs() > IDLE_SPEED;
                        if let Some(joint) = self.world.impulse_joints.get_mut(handle, wakes) {
                            joint.data = data();
                        }
                    }
                    None => {
                        let base = match attached.base {
                            Some(base) => self.bodies[&base],
                            None => {
                                *self.anchor.get_or_insert_with(|| self.world.insert_body(RigidBodyBuilder::fixed()))
                            }
                        };
                        self.joints.insert(id, self.world.insert_impulse_joint(base, rigid, data()));
                        for handle in [base, rigid] {
                            if self.world.bodies[handle].is_dynamic() {
                                self.world.bodies[handle].set_additional_solver_iterations(EXTRA_SUBSTEPS);
                                // A sweep against moving bodies would stop each link at its neighbour's old place.
                                // rapier sweeps every fast body against fixed ones all the same.
                                self.world.bodies[handle].enable_ccd(false);
                            }
                        }
                    }
                }
            }
        }
    }

    pub(crate) fn remove_joint(&mut self, id: JointId) {
        self.joints.remove(&id).and_then(|handle| self.world.remove_impulse_joint(handle));
    }
}
