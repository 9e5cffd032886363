//! A world's `[[sounds]]`, and the sounds of its fires and fountains, as voices that come and go with the listener.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::task::Poll;

use nalgebra::Point3;
use upland_audio::{Audio, Error, Group, Playback, Sound, VoiceId};
use upland_heightfield::Area;
use upland_world::World;
use upland_world::features::{BuiltInSound, Emitter, EmitterKind, FeatureId, SoundFile, SoundGroup, SoundSource};

use super::ambience::Listener;
use super::{Random, built_in_sound};

/// Only so many of the loudest play.
const MOST_PLAYING: usize = 32;

/// Seconds: between choices of which those are, and over which a loop comes and goes.
const CHOOSING_INTERVAL: f64 = 0.25;
const FADE: f64 = 0.5;

#[derive(Default)]
pub(super) struct Sources {
    /// By name, with the bytes that it was decoded from; `None` if they are damaged.
    files: HashMap<String, (Arc<[u8]>, Option<Sound>)>,
    playing: BTreeMap<FeatureId, Playing>,
    /// Seconds.
    until_choice: f64,
}

struct Playing {
    settings: SoundSource,
    sound: Sound,
    position: Option<Point3<f64>>,
    voice: Option<VoiceId>,
    /// Seconds of silence that are left.
    pause: f64,
}

impl Sources {
    pub(super) fn load_all(&mut self, world: &World) -> Result<(), Error> {
        self.files.retain(|_, (_, sound)| sound.is_some());
        let features = world.features();
        let mut names = features.iter().filter_map(|(_, feature)| feature.sound_file());
        names.try_for_each(|name| self.load(world, name).map(drop))
    }

    /// A damaged file is an error only the first time.
    fn load(&mut self, world: &World, name: &str) -> Result<Option<Sound>, Error> {
        let Some(bytes) = world.sound(name) else { return Ok(None) };
        match self.files.get_mut(name) {
            Some((known, sound)) if Arc::ptr_eq(known, &bytes) || *known == bytes => {
                *known = bytes;
                Ok(sound.clone())
            }
            _ => {
                let sound = Sound::from_bytes(Arc::clone(&bytes));
                self.files.insert(name.into(), (bytes, sound.as_ref().ok().cloned()));
                sound.map(Some).map_err(|error| error.in_file(name))
            }
        }
    }

    pub(super) fn stop(&mut self, audio: &mut Audio) {
        stop_all(std::mem::take(&mut self.playing), audio);
    }

    pub(super) fn advance(
        &mut self,
        audio: &mut Audio,
        listener: &Listener,
        seconds: f64,
        random: &mut Random,
    ) -> Result<(), Error> {
        self.until_choice -= seconds;
        let mut outcome = Ok(());
        if self.until_choice <= 0.0 {
            self.until_choice = CHOOSING_INTERVAL;
            let mut old = std::mem::take(&mut self.playing);
            for (id, settings) in loudest(listener) {
                outcome = outcome.and(self.keep_or_start(id, settings, &mut old, listener.world, random));
            }
            stop_all(old, audio);
            for playing in self.playing.values() {
                playing.voice.zip(playing.position).inspect(|&(voice, position)| audio.set_position(voice, position));
            }
        }
        self.playing.values_mut().for_each(|playing| playing.advance(audio, seconds, random));
        outcome
    }

    fn keep_or_start(
        &mut self,
        id: FeatureId,
        settings: SoundSource,
        old: &mut BTreeMap<FeatureId, Playing>,
        world: &World,
        random: &mut Random,
    ) -> Result<(), Error> {
        let sound = match &settings.file {
            &SoundFile::BuiltIn(sound) => Some(built_in_sound(sound)),
            SoundFile::File(name) => self.load(world, name)?,
            _ => None,
        };
        let Some(sound) = sound else { return Ok(()) };
        let position =
            settings.position.map_or(Poll::Ready(None), |place| position_of(world, place, settings.lift).map(Some));
        // Ids shift when a world is opened again, and that should not start its music afresh.
        let is_same = |playing: &Playing| playing.settings == settings && playing.sound == sound;
        let known = old.iter().find(|(_, playing)| is_same(playing)).map(|(&id, _)| id);
        let playing = match (known.and_then(|id| old.remove(&id)), position) {
            (Some(playing), Poll::Pending) => playing,
            (Some(playing), Poll::Ready(position)) => Playing { position, ..playing },
            (None, Poll::Ready(position)) => {
                let pause = settings.pause.map_or(0.0, |[least, most]| random.between(least, most));
                Playing { settings, sound, position, voice: None, pause }
            }
            (None, Poll::Pending) => return Ok(()),
        };
        self.playing.insert(id, playing);
        Ok(())
    }
}

impl Playing {
    fn advance(&mut self, audio: &mut Audio, seconds: f64, random: &mut Random) {
        if self.voice.is_some_and(|voice| audio.is_playing(voice)) {
            return;
        }
        self.pause -= seconds;
        if self.pause > 0.0 {
            return;
        }
        let settings = &self.settings;
        let mut playback = Playback::default().with_volume(settings.volume as f32).with_pitch(settings.pitch as f32);
        playback.position = self.position;
        playback.range = settings.range;
        playback.group = match settings.group {
            SoundGroup::Effects => Group::Effects,
            SoundGroup::Music => Group::Music,
            SoundGroup::Speech => Group::Speech,
            _ => Group::Ambience,
        };
        if settings.pause.is_none() {
            playback = playback.looped().fading_in(FADE);
            // Two copies of a loop that ran in step would sound like one, through a pipe.
            if playback.group == Group::Ambience && !self.sound.is_streamed() {
                playback.start = random.between(0.0, self.sound.duration());
            }
        }
        self.voice = Some(audio.play(&self.sound, playback));
        // A loop that the mixer has no room for tries again after a while.
        self.pause = settings.pause.map_or(FADE, |[least, most]| random.between(least, most));
    }
}

fn stop_all(sources: BTreeMap<FeatureId, Playing>, audio: &mut Audio) {
    sources.into_values().filter_map(|playing| playing.voice).for_each(|voice| audio.stop(voice, FADE));
}

fn loudest(listener: &Listener) -> Vec<(FeatureId, SoundSource)> {
    let Listener { position, hour, .. } = *listener;
    let features = listener.world.features();
    let here = Area::around(position.x, position.z, 0.0);
    let sounds = features.sounds_reaching(here).into_iter().map(|sound| (sound.id, sound.settings.clone()));
    let emitters = features.emitters_reaching(here);
    let emitters = emitters.into_iter().filter_map(|emitter| Some((emitter.id, sound_of(&emitter.settings)?)));
    let remoteness =
        |sound: &SoundSource| sound.position.map_or(0.0, |[x, z]| (x - position.x).hypot(z - position.z) / sound.range);
    let mut audible: Vec<_> =
        sounds.chain(emitters).filter(|(_, sound)| sound.is_on_at(hour) && remoteness(sound) < 1.0).collect();
    audible.sort_by_cached_key(|(_, sound)| (remoteness(sound) / sound.volume.max(1e-3)).to_bits());
    audible.truncate(MOST_PLAYING);
    audible
}

/// Rain is part of the [ambience](super::ambience).
fn sound_of(emitter: &Emitter) -> Option<SoundSource> {
    let (file, volume) = match emitter.kind {
        EmitterKind::Fire if emitter.audible => (BuiltInSound::Fire, 0.9),
        EmitterKind::Splash if emitter.audible => (BuiltInSound::Stream, 0.6),
        _ => return None,
    };
    let mut sound = SoundSource::at(emitter.position?, SoundFile::BuiltIn(file));
    sound.lift = emitter.lift + 0.3;
    sound.volume = volume * emitter.amount.sqrt().min(1.5);
    sound.pitch = emitter.scale.powf(-0.15);
    sound.range = 30.0 * emitter.scale + emitter.radius.unwrap_or(0.0);
    Some(sound)
}

/// A tile that cannot be loaded is an error for whoever draws it.
fn position_of(world: &World, [x, z]: [f64; 2], lift: f64) -> Poll<Point3<f64>> {
    world.terrain().poll_ground_at(x, z).map(|ground| {
        let ground = ground.ok().flatten().map_or(0.0, |ground| ground.height);
        Point3::new(x, world.features().water_at([x, z], ground).map_or(ground, |water| water.level) + lift, z)
    })
}
