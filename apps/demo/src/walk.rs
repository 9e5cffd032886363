//! Walking in a window. This is an ordinary game on the engine's public API.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use upland_app::formats::{write_atomically, write_png};
use upland_app::mesh::Vertex;
use upland_app::prelude::*;
use upland_app::sim::{Autosave, Deed};
use upland_app::world::features::{BuiltInSound, Emitter, EmitterKind, Operation};
use upland_app::world::settings::{Look, TreeShape};
use upland_app::{Bindings, Chart, Mark, Signs, VehicleModel, built_in_figure, built_in_sound};

use crate::arguments::Walk;
use crate::herd::Herd;
use crate::info::spoken_place;
use crate::options::{warn, wrong_call};
use crate::{say, weather};

const HELP: Action = Action::new("help");
const MAP: Action = Action::new("map");
const SETTINGS: Action = Action::new("settings");
const STATISTICS: Action = Action::new("statistics");
const CLOSE: Action = Action::new("close");
const CAMERA: Action = Action::new("camera");
const TREES: Action = Action::new("trees");
const WIREFRAME: Action = Action::new("wireframe");
const COLLIDERS: Action = Action::new("colliders");
const SCREENSHOT: Action = Action::new("screenshot");
const THROW: Action = Action::new("throw");
const DIG: Action = Action::new("dig");
const FIRE: Action = Action::new("fire");
const CAR: Action = Action::new("car");
const UNDO: Action = Action::new("undo");
const REDO: Action = Action::new("redo");

const BINDINGS: [(Button, Action); 19] = [
    (Button::F1, HELP),
    (Button::M, MAP),
    (Button::Tab, SETTINGS),
    (Button::F3, STATISTICS),
    (Button::Escape, CLOSE),
    (Button::V, CAMERA),
    (Button::T, TREES),
    (Button::F4, WIREFRAME),
    (Button::F5, COLLIDERS),
    (Button::F12, SCREENSHOT),
    (Button::B, THROW),
    (Button::G, DIG),
    (Button::F, FIRE),
    (Button::K, CAR),
    (Button::Z, UNDO),
    (Button::Y, REDO),
    (Button::PadRightTrigger, THROW),
    (Button::PadRightBumper, DIG),
    (Button::PadNorth, CAMERA),
];

/// The help card, with the player's own keys.
fn help(bindings: &Bindings) -> [(String, &'static str); 15] {
    let keys = |actions: &[Action]| actions.iter().map(|&action| bindings.label(action)).collect::<Vec<_>>().join(", ");
    [
        (format!("{}, arrows", bindings.movement_label()), "Move and turn"),
        ("Mouse".into(), "Look; Esc frees it, a click takes it"),
        ("Shift, Space".into(), "Run, jump"),
        (keys(&[CAMERA]), "Walk, look on, follow the ground, fly"),
        (keys(&[MAP]), "Map; click to travel"),
        (keys(&[SETTINGS]), "Time of day, weather, quality, volume"),
        (keys(&[TREES]), "Billboard or crossed trees"),
        (keys(&[THROW]), "Throw a ball"),
        (keys(&[FIRE]), "Light a fire"),
        (keys(&[CAR, Action::ENTER]), "Fetch a car, get out or in"),
        (keys(&[DIG, UNDO, REDO]), "Dig, undo, redo"),
        (keys(&[STATISTICS, WIREFRAME, COLLIDERS]), "Statistics, wireframe, colliders"),
        (keys(&[SCREENSHOT]), "Screenshot"),
        (keys(&[HELP]), "This card"),
        ("Ctrl+Q".into(), "Quit"),
    ]
}

const JACKET: [u8; 3] = [232, 104, 38];

/// Metres.
const BALL_RADIUS: f64 = 0.25;
const DIG_REACH: f64 = 300.0;

/// The oldest ball goes when there are more than this.
const MOST_BALLS: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Sheet {
    Map,
    Settings,
}

#[derive(Default)]
struct Demo {
    record: Option<PathBuf>,
    edits: Option<PathBuf>,
    autosave: Autosave,
    /// What was recovered from a walk that did not end in good order.
    recoveries: Vec<String>,
    shows_help: bool,
    has_moved: bool,
    shows_statistics: bool,
    sheet: Option<Sheet>,
    chart: Option<Chart>,
    /// With the revision of the world that they were gathered from.
    signs: Option<(u64, Signs)>,
    herd: Option<Herd>,
    colliders: Option<NodeId>,
    cars: Vec<BodyId>,
    balls: VecDeque<BodyId>,
}

pub(crate) fn run(walk: &Walk) -> Outcome {
    let options = walk.world.clone();
    options.overrides();
    if walk.record.is_some() && walk.record == walk.edits {
        wrong_call("--record and --edits name the same file");
    }
    // The first Ctrl+C ends the walk in good order, so that it is saved. The second does not wait.
    let quit = Arc::new(AtomicBool::new(false));
    let asked = Arc::clone(&quit);
    ctrlc::set_handler(move || {
        if asked.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?;
    let name =
        options.path.as_ref().and_then(|path| path.file_name()).map(|name| format!("{} - Upland", name.display()));
    let app = App::loading(move || options.open_quietly().inspect(warn))
        .title(name.unwrap_or("Upland".into()))
        .size(walk.size)
        .quit_on(quit);
    let mut demo = Demo { record: walk.record.clone(), edits: walk.edits.clone(), shows_help: true, ..Demo::default() };
    BINDINGS.into_iter().fold(app, |app, (button, action)| app.bind_letter(button, action)).run(&mut demo)
}

impl Logic for Demo {
    fn start(&mut self, sim: &mut Simulation) -> Outcome {
        if let Some(path) = &self.edits
            && self.autosave.keep_edits(sim, path)?
        {
            self.recoveries.push(format!("Recovered the edits of an unfinished walk from {}", path.display()));
        }
        if let Some(path) = &self.record
            && let Some(recovered) = self.autosave.keep_recording(sim, path)?
        {
            self.recoveries.push(format!("Recovered the recording of an unfinished walk as {}", recovered.display()));
        }
        Ok(())
    }

    fn update(&mut self, sim: &mut Simulation, input: &Input) -> Outcome {
        sim.control_player(input)?;
        self.herd.iter_mut().try_for_each(|herd| herd.update(sim))
    }
}

impl Game for Demo {
    fn set_up(&mut self, stage: &mut Stage) -> Outcome {
        if !self.recoveries.is_empty() {
            let news = self.recoveries.join("\n");
            say(format_args!("{news}"));
            stage.notify(news);
        }
        stage.show_character(stage.sim.player_id(), &built_in_figure(JACKET)?)?;
        self.world_changed(stage)
    }

    fn world_changed(&mut self, stage: &mut Stage) -> Outcome {
        self.herd.take().into_iter().for_each(|old| old.remove(&mut stage.sim));
        // The simpler looks show a map as it is.
        self.herd = (stage.studio.style().look == Look::Rich).then(|| Herd::new(&stage.sim)).transpose()?;
        Ok(())
    }

    fn frame(&mut self, stage: &mut Stage) -> Outcome {
        let input = stage.input().clone();
        let has_just_moved = input.controls().direction().norm() > 0.0 && !std::mem::replace(&mut self.has_moved, true);
        self.shows_help = (self.shows_help && !has_just_moved) ^ input.was_pressed(HELP);
        self.shows_statistics ^= input.was_pressed(STATISTICS);
        for (action, sheet) in [(MAP, Some(Sheet::Map)), (SETTINGS, Some(Sheet::Settings)), (CLOSE, None)] {
            if input.was_pressed(action) {
                (self.sheet, self.chart) = (sheet.filter(|_| self.sheet != sheet), None);
            }
        }
        stage.wants_mouse = self.sheet.is_none();
        // A deed that fails, such as a screenshot in a read-only folder, is no reason to end the walk.
        if let Err(error) = change_view(stage, &input).and_then(|()| self.act(stage, &input)) {
            stage.notify(error.to_string());
        }
        self.herd.iter().try_for_each(|herd| herd.show(stage))?;
        let shows_colliders = self.colliders.is_some() ^ input.was_pressed(COLLIDERS);
        self.colliders.take().map_or(Ok(()), |old| stage.studio.scene.remove(old))?;
        self.colliders = shows_colliders.then(|| add_colliders(stage)).transpose()?;
        Ok(())
    }

    fn interface(&mut self, ui: &mut Interface, stage: &mut Stage) -> Outcome {
        let pose = stage.pose();
        ui.compass(pose.yaw, &[]);
        let world = stage.sim.world();
        self.signs.take_if(|(revision, _)| *revision != world.revision());
        ui.signs(&self.signs.get_or_insert_with(|| (world.revision(), Signs::of(world))).1, pose);
        if self.shows_help && self.sheet != Some(Sheet::Map) {
            ui.panel(Anchor::BottomLeft, |panel| {
                panel.heading("Upland");
                panel.table(&help(&stage.bindings).each_ref().map(|(keys, does)| (keys.as_str(), *does)));
            });
        }
        if self.shows_statistics {
            ui.panel(Anchor::TopLeft, |panel| panel.statistics(stage));
        }
        let car = stage.sim.player_vehicle().and_then(|car| stage.sim.physics().vehicle(car).ok());
        car.inspect(|car| ui.panel(Anchor::BottomRight, |panel| panel.speedometer(car)));
        match self.sheet {
            None if car.is_some() => {}
            None => ui.crosshair(),
            Some(Sheet::Settings) => ui.panel(Anchor::TopRight, |panel| -> Outcome {
                panel.style_controls(stage)?;
                weather::controls(panel, stage);
                panel.volume_controls(stage);
                Ok(())
            })?,
            Some(Sheet::Map) => {
                let chart = self.chart.get_or_insert_with(|| Chart::new(stage.sim.world(), None, None));
                let here = Mark::Arrow { at: [pose.position.x, pose.position.z], yaw: pose.yaw };
                let georeference = stage.sim.world().georeference().ok();
                let lonlat = georeference.and_then(|it| it.to_lonlat([pose.position.x, pose.position.z]));
                let clicked = ui.panel(Anchor::Middle, |panel| {
                    let clicked = panel.map(chart, 0.8, &[here]);
                    lonlat.inspect(|&place| panel.text(spoken_place(place)));
                    clicked
                });
                if let Some(place) = clicked {
                    stage.travel(place)?;
                    self.sheet = None;
                }
            }
        }
        // This is the frame's last hook, so all its changes have been made.
        if let Err(error) = self.autosave.update(&stage.sim) {
            stage.notify(format!("Not saved yet: {error}"));
        }
        Ok(())
    }

    fn finish(&mut self, stage: &mut Stage) -> Outcome {
        Ok(self.autosave.finish(&stage.sim)?)
    }
}

impl Demo {
    fn act(&mut self, stage: &mut Stage, input: &Input) -> Outcome {
        if input.was_pressed(THROW) {
            let (pose, shape) = (stage.pose(), Shape::ball(BALL_RADIUS)?);
            let ball = stage
                .sim
                .physics_mut()
                .add_body(Body::new(shape, pose.position + pose.forward()).moving(pose.forward() * 18.0))?;
            stage.show(
                Thing::Body(ball),
                Mesh::new(Geometry::ball(BALL_RADIUS as f32), Appearance::colored([0.9, 0.2, 0.12])),
            )?;
            self.balls.push_front(ball);
            self.balls
                .drain(self.balls.len().min(MOST_BALLS)..)
                .try_for_each(|old| stage.sim.physics_mut().remove(Thing::Body(old)))?;
        }
        if input.was_pressed(DIG) {
            let hit = stage
                .sim
                .terrain()
                .cast_ray(&stage.cursor_ray()?.limited_to(DIG_REACH))?
                .ok_or("Aim at ground nearby to dig")?;
            let radius = (2.5 * stage.sim.terrain().layout().spacing(0)).max(5.0);
            stage.sim.perform(Deed::Dig { centre: [hit.point.x, hit.point.z], radius, depth: radius / 4.0 })?;
            stage.burst(Effect::dust().scaled(radius as f32 * 0.7), hit.point)?;
            let thud = Playback::at(hit.point).with_pitch(0.6).with_range(DIG_REACH);
            stage.audio.play(&built_in_sound(BuiltInSound::Thud), thud);
        }
        if input.was_pressed(CAR) {
            stage.set_camera_mode(CameraMode::ThirdPerson { distance: 4.5 })?;
            stage.sim.perform(Deed::Park { position: stage.sim.player().position(), yaw: stage.pose().yaw })?;
            if let Some(car) = stage.sim.player_vehicle().filter(|car| !self.cars.contains(car)) {
                stage.show_vehicle(car, &VehicleModel::built_in())?;
                self.cars.push(car);
            }
        }
        if input.was_pressed(FIRE) {
            let ray = stage.cursor_ray()?.limited_to(DIG_REACH);
            let hit = stage.sim.terrain().cast_ray(&ray)?.ok_or("Aim at ground nearby to light a fire")?;
            stage.sim.world().apply(Operation::add(Emitter::at(hit.point.xz().into(), EmitterKind::Fire)))?;
        }
        Ok([(UNDO, Deed::Undo), (REDO, Deed::Redo)]
            .into_iter()
            .filter(|(action, _)| input.was_pressed(*action))
            .try_for_each(|(_, deed)| stage.sim.perform(deed))?)
    }
}

fn change_view(stage: &mut Stage, input: &Input) -> Outcome {
    if input.was_pressed(CAMERA) {
        let flying = format!("Flying: Space rises, {} sinks", stage.bindings.label(Action::SINK));
        let (mode, name) = match stage.camera_mode() {
            CameraMode::FirstPerson => (CameraMode::ThirdPerson { distance: 4.0 }, "Looking on"),
            CameraMode::ThirdPerson { .. } => (CameraMode::Follow, "Following the ground"),
            CameraMode::Follow => (CameraMode::Fly, flying.as_str()),
            _ => (CameraMode::FirstPerson, "Walking"),
        };
        stage.set_camera_mode(mode)?;
        stage.notify(name);
    }
    if input.was_pressed(TREES) {
        let mut style = stage.studio.style();
        let own = stage.sim.world().settings().foliage.first().map(|kind| kind.shape);
        let name;
        (style.trees, name) = match (style.trees, own) {
            (None, Some(TreeShape::Billboard)) | (Some(TreeShape::Billboard), Some(TreeShape::Crossed)) => {
                (Some(TreeShape::Crossed), "Crossed trees")
            }
            (None, _) => (Some(TreeShape::Billboard), "Billboard trees"),
            _ => (None, "Trees as the world sets them"),
        };
        stage.studio.set_style(style)?;
        stage.notify(name);
    }
    if input.was_pressed(WIREFRAME) {
        let mut settings = stage.studio.renderer.settings();
        settings.wireframe ^= true;
        stage.studio.renderer.set_settings(settings)?;
    }
    if input.was_pressed(SCREENSHOT) {
        let (picture, mut names) =
            (stage.screenshot()?, (1..).map(|number| PathBuf::from(format!("upland-{number:03}.png"))));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        write_atomically(&path, &[], |out| write_png(&picture, out))?;
        stage.notify(format!("Saved {}", path.display()));
    }
    Ok(())
}

/// A wire mesh of what the player collides with.
fn add_colliders(stage: &mut Stage) -> Outcome<NodeId> {
    let feet = stage.sim.player().position();
    let corners = stage.sim.physics().colliders_at(feet)?;
    let vertices = corners.as_flattened().iter().map(|corner| Vertex::new((corner - feet).cast().into())).collect();
    let mut appearance = Appearance::colored([1.0, 0.2, 0.8]).unlit().cut_out();
    (appearance.wireframe, appearance.depth_test, appearance.layer) = (true, false, 1);
    let geometry =
        Geometry::new(vertices, (0..corners.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect())?;
    Ok(stage.add(Node::new(Mesh::new(Arc::new(geometry), appearance)).at(feet))?)
}
