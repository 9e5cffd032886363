//! A walker in a snapshot.

use nalgebra::Vector2;
use serde::{Deserialize, Serialize};

use super::escape::Escape;
use super::{Support, Walker};
use crate::error::{require, require_finite};
use crate::{BodyId, Controls, Error, FixtureId, WalkerSettings};

/// Metres a second. A step takes time by the distance that it covers.
const FASTEST: f64 = 1e4;

/// The gradients are rise per metre along x and z.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredSupport {
    Air,
    Water,
    Firm([f64; 2]),
    Steep([f64; 2]),
    Wedged,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredWalker {
    controls: Controls,
    settings: WalkerSettings,
    position: [f64; 3],
    velocity: [f64; 3],
    support: StoredSupport,
    standing_on: Option<BodyId>,
    carried_velocity: [f64; 3],
    is_below_ground: bool,
    safe_positions: [[f64; 3]; 2],
    ignored_fixtures: Vec<FixtureId>,
    caught_at: [f64; 3],
    checked_revision: u64,
    stalled_at: [f64; 3],
    stalled_for: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    vehicle: Option<BodyId>,
}

impl StoredWalker {
    pub(crate) fn new(walker: &Walker) -> Self {
        Self {
            controls: walker.controls,
            settings: walker.settings,
            position: walker.position.into(),
            velocity: walker.velocity.into(),
            support: match walker.support {
                Support::Air => StoredSupport::Air,
                Support::Water => StoredSupport::Water,
                Support::Firm(gradient) => StoredSupport::Firm(gradient.into()),
                Support::Steep(gradient) => StoredSupport::Steep(gradient.into()),
                Support::Wedged => StoredSupport::Wedged,
            },
            standing_on: walker.standing_on,
            carried_velocity: walker.carried.into(),
            is_below_ground: walker.is_below,
            safe_positions: walker.havens.map(Into::into),
            ignored_fixtures: walker.escape.ignored.clone(),
            caught_at: walker.escape.caught_at.into(),
            checked_revision: walker.escape.checked,
            stalled_at: walker.escape.stalled_at.into(),
            stalled_for: walker.escape.stalled_for,
            vehicle: walker.vehicle,
        }
    }

    pub(crate) fn restore(&self) -> Result<Walker, Error> {
        self.settings.check()?;
        let places = [self.position, self.caught_at, self.stalled_at, self.safe_positions[0], self.safe_positions[1]];
        require_finite("a walker's position", places.as_flattened())?;
        for &speed in self.velocity.iter().chain(&self.carried_velocity) {
            require("a walker's speed", speed, -FASTEST..=FASTEST, "at most 10 km/s")?;
        }
        let slope = |gradient: [f64; 2], least: f64| {
            let gradient = Vector2::from(gradient);
            require("the slope under a walker", gradient.norm(), least..=1e12, "finite").map(|()| gradient)
        };
        Ok(Walker {
            controls: self.controls,
            velocity: self.velocity.into(),
            support: match self.support {
                StoredSupport::Air => Support::Air,
                StoredSupport::Water => Support::Water,
                StoredSupport::Firm(gradient) => Support::Firm(slope(gradient, 0.0)?),
                StoredSupport::Steep(gradient) => Support::Steep(slope(gradient, 1e-9)?),
                StoredSupport::Wedged => Support::Wedged,
            },
            standing_on: self.standing_on,
            vehicle: self.vehicle,
            rode_on: self.standing_on,
            carried: self.carried_velocity.into(),
            is_below: self.is_below_ground,
            havens: self.safe_positions.map(Into::into),
            escape: Escape {
                ignored: self.ignored_fixtures.clone(),
                caught_at: self.caught_at.into(),
                checked: self.checked_revision,
                stalled_at: self.stalled_at.into(),
                stalled_for: self.stalled_for,
            },
            ..Walker::new(self.position.into(), self.settings)
        })
    }
}
