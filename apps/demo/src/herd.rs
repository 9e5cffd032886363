//! A few deer near the start. They graze, wander, and flee from the player along routes.

use std::f64::consts::TAU;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

use upland_app::animation::{LayerId, Play};
use upland_app::built_in_deer;
use upland_app::heightfield::{Area, Error};
use upland_app::mesh::{Clip, Model};
use upland_app::nav::{Going, Navigator, Route, RouteLayer, Squares};
use upland_app::physics::WalkerSettings;
use upland_app::prelude::*;
use upland_app::sim::navigator;
use upland_app::world::Noise;

const COUNT: usize = 4;

/// Metres ahead of the start at which they are found, and that they keep within of each other.
const FIRST_SEEN: f64 = 34.0;
const SPREAD: f64 = 8.0;

/// Metres from the player at which they look up, and at which they run; and how far they run.
const WARY: f64 = 18.0;
const ALARMED: f64 = 11.0;
const FLIGHT: f64 = 45.0;

/// Metres a second.
const WALK: f64 = 0.9;
const GALLOP: f64 = 9.0;

/// The ground that they keep to. It also keeps a search for a place that they cannot reach short.
struct HomeRange {
    middle: [f64; 2],
}

impl RouteLayer for HomeRange {
    fn mark(&self, squares: &mut Squares) -> Result<(), Error> {
        const RADIUS: f64 = 250.0;
        let is_outside = |[x, z]: [f64; 2]| (x - self.middle[0]).hypot(z - self.middle[1]) > RADIUS;
        squares.mark(squares.area(), |_, middle| is_outside(middle).then_some(Going::Closed));
        Ok(())
    }

    fn revision(&self, _: Area) -> u64 {
        0
    }

    fn has_roads_in(&self, _: Area) -> bool {
        false
    }
}

/// A request for a route, by the number of the deer.
struct Errand {
    deer: usize,
    from: [f64; 2],
    to: [f64; 2],
}

enum Activity {
    Grazing {
        until: f64,
    },
    /// It stands until its route has been found.
    Waiting {
        flees: bool,
    },
    Going {
        route: Route,
        flees: bool,
        until: f64,
    },
}

struct Deer {
    /// `None` until there is known to be open ground for it.
    walker: Option<WalkerId>,
    activity: Activity,
}

/// Routes are found on another thread, since one may have to wait for ground to load.
pub(crate) struct Herd {
    deer: Vec<Deer>,
    model: Model,
    graze: Arc<Clip>,
    errands: Sender<Errand>,
    routes: Receiver<(usize, Option<Route>)>,
}

impl Herd {
    pub(crate) fn new(sim: &Simulation) -> Outcome<Self> {
        let (errands, asked) = channel::<Errand>();
        let (found, routes) = channel();
        let start = sim.start();
        let meadow = towards([start.x, start.z], start.yaw, FIRST_SEEN);
        let mut navigator = navigator(sim.world());
        navigator.add_layer(Arc::new(HomeRange { middle: meadow }));
        std::thread::Builder::new().name("routes".into()).spawn(move || {
            asked.iter().try_for_each(|errand| found.send((errand.deer, route(&mut navigator, &errand))))
        })?;
        for deer in 0..COUNT {
            let from = towards(meadow, TAU * deer as f64 / COUNT as f64 + 0.5, SPREAD * (0.3 + 0.15 * deer as f64));
            errands.send(Errand { deer, from, to: towards(from, 2.4 * deer as f64, 2.0) })?;
        }
        let deer = (0..COUNT).map(|_| Deer { walker: None, activity: Activity::Waiting { flees: false } }).collect();
        let model = built_in_deer();
        Ok(Self { deer, graze: Arc::clone(model.to_rig().clip("Graze")?), model, errands, routes })
    }

    /// Takes them out of the game.
    pub(crate) fn remove(self, sim: &mut Simulation) {
        for walker in self.deer.iter().filter_map(|deer| deer.walker) {
            _ = sim.physics_mut().remove(Thing::Walker(walker));
        }
    }

    /// Before each tick.
    pub(crate) fn update(&mut self, sim: &mut Simulation) -> Outcome {
        let time = sim.time();
        for (number, route) in self.routes.try_iter() {
            let deer = &mut self.deer[number];
            let flees = matches!(deer.activity, Activity::Waiting { flees: true });
            if let (None, Some(route)) = (deer.walker, &route) {
                deer.walker = Some(sim.physics_mut().add_walker(route.points()[0], settings(number))?);
            }
            deer.activity = route.map_or(Activity::Grazing { until: time + 1.0 }, |route| {
                // One that is held up gives up.
                let until = time + 3.0 + 2.0 * route.length() / if flees { GALLOP } else { WALK };
                Activity::Going { route, flees, until }
            });
        }
        let player = sim.player().position();
        let places = self.deer.iter().filter_map(|deer| Some(sim.physics().walker(deer.walker?).ok()?.position()));
        let places: Vec<Point3<f64>> = places.collect();
        let middle = places.iter().map(|place| place.coords).sum::<Vector3<f64>>() / places.len().max(1) as f64;
        // When one runs, those near it do.
        let alarm = places.iter().find(|place| (*place - player).norm() < ALARMED);
        for (number, deer) in self.deer.iter_mut().enumerate() {
            let [turn, reach, rest, _] = Noise::new(0).draws([sim.ticks() as i64, number as i64]).map(f64::from);
            let Some(walker) = deer.walker.and_then(|id| sim.physics_mut().walker_mut(id).ok()) else { continue };
            let from: [f64; 2] = walker.position().xz().into();
            let is_alarmed = alarm.is_some_and(|place| (place - walker.position()).norm() < 3.0 * SPREAD);
            walker.controls.forward = 0.0;
            let to = match &mut deer.activity {
                Activity::Waiting { .. } => continue,
                Activity::Grazing { .. } | Activity::Going { flees: false, .. } if is_alarmed => {
                    let away = Controls::towards((middle - player.coords).xz().into()).yaw;
                    towards(from, away + 2.0 * (2.0 * turn - 1.0).powi(5), FLIGHT * (0.9 + 0.2 * reach))
                }
                Activity::Grazing { until } if time < *until => continue,
                Activity::Grazing { .. } => towards(middle.xz().into(), TAU * turn, SPREAD * reach),
                Activity::Going { route, flees, until } => {
                    match route.steer(from).filter(|_| time < *until) {
                        Some(way) if *flees => walker.controls = Controls::towards(way).running(),
                        Some(way) => walker.controls = Controls::towards(way),
                        None => deer.activity = Activity::Grazing { until: time + 8.0 + 14.0 * rest },
                    }
                    continue;
                }
            };
            deer.activity = Activity::Waiting { flees: is_alarmed };
            self.errands.send(Errand { deer: number, from, to })?;
        }
        Ok(())
    }

    /// Once a frame.
    pub(crate) fn show(&self, stage: &mut Stage) -> Outcome {
        for deer in &self.deer {
            let Some((id, walker)) = deer.walker.and_then(|id| Some((id, stage.sim.physics().walker(id).ok()?))) else {
                continue;
            };
            let is_calm = (walker.position() - stage.sim.player().position()).norm() > WARY;
            let time = stage.sim.time();
            // It looks round before it moves on.
            let grazes = is_calm && matches!(deer.activity, Activity::Grazing { until } if time < until - 3.0);
            let Some(character) = stage.character_mut(id) else {
                stage.show_character(id, &self.model)?;
                continue;
            };
            let layer = character.animator.layer_mut(LayerId::BASE);
            if grazes { layer.play(&self.graze, Play::looping().fading(1.1)) } else { layer.stop(0.45) }
        }
        Ok(())
    }
}

/// No two are quite the same size.
fn settings(number: usize) -> WalkerSettings {
    let mut settings = WalkerSettings::default();
    settings.height = 1.9 - 0.1 * number as f64;
    settings.walk_speed = WALK;
    settings.run_speed = GALLOP;
    settings
}

fn towards([x, z]: [f64; 2], yaw: f64, metres: f64) -> [f64; 2] {
    [x - metres * yaw.sin(), z - metres * yaw.cos()]
}

/// Between the open ground that is nearest to its ends. Ground that cannot be loaded is the player's to report.
fn route(navigator: &mut Navigator, errand: &Errand) -> Option<Route> {
    let [from, to] = [errand.from, errand.to].map(|point| navigator.open_ground_near(point, 20.0).ok().flatten());
    navigator.route(from?, to?).ok().flatten()
}
