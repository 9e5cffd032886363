//! When feet come down, and when walkers and bodies hit the ground or the water.

use std::collections::BTreeMap;

use nalgebra::Point3;
use upland_physics::{BodyId, Event, Thing, Walker, WalkerId};
use upland_sim::{Simulation, TICK};
use upland_world::features::Features;

/// Metres from the camera within which they are noticed.
const REACH: f64 = 70.0;

/// Metres a second. A slower fall goes unnoticed.
const FALLING: f64 = 2.0;

/// Seconds for which a game's own [step](crate::Stage::footstep) holds back those that would be timed here.
const TAKEOVER: f64 = 1.5;

/// In one frame.
const MOST_CONTACTS: usize = 16;

/// A `strength` is 1 for a walker's step at a full run.
#[derive(Clone, Copy, Debug)]
pub(super) enum Contact {
    Step { position: Point3<f64>, strength: f32 },
    Impact { position: Point3<f64>, strength: f32 },
    Splash { position: Point3<f64>, size: f32 },
}

impl Contact {
    /// The strength above which a step raises dust.
    pub(super) const RUNNING: f32 = 0.85;
}

#[derive(Default)]
pub(super) struct Contacts {
    /// Since the last frame.
    pub(super) latest: Vec<Contact>,
    gaits: BTreeMap<WalkerId, Gait>,
    falling_bodies: BTreeMap<BodyId, Fall>,
}

#[derive(Clone, Copy, Default)]
struct Gait {
    /// The share of a step that has been taken.
    phase: f64,
    fall: Option<Fall>,
    /// The simulation's time until which the game times the steps.
    taken_over_until: f64,
}

/// As it was after the last tick.
#[derive(Clone, Copy)]
struct Fall {
    height: f64,
    speed: f64,
}

impl Fall {
    fn of(position: Point3<f64>, upward_speed: f64) -> Option<Self> {
        (upward_speed < -FALLING).then_some(Self { height: position.y, speed: -upward_speed })
    }

    /// If it has passed through water's surface on its way to `position`. `size` is that of its splash at 6 m/s.
    fn splash(self, position: Point3<f64>, features: &Features, size: f64) -> Option<Contact> {
        let level = features.water_over(position.xz().into())?.level;
        let size = (size * (self.speed / 6.0).sqrt().min(2.0)) as f32;
        (position.y <= level && level < self.height)
            .then_some(Contact::Splash { position: Point3::new(position.x, level, position.z), size })
    }

    fn strength(self) -> f32 {
        (0.7 + self.speed / 8.0).min(2.0) as f32
    }
}

impl Contacts {
    pub(super) fn note(&mut self, sim: &Simulation, eye: Point3<f64>) {
        let physics = sim.physics();
        let features = sim.world().features();
        let is_near = |position: Point3<f64>| (position - eye).norm_squared() < REACH * REACH;
        self.gaits.retain(|&id, _| physics.walker(id).is_ok_and(|walker| is_near(walker.position())));
        for (id, walker) in physics.walkers().filter(|(_, walker)| is_near(walker.position())) {
            self.latest.extend(self.gaits.entry(id).or_default().advance(walker, &features, sim.time()));
        }

        for event in physics.events() {
            let &Event::Touched { body, other, .. } = event else { continue };
            let other = if let Thing::Body(other) = other { Some(other) } else { None };
            for id in other.into_iter().chain([body]) {
                if let (Some(fall), Ok(body)) = (self.falling_bodies.remove(&id), physics.body(id)) {
                    self.latest.push(Contact::Impact { position: body.position(), strength: fall.strength() });
                }
            }
        }
        for (id, fall) in std::mem::take(&mut self.falling_bodies) {
            self.latest.extend(physics.body(id).ok().and_then(|body| fall.splash(body.position(), &features, 0.7)));
        }
        let is_in_air = |at: Point3<f64>| features.water_over(at.xz().into()).is_none_or(|water| water.level < at.y);
        let falling = physics
            .bodies()
            .filter(|(_, body)| body.velocity.y < -FALLING && is_near(body.position()) && is_in_air(body.position()));
        self.falling_bodies
            .extend(falling.filter_map(|(id, body)| Some((id, Fall::of(body.position(), body.velocity.y)?))));
        self.latest.truncate(MOST_CONTACTS);
    }

    pub(super) fn step_now(&mut self, id: WalkerId, walker: &Walker, time: f64) -> Contact {
        self.gaits.entry(id).or_default().taken_over_until = time + TAKEOVER;
        step_of(walker)
    }
}

impl Gait {
    fn advance(&mut self, walker: &Walker, features: &Features, time: f64) -> Option<Contact> {
        /// Of a person, in metres.
        const USUAL_HEIGHT: f64 = 1.8;
        let position = walker.position();
        let scale = walker.settings().height / USUAL_HEIGHT;
        let is_falling = !walker.is_grounded() && !walker.is_swimming();
        let falls = Fall::of(position, walker.velocity().y).filter(|_| is_falling);
        if let Some(fall) = std::mem::replace(&mut self.fall, falls) {
            self.phase = 0.0;
            let landing = walker.is_grounded().then_some(Contact::Step { position, strength: fall.strength() });
            return fall.splash(position, features, scale).or(landing);
        }
        let speed = walker.velocity().xz().norm();
        // A swimmer who only drifts takes no strokes.
        if is_falling || speed < 0.2 * scale || walker.controls.direction().norm() == 0.0 {
            // The first step comes soon after setting off.
            self.phase = 0.6;
            return None;
        }
        let stride = if walker.is_swimming() { 1.8 * scale } else { 0.6 * scale + 0.24 * speed };
        self.phase += speed * TICK / stride;
        if self.phase < 1.0 {
            return None;
        }
        self.phase = self.phase.fract();
        (time >= self.taken_over_until).then(|| step_of(walker))
    }
}

fn step_of(walker: &Walker) -> Contact {
    let pace = walker.velocity().xz().norm() / walker.settings().run_speed.max(0.1);
    Contact::Step { position: walker.position(), strength: (0.45 + 0.55 * pace.min(1.0)) as f32 }
}
