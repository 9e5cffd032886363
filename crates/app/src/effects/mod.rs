//! The sounds and particles that a stage makes by itself: the world's own [`sources`], the [`ambience`] of the place,
//! and the [`contacts`] of feet and bodies with ground and water.

mod ambience;
mod bank;
mod contacts;
mod footing;
mod sources;

use nalgebra::{Isometry3, Point3};
use upland_audio::{Group, Playback};
use upland_physics::WalkerId;
use upland_scene::particles::{Effect, ParticleSystem};
use upland_scene::{Node, NodeId};
use upland_world::features::BuiltInSound;
use upland_world::{Noise, World};

use self::ambience::Ambience;
pub use self::bank::built_in_sound;
pub(crate) use self::bank::decoded;
use self::contacts::{Contact, Contacts};
pub use self::footing::Footing;
use self::footing::Footings;
use self::sources::Sources;
use crate::{Error, Panel, Stage};

/// Puffs and splashes that the stage has in the air at once. A landslide's worth would only cost frames.
const MOST_BURSTS: usize = 48;

/// What a stage plays and shows without being asked. All of it is on at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Automatic {
    /// Wind, leaves, water, birds and crickets, to suit the place and the hour.
    pub ambience: bool,
    /// The sound of each walker's steps, to suit the ground.
    pub footsteps: bool,
    /// Dust from running and landing on dry ground, and from wheels.
    pub dust: bool,
    /// Splashes, seen and heard, from walkers and bodies.
    pub splashes: bool,
    /// The thud of a body that falls on something.
    pub impacts: bool,
}

impl Default for Automatic {
    fn default() -> Self {
        Self { ambience: true, footsteps: true, dust: true, splashes: true, impacts: true }
    }
}

#[derive(Default)]
pub(crate) struct Effects {
    sources: Sources,
    ambience: Ambience,
    contacts: Contacts,
    footings: Footings,
    bursts: Vec<NodeId>,
    random: Random,
    /// Which take of a step was played last.
    last_take: usize,
}

impl Effects {
    pub(crate) fn new(world: &World) -> Result<Self, Error> {
        let mut effects = Self::default();
        effects.prepare_for(world).map(|()| effects)
    }

    /// Decodes a world's sounds before it is swapped in, and forgets what it knew of the last one.
    pub(crate) fn prepare_for(&mut self, world: &World) -> Result<(), Error> {
        self.footings = Footings::default();
        Ok(self.sources.load_all(world)?)
    }
}

impl std::fmt::Debug for Effects {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Effects").finish_non_exhaustive()
    }
}

/// Chance for what is only seen and heard. The simulation never depends on it.
#[derive(Default)]
struct Random(i64);

impl Random {
    fn between(&mut self, least: f64, most: f64) -> f64 {
        self.0 += 1;
        least + (most - least) * f64::from(Noise::new(0).draws([self.0, 0])[0])
    }

    fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f64) as usize
    }
}

impl Stage {
    /// Shows one burst of an effect at a point of the world. Its node is removed once the last particle has gone.
    pub fn burst(&mut self, effect: Effect, position: impl Into<Point3<f64>>) -> Result<NodeId, Error> {
        self.add(Node::new(ParticleSystem::once(effect)).at(position))
    }

    /// Shows and plays a splash at a point of the water's surface. A person who jumps in makes one of `size` 1.
    pub fn splash(&mut self, position: impl Into<Point3<f64>>, size: f32) -> Result<(), Error> {
        let position = position.into();
        let size = if size > 0.05 { size.min(20.0) } else { 0.05 };
        let pitch = size.powf(-0.3) * self.effects.random.between(0.92, 1.08) as f32;
        let playback = Playback::at(position).with_volume(size.min(1.0)).with_range(60.0 * f64::from(size.sqrt()));
        self.audio.play(&built_in_sound(BuiltInSound::Splash), playback.with_pitch(pitch));
        self.small_burst(Effect::splash().scaled(size), position)
    }

    /// What something stands on, whose underside is at `position`. `None` over a hole, off the map, or where the ground
    /// is not loaded yet. The first question about a tile takes a few milliseconds.
    pub fn footing_at(&mut self, position: impl Into<Point3<f64>>) -> Result<Option<Footing>, Error> {
        self.effects.footings.at(&self.sim, position.into())
    }

    /// Has a walker take a step now, with its sound and any dust or splash: call it when an animation puts a foot down.
    /// While that goes on, the stage does not time that walker's steps itself.
    pub fn footstep(&mut self, walker: WalkerId) -> Result<(), Error> {
        let step = self.effects.contacts.step_now(walker, self.sim.physics().walker(walker)?, self.sim.time());
        self.show_contact(step)
    }

    /// After each tick.
    pub(crate) fn note_contacts(&mut self) {
        self.effects.contacts.note(&self.sim, self.pose().position);
    }

    /// Once a frame, when the camera and the nodes are in their places.
    pub(crate) fn advance_effects(&mut self, seconds: f64) -> Result<(), Error> {
        let pose = self.pose();
        self.audio.set_listener(Isometry3::from_parts(pose.position.into(), pose.rotation()));
        self.audio.advance(seconds);
        std::mem::take(&mut self.effects.contacts.latest)
            .into_iter()
            .try_for_each(|contact| self.show_contact(contact))?;
        self.studio.advance_particles(if self.is_paused { 0.0 } else { seconds })?;
        if !self.audio.is_heard() {
            return Ok(());
        }
        let world = self.sim.world();
        let water = world.features().water_over(pose.position.xz().into());
        self.audio.set_muffled(water.is_some_and(|water| water.level > pose.position.y));
        let Effects { sources, ambience, random, .. } = &mut self.effects;
        let listener = ambience::Listener::new(&self.studio, world, pose.position);
        ambience.advance(&mut self.audio, &listener, self.automatic.ambience, seconds, random);
        // An operation may name a damaged file, which is no reason to end a game.
        if let Err(error) = sources.advance(&mut self.audio, &listener, seconds, random) {
            self.notify(error.to_string());
        }
        Ok(())
    }

    /// While a tool has the window.
    pub(crate) fn silence_world(&mut self) {
        self.effects.sources.stop(&mut self.audio);
        self.effects.ambience.stop(&mut self.audio);
    }

    fn show_contact(&mut self, contact: Contact) -> Result<(), Error> {
        let automatic = self.automatic;
        let (position, strength) = match contact {
            Contact::Splash { position, size } if automatic.splashes => return self.splash(position, size),
            Contact::Splash { .. } => return Ok(()),
            Contact::Step { position, strength } | Contact::Impact { position, strength } => (position, strength),
        };
        let is_step = matches!(contact, Contact::Step { .. });
        let is_heard = self.audio.is_heard() && if is_step { automatic.footsteps } else { automatic.impacts };
        if !(is_heard || automatic.dust || automatic.splashes) {
            return Ok(());
        }
        let Some(footing) = self.footing_at(position)? else { return Ok(()) };
        if is_heard {
            let Effects { random, last_take, .. } = &mut self.effects;
            let sound = if is_step {
                let takes = bank::steps(footing);
                *last_take = (*last_take + 1 + random.below(takes.len() - 1)) % takes.len();
                takes[*last_take].clone()
            } else {
                built_in_sound(BuiltInSound::Thud)
            };
            let volume = 0.55 * strength * random.between(0.85, 1.1) as f32;
            let playback = Playback::at(position).with_volume(volume).with_range(40.0);
            self.audio.play(&sound, playback.with_pitch(random.between(0.93, 1.07) as f32));
        }
        match footing.dust_color() {
            Some(color) if automatic.dust && strength > Contact::RUNNING => {
                let mut dust = Effect::dust().scaled(0.3 * strength * strength);
                dust.layers.iter_mut().for_each(|layer| layer.set_color(color));
                self.small_burst(dust, position)
            }
            None if automatic.splashes && footing == Footing::Water => {
                let water = self.sim.world().features().water_over(position.xz().into());
                let surface = Point3::new(position.x, water.map_or(position.y, |water| water.level), position.z);
                self.small_burst(Effect::splash().scaled(0.4 * strength), surface)
            }
            _ => Ok(()),
        }
    }

    fn small_burst(&mut self, effect: Effect, position: Point3<f64>) -> Result<(), Error> {
        self.effects.bursts.retain(|&node| self.studio.scene.node(node).is_ok());
        if self.effects.bursts.len() < MOST_BURSTS {
            let node = self.burst(effect, position)?;
            self.effects.bursts.push(node);
        }
        Ok(())
    }
}

impl Panel<'_> {
    /// Sliders for the volume of everything, and of effects, ambience and music.
    pub fn volume_controls(&mut self, stage: &mut Stage) {
        let audio = &mut stage.audio;
        let mut volume = audio.master_volume();
        if self.slider("Volume", &mut volume, 0.0..=1.0) {
            audio.set_master_volume(volume);
        }
        for (name, group) in [("Effects", Group::Effects), ("Ambience", Group::Ambience), ("Music", Group::Music)] {
            let mut volume = audio.group_volume(group);
            if self.slider(name, &mut volume, 0.0..=1.0) {
                audio.set_group_volume(group, volume);
            }
        }
    }
}
