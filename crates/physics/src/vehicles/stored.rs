//! A vehicle in a snapshot. The names of the fields of its settings and state are part of that format.

use serde::{Deserialize, Serialize};

use super::VehicleState;
use crate::error::require_finite;
use crate::{Error, Shape, Vehicle, VehicleControls, VehicleSettings};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredVehicle {
    controls: VehicleControls,
    settings: VehicleSettings,
    state: VehicleState,
}

impl StoredVehicle {
    pub(crate) fn new(vehicle: &Vehicle) -> Self {
        Self { controls: vehicle.controls, settings: vehicle.settings.clone(), state: vehicle.state.clone() }
    }

    pub(crate) fn restore(&self, shape: &Shape) -> Result<Vehicle, Error> {
        let Self { controls, settings, state } = self.clone();
        settings.check()?;
        if state.wheels.len() != settings.wheels.len() {
            return Err(Error::Snapshot("a vehicle has more or fewer wheels than its settings"));
        }
        state.drivetrain.check(settings.engine.as_ref())?;
        require_finite("a vehicle's state", &[state.steering, state.lock, state.speed, state.contact_time])?;
        for wheel in &state.wheels {
            let motion = [wheel.compression, wheel.steer, wheel.rotation, wheel.speed, wheel.skid, wheel.wheelspin];
            require_finite(
                "a wheel's state",
                motion
                    .iter()
                    .chain(&wheel.force)
                    .chain(&wheel.expected_velocity)
                    .chain([&wheel.load, &wheel.material_range]),
            )?;
            if wheel.load < 0.0 {
                return Err(Error::Snapshot("a wheel pulls on the ground"));
            }
        }
        Ok(Vehicle { controls, state, ..Vehicle::new(settings, shape) })
    }
}
