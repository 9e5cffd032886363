//! The game in a window: the car, its ghost, the gates and the keys.

use upland_app::physics::VehicleControls;
use upland_app::prelude::*;
use upland_app::scene::Blend;
use upland_app::{Chart, VehicleModel};

use crate::course::START;
use crate::hud;
use crate::race::{Phase, Race};

pub(crate) const GO: Action = Action::new("go");
pub(crate) const RESET: Action = Action::new("reset");
pub(crate) const AGAIN: Action = Action::new("again");
pub(crate) const CAMERA: Action = Action::new("camera");

const CHASE: CameraMode = CameraMode::ThirdPerson { distance: 4.8 };

/// Metres from the camera within which the ghost would only block the view.
const NEAREST_GHOST: f64 = 7.0;

pub(crate) struct Rally {
    pub(crate) race: Race,
    pub(crate) chart: Chart,
    ghost: Option<NodeId>,
    resets_seen: u32,
}

impl Rally {
    pub(crate) fn new(world: &World, race: Race) -> Self {
        Self { chart: Chart::new(world, Some(race.course.area()), None), race, ghost: None, resets_seen: 0 }
    }

    pub(crate) fn count_down(&mut self, stage: &mut Stage) -> Outcome {
        self.race.count_down(&mut stage.sim)?;
        self.look_ahead(stage);
        Ok(())
    }

    fn look_ahead(&mut self, stage: &mut Stage) {
        self.resets_seen = self.race.resets;
        stage.look(self.race.course.line.at(self.race.run.progress).yaw(), -0.12);
    }

    /// Two posts, and a chequered banner between them.
    fn add_gate(&self, stage: &mut Stage, distance: f64, color: [f32; 3]) -> Outcome {
        let waypoint = self.race.course.line.at(distance);
        let facing = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), waypoint.yaw());
        let gate = stage.add(Node::group().at(waypoint.position).turned(facing))?;
        let width = waypoint.width + 3.0;
        let checks = |x: u32, y: u32| if (x / 8 + y / 8).is_multiple_of(2) { [250; 4] } else { [20, 20, 20, 255] };
        let chequered = upland_app::scene::Texture::new(upland_app::mesh::Image::from_fn(256, 24, checks));
        let banner = Mesh::new(Geometry::cuboid([width as f32, 0.9, 0.1]), Appearance::textured(chequered));
        stage.studio.scene.add(gate, Node::new(banner).at([0.0, 4.6, 0.0]))?;
        let post = Mesh::new(Geometry::capsule(0.22, 9.0), Appearance::colored(color));
        for x in [-width / 2.0, width / 2.0] {
            stage.studio.scene.add(gate, Node::new(post.clone()).at([x, 0.8, 0.0]))?;
        }
        Ok(())
    }

    fn move_ghost(&self, stage: &mut Stage) -> Outcome {
        let Some(node) = self.ghost else { return Ok(()) };
        let ticks = self.race.run.poses.len();
        let poses = self.race.ghost.as_ref().and_then(|ghost| ghost.poses.get(ticks.saturating_sub(1)..=ticks));
        let pose = poses.and_then(|poses| poses[0].try_lerp_slerp(poses.last()?, stage.blend(), 1e-9));
        let is_clear = |pose: &Isometry3<f64>| (pose * Point3::origin() - stage.pose().position).norm() > NEAREST_GHOST;
        let pose = pose.filter(|pose| self.race.phase == Phase::Racing && is_clear(pose));
        let node = stage.studio.scene.node_mut(node)?;
        node.visible = pose.is_some();
        node.transform.translation = pose.unwrap_or_default().translation.vector;
        node.transform.rotation = pose.unwrap_or_default().rotation;
        Ok(())
    }
}

impl Logic for Rally {
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        self.race.line_up(sim, Phase::Title)
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        let is_racing = self.race.advance(sim)?;
        if is_racing && input.was_pressed(RESET) {
            self.race.reset(sim)?;
        }
        sim.drive(if is_racing { input.vehicle_controls() } else { VehicleControls::default().braking(1.0) });
        Ok(())
    }
}

impl Game for Rally {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        stage.wants_mouse = false;
        self.race.record_problem.iter().for_each(|problem| stage.notify(problem));
        // A world may ask for a free camera, and leaving that takes the player out of the car.
        stage.set_camera_mode(CHASE)?;
        self.start(&mut stage.sim)?;
        let model = VehicleModel::built_in();
        stage.show_vehicle(stage.sim.player_vehicle().ok_or("there is no car")?, &model)?;
        let ghost = *self.ghost.insert(stage.add(Node::group())?);
        for mut mesh in model.at_rest().parts.iter().map(Mesh::from) {
            mesh.appearance = Appearance::colored([0.8, 0.95, 1.0]);
            mesh.appearance.blend = Blend::Alpha;
            mesh.appearance.color[3] = 0.3;
            stage.studio.scene.add(ghost, mesh)?;
        }
        let [first, second, finish] = self.race.course.splits;
        let split = [1.0, 0.75, 0.1];
        for (distance, color) in
            [(START + 3.0, [0.1, 0.7, 0.25]), (first, split), (second, split), (finish, [0.85, 0.1, 0.08])]
        {
            self.add_gate(stage, distance, color)?;
        }
        stage.look(self.race.course.line.at(START).yaw() + 2.4, -0.1);
        Ok(())
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        let input = stage.input().clone();
        let is_waiting = matches!(self.race.phase, Phase::Title | Phase::Finished(_) | Phase::OutOfTime);
        if input.was_pressed(AGAIN) || is_waiting && input.was_pressed(GO) {
            self.count_down(stage)?;
        }
        if self.resets_seen != self.race.resets {
            self.look_ahead(stage);
        }
        if input.was_pressed(CAMERA) {
            stage.set_camera_mode(if stage.camera_mode() == CHASE { CameraMode::FirstPerson } else { CHASE })?;
        }
        self.move_ghost(stage)
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        hud::show(self, ui, stage)
    }
}
