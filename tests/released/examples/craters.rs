//! Changing the ground in play: a click makes a crater, Z undoes it and Y does it again.

use upland_app::prelude::*;
use upland_app::sim::Deed;

const BLAST: Action = Action::new("blast");
const UNDO: Action = Action::new("undo");
const REDO: Action = Action::new("redo");

struct Craters;

impl Logic for Craters {}

impl Game for Craters {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        stage.set_camera_mode(CameraMode::Orbit { centre: stage.sim.player().position(), distance: 120.0 })?;
        stage.look(stage.pose().yaw, -0.6);
        // The arrows turn the camera, and the cursor aims.
        stage.wants_mouse = false;
        Ok(())
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        if stage.input().was_pressed(BLAST)
            && let Some(hit) = stage.pick()?
        {
            stage.sim.edit(&Edit::Crater { centre: [hit.point.x, hit.point.z], radius: 20.0, depth: 7.0 })?;
        }
        for (action, deed) in [(UNDO, Deed::Undo), (REDO, Deed::Redo)] {
            if stage.input().was_pressed(action) {
                stage.sim.perform(deed)?;
            }
        }
        Ok(())
    }
}

fn main() -> Outcome {
    let app = App::new(built_in_world(&Overrides::default())?).title("Craters");
    app.bind(Button::MouseLeft, BLAST).bind(Button::Z, UNDO).bind(Button::Y, REDO).run(&mut Craters)
}
