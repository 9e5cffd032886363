//! A car on the built-in island. E gets in and out. Name a glTF file to drive that instead.

use upland_app::VehicleModel;
use upland_app::formats::open_model;
use upland_app::prelude::*;

struct Drive(VehicleModel);

impl Logic for Drive {}

impl Game for Drive {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        let start = stage.sim.start();
        let car = stage.sim.physics_mut().add_vehicle([start.x + 2.5, start.z - 2.0], start.yaw, self.0.settings())?;
        stage.show_vehicle(car, &self.0)?;
        Ok(stage.set_camera_mode(CameraMode::ThirdPerson { distance: 4.0 })?)
    }
}

fn main() -> Outcome {
    let model = match std::env::args().nth(1) {
        Some(path) => VehicleModel::new(&open_model(path)?, 1.0)?,
        None => VehicleModel::built_in(),
    };
    App::new(built_in_world(&Overrides::default())?).run(&mut Drive(model))
}
