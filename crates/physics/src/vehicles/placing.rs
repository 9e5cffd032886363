//! Standing a vehicle on the ground.

use glam::{DMat3, DQuat, DVec3};
use nalgebra::Point3;

use super::VehicleState;
use super::frame::{Frame, from_vector};
use super::surroundings::Surroundings;
use crate::error::require_finite;
use crate::{Body, BodyId, CollisionGroups, Error, Physics, Shape, Vehicle, VehicleControls, VehicleSettings};

/// Metres above a place from which a deck or a floor is looked for.
const HEADROOM: f64 = 1.0;

impl Physics {
    /// Adds a vehicle, parked on the ground at `[x, z]` or at the nearest place where it is all on the map, and facing `yaw` radians
    /// left of north. Returns its chassis, which is a body like any other: it can be struck, joined and removed.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the hull is flat, the place is not finite, or its ground cannot be loaded.
    pub fn add_vehicle(&mut self, [x, z]: [f64; 2], yaw: f64, settings: VehicleSettings) -> Result<BodyId, Error> {
        settings.check()?;
        require_finite("a position", &[x, z])?;
        let corners: Vec<Point3<f32>> = settings.hull.iter().map(|&corner| corner.into()).collect();
        let mut body = Body::new(Shape::hull(&corners)?, Point3::new(x, 0.0, z));
        body.density = (settings.mass / body.shape.volume()).clamp(0.01, 1e5);
        body.friction = 0.1;
        body.bounce = 0.05;
        body.spin_damping = 0.3;
        let vehicle = Vehicle::new(settings, &body.shape);
        body.pose = self.standing_frame(&vehicle, DVec3::new(x, f64::NEG_INFINITY, z), yaw)?.pose();
        let id = self.add_body(body)?;
        self.bodies[id].set_vehicle(Box::new(vehicle));
        Ok(id)
    }

    /// Parks a vehicle afresh, facing `yaw` radians left of north. It stands on the highest ground, bridge or fixture
    /// that is no more than 1 m above `position`, and from under the ground it comes up. A trailer comes along.
    ///
    /// # Errors
    ///
    /// If there is no such vehicle, the place is not finite, or its ground cannot be loaded.
    pub fn place_vehicle(&mut self, id: BodyId, position: Point3<f64>, yaw: f64) -> Result<(), Error> {
        require_finite("a position", &position.coords)?;
        let frame = self.standing_frame(self.vehicle(id)?, from_vector(position.coords), yaw)?;
        self.teleport_body(id, frame.pose())?;
        self.bodies[id].is_below = false;
        let vehicle = self.vehicle_mut(id)?;
        vehicle.state = VehicleState::at_rest(&vehicle.settings);
        vehicle.controls = VehicleControls::default();
        self.carry_riders();
        Ok(())
    }

    fn standing_frame(&self, vehicle: &Vehicle, position: DVec3, yaw: f64) -> Result<Frame, Error> {
        require_finite("a yaw", &[yaw])?;
        let [width, depth] = self.terrain().layout().extent();
        let inside = |at: f64, side: f64| {
            let margin = vehicle.chassis.wheel_reach.min(side / 2.0);
            at.clamp(margin, side - margin)
        };
        let [x, z] = [inside(position.x, width), inside(position.z, depth)];
        let reach = vehicle.chassis.wheel_reach + HEADROOM;
        let site = self.sites.get(self.sites.key_at(Point3::new(x, 0.0, z), reach))?;
        let surface = |x: f64, z: f64| {
            let ground = site.ground_at(x, z).0.height;
            let from = DVec3::new(x, position.y.max(ground) + HEADROOM, z);
            let drop = from.y - ground;
            let middle = from - DVec3::Y * drop / 2.0;
            let surroundings =
                Surroundings::new(&site, &self.fixtures, CollisionGroups::default(), false, middle, drop / 2.0);
            surroundings.cast(from, DVec3::NEG_Y, drop).map_or(ground, |hit| from.y - hit.distance)
        };
        let (sine, cosine) = libm::sincos(yaw);
        let [min, max] = vehicle.chassis.bounds;
        let tangent = |way: DVec3, length: f64| {
            let [ahead, behind] =
                [0.35, -0.35].map(|share| surface(x + way.x * length * share, z + way.z * length * share));
            way.with_y((ahead - behind) / (0.7 * length)).normalize()
        };
        let back = tangent(DVec3::new(sine, 0.0, cosine), max.z - min.z);
        let level = DVec3::new(cosine, 0.0, -sine);
        let right = if vehicle.chassis.is_single_track { level } else { tangent(level, max.x - min.x) };
        let up = back.cross(right).normalize();
        let rotation = DQuat::from_mat3(&DMat3::from_cols(up.cross(back), up, back)).normalize();

        let level = Frame::new(DVec3::new(x, 0.0, z), rotation);
        let heights = vehicle.settings.wheels.iter().map(|wheel| {
            let foot = level.point(DVec3::from(wheel.position) - DVec3::Y * wheel.radius);
            surface(foot.x, foot.z) - foot.y
        });
        Ok(Frame::new(level.origin.with_y(heights.fold(f64::NEG_INFINITY, f64::max)), rotation))
    }
}
