//! Keeping a camera or an object on the ground, with no physics.

use nalgebra::{Point3, UnitQuaternion, Vector3};

use crate::{Error, Ground, Heightfield, Layout, Terrain};

/// Ground that can be followed: a [`Heightfield`] or a [`Terrain`].
pub trait Surface {
    /// The map's size.
    fn layout(&self) -> Layout;

    /// The ground at `(x, z)`, if there is any. Only streamed terrain can fail.
    fn ground(&self, x: f64, z: f64) -> Result<Option<Ground>, Error>;
}

impl Surface for Heightfield {
    fn layout(&self) -> Layout {
        self.layout()
    }

    fn ground(&self, x: f64, z: f64) -> Result<Option<Ground>, Error> {
        Ok(self.ground_at(x, z))
    }
}

impl Surface for Terrain {
    fn layout(&self) -> Layout {
        self.layout()
    }

    fn ground(&self, x: f64, z: f64) -> Result<Option<Ground>, Error> {
        self.ground_at(x, z)
    }
}

/// Holds a point at a height above the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Follower {
    clearance: f64,
    half_life: f64,
}

impl Follower {
    /// Follows exactly, `clearance` metres above the ground.
    pub fn new(clearance: f64) -> Self {
        Self { clearance, half_life: 0.0 }
    }

    /// Eases instead, closing half the gap every `half_life` seconds. It never sinks below half its
    /// clearance, however fast the ground rises.
    pub fn eased(self, half_life: f64) -> Self {
        Self { half_life, ..self }
    }

    /// Where `position` should be after `seconds`: on the map, and over the ground. Over a hole it
    /// keeps its height.
    pub fn follow(&self, surface: &impl Surface, position: Point3<f64>, seconds: f64) -> Result<Point3<f64>, Error> {
        let [x, z] = surface.layout().clamp(position.x, position.z);
        let Some(ground) = surface.ground(x, z)? else { return Ok(Point3::new(x, position.y, z)) };
        let goal = ground.height + self.clearance;
        let lag = (position.y - goal) * (-seconds.max(0.0) / self.half_life).exp2();
        let y =
            if self.half_life > 0.0 && lag.is_finite() { goal + lag.max(-self.clearance.abs() / 2.0) } else { goal };
        Ok(Point3::new(x, y, z))
    }
}

impl Ground {
    /// The rotation that faces `yaw` radians left of north and lies flat on this ground.
    pub fn resting_rotation(&self, yaw: f64) -> UnitQuaternion<f64> {
        let tilt = UnitQuaternion::rotation_between_axis(&Vector3::y_axis(), &self.normal()).unwrap_or_default();
        tilt * UnitQuaternion::from_axis_angle(&Vector3::y_axis(), yaw)
    }
}
