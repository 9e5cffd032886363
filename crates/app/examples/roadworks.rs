//! Changing the world in play: each click lays a road on from the last, a right click builds a house, and Z undoes.

use upland_app::prelude::*;
use upland_app::world::features::{Building, Operation, Road, propose_road};

const PAVE: Action = Action::new("pave");
const BUILD: Action = Action::new("build");
const UNDO: Action = Action::new("undo");

#[derive(Default)]
struct Roadworks {
    /// Where the next road starts.
    end: [f64; 2],
    /// What takes back each step, and where the road ended before it.
    history: Vec<(Operation, [f64; 2])>,
}

impl Roadworks {
    fn work_at(&mut self, world: &World, [x, z]: [f64; 2], paves: bool) -> Outcome {
        let operation = match paves {
            true => Operation::add(propose_road(&world.features(), self.end, [x, z], &Road::default())?),
            false => Operation::add(Building::within([[x, z], [x + 12.0, z], [x + 12.0, z + 8.0], [x, z + 8.0]])),
        };
        self.history.push((world.apply(operation)?.into_undo(), self.end));
        if paves {
            self.end = [x, z];
        }
        Ok(())
    }
}

impl Logic for Roadworks {}

impl Game for Roadworks {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        let centre = stage.sim.player().position();
        self.end = [centre.x, centre.z];
        stage.set_camera_mode(CameraMode::Orbit { centre, distance: 250.0 })?;
        stage.look(stage.pose().yaw, -0.6);
        // The arrows turn the camera, and the cursor aims.
        stage.wants_mouse = false;
        Ok(())
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        let paves = stage.input().was_pressed(PAVE);
        if (paves || stage.input().was_pressed(BUILD))
            && let Some(hit) = stage.pick()?
            && let Err(refusal) = self.work_at(stage.sim.world(), [hit.point.x, hit.point.z], paves)
        {
            stage.notify(refusal.to_string());
        }
        if stage.input().was_pressed(UNDO)
            && let Some((undo, end)) = self.history.pop()
        {
            stage.sim.world().apply(undo)?;
            self.end = end;
        }
        Ok(())
    }
}

fn main() -> Outcome {
    let mut overrides = Overrides::default();
    // The island's cells are 4 m, and a road needs 2.
    overrides.refine = Some(2);
    let app = App::new(built_in_world(&overrides)?).title("Roadworks");
    app.bind(Button::MouseLeft, PAVE)
        .bind(Button::MouseRight, BUILD)
        .bind(Button::Z, UNDO)
        .run(&mut Roadworks::default())
}
