//! An effect in motion.

use std::f32::consts::TAU;

use nalgebra::{Isometry3, Point3, UnitQuaternion, Vector3};
use upland_model::Bounds;

use crate::environment::{Floor, FloorFinder, WaterLevels};
use crate::particle::{Forces, Particle, wave};
use crate::random::Random;
use crate::{Contact, Effect, Environment, Facing, ParticleLayer, Source, Sprite};

/// In one layer. No more are born until some have died.
const MAX_PARTICLES: usize = 100_000;

/// Seconds: the most that one update counts, each step of warming up, and the most of that in all.
const LONGEST_STEP: f64 = 0.25;
const WARMING_STEP: f64 = 0.05;
const LONGEST_WARMING: f32 = 60.0;

/// Seconds in which every particle's floor is found again, and the same for the hills' shadow.
const FLOOR_INTERVAL: f32 = 0.3;
const SUN_INTERVAL: f64 = 0.25;

/// Metres. An emitter that moves farther in one update has jumped, and leaves no trail.
const TELEPORT: f64 = 50.0;

/// Metres that the origin may be left behind, so that `f32` stays exact to a tenth of a millimetre.
const ORIGIN_REACH: f64 = 256.0;

/// The height of weather's box as a share of its width, and the outer share of it over which particles fade.
const WEATHER_HEIGHT: f32 = 0.6;
const WEATHER_EDGE: f32 = 0.25;

/// The particles of one [`Effect`], and the emitter that they come from. They stay behind in the world as it moves.
#[derive(Clone, Debug)]
pub struct ParticleSystem {
    /// What the effect's rates and counts are multiplied by. At 0 nothing more is emitted, apart from bursts.
    pub amount: f32,
    /// What the colours of particles that are born from now on are multiplied by, from 0 to 1.
    pub tint: [f32; 3],
    effect: Effect,
    /// One for each of its layers.
    swarms: Vec<Swarm>,
    /// Where particles have just vanished into their floors.
    landings: Vec<Start>,
    /// `None` until the first update.
    emitter: Option<Point3<f64>>,
    origin: Point3<f64>,
    /// From the origin.
    eye: Vector3<f32>,
    owed_bursts: f32,
    is_once: bool,
    time: f64,
    sunlight: f32,
    sunlight_due: f64,
    water_levels: WaterLevels,
    random: Random,
}

/// One layer's particles.
#[derive(Clone, Debug, Default)]
struct Swarm {
    particles: Vec<Particle>,
    /// The part of a particle that is due, but not yet born.
    owed: f32,
    /// Whose floor is found next.
    cursor: usize,
}

/// Where a particle is born.
#[derive(Clone, Copy, Debug)]
struct Start {
    position: Vector3<f32>,
    /// If it is known already.
    floor: Option<Floor>,
}

/// What all layers share in one update.
struct Step<'a> {
    seconds: f32,
    time: f64,
    wind: Vector3<f32>,
    eye: Vector3<f32>,
    emitter: Vector3<f32>,
    emitter_velocity: Vector3<f32>,
    rotation: UnitQuaternion<f32>,
    tint: [u8; 3],
    floors: FloorFinder<'a>,
    random: &'a mut Random,
}

impl ParticleSystem {
    /// Emitting steadily, with no particles yet.
    pub fn new(effect: Effect) -> Self {
        let is_weather = effect.layers.iter().any(|layer| weather_box(layer).is_some());
        Self {
            amount: 1.0,
            tint: [1.0; 3],
            swarms: vec![Swarm::default(); effect.layers.len()],
            effect,
            landings: Vec::new(),
            emitter: None,
            origin: Point3::origin(),
            eye: Vector3::zeros(),
            owed_bursts: 0.0,
            is_once: false,
            time: 0.0,
            sunlight: 1.0,
            sunlight_due: 0.0,
            water_levels: WaterLevels::new(if is_weather { 64 } else { 16 }),
            random: Random(0),
        }
    }

    /// Just one [burst](Self::burst), after which it [has finished](Self::has_finished).
    pub fn once(effect: Effect) -> Self {
        Self { amount: 0.0, owed_bursts: 1.0, is_once: true, ..Self::new(effect) }
    }

    /// Emits so many of the effect's bursts in the next update. Half a burst has half the particles.
    pub fn burst(&mut self, count: f32) {
        self.owed_bursts += count.max(0.0);
    }

    /// What it runs.
    pub fn effect(&self) -> &Effect {
        &self.effect
    }

    /// How many particles there are.
    pub fn len(&self) -> usize {
        self.swarms.iter().map(|swarm| swarm.particles.len()).sum()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether it was to run [once](Self::once), and its last particle has gone.
    pub fn has_finished(&self) -> bool {
        self.is_once && self.owed_bursts == 0.0 && self.is_empty()
    }

    /// The point of the world that its sprites are measured from.
    pub fn origin(&self) -> Point3<f64> {
        self.origin
    }

    /// The share of the sun that gets past the hills to it.
    pub fn sunlight(&self) -> f32 {
        self.sunlight
    }

    /// Whether any of its layers is [weather](Source::Weather).
    pub fn is_weather(&self) -> bool {
        self.effect.layers.iter().any(|layer| matches!(layer.source, Source::Weather { .. }))
    }

    /// A box of the world that holds all its sprites, if it has any particles. It visits them all.
    pub fn bounds(&self) -> Option<Bounds> {
        let of_layer = |(layer, swarm): (&ParticleLayer, &Swarm)| {
            let first = swarm.particles.first()?.position;
            let stretch = if let Facing::Motion { seconds } = layer.facing { seconds } else { 0.0 };
            let [min, max] = swarm.particles.iter().fold([first; 2], |[min, max], particle| {
                let reach = particle.velocity.abs() * stretch;
                [min.inf(&(particle.position - reach)), max.sup(&(particle.position + reach))]
            });
            let margin = Vector3::repeat(layer.size[0].max(layer.size[1]));
            Some(Bounds { min: self.origin + (min - margin).cast(), max: self.origin + (max + margin).cast() })
        };
        self.effect.layers.iter().zip(&self.swarms).filter_map(of_layer).reduce(Bounds::union)
    }

    /// The particles of one of the effect's layers as they look now, oldest first.
    pub fn sprites(&self, layer: usize) -> impl Iterator<Item = Sprite> {
        self.effect.layers.get(layer).zip(self.swarms.get(layer)).into_iter().flat_map(move |(layer, swarm)| {
            let inverse_box = weather_box(layer).map(|half| half.map(f32::recip));
            swarm.particles.iter().filter_map(move |particle| {
                let mut sprite = Sprite::of(particle, layer, inverse_box.is_some())?;
                if let Some(inverse) = inverse_box {
                    let outward = (particle.position - self.eye).component_mul(&inverse).abs();
                    let inward = 1.0 - outward.x.max(outward.y).max(outward.z);
                    sprite.color[3] *= (inward * (1.0 / WEATHER_EDGE)).clamp(0.0, 1.0);
                }
                Some(sprite)
            })
        })
    }

    /// Runs it until it is as full as it will be, as if it had been there all along.
    pub fn warm_up(&mut self, emitter: &Isometry3<f64>, environment: &Environment) {
        let lifetimes = self.effect.layers.iter().map(|layer| layer.lifetime[1]);
        let steps = f64::from(lifetimes.fold(0.0, f32::max).min(LONGEST_WARMING)) / WARMING_STEP;
        (0..=steps as usize).for_each(|_| self.update(WARMING_STEP, emitter, environment));
    }

    /// Moves it on by so many seconds, up to 0.25, over which the emitter has moved to its new place. An emitter or an
    /// eye that is not finite leaves it as it is.
    pub fn update(&mut self, seconds: f64, emitter: &Isometry3<f64>, environment: &Environment) {
        let seconds = if seconds > 0.0 { seconds.min(LONGEST_STEP) } else { 0.0 };
        let position = Point3::from(emitter.translation.vector);
        if !position.iter().chain(environment.eye.iter()).all(|part| part.is_finite()) {
            return;
        }
        if self.emitter.is_none() {
            // Two fires side by side should not flicker alike.
            self.random = Random(position.x.to_bits() ^ position.z.to_bits().rotate_left(29));
        }
        let before = self.emitter.filter(|before| (position - before).norm() < TELEPORT).unwrap_or(position);
        if seconds > 0.0 || self.emitter.is_none() {
            self.emitter = Some(position);
        }
        let middle = if self.is_weather() { environment.eye } else { position };
        self.water_levels.advance(seconds);
        self.keep_origin_near(middle, environment);
        self.eye = (environment.eye - self.origin).cast();
        self.time += seconds;

        let mut step = Step {
            seconds: seconds as f32,
            time: self.time,
            wind: environment.wind * (1.0 + 0.3 * wave((self.time * 0.11).fract() as f32)),
            eye: self.eye,
            emitter: (position - self.origin).cast(),
            emitter_velocity: if seconds > 0.0 { ((position - before) / seconds).cast() } else { Vector3::zeros() },
            rotation: emitter.rotation.cast(),
            tint: self.tint.map(|part| (part * 255.0).round() as u8),
            floors: FloorFinder::new(environment, self.origin, &mut self.water_levels),
            random: &mut self.random,
        };
        if self.time >= self.sunlight_due || environment.waits && seconds == 0.0 {
            self.sunlight = step.floors.sunlight_at(middle + Vector3::y() * 2.0);
            self.sunlight_due = self.time + SUN_INTERVAL;
        }
        let amount = self.amount.max(0.0);
        let bursts = std::mem::take(&mut self.owed_bursts);
        self.landings.clear();
        for (layer, swarm) in self.effect.layers.iter().zip(&mut self.swarms) {
            swarm.find_floors(&mut step);
            match (layer.source, weather_box(layer)) {
                (Source::Weather { count, .. }, Some(half)) => {
                    swarm.fill_air(layer, (count as f32 * amount) as usize, half, &mut step);
                    swarm.fall(layer, half, &mut step, &mut self.landings);
                }
                (Source::Emitter { rate, burst }, _) => {
                    swarm.advance(layer, &mut step, &mut self.landings);
                    swarm.emit(layer, rate * amount, burst * bursts, &mut step);
                }
                _ => swarm.advance(layer, &mut step, &mut Vec::new()),
            }
        }
        for (layer, swarm) in self.effect.layers.iter().zip(&mut self.swarms) {
            let Source::Landings { for_each } = layer.source else { continue };
            for &landing in &self.landings {
                (0..step.random.count(for_each).min(swarm.room()))
                    .for_each(|_| swarm.bear(layer, landing, 0.0, &mut step));
            }
        }
    }

    fn keep_origin_near(&mut self, point: Point3<f64>, environment: &Environment) {
        if (point - self.origin).norm() < ORIGIN_REACH {
            return;
        }
        let shift = (std::mem::replace(&mut self.origin, point) - point).cast::<f32>();
        let mut floors = FloorFinder::new(environment, point, &mut self.water_levels);
        for particle in self.swarms.iter_mut().flat_map(|swarm| &mut swarm.particles) {
            particle.position += shift;
            particle.floor = floors.under(particle.position);
        }
    }
}

/// From the eye to the corner of the box that a layer of weather fills.
fn weather_box(layer: &ParticleLayer) -> Option<Vector3<f32>> {
    let Source::Weather { reach, .. } = layer.source else { return None };
    Some(Vector3::new(1.0, WEATHER_HEIGHT, 1.0) * reach.max(0.1))
}

impl Swarm {
    fn room(&self) -> usize {
        MAX_PARTICLES.saturating_sub(self.particles.len())
    }

    fn find_floors(&mut self, step: &mut Step) {
        let count = self.particles.len();
        for _ in 0..step.random.count(count as f32 * step.seconds / FLOOR_INTERVAL).min(count) {
            self.cursor = if self.cursor + 1 < count { self.cursor + 1 } else { 0 };
            let particle = &mut self.particles[self.cursor];
            particle.floor = step.floors.under(particle.position);
        }
    }

    fn advance(&mut self, layer: &ParticleLayer, step: &mut Step, landings: &mut Vec<Start>) {
        let forces = Forces::on(layer, step.wind, step.time, step.seconds);
        self.particles.retain_mut(|particle| {
            particle.advance(&forces);
            let has_ended = particle.meet_floor(layer.contact, &mut step.floors);
            if has_ended && layer.contact == Contact::Vanish {
                landings.push(Start { position: particle.position, floor: Some(particle.floor) });
            }
            !has_ended && particle.age < 1.0
        });
    }

    /// Each is born at its own moment and place within the step, so that a fast emitter leaves an even trail.
    fn emit(&mut self, layer: &ParticleLayer, rate: f32, burst: f32, step: &mut Step) {
        self.owed += (rate * step.seconds).max(0.0).min(self.room() as f32);
        while self.owed >= 1.0 {
            self.owed -= 1.0;
            let age = (self.owed / rate).min(step.seconds);
            self.bear(layer, Start { position: step.emitter - step.emitter_velocity * age, floor: None }, age, step);
        }
        if burst > 0.0 {
            let start = Start { position: step.emitter, floor: None };
            (0..step.random.count(burst).min(self.room())).for_each(|_| self.bear(layer, start, 0.0, step));
        }
    }

    /// Adds one that is already `age` seconds old.
    fn bear(&mut self, layer: &ParticleLayer, start: Start, age: f32, step: &mut Step) {
        if layer.contact == Contact::Float && start.floor.is_some_and(|floor| !floor.is_water) {
            return;
        }
        let random = &mut *step.random;
        let (sine, cosine) = (random.share() * TAU).sin_cos();
        let outward = Vector3::new(cosine, 0.0, sine);
        let rise = random.between([layer.spread.cos(), 1.0]);
        let direction = outward * (1.0 - rise * rise).max(0.0).sqrt() + Vector3::y() * rise;
        let position = start.position + step.rotation * outward * (layer.radius * random.share().sqrt());
        let inherited = step.emitter_velocity * layer.inherited_velocity;
        let mut particle = Particle {
            position,
            velocity: step.rotation * direction * random.between(layer.speed) + inherited,
            age: 0.0,
            ageing: random.between(layer.lifetime).max(1e-3).recip(),
            seed: random.share(),
            floor: start.floor.unwrap_or_else(|| step.floors.under(position)),
            tint: step.tint,
        };
        if age > 0.0 {
            particle.advance(&Forces::on(layer, step.wind, step.time, age));
        }
        // An emitter may be a little under the ground or the water.
        let contact = if layer.contact == Contact::Float { Contact::Float } else { Contact::Slide };
        if !particle.meet_floor(contact, &mut step.floors) && particle.age < 1.0 {
            self.particles.push(particle);
        }
    }

    fn fill_air(&mut self, layer: &ParticleLayer, count: usize, half: Vector3<f32>, step: &mut Step) {
        let falling = step.wind * layer.wind - Vector3::y() * (layer.gravity / layer.drag.max(0.01));
        self.particles.resize_with(count.min(MAX_PARTICLES), || {
            let position = step.eye + half.map(|half| step.random.between([-half, half]));
            let floor = step.floors.under(position);
            let seed = step.random.share();
            Particle { position, velocity: falling, age: 0.0, ageing: 0.0, seed, floor, tint: step.tint }
        });
    }

    /// What leaves the box comes in at the other side, and what lands falls on unseen. So the air is evenly full
    /// however the eye moves.
    fn fall(&mut self, layer: &ParticleLayer, half: Vector3<f32>, step: &mut Step, landings: &mut Vec<Start>) {
        let forces = Forces::on(layer, step.wind, step.time, step.seconds);
        for particle in &mut self.particles {
            let was_aloft = particle.clearance() > 0.0;
            particle.advance(&forces);
            if was_aloft && particle.clearance() <= 0.0 && layer.contact == Contact::Vanish {
                let mut landed = *particle;
                if landed.land(&mut step.floors) {
                    landings.push(Start { position: landed.position, floor: Some(landed.floor) });
                }
                particle.floor = landed.floor;
            }
            let offset = particle.position - step.eye;
            if offset.x.abs() > half.x || offset.y.abs() > half.y || offset.z.abs() > half.z {
                let mut inside = offset.zip_map(&half, |at, half| (at + half).rem_euclid(2.0 * half) - half);
                if offset.y.abs() > half.y {
                    // Or each drop would land where it did before.
                    inside.x = step.random.between([-half.x, half.x]);
                    inside.z = step.random.between([-half.z, half.z]);
                }
                particle.position = step.eye + inside;
                particle.floor = step.floors.under(particle.position);
            }
        }
    }
}
