//! What the player sees, and saving and loading.

use std::path::PathBuf;

use upland_app::built_in_figure;
use upland_app::prelude::*;
use upland_app::world::features::FeatureId;

use crate::rules::Rules;

pub(crate) const SAVE: Action = Action::new("save");
pub(crate) const LOAD: Action = Action::new("load");
pub(crate) const RESTART: Action = Action::new("restart");

/// Radians above level at which the camera starts.
const PITCH: f64 = -0.15;

pub(crate) struct View {
    rules: Rules,
    save_file: PathBuf,
    /// The beam of light over each beacon.
    beams: Vec<(FeatureId, NodeId)>,
}

impl View {
    pub(crate) fn new(save_file: PathBuf) -> Self {
        Self { rules: Rules::default(), save_file, beams: Vec::new() }
    }

    fn place_beams(&mut self, stage: &mut Stage) -> Outcome {
        for (_, node) in self.beams.drain(..) {
            stage.studio.scene.remove(node)?;
        }
        let beam = Mesh::new(Geometry::capsule(0.3, 120.0), Appearance::colored([1.0, 0.5, 0.1]).unlit());
        for beacon in &self.rules.beacons {
            self.beams.push((beacon.id, stage.add(Node::new(beam.clone()).at(beacon.position))?));
        }
        Ok(())
    }

    /// A file that cannot be written or read is no reason to stop, so the player is only told.
    fn save_or_load(&mut self, stage: &mut Stage) {
        if stage.input().was_pressed(SAVE) {
            match stage.sim.save(&self.save_file, &self.rules.progress) {
                Ok(()) => stage.notify("Saved"),
                Err(error) => stage.notify(format!("Not saved: {error}")),
            }
        }
        if stage.input().was_pressed(LOAD) {
            match stage.load(&self.save_file) {
                Ok(progress) => self.rules.progress = progress,
                Err(_) if !self.save_file.exists() => stage.notify("There is no saved game yet"),
                Err(error) => stage.notify(format!("Not loaded: {error}")),
            }
        }
    }
}

impl Logic for View {
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        self.rules.start(sim)
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        self.rules.update(sim, input)
    }
}

impl Game for View {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        stage.show_character(stage.sim.player_id(), &built_in_figure([200, 60, 40])?)?;
        stage.set_camera_mode(CameraMode::ThirdPerson { distance: 4.0 })?;
        stage.look(stage.sim.start().yaw, PITCH);
        if self.save_file.exists() {
            stage.notify(format!("{} loads your saved game", stage.bindings.label(LOAD)));
        }
        self.place_beams(stage)
    }

    fn world_changed(&mut self, stage: &mut Stage) -> Outcome {
        self.rules.start(&mut stage.sim)?;
        self.place_beams(stage)
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        self.save_or_load(stage);
        if stage.input().was_pressed(RESTART) {
            let start = stage.sim.start();
            stage.travel([start.x, start.z])?;
            stage.look(start.yaw, PITCH);
            self.rules.start(&mut stage.sim)?;
        }
        for (beacon, node) in &self.beams {
            stage.studio.scene.node_mut(*node)?.visible = !self.rules.progress.found.contains(beacon);
        }
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        let player = stage.sim.player().position();
        let ways = self.rules.remaining().map(|beacon| beacon.position - player);
        let bearings: Vec<f64> = ways.map(|way| f64::atan2(-way.x, -way.z)).collect();
        ui.compass(stage.pose().yaw, &bearings);
        let progress = &self.rules.progress;
        ui.panel(Anchor::TopLeft, |panel| {
            panel.heading(format!("{} of {} beacons", progress.found.len(), self.rules.beacons.len()));
            panel.table(&[(&stage.bindings.movement_label(), "Walk"), ("Escape", "Menu")]);
        });
        if self.rules.is_won() {
            ui.banner(format!("All found in {:.0} s", progress.seconds));
        }
        Ok(())
    }
}
