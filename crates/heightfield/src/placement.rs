//! Things that stand on the ground, such as trees. Drawing and collision both ask for them by area.

use nalgebra::Point3;

use crate::{Area, Error};

/// One thing standing on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The middle of its foot.
    pub position: Point3<f64>,
    /// Metres from foot to top.
    pub height: f32,
    /// Radians about Y.
    pub yaw: f32,
    /// From −1 (darker) to 1 (lighter); 0 leaves its colours as they are.
    pub tint: f32,
    /// How much of the sun the hills hide from it, from 0 to 1.
    pub shade: f32,
}

impl Placement {
    /// A thing `height` metres tall, unturned and untinted.
    pub fn new(position: Point3<f64>, height: f32) -> Self {
        Self { position, height, yaw: 0.0, tint: 0.0, shade: 0.0 }
    }
}

/// Supplies placements by area, from a list or by scattering. Calls may come from worker threads.
pub trait Placements: Send + Sync {
    /// Appends everything whose foot `area` [contains](Area::contains). A thing's place never
    /// depends on the area asked for. Its foot stands on the terrain's tiles of `level`: 0 is exact,
    /// and coarser levels spare loading fine tiles for distant things.
    fn within(&self, area: Area, level: u8, out: &mut Vec<Placement>) -> Result<(), Error>;

    /// Nothing is taller than this, in metres.
    fn tallest(&self) -> f32;

    /// A number that changes whenever the things in `area` do, as when the ground is edited.
    fn revision(&self, _area: Area) -> u64 {
        0
    }
}

/// Things at fixed positions, whatever the terrain. Every query reads them all, so keep them few.
impl Placements for Vec<Placement> {
    fn within(&self, area: Area, _level: u8, out: &mut Vec<Placement>) -> Result<(), Error> {
        out.extend(self.iter().filter(|thing| area.contains(thing.position.x, thing.position.z)));
        Ok(())
    }

    fn tallest(&self) -> f32 {
        self.iter().map(|thing| thing.height).fold(0.0, f32::max)
    }
}
