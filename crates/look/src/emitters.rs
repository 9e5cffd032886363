//! A world's `[[emitters]]`, as nodes that come and go with the camera.

use std::collections::BTreeMap;
use std::task::Poll;

use nalgebra::{Point3, Vector3};
use upland_heightfield::Area;
use upland_scene::particles::{Effect, Environment, ParticleSystem, Source};
use upland_scene::{Content, Light, LightKind, Node, NodeId, Scene};
use upland_world::features::{Emitter, EmitterKind, FeatureId};
use upland_world::{Noise, World};

use crate::overcast::Overcast;
use crate::{Error, Weather};

/// Only so many of the nearest run.
const MOST_RUNNING: usize = 128;

/// In a frame that does not wait, since each is run ahead for its particles' lifetime.
const MOST_STARTS: usize = 4;

/// Metres that the eye moves before they are chosen again.
const CHOOSING_STEP: f64 = 8.0;

/// A campfire's light, the metres at which it is at half strength, and its height.
const FIRELIGHT: [f32; 3] = [4.6, 1.5, 0.35];
const FIRELIGHT_RANGE: f32 = 2.2;
const FIRELIGHT_LIFT: f64 = 0.9;

pub(crate) struct Emitters {
    parent: NodeId,
    has_lamps: bool,
    running: BTreeMap<FeatureId, Running>,
    /// Chosen, but not yet started; the nearest last.
    waiting: Vec<(FeatureId, Emitter)>,
    /// The world's revision and the eye when they were chosen.
    chosen_for: Option<(u64, Point3<f64>)>,
    seconds: f64,
    /// The weather's own rain and snow, once there has been any.
    falling: [Option<NodeId>; 2],
}

struct Running {
    settings: Emitter,
    position: Point3<f64>,
    node: NodeId,
    lamp: Option<NodeId>,
}

impl Emitters {
    /// None yet. Their nodes will go under `parent`.
    pub(crate) fn new(parent: NodeId, has_lamps: bool) -> Self {
        Self {
            parent,
            has_lamps,
            running: BTreeMap::new(),
            waiting: Vec::new(),
            chosen_for: None,
            seconds: 0.0,
            falling: [None; 2],
        }
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Starts, stops and fades them to suit the eye. Returns what their weather does to the sky.
    pub(crate) fn follow(
        &mut self,
        scene: &mut Scene,
        world: &World,
        environment: &Environment,
        weather: Weather,
        seconds: f64,
    ) -> Result<Overcast, Error> {
        let eye = environment.eye;
        let revision = world.revision();
        if !self.chosen_for.is_some_and(|(own, place)| own == revision && (place - eye).norm() < CHOOSING_STEP) {
            self.choose(scene, world, environment)?;
            self.chosen_for = Some((revision, eye));
        }
        for _ in 0..if environment.waits { MOST_RUNNING } else { MOST_STARTS } {
            let Some((_, settings)) = self.waiting.last() else { break };
            let Poll::Ready(position) = position_of(settings, world, environment.waits)? else { break };
            let Some((id, settings)) = self.waiting.pop() else { break };
            let running = self.start(scene, settings, position, environment)?;
            self.running.insert(id, running);
        }

        self.seconds += seconds;
        // Beside the sun a fire's light is next to nothing.
        let gloom = scene.daylight.as_ref().map_or(1.0, |daylight| (1.0 - 4.0 * daylight.sun.y).clamp(0.2, 1.0));
        let mut overcast = Overcast::default();
        for (node, (kind, amount)) in
            self.falling.iter_mut().zip([(EmitterKind::Rain, weather.rain), (EmitterKind::Snow, weather.snow)])
        {
            if amount > 0.0 && node.is_none() {
                let mut system = ParticleSystem::new(effect_of(&Emitter::everywhere(kind)));
                system.amount = amount;
                system.warm_up(&Point3::origin().into(), environment);
                *node = Some(scene.add(self.parent, system)?);
            }
            if let Some(node) = node {
                scene.particles_mut(*node)?.amount = amount;
                overcast.add(kind, amount);
            }
        }
        for (id, Running { settings, node, lamp, .. }) in &self.running {
            let presence = settings.presence_at(eye.xz().into()) as f32;
            if settings.kind.is_weather() {
                let amount = settings.amount as f32 * presence;
                scene.particles_mut(*node)?.amount = amount;
                overcast.add(settings.kind, amount);
            } else {
                scene.node_mut(*node)?.alpha = presence;
            }
            if let Some(lamp) = lamp
                && let Content::Light(light) = &mut scene.node_mut(*lamp)?.content
            {
                let flicker = 1.0 + 0.3 * Noise::new(1).layered(self.seconds * 4.0, id.number() as f64 * 7.3, 2);
                light.color = FIRELIGHT.map(|part| part * flicker * gloom * settings.amount.min(1.5) as f32);
            }
        }
        Ok(overcast)
    }

    fn choose(&mut self, scene: &mut Scene, world: &World, environment: &Environment) -> Result<(), Error> {
        let eye = environment.eye;
        let features = world.features();
        let mut nearest = features.emitters_reaching(Area::around(eye.x, eye.z, CHOOSING_STEP));
        nearest.sort_by_cached_key(|emitter| {
            let place = emitter.settings.position.filter(|_| !emitter.settings.kind.is_weather());
            place.map_or(0.0, |[x, z]| (x - eye.x).hypot(z - eye.z) / emitter.settings.scale).to_bits()
        });
        nearest.truncate(MOST_RUNNING);
        let has_changed = self.chosen_for.is_none_or(|(revision, _)| revision != world.revision());
        let mut old = std::mem::take(&mut self.running);
        self.waiting.clear();
        for emitter in nearest.into_iter().rev() {
            let is_current = |running: &Running| {
                let stands_there =
                    || position_of(&running.settings, world, true).is_ok_and(|now| now == running.position.into());
                running.settings == emitter.settings && (!has_changed || stands_there())
            };
            if old.get(&emitter.id).is_some_and(is_current) {
                self.running.extend(old.remove_entry(&emitter.id));
            } else {
                self.waiting.push((emitter.id, emitter.settings.clone()));
            }
        }
        Ok(old.into_values().try_for_each(|running| scene.remove(running.node))?)
    }

    fn start(
        &self,
        scene: &mut Scene,
        settings: Emitter,
        position: Point3<f64>,
        environment: &Environment,
    ) -> Result<Running, Error> {
        let mut system = ParticleSystem::new(effect_of(&settings));
        system.amount = settings.amount as f32;
        system.warm_up(&position.into(), environment);
        let node = scene.add(self.parent, Node::new(system).at(position))?;
        let lamp = (self.has_lamps && settings.kind == EmitterKind::Fire).then(|| {
            let range = FIRELIGHT_RANGE * settings.scale as f32 + settings.radius.unwrap_or(0.0).min(100.0) as f32;
            let light = Light::new(LightKind::Point { range }, FIRELIGHT);
            scene.add(node, Node::new(light).at(Vector3::y() * FIRELIGHT_LIFT * settings.scale))
        });
        Ok(Running { settings, position, node, lamp: lamp.transpose()? })
    }
}

/// It stands on the ground without its edits, or on the water over that; at 0 m over a hole or off the map.
fn position_of(emitter: &Emitter, world: &World, waits: bool) -> Result<Poll<Point3<f64>>, Error> {
    let Some([x, z]) = emitter.position.filter(|_| !emitter.kind.is_weather()) else {
        return Ok(Point3::origin().into());
    };
    let terrain = world.terrain().unedited();
    let ground = if waits { terrain.ground_at(x, z).into() } else { terrain.poll_ground_at(x, z) };
    Ok(ground.map_err(upland_world::Error::from)?.map(|ground| {
        let ground = ground.map_or(0.0, |ground| ground.height);
        let floor = world.features().water_at([x, z], ground).map_or(ground, |water| water.level);
        Point3::new(x, floor + emitter.lift, z)
    }))
}

fn effect_of(emitter: &Emitter) -> Effect {
    let usual = match emitter.kind {
        EmitterKind::Fire => Effect::fire(),
        EmitterKind::Dust => Effect::dust(),
        EmitterKind::Splash => Effect::splash(),
        EmitterKind::Rain => Effect::rain(),
        EmitterKind::Snow => Effect::snow(),
        _ => Effect::smoke(),
    };
    let mut effect = usual.scaled(emitter.scale as f32);
    for layer in &mut effect.layers {
        if let Source::Emitter { .. } = layer.source {
            layer.radius = emitter.radius.map_or(layer.radius, |radius| radius as f32);
            layer.speed = layer.speed.map(|speed| speed * emitter.speed as f32);
            layer.lifetime = layer.lifetime.map(|seconds| seconds * emitter.lifetime as f32);
        }
        if let Some(color) = emitter.color.filter(|_| layer.glow == 0.0) {
            layer.set_color(color.map(|part| f32::from(part) / 255.0));
        }
    }
    effect
}
