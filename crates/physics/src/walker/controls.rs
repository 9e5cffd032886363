//! What a walker is like, and what it is asked to do.

use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{CollisionGroups, Error};

/// What a walker is asked to do. Values that are not numbers count as 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Controls {
    /// From −1 (back) to 1.
    pub forward: f64,
    /// From −1 (left) to 1.
    pub right: f64,
    /// Radians left of north.
    pub yaw: f64,
    /// Whether to run.
    pub run: bool,
    /// Whether to jump, whenever it is on the ground.
    pub jump: bool,
}

impl Controls {
    /// Walking straight ahead, `yaw` radians left of north.
    pub fn ahead(yaw: f64) -> Self {
        Self { forward: 1.0, yaw, ..Self::default() }
    }

    /// Walking along an `[x, z]` direction.
    pub fn towards([x, z]: [f64; 2]) -> Self {
        Self::ahead(libm::atan2(-x, -z))
    }

    /// The same, at a run.
    pub fn running(self) -> Self {
        Self { run: true, ..self }
    }

    /// The way to go as x and z, at most 1 long.
    #[inline]
    pub fn direction(&self) -> Vector2<f64> {
        let [forward, right, yaw] =
            [self.forward, self.right, self.yaw].map(|value| if value.is_finite() { value } else { 0.0 });
        // libm gives the same digits on every platform, which replays need.
        let ((sine, cosine), forward, right) = (libm::sincos(yaw), forward.clamp(-1.0, 1.0), right.clamp(-1.0, 1.0));
        Vector2::new(right * cosine - forward * sine, -right * sine - forward * cosine).cap_magnitude(1.0)
    }
}

/// A walker's size and abilities, in metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WalkerSettings {
    /// From feet to crown: 1.8.
    pub height: f64,
    /// Of its body: 0.3.
    pub radius: f64,
    /// Along the ground: 4.
    pub walk_speed: f64,
    /// Along the ground: 8.
    pub run_speed: f64,
    /// How high a jump lifts its feet: 1.
    pub jump_height: f64,
    /// The steepest ground that it can stand on, in radians: 45 degrees.
    pub max_slope: f64,
    /// The tallest thing that it steps over: 0.4.
    pub step_height: f64,
    /// Kilograms with which it weighs on a body. It pushes one that stops it with 0.8 of that weight: 80.
    pub mass: f64,
    /// Kilograms of the heaviest loose body that it shoves aside without being slowed: 1000. Heavier ones stop it.
    pub shoving_limit: f64,
    /// Whether it and other walkers with this setting are solid to each other: false.
    pub blocks_walkers: bool,
    /// What it collides with.
    pub groups: CollisionGroups,
}

impl Default for WalkerSettings {
    fn default() -> Self {
        Self {
            height: 1.8,
            radius: 0.3,
            walk_speed: 4.0,
            run_speed: 8.0,
            jump_height: 1.0,
            max_slope: 45f64.to_radians(),
            step_height: 0.4,
            mass: 80.0,
            shoving_limit: 1000.0,
            blocks_walkers: false,
            groups: CollisionGroups::default(),
        }
    }
}

impl WalkerSettings {
    /// Fails if any is out of range.
    pub(crate) fn check(&self) -> Result<(), Error> {
        require("the walker's height", self.height, 0.1..=20.0, "from 0.1 to 20 m")?;
        require("the walker's radius", self.radius, 0.02..=self.height / 2.0, "from 0.02 m to half its height")?;
        require("the walking speed", self.walk_speed, 0.0..=100.0, "from 0 to 100 m/s")?;
        require("the running speed", self.run_speed, 0.0..=100.0, "from 0 to 100 m/s")?;
        require("the jump height", self.jump_height, 0.0..=100.0, "from 0 to 100 m")?;
        require("the steepest slope", self.max_slope.to_degrees(), 1.0..=85.0, "from 1 to 85 degrees")?;
        require("the walker's mass", self.mass, 0.0..=1e5, "from 0 to 100,000 kg")?;
        require("the shoving limit", self.shoving_limit, 0.0..=f64::INFINITY, "0 kg or more")?;
        require("the step height", self.step_height, 0.0..=self.height / 2.0, "from 0 to half the walker's height")
    }

    /// The height of its eyes.
    pub fn eye_height(&self) -> f64 {
        self.height * 0.94
    }
}
