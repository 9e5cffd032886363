//! A model that moves as a walker does. Its `clips` are chosen by name, and its `body` is measured once: its `feet`,
//! and each `gait`. A [`Character`] follows what the walker does, `posing` blends the clips by that, and
//! `planting` fits the result to the ground.

mod body;
mod clips;
mod feet;
mod gait;
mod planting;
mod posing;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use nalgebra::{Point3, UnitQuaternion, Vector3};
use upland_model::{Error, Model, Rig, SkeletonPose};

use self::body::Body;
pub use self::clips::CharacterClips;
pub use self::planting::GroundPlane;
use self::planting::Planting;
use crate::playing::Mix;
use crate::{Animator, eased, time_step};

/// Seconds in which most of the way is gone: to a new heading, to a new gait, and over a step in the ground.
const TURNING_TIME: f32 = 0.09;
const PACING_TIME: f32 = 0.09;
const STEPPING_TIME: f32 = 0.08;

/// Seconds of the fades into and out of the air, and the water.
const AIR_FADE: f32 = 0.16;
const WATER_FADE: f32 = 0.45;

/// Seconds off the ground that count as a bump, unless it has jumped.
const BUMP: f32 = 0.12;

/// Metres a second. Under the first it stands; a jump is taken to leave the ground at the second or more.
const STILL: f32 = 0.05;
const LEAST_TAKE_OFF: f32 = 2.5;

/// Under this share of its slowest gait's speed, its steps get shorter instead of slower.
const SHUFFLE: f32 = 0.5;

/// A move of more than so many metres, and metres a second, is a jump to a new place.
const TELEPORT: f64 = 2.0;
const TELEPORT_SPEED: f64 = 120.0;

/// Heights a second at which a swimming clip plays at its own speed.
const SWIMMING_SPEED: f32 = 1.0;

/// The share of the way to a goal that is gone in `seconds`, by something that goes most of it in `time`.
fn approach(seconds: f32, time: f32) -> f32 {
    1.0 - (-seconds / time).exp()
}

/// What holds a character up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Support {
    /// Something that it stands on.
    #[default]
    Ground,
    /// Nothing.
    Air,
    /// Water, whose surface is `depth` metres over its position.
    #[allow(missing_docs, reason = "the variant describes it")]
    Water { depth: f64 },
}

/// Where a character is, as its physics has it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Movement {
    /// Between its feet.
    pub position: Point3<f64>,
    /// What holds it up.
    pub support: Support,
    /// Metres a second at which that is itself moving, as a boat's deck does.
    pub carried: Vector3<f64>,
    /// Radians left of north that it is to face. Without this it faces the way that it goes.
    pub facing: Option<f64>,
}

impl Movement {
    /// On firm ground that stays still.
    pub fn at(position: impl Into<Point3<f64>>) -> Self {
        Self { position: position.into(), ..Self::default() }
    }

    /// With this support.
    pub fn on(self, support: Support) -> Self {
        Self { support, ..self }
    }
}

/// A foot coming down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Footfall {
    /// Which of its [feet](Character::foot_count). `None` is all at once, at the end of a jump or a drop.
    pub foot: Option<usize>,
    /// Where, at the height of the character's position.
    pub position: Point3<f64>,
    /// Metres a second: of the body over the ground, or downwards in a landing.
    pub speed: f64,
}

/// How much shows of what it does in the air and in water, from 0 to 1, before easing.
#[derive(Clone, Copy, Debug, Default)]
struct Weights {
    air: f32,
    water: f32,
}

impl Weights {
    fn on_ground(self) -> f32 {
        (1.0 - eased(self.air)) * (1.0 - eased(self.water))
    }
}

/// A model that idles, walks, runs, jumps and swims by how it is moved.
///
/// Its clips are measured, so that its cycles go round by the distance covered and its feet do not slide. Feet and
/// legs are found by their shape. A clone shares those measurements, and moves independently.
#[derive(Clone, Debug)]
pub struct Character {
    /// What plays here is laid over its own movement: a wave on a masked layer, or grazing in place of idling.
    pub animator: Animator,
    body: Arc<Body>,
    /// Metres to a unit of the model.
    scale: f64,
    /// `None` until it is first moved.
    movement: Option<Movement>,
    /// Radians left of north: as it faces, and as it is turning to.
    heading: f64,
    goal_heading: f64,
    /// Metres a second over the ground, smoothed.
    speed: f32,
    is_standing: bool,
    /// Cycles of its gait, and of its swimming stroke.
    phase: f64,
    stroke: f64,
    /// Seconds, for the loops that keep their own time.
    clock: f64,
    weights: Weights,
    flight: Flight,
    /// Metres of the water that it last swam in, over its position.
    depth: f32,
    /// Metres that it is drawn over its position, while it catches up with a step in the ground.
    lag: f32,
    planting: Planting,
    footfalls: Vec<Footfall>,
    spares: [SkeletonPose; 2],
}

/// Its last time in the air.
#[derive(Clone, Copy, Debug, Default)]
struct Flight {
    /// 0 once it is over.
    seconds: f32,
    /// Metres a second upwards: the most, and the latest.
    take_off: f32,
    climb: f32,
    /// 0 as it leaves the ground, and 1 when it is back at that height.
    progress: f32,
}

impl Flight {
    fn is_aloft(&self) -> bool {
        self.seconds > BUMP || self.seconds > 0.0 && self.take_off > LEAST_TAKE_OFF
    }
}

impl Character {
    /// With the model's own size, and the clips whose [names](CharacterClips::of) say what they are.
    ///
    /// # Errors
    ///
    /// If its standing pose is not finite.
    pub fn new(model: &Model) -> Result<Self, Error> {
        let rig = model.to_rig();
        let clips = CharacterClips::of(&rig);
        Self::with_clips(rig, clips)
    }

    /// The same, with clips of your choosing.
    pub fn with_clips(rig: Arc<Rig>, clips: CharacterClips) -> Result<Self, Error> {
        let rest = SkeletonPose::new(rig.skeleton());
        let body = Arc::new(Body::measure(rig, clips)?);
        Ok(Self {
            animator: Animator::new(rest.skeleton()),
            planting: Planting::new(&body),
            body,
            scale: 1.0,
            movement: None,
            heading: 0.0,
            goal_heading: 0.0,
            speed: 0.0,
            is_standing: true,
            phase: 0.0,
            stroke: 0.0,
            clock: 0.0,
            weights: Weights::default(),
            flight: Flight::default(),
            depth: 0.0,
            lag: 0.0,
            footfalls: Vec::new(),
            spares: [rest.clone(), rest],
        })
    }

    /// Its model's skeleton and clips.
    pub fn rig(&self) -> &Arc<Rig> {
        &self.body.rig
    }

    /// Metres, when it stands.
    pub fn height(&self) -> f64 {
        f64::from(self.body.height) * self.scale
    }

    /// Scales it to that. A height that is not finite and above 0 is ignored.
    pub fn set_height(&mut self, metres: f64) {
        let scale = metres / f64::from(self.body.height);
        if (scale as f32).is_normal() && scale > 0.0 {
            self.scale = scale;
        }
    }

    /// How many feet were found. With none, it neither follows the ground nor gives footfalls as it walks.
    pub fn foot_count(&self) -> usize {
        self.body.feet.len()
    }

    /// Metres a second at which each gait plays at its own speed, slowest first.
    pub fn gait_speeds(&self) -> impl Iterator<Item = f64> {
        self.body.gaits.iter().map(|gait| f64::from(gait.speed) * self.scale)
    }

    /// The way that it faces, in radians left of north.
    pub fn heading(&self) -> f64 {
        self.heading
    }

    /// Turns it that way at once.
    pub fn set_heading(&mut self, radians: f64) {
        if radians.is_finite() {
            self.heading = radians;
            self.goal_heading = radians;
        }
    }

    /// The feet that came down in the last advance.
    pub fn footfalls(&self) -> &[Footfall] {
        &self.footfalls
    }

    /// Follows a walker to where it is `seconds` later. This is cheap, and poses nothing.
    /// A movement that is not finite is ignored.
    pub fn advance(&mut self, movement: Movement, seconds: f64) {
        let seconds = time_step(seconds);
        self.footfalls.clear();
        self.animator.advance(seconds);
        if !movement.position.iter().chain(&movement.carried).all(|part| part.is_finite()) {
            return;
        }
        let before = self.movement.replace(movement).unwrap_or(movement);
        let mut moved = movement.position - before.position - movement.carried * seconds;
        if moved.norm() > TELEPORT + TELEPORT_SPEED * seconds {
            moved = Vector3::zeros();
            self.planting = Planting::new(&self.body);
        }
        if seconds == 0.0 {
            return;
        }
        self.clock += seconds;
        let moved = moved.cast::<f32>();
        let seconds = seconds as f32;
        let speed = moved.xz().norm() / seconds;
        self.speed += (speed - self.speed) * approach(seconds, PACING_TIME);
        self.is_standing = speed < STILL && movement.support == Support::Ground;
        self.planting.elapsed += seconds;
        self.planting.travelled += moved;
        self.turn(movement.facing, moved, seconds);
        self.change_support(before.support, movement.support, moved, seconds);
        self.stride(moved, seconds);
    }

    fn turn(&mut self, facing: Option<f64>, moved: Vector3<f32>, seconds: f32) {
        let is_going = moved.xz().norm() > 4.0 * STILL * seconds;
        let way = is_going.then(|| f64::from(-moved.x).atan2((-moved.z).into()));
        self.goal_heading = facing.filter(|yaw| yaw.is_finite()).or(way).unwrap_or(self.goal_heading);
        let left = (self.goal_heading - self.heading + PI).rem_euclid(TAU) - PI;
        // Four legs take longer to come round than two.
        let time = TURNING_TIME * (self.body.feet.len() as f32 / 2.0).max(1.0);
        self.heading = (self.heading + left * f64::from(approach(seconds, time))).rem_euclid(TAU);
    }

    fn change_support(&mut self, before: Support, now: Support, moved: Vector3<f32>, seconds: f32) {
        if now == Support::Air {
            let climb = moved.y / seconds;
            let take_off = if self.flight.seconds > 0.0 { self.flight.take_off } else { LEAST_TAKE_OFF }.max(climb);
            let progress = 0.5 - 0.5 * climb / take_off;
            // The first moment is partly spent on the ground, and would seem to be the top of the jump.
            let progress = if climb > 0.0 && self.flight.seconds == 0.0 { 0.0 } else { progress };
            self.flight = Flight { seconds: self.flight.seconds + seconds, take_off, climb, progress };
        } else {
            if now == Support::Ground && self.flight.is_aloft() {
                let speed = f64::from(-self.flight.climb).max(0.0);
                self.footfalls.push(Footfall { foot: None, position: self.position(), speed });
            }
            self.flight.seconds = 0.0;
        }
        let is_step = before == Support::Ground && now == before && moved.y.abs() > 1.5 * moved.xz().norm() + 0.04;
        let most_lag = 0.3 * self.height() as f32;
        self.lag = (self.lag - if is_step { moved.y } else { 0.0 }).clamp(-most_lag, most_lag);
        self.lag *= 1.0 - approach(seconds, STEPPING_TIME);
        if let Support::Water { depth } = now {
            self.depth = if depth.is_finite() { depth as f32 } else { 0.0 };
        }
        let faded =
            |weight: f32, is_on: bool, time: f32| (weight + seconds / if is_on { time } else { -time }).clamp(0.0, 1.0);
        self.weights.air = faded(self.weights.air, self.flight.is_aloft(), AIR_FADE);
        self.weights.water = faded(self.weights.water, matches!(now, Support::Water { .. }), WATER_FADE);
    }

    /// Which gaits suit its speed, and how much of them shows over its idling.
    fn gaits(&self) -> Option<(Mix, f32)> {
        let speed = self.speed / self.scale as f32;
        let shown = (speed / (SHUFFLE * self.body.gaits.first()?.speed)).min(1.0);
        let mix = Mix::at(speed, &self.body.gaits, |gait| gait.speed);
        // A gait that is a little hurried looks better than one that is a little mixed with another.
        Some((Mix { share: eased((mix.share - 0.15) / 0.7), ..mix }, shown))
    }

    /// Turns the cycle by the distance covered, and notes which feet come down.
    fn stride(&mut self, moved: Vector3<f32>, seconds: f32) {
        let pace = self.speed / (SWIMMING_SPEED * self.height() as f32);
        let stroke = self.body.swim.as_ref().map_or(1.0, |swim| swim.clip.duration().max(0.1));
        self.stroke += f64::from(pace.clamp(0.6, 1.5) * seconds / stroke);
        let Some((mix, shown)) = self.gaits() else { return };
        let gaits = &self.body.gaits;
        let stride = mix.of(|gait| gaits[gait].stride()) * self.scale as f32 * shown.max(0.25);
        let along = moved.dot(&(self.facing() * -Vector3::z()));
        let is_backing =
            self.movement.is_some_and(|movement| movement.facing.is_some()) && along < -0.3 * moved.xz().norm();
        let way = if is_backing { -1.0 } else { 1.0 };
        let distance = moved.xz().norm() / self.planting.pitch.cos();
        // Legs with no clip for the air or the water go on, but slowly.
        let cycles = way * distance / stride * (0.3 + 0.7 * self.weights.on_ground());
        if shown < 0.01 {
            // Setting off from the middle of a step is nearest to standing.
            self.phase = 0.0;
        }
        self.phase += f64::from(cycles);
        let is_on_foot = self.movement.is_some_and(|movement| movement.support == Support::Ground);
        let placement = self.placement(0.0);
        for foot in 0..self.body.feet.len() {
            let [first, second] = [mix.first, mix.second].map(|gait| gaits[gait].stances[foot]);
            let middle = first.middle + ((second.middle - first.middle + 0.5).rem_euclid(1.0) - 0.5) * mix.share;
            let length = mix.of(|gait| gaits[gait].stances[foot].length);
            let since_landing = ((self.phase.rem_euclid(1.0) as f32 - middle) * way + length / 2.0).rem_euclid(1.0);
            self.planting.feet[foot].is_down = is_on_foot && (self.is_standing || since_landing < length);
            let clear_of_stance = (since_landing - length).min(1.0 - since_landing);
            self.planting.feet[foot].swing = if length > 0.0 { shown * eased(clear_of_stance / 0.04) } else { 0.0 };
            if is_on_foot && !self.is_standing && length > 0.0 && since_landing < cycles.abs() {
                let landing = placement * first.landing.lerp(&second.landing, mix.share);
                let position = self.position() + Vector3::new(landing.x, 0.0, landing.z).cast();
                self.footfalls.push(Footfall { foot: Some(foot), position, speed: (distance / seconds).into() });
            }
        }
    }

    fn position(&self) -> Point3<f64> {
        self.movement.unwrap_or_default().position
    }

    /// From facing north.
    fn facing(&self) -> UnitQuaternion<f32> {
        UnitQuaternion::new(Vector3::y() * self.heading as f32)
    }
}
