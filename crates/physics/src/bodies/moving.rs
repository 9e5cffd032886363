//! The calls that move a body without making it anew.

use nalgebra::{Isometry3, Point3, Vector3};

use crate::convert::{narrow, widen};
use crate::error::{require, require_finite};
use crate::{BodyId, Error, Physics, Vehicle};

impl Physics {
    /// Gives a [kinematic](crate::Body::is_kinematic) body the velocity and spin that bring it to `pose` in `seconds`.
    /// It keeps them until it is given others. Unlike a change of its pose, this carries along what stands on it.
    pub fn move_body(&mut self, id: BodyId, pose: Isometry3<f64>, seconds: f64) -> Result<(), Error> {
        require("the time of a move", seconds, 1e-6..=1e9, "from a millionth to a billion seconds")?;
        self.change_body(id, |body| {
            body.velocity = (pose.translation.vector - body.pose.translation.vector) / seconds;
            body.spin = (pose.rotation / body.pose.rotation).scaled_axis() / seconds;
        })
    }

    /// Strikes a body at a point of the world, with `impulse` in newton seconds. A kinematic body does not feel it.
    ///
    /// # Errors
    ///
    /// If it has been removed, or would go faster than a body may.
    pub fn strike_body(&mut self, id: BodyId, point: Point3<f64>, impulse: Vector3<f64>) -> Result<(), Error> {
        require_finite("an impulse and its point", point.iter().chain(&impulse))?;
        let of_vehicle = self.vehicle(id).ok().map(Vehicle::mass_properties);
        self.change_body(id, |body| {
            if !body.is_kinematic {
                let mass = of_vehicle.unwrap_or_else(|| body.mass_properties());
                let arm = body.pose.inverse_transform_point(&point).coords - widen(mass.local_com);
                let twist = arm.cross(&body.pose.inverse_transform_vector(&impulse));
                body.velocity += impulse * f64::from(mass.inv_mass);
                body.spin += body.pose * widen(mass.reconstruct_inverse_inertia_matrix() * narrow(twist));
            }
        })
    }
}
