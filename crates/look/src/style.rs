//! The choices that can change while a world runs.

use upland_world::World;
use upland_world::settings::{Look, Quality, TreeShape};

/// How a world is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Style {
    /// Classic, plain or rich.
    pub look: Look,
    /// How far the rich look reaches. `Auto` counts as `Low`: whoever knows the driver should settle it.
    pub quality: Quality,
    /// The time of day, from 0 to 24. One that is not finite counts as noon.
    pub hour: f32,
    /// Draws every tree as cards of this shape, rather than as the world says.
    pub trees: Option<TreeShape>,
}

impl Style {
    /// As the world's settings say.
    pub fn of(world: &World) -> Self {
        let view = &world.settings().view;
        Self { look: view.look, quality: view.quality, hour: view.hour, trees: None }
    }

    pub(crate) fn sound(self) -> Self {
        Self { hour: if self.hour.is_finite() { self.hour } else { 12.0 }, ..self }
    }

    /// What the ranges of plants' tiers are multiplied by.
    pub(crate) fn reach(&self) -> f32 {
        match self.quality {
            Quality::High => 2.6,
            Quality::Medium => 1.6,
            _ => 1.0,
        }
    }
}
