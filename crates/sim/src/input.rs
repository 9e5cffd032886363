//! What the player is doing, by name and apart from any device.

use std::collections::{BTreeMap, BTreeSet};

use upland_physics::{Controls, VehicleControls};

/// Something that a player can do. Declare your own as constants, and bind buttons to them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Action(&'static str);

#[allow(missing_docs, reason = "the names say it all")]
impl Action {
    pub const FORWARD: Self = Self("forward");
    pub const BACK: Self = Self("back");
    pub const LEFT: Self = Self("left");
    pub const RIGHT: Self = Self("right");
    pub const RUN: Self = Self("run");
    pub const JUMP: Self = Self("jump");
    pub const SINK: Self = Self("sink");
    pub const TURN_LEFT: Self = Self("turn left");
    pub const TURN_RIGHT: Self = Self("turn right");
    pub const LOOK_UP: Self = Self("look up");
    pub const LOOK_DOWN: Self = Self("look down");
    /// Gets into a vehicle, or out of it.
    pub const ENTER: Self = Self("enter");
}

impl Action {
    /// Actions with the same name are the same action.
    pub const fn new(name: &'static str) -> Self {
        Self(name)
    }

    /// Its name.
    pub const fn name(self) -> &'static str {
        self.0
    }
}

/// The actions in hand, and where the player is looking.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Radians left of north.
    pub yaw: f64,
    /// Radians above level.
    pub pitch: f64,
    values: BTreeMap<Action, f64>,
    begun: BTreeSet<Action>,
}

impl Input {
    /// Sets how hard an action is held, from 0 to 1.
    pub fn set(&mut self, action: Action, value: f64) {
        let value = if value > 0.0 { value.min(1.0) } else { 0.0 };
        if self.values.insert(action, value).unwrap_or(0.0) < 0.5 && value >= 0.5 {
            self.begun.insert(action);
        }
    }

    /// How hard it is held, from 0 to 1.
    pub fn value(&self, action: Action) -> f64 {
        self.values.get(&action).copied().unwrap_or(0.0)
    }

    /// One action's value less another's.
    pub fn axis(&self, more: Action, less: Action) -> f64 {
        self.value(more) - self.value(less)
    }

    /// Whether it is held, or was tapped since the last [`settle`](Self::settle).
    pub fn is_held(&self, action: Action) -> bool {
        self.value(action) >= 0.5 || self.was_pressed(action)
    }

    /// Whether it began since the last [`settle`](Self::settle).
    pub fn was_pressed(&self, action: Action) -> bool {
        self.begun.contains(&action)
    }

    /// Takes an action as neither held nor pressed.
    pub fn forget(&mut self, action: Action) {
        self.values.remove(&action);
        self.begun.remove(&action);
    }

    /// Forgets what was pressed, once that has been acted on.
    pub fn settle(&mut self) {
        self.begun.clear();
    }

    /// What the standard actions ask of a walker.
    pub fn controls(&self) -> Controls {
        let mut controls = Controls::ahead(self.yaw);
        (controls.forward, controls.right) =
            (self.axis(Action::FORWARD, Action::BACK), self.axis(Action::RIGHT, Action::LEFT));
        (controls.run, controls.jump) = (self.is_held(Action::RUN), self.is_held(Action::JUMP));
        controls
    }

    /// What they ask of a vehicle. Turning steers, as moving aside does, and jumping is the handbrake.
    pub fn vehicle_controls(&self) -> VehicleControls {
        let steer = self.axis(Action::RIGHT, Action::LEFT) + self.axis(Action::TURN_RIGHT, Action::TURN_LEFT);
        let mut controls = VehicleControls::new(self.axis(Action::FORWARD, Action::BACK), steer);
        controls.handbrake = self.is_held(Action::JUMP);
        controls.clamped()
    }
}
