//! Walkers who ride in vehicles.

use nalgebra::{Point3, UnitQuaternion, Vector3};
use upland_heightfield::Ray;

use crate::{BodyId, Error, Physics, Shape, Thing, WalkerId};

/// Metres between a chassis and a walker who has just got out of it.
const DOOR_GAP: f64 = 0.4;

/// Metres of drop or rise beside a vehicle past which a walker would rather get out on another side.
const GREATEST_STEP: f64 = 1.5;

impl Physics {
    /// Seats a walker in a vehicle, from wherever it is. It then goes where that does, and nothing bumps into it.
    /// [Teleporting](crate::Walker::teleport) it, or removing the vehicle, puts it back on its feet.
    pub fn get_in(&mut self, walker: WalkerId, vehicle: BodyId) -> Result<(), Error> {
        self.vehicle(vehicle)?;
        self.walker_mut(walker)?.vehicle = Some(vehicle);
        self.carry_riders();
        Ok(())
    }

    /// Stands a walker beside its vehicle, if it is in one: to the left if there is room, or else to the right,
    /// behind, in front or on top.
    pub fn get_out(&mut self, walker: WalkerId) -> Result<(), Error> {
        let Some(id) = self.walker(walker)?.vehicle else { return Ok(()) };
        let Ok(vehicle) = self.vehicle(id) else { return Ok(()) };
        let [min, max] = vehicle.bounds();
        let pose = self.body(id)?.pose;
        let middle = pose * nalgebra::center(&min, &max);
        let half = (max - min) / 2.0;
        // Metres from its middle to the far side of its box, however that is tilted.
        let extent = |way: Vector3<f64>| (pose.rotation.inverse() * way).abs().dot(&half);
        let back = pose.rotation * Vector3::z();
        let back = Vector3::new(back.x, 0.0, back.z).try_normalize(1e-3).unwrap_or(Vector3::z());
        let right = Vector3::y().cross(&back);

        let radius = self.walker(walker)?.settings().radius;
        let ball = Shape::ball(radius)?;
        let counts = |thing| thing != Thing::Walker(walker) && thing != Thing::Body(id);
        let mut feet: Point3<f64> = middle + Vector3::y() * (extent(Vector3::y()) + 0.05);
        for way in [-right, right, back, -back] {
            let path = Ray::new(middle, way).limited_to(extent(way) + radius + DOOR_GAP);
            if self.cast_shape(&ball, UnitQuaternion::identity(), &path, counts)?.is_some() {
                continue;
            }
            let down = Ray::new(path.point_at(path.length()), -Vector3::y()).limited_to(half.y + GREATEST_STEP);
            if let Some(floor) = self.cast_ray(&down, counts)? {
                feet = floor.point;
                break;
            }
        }
        self.walker_mut(walker)?.teleport(feet)
    }

    /// Brings each walker that is in a vehicle to where that is.
    pub(crate) fn carry_riders(&mut self) {
        for walker in self.walkers.values_mut() {
            let Some(id) = walker.vehicle else { continue };
            match self.bodies.get(id) {
                Some(tracked) => walker.ride(tracked.body.position(), tracked.body.velocity),
                None => walker.vehicle = None,
            }
        }
    }
}
