//! The player at the wheel.

use nalgebra::{Point3, Vector3};
use upland_physics::{BodyId, VehicleControls, VehicleSettings};

use crate::{Action, Deed, Error, Input, Simulation};

/// Metres from a chassis within which the player can get in.
const REACH: f64 = 3.0;

impl Simulation {
    /// The vehicle that the player is in, if any.
    pub fn player_vehicle(&self) -> Option<BodyId> {
        self.player().vehicle().filter(|&id| self.physics().vehicle(id).is_ok())
    }

    /// The vehicle that the player would [get into](Deed::GetIn): the nearest one with an engine, within 3 m.
    /// It is `None` while the player is in one.
    pub fn vehicle_in_reach(&self) -> Option<BodyId> {
        self.vehicle_near(self.player().position()).filter(|_| self.player_vehicle().is_none())
    }

    fn vehicle_near(&self, point: Point3<f64>) -> Option<BodyId> {
        let powered = self.physics().vehicles().filter(|(_, vehicle)| vehicle.settings().engine.is_some());
        let gaps = powered.filter_map(|(id, vehicle)| {
            let local = self.physics().body(id).ok()?.pose.inverse_transform_point(&point);
            let [min, max] = vehicle.bounds();
            Some((id, (local - local.sup(&min).inf(&max)).norm()))
        });
        gaps.filter(|&(_, gap)| gap <= REACH).min_by(|a, b| a.1.total_cmp(&b.1)).map(|(id, _)| id)
    }

    /// Sets what the player's vehicle does from now on, if the player is in one.
    pub fn drive(&mut self, controls: VehicleControls) {
        if let Some(vehicle) = self.player_vehicle().and_then(|id| self.physics_mut().vehicle_mut(id).ok()) {
            vehicle.controls = controls;
        }
    }

    /// Has the player follow the standard actions: walking, driving, and getting in and out with [`Action::ENTER`].
    ///
    /// # Errors
    ///
    /// If the ground beside a vehicle cannot be loaded.
    pub fn control_player(&mut self, input: &Input) -> Result<(), Error> {
        if input.was_pressed(Action::ENTER) {
            if self.player_vehicle().is_some() {
                self.perform(Deed::GetOut)?;
            } else if self.vehicle_in_reach().is_some() {
                self.perform(Deed::GetIn)?;
            }
        }
        self.steer(input.controls());
        self.drive(input.vehicle_controls());
        Ok(())
    }

    pub(crate) fn get_in(&mut self) -> Result<(), Error> {
        let player = self.player_id();
        Ok(self.vehicle_in_reach().map_or(Ok(()), |id| self.physics_mut().get_in(player, id))?)
    }

    /// The vehicle is left braking, so that it stops and parks.
    pub(crate) fn get_out(&mut self) -> Result<(), Error> {
        let player = self.player_id();
        self.drive(VehicleControls::default().braking(1.0));
        Ok(self.physics_mut().get_out(player)?)
    }

    pub(crate) fn park(&mut self, position: Point3<f64>, yaw: f64) -> Result<(), Error> {
        let player = self.player_id();
        let known = self.player_vehicle().or_else(|| self.vehicle_near(position));
        let physics = self.physics_mut();
        let id =
            known.map_or_else(|| physics.add_vehicle([position.x, position.z], yaw, VehicleSettings::default()), Ok)?;
        physics.place_vehicle(id, position, yaw)?;
        Ok(physics.get_in(player, id)?)
    }

    /// The deed that puts the player at rest where it is.
    pub(crate) fn coming_to_rest(&self) -> Deed {
        let Some(body) = self.player_vehicle().and_then(|id| self.physics().body(id).ok()) else {
            return Deed::Go(self.player().position());
        };
        let back = body.pose.rotation * Vector3::z();
        Deed::Park { position: body.position(), yaw: libm::atan2(back.x, back.z) }
    }
}
