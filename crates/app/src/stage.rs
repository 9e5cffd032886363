//! All that a running game can reach.

use std::collections::VecDeque;
use std::f64::consts::FRAC_PI_2;
use std::time::Instant;

use upland_audio::Audio;
use upland_heightfield::Ray;
use upland_mesh::{Image, Loading};
use upland_physics::{Controls, Hit, Thing};
use upland_render::Renderer;
use upland_scene::{Node, NodeId};
use upland_sim::{Action, Clock, Deed, Input, Outcome, Simulation};
use upland_world::World;
use upland_world::settings;

use crate::bindings::Held;
use crate::characters::Characters;
use crate::effects::{Automatic, Effects};
use crate::third_person::Arm;
use crate::vehicles::ShownVehicle;
use crate::vehicles::chase::Chase;
use crate::{Bindings, Button, CameraMode, Error, FrameReport, Game, Pose, Studio};

/// Radians a second of turning by keys, and radians for each count of the mouse.
const TURN_RATE: f64 = 2.0;
const MOUSE_RATE: f64 = 0.0022;

/// Frames that the frame rate is averaged over.
const RECENT_FRAMES: usize = 60;

/// A running game: its simulation, its picture, its camera and its input.
#[derive(Debug)]
pub struct Stage {
    /// The world in motion.
    pub sim: Simulation,
    /// The scene and the renderer.
    pub studio: Studio,
    /// Plays sounds, and listens where the camera is. On a stage with no window it starts [silent](Audio::silent).
    pub audio: Audio,
    /// What it plays and shows without being asked.
    pub automatic: Automatic,
    pub(crate) effects: Effects,
    /// Which buttons do what.
    pub bindings: Bindings,
    /// Whether ticks are held back. Drawing goes on.
    pub is_paused: bool,
    /// Whether the mouse turns the camera. Esc frees it, and a click outside the interface takes it again.
    pub wants_mouse: bool,
    /// Whether a tool has the window instead of a player. No ticks run, the interface gets every key, the camera
    /// stays where it is [put](Self::set_pose), and a frame is drawn only when something has happened.
    pub is_editing: bool,
    /// For the next frame.
    loading: Loading,
    mode: CameraMode,
    chase: Chase,
    pub(crate) vehicles: Vec<ShownVehicle>,
    pose: Pose,
    /// One is settled after each tick, and the other after each frame, so neither misses a press.
    pub(crate) inputs: [Input; 2],
    pub(crate) held: Held,
    clock: Clock,
    ties: Vec<(NodeId, Thing)>,
    pub(crate) characters: Characters,
    arm: Arm,
    /// From 0 to 1 across and down the picture.
    pub(crate) cursor: [f64; 2],
    pub(crate) report: FrameReport,
    pub(crate) frame_times: VecDeque<f64>,
    pub(crate) is_waiting: bool,
    pub(crate) notice: Option<(String, Instant)>,
    pub(crate) is_done: bool,
}

impl Stage {
    /// A stage with no window, for tests. [`App`](crate::App) makes its own.
    pub fn new(renderer: Renderer, world: World) -> Result<Self, Error> {
        let (studio, sim) = (Studio::new(renderer, &world)?, Simulation::new(world.clone())?);
        let mode = match world.settings().view.camera {
            settings::Camera::Follow => CameraMode::Follow,
            settings::Camera::Fly => CameraMode::Fly,
            _ => CameraMode::FirstPerson,
        };
        let (bindings, inputs, clock, ties, report, frame_times) = Default::default();
        let (pose, cursor) = (Pose::at(&world, sim.start())?, [0.5; 2]);
        Ok(Self {
            sim,
            studio,
            audio: Audio::silent(),
            automatic: Automatic::default(),
            effects: Effects::new(&world)?,
            bindings,
            is_paused: false,
            wants_mouse: true,
            is_editing: false,
            loading: Loading::Stream,
            mode,
            chase: Chase::default(),
            vehicles: Vec::new(),
            pose,
            inputs,
            held: Held::default(),
            clock,
            ties,
            characters: Characters::default(),
            arm: Arm::default(),
            cursor,
            report,
            frame_times,
            is_waiting: false,
            notice: None,
            is_done: false,
        })
    }

    /// The actions in hand, and those pressed since the last frame.
    pub fn input(&self) -> &Input {
        &self.inputs[1]
    }

    /// Presses or releases a button, as a device would. `value` is from 0 to 1.
    pub fn press(&mut self, button: Button, value: f64) {
        self.held.press(&self.bindings, button, value, &mut self.inputs);
    }

    /// Where the camera is.
    pub fn pose(&self) -> Pose {
        self.pose
    }

    /// Puts the camera somewhere, for this frame. It stays there if its mode is free, or the stage
    /// [is editing](Self::is_editing).
    pub fn set_pose(&mut self, pose: Pose) -> Result<(), Error> {
        self.studio.set_pose(pose)?;
        self.pose = pose;
        Ok(())
    }

    /// Has this frame wait for what it shows, so that a change to the world is seen at once.
    pub fn wait_for_view(&mut self) {
        self.loading = Loading::Wait;
    }

    /// Draws a frame into the renderer's picture. [`App`](crate::App) does this for its own stage.
    pub fn draw(&mut self) -> Result<FrameReport, Error> {
        self.report = self.studio.draw(std::mem::replace(&mut self.loading, Loading::Stream))?;
        Ok(self.report)
    }

    /// What the last frame took.
    pub fn frame_report(&self) -> FrameReport {
        self.report
    }

    /// Turns the camera, in radians left of north and above level.
    pub fn look(&mut self, yaw: f64, pitch: f64) {
        if (yaw + pitch).is_finite() {
            (self.pose.yaw, self.pose.pitch) =
                (yaw.rem_euclid(std::f64::consts::TAU), pitch.clamp(-FRAC_PI_2, FRAC_PI_2));
        }
    }

    /// How far this frame lies between the last two ticks, from 0 to 1. Draw what moves by ticks there.
    pub fn blend(&self) -> f64 {
        self.clock.blend()
    }

    /// How the camera moves.
    pub fn camera_mode(&self) -> CameraMode {
        self.mode
    }

    /// Changes that. When a free camera hands back, the player comes to the ground under it.
    pub fn set_camera_mode(&mut self, mode: CameraMode) -> Result<(), Error> {
        if std::mem::replace(&mut self.mode, mode).is_free() && !mode.is_free() {
            self.travel([self.pose.position.x, self.pose.position.z])?;
        }
        Ok(())
    }

    /// Takes the player and the camera to the ground at `[x, z]`. Drawing goes on while it loads.
    /// A place off the map gives the nearest on it, and NaN counts as 0.
    pub fn travel(&mut self, [x, z]: [f64; 2]) -> Result<(), Error> {
        let (terrain, layout) = (self.sim.terrain(), self.sim.terrain().layout());
        let ([x, z], overview) = (layout.clamp(x, z), terrain.tile(layout.root())?);
        let height = overview.ground_at(x, z).map_or(overview.bounds().highest.into(), |ground| ground.height);
        // The true ground is within the overview's error, and a walker put under it comes up.
        self.sim.perform(Deed::Go([x, height - f64::from(overview.bounds().error) - 0.01, z].into()))?;
        self.pose.position = [x, height + if self.mode == CameraMode::Fly { 100.0 } else { 2.0 }, z].into();
        self.is_waiting = true;
        Ok(())
    }

    /// [Loads a saved game](Simulation::load), and turns the camera to the player's heading. Drawing goes on while
    /// the ground there loads.
    ///
    /// Ids now mean what they did in that game, so the nodes that [follow](Self::show) anything but the player are
    /// removed. Show the things of the returned state again.
    pub fn load<T: serde::de::DeserializeOwned>(&mut self, path: impl AsRef<std::path::Path>) -> Result<T, Error> {
        let old_player = Thing::Walker(self.sim.player_id());
        let state = self.sim.load(path)?;
        for (node, thing) in std::mem::take(&mut self.ties) {
            match thing == old_player {
                true => self.ties.push((node, Thing::Walker(self.sim.player_id()))),
                // The game may have removed it already.
                false => _ = self.studio.scene.remove(node),
            }
        }
        let player = self.sim.player();
        self.pose.position = player.position() + nalgebra::Vector3::y() * player.settings().eye_height();
        self.look(player.controls.yaw, self.pose.pitch);
        self.is_waiting = true;
        Ok(state)
    }

    /// Adds a node that follows a walker's feet or a body, and is removed with it.
    pub fn show(&mut self, thing: Thing, node: impl Into<Node>) -> Result<NodeId, Error> {
        let id = self.add(node)?;
        self.ties.push((id, thing));
        Ok(id)
    }

    /// Adds a node under the scene's root.
    pub fn add(&mut self, node: impl Into<Node>) -> Result<NodeId, Error> {
        Ok(self.studio.scene.add(self.studio.scene.root(), node)?)
    }

    /// The ray under the cursor, or through the middle of the picture while the mouse turns the camera.
    pub fn cursor_ray(&self) -> Result<Ray, Error> {
        let [width, height] = self.studio.renderer.size().map(f64::from);
        Ok(self.studio.scene.camera_ray(self.studio.camera(), self.cursor, width / height)?)
    }

    /// The first solid thing along that ray, other than the player.
    pub fn pick(&self) -> Result<Option<Hit>, Error> {
        Ok(self.sim.physics().cast_ray(&self.cursor_ray()?, |thing| thing != Thing::Walker(self.sim.player_id()))?)
    }

    /// The view, complete and without the interface.
    pub fn screenshot(&mut self) -> Result<Image, Error> {
        self.studio.draw(Loading::Wait)?;
        Ok(self.studio.renderer.read_picture()?)
    }

    /// Shows a line of text for a few seconds.
    pub fn notify(&mut self, text: impl Into<String>) {
        self.notice = Some((text.into(), Instant::now()));
    }

    /// Ends the game after this frame.
    pub fn quit(&mut self) {
        self.is_done = true;
    }

    /// Runs the ticks that `seconds` call for, moves the camera and tied nodes, and calls the game's frame hook.
    /// At most 0.25 s counts, so that a stall is not followed by a rush.
    pub fn advance(&mut self, game: &mut impl Game, seconds: f64) -> Outcome {
        self.frame_times.truncate(RECENT_FRAMES - 1);
        self.frame_times.push_front(seconds);
        if self.is_editing {
            self.held.release_all(&mut self.inputs);
            self.inputs.iter_mut().for_each(Input::settle);
            self.silence_world();
            return game.frame(self);
        }
        let (input, seconds) = (&self.inputs[1], if seconds > 0.0 { seconds.min(0.25) } else { 0.0 });
        let [left, up] =
            [input.axis(Action::TURN_LEFT, Action::TURN_RIGHT), input.axis(Action::LOOK_UP, Action::LOOK_DOWN)];
        // At the wheel, turning steers.
        let left = if self.sim.player_vehicle().is_some() && !self.mode.is_free() { 0.0 } else { left };
        self.look(self.pose.yaw + left * TURN_RATE * seconds, self.pose.pitch + up * TURN_RATE * seconds);
        self.inputs.iter_mut().for_each(|input| (input.yaw, input.pitch) = (self.pose.yaw, self.pose.pitch));

        self.is_waiting = self.is_waiting && !self.sim.physics().is_ready()?;
        for _ in 0..if self.is_paused { 0 } else { self.clock.advance(seconds) } {
            self.is_waiting = !self.sim.physics().is_ready()?;
            if self.is_waiting {
                break;
            }
            self.tick(game)?;
            self.note_contacts();
        }
        let mut pose = self.pose;
        let running = if self.is_paused || self.is_waiting { 0.0 } else { seconds };
        if let Some(chasing) = self.chase.follow(self.mode, pose, &self.sim, self.blend(), running)? {
            pose = chasing;
        } else if !self.is_waiting || self.mode == CameraMode::Fly {
            pose.position =
                self.mode.position(pose, &self.sim, &self.inputs[1], self.clock.blend(), seconds, &mut self.arm)?;
        }
        self.studio.set_pose(pose)?;
        self.pose = pose;
        game.frame(self)?;
        self.inputs[1].settle();
        self.move_nodes(seconds)?;
        self.move_vehicles();
        Ok(self.advance_effects(seconds)?)
    }

    fn tick(&mut self, game: &mut impl Game) -> Outcome {
        if !self.mode.is_free() {
            return self.sim.play(game, &mut self.inputs[0]);
        }
        let mut input = self.inputs[0].clone();
        [Action::FORWARD, Action::BACK, Action::LEFT, Action::RIGHT, Action::JUMP, Action::ENTER]
            .into_iter()
            .for_each(|action| input.forget(action));
        if self.sim.player_vehicle().is_some() {
            [Action::TURN_LEFT, Action::TURN_RIGHT].into_iter().for_each(|action| input.forget(action));
        }
        self.inputs[0].settle();
        self.sim.steer(Controls::default());
        self.sim.play(game, &mut input)
    }

    fn move_nodes(&mut self, seconds: f64) -> Outcome {
        if !self.is_paused {
            self.studio.scene.set_time(self.studio.scene.time() + seconds);
        }
        self.move_characters(self.clock.blend())?;
        let (camera, scene) = (self.studio.camera(), &mut self.studio.scene);
        self.ties.retain(|&(id, thing)| match (self.sim.blended_pose(thing, self.clock.blend()), scene.node_mut(id)) {
            (Some(pose), Ok(node)) => {
                (node.transform.translation, node.transform.rotation) = (pose.translation.vector, pose.rotation);
                true
            }
            _ => {
                // The game may have removed it already.
                _ = scene.remove(id);
                false
            }
        });
        scene.daylight.iter_mut().for_each(|daylight| daylight.seconds += seconds);
        Ok(scene.align(scene.root(), Some(camera))?)
    }

    pub(crate) fn turn_by_mouse(&mut self, [right, down]: [f64; 2]) {
        self.look(self.pose.yaw - right * MOUSE_RATE, self.pose.pitch - down * MOUSE_RATE);
    }

    /// Swaps in another world, and keeps the camera. On an error the old world stays.
    pub fn set_world(&mut self, world: World) -> Result<(), Error> {
        let old = self.sim.world().clone();
        self.effects.prepare_for(&world)?;
        // A game may read props and lights from the settings, which operations leave as they were.
        let lists_the_same =
            old.settings().props == world.settings().props && old.settings().lights == world.settings().lights;
        if lists_the_same && old.settings() != world.settings() && old.update_to(&world)?.is_some() {
            return Ok(());
        }
        self.studio.set_world(&world)?;
        self.sim.set_world(world).or_else(|error| self.studio.set_world(&old).and(Err(error.into())))
    }
}
