//! `app`.

use std::sync::Arc;
use std::time::Duration;

use upland_app::mesh::{Image, Loading};
use upland_app::physics::Hit;
use upland_app::prelude::*;
use upland_app::{Bindings, Chart, FrameReport, Mark, Panel, Pose, Studio, offscreen_renderer};

struct Whole(Chart);

impl Logic for Whole {}

impl Game for Whole {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        let bindings: &mut Bindings = &mut stage.bindings;
        bindings.unbind(Action::JUMP);
        bindings.bind(Button::Space, Action::JUMP);
        let _: Vec<Button> = bindings.buttons(Action::JUMP).collect();
        [stage.is_paused, stage.wants_mouse] = [false; 2];
        stage.set_camera_mode(stage.camera_mode())?;
        let _: NodeId = stage.show(Thing::Walker(stage.sim.player_id()), Node::group())?;
        let _: NodeId = stage.add(Node::group())?;
        Ok(stage.travel([0.0; 2])?)
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        stage.press(Button::MouseLeft, 1.0);
        stage.look(stage.pose().yaw, stage.input().pitch);
        let _: (Ray, Option<Hit>, Image) = (stage.cursor_ray()?, stage.pick()?, stage.screenshot()?);
        stage.notify("saved");
        stage.quit();
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        let _: &upland_app::egui::Context = ui.egui();
        ui.compass(0.0, &[1.0]);
        ui.crosshair();
        let marks: &[Mark] = &[];
        Ok(ui.panel(Anchor::TopLeft, |panel: &mut Panel| {
            panel.heading("a");
            panel.text("b");
            panel.table(&[("c", "d")]);
            let _: [bool; 3] =
                [panel.button("e"), panel.slider("f", &mut 0.0, 0.0..=1.0), panel.choice("g", &mut 1, &[(1, "h")])];
            let _: Option<[f64; 2]> = panel.map(&mut self.0, 0.5, marks);
            panel.statistics(stage);
            panel.style_controls(stage)
        })?)
    }

    fn world_changed(&mut self, _stage: &mut Stage) -> Outcome {
        Ok(())
    }

    fn finish(&mut self, _stage: &mut Stage) -> Outcome {
        Ok(())
    }
}

fn app() -> Outcome {
    let world = built_in_world(&Overrides::default())?;
    let mut game = Whole(Chart::new(&world, None, Some(5.0)));
    Stage::new(offscreen_renderer()?, world.clone())?.advance(&mut game, TICK)?;

    let mut studio = Studio::new(offscreen_renderer()?, &world)?;
    let pose = Pose::at_start(&world)?;
    let _: (UnitQuaternion<f64>, Vector3<f64>) = (pose.rotation(), pose.forward());
    studio.set_pose(Pose::new(pose.position, pose.yaw, pose.pitch))?;
    studio.set_style(studio.style())?;
    studio.set_world(&world)?;
    studio.scene.node(studio.camera())?;
    studio.renderer.resize([64; 2])?;
    studio.prepare(Loading::Stream)?;
    let FrameReport { triangles, draw_calls, selecting, submitting, is_complete, .. } = studio.draw(Loading::Wait)?;
    let _: ([usize; 2], [Duration; 2], bool) = ([triangles, draw_calls], [selecting, submitting], is_complete);

    let app = App::loading(|| World::open("world.toml", &Overrides::default()));
    app.title("a").size([64; 2]).bind(Button::F, Action::RUN).quit_on(Arc::default()).run(&mut game)
}
